"""Random commands, parties and adventures. Each draws from a `random.Random`, so a seed repeats it."""

from delvelog.replay.fuzzing import campaigning, fighting, playing, refereeing, ruling  # noqa: F401 (they fill GENERATORS)
from delvelog.replay.fuzzing.adventures import random_adventure
from delvelog.replay.fuzzing.drawing import GENERATORS, Temper
from delvelog.replay.fuzzing.parties import random_party, random_ruleset

__all__ = ["GENERATORS", "Temper", "random_adventure", "random_party", "random_ruleset"]

"""Random commands, parties and adventures. Each draws from a `random.Random`, so a seed repeats it."""

from delvelog.replay.fuzz import campaigns, combat, players, referee, rulings  # noqa: F401 (they fill GENERATORS)
from delvelog.replay.fuzz.adventures import random_adventure
from delvelog.replay.fuzz.draws import GENERATORS, Temper
from delvelog.replay.fuzz.parties import random_party, random_ruleset

__all__ = ["GENERATORS", "Temper", "random_adventure", "random_party", "random_ruleset"]

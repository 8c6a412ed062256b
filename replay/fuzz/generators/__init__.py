"""Random commands, parties, rulesets and adventures. Each is made of the choices in `choices.py`."""

from delvelog.replay.fuzz.generators import (  # noqa: F401 (they fill GENERATORS)
    campaigns,
    combat,
    players,
    referee,
    rulings,
    wilderness,
)
from delvelog.replay.fuzz.generators.adventures import random_adventure
from delvelog.replay.fuzz.generators.draws import GENERATORS, Temper
from delvelog.replay.fuzz.generators.parties import random_party, random_ruleset

__all__ = ["GENERATORS", "Temper", "random_adventure", "random_party", "random_ruleset"]

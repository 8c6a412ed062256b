"""The game's own words and units of time."""

from typing import Literal

MAX_PARTY = 100
MAX_MONSTERS = 1_000

Alignment = Literal["lawful", "neutral", "chaotic"]
Ability = Literal["str", "int", "wis", "dex", "con", "cha"]
SaveCategory = Literal["death", "wands", "paralysis", "breath", "spells"]
TimeUnit = Literal["round", "turn", "day"]
Mode = Literal["town", "exploring", "encounter", "battle", "game_over", "victory", "left", "traveling"]
Stance = Literal["attacks", "hostile", "uncertain", "indifferent", "friendly"]
StanceCause = Literal["opened", "parley", "reroll", "turn_failed", "attacked"]
Ending = Literal["victory", "evaded", "escaped", "turned", "parley", "departed"]
Condition = Literal[
    "afraid", "asleep", "averted_eyes", "blind", "charmed", "confused", "dead", "diseased", "entangled", "exhausted",
    "feebleminded", "invisible", "lycanthropy_incubation", "paralysed", "petrified", "poisoned", "silenced", "turned",
    "weakened", "entranced", "gaseous", "stunned", "swallowed", "unconscious",
]  # fmt: skip

TURN = 60
HOUR = 6 * TURN
DAY = 24 * HOUR
ROUNDS: dict[TimeUnit, int] = {"round": 1, "turn": TURN, "day": DAY}

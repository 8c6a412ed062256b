"""The base of every immutable value, and the bounded types that input is made of."""

from typing import Annotated, Literal, dataclass_transform

from msgspec import Meta, Struct

MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_NESTING = 100
MAX_LIST = 1_000
MAX_PARTY = 100
MAX_MONSTERS = 1_000

Id = Annotated[str, Meta(min_length=1, max_length=256)]
Name = Annotated[str, Meta(max_length=256)]
Text = Annotated[str, Meta(min_length=1, max_length=20_000)]
Ids = Annotated[tuple[Id, ...], Meta(max_length=MAX_LIST)]
Quantity = Annotated[int, Meta(ge=1, le=10_000)]
Amount = Annotated[int, Meta(ge=0, le=10**9)]
Positive = Annotated[int, Meta(ge=1, le=10**9)]
# Bounded so that a JavaScript reader of the log holds it exactly.
Integer = Annotated[int, Meta(gt=-(2**53), lt=2**53)]
FlagValue = bool | Integer | Annotated[str, Meta(max_length=20_000)]

Alignment = Literal["lawful", "neutral", "chaotic"]
Ability = Literal["str", "int", "wis", "dex", "con", "cha"]
SaveCategory = Literal["death", "wands", "paralysis", "breath", "spells"]
TimeUnit = Literal["round", "turn", "day"]
Mode = Literal["town", "exploring", "encounter", "battle", "game_over", "victory"]
Stance = Literal["attacks", "hostile", "uncertain", "indifferent", "friendly"]
Condition = Literal[
    "afraid", "asleep", "averted_eyes", "blind", "charmed", "confused", "dead", "diseased", "entangled", "exhausted",
    "feebleminded", "invisible", "lycanthropy_incubation", "paralysed", "petrified", "poisoned", "silenced", "turned",
    "weakened", "entranced", "gaseous", "stunned", "swallowed",
]  # fmt: skip

TURN = 60
DAY = 144 * TURN
ROUNDS: dict[TimeUnit, int] = {"round": 1, "turn": TURN, "day": DAY}


@dataclass_transform(frozen_default=True)
class Frozen(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """An immutable value whose JSON form has every key."""


class Terse(Frozen, omit_defaults=True):
    """An immutable value whose JSON form leaves out defaults. In a log, such a default never changes."""


def subclasses(base: type) -> tuple[type, ...]:
    """Every tagged struct below `base`, in the order of their tags."""
    found: set[type] = set()
    below = [base]
    while below:
        kind = below.pop()
        below += kind.__subclasses__()
        if not kind.__subclasses__():
            found.add(kind)
    return tuple(sorted(found, key=tag_of))


def tag_of(kind: type) -> str:
    return str(kind.__struct_config__.tag)  # type: ignore[attr-defined]

"""What monsters do besides hitting people."""

from typing import Literal

from delvelog.domain.base.values import Terse
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.content.rows.traits import Trait

Occasion = Literal[
    "hit",  # one of its attacks hits
    "hug",  # two of the attack named `on` hit one victim in a round
    "maul",  # its attacks have taken more than half of a victim's hit points
    "struck",  # it is hit in melee: against the attacker
    "action",  # in place of its attacks
    "round",  # each round, besides its attacks
    "sight",  # once a battle, besides its attacks
]


class Special(Terse, frozen=True):
    # The tag by which an adventure's own monster asks for the same.
    name: str
    when: Occasion
    power: Power
    # The name of the attack that carries it, or one of that attack's effects. None is any attack.
    on: str | None = None
    # The hit must be this natural roll or more, or beat what it needed by `margin`.
    natural: int | None = None
    margin: int | None = None
    # For an action: how many a battle, the chance each round, and whether the first is certain.
    uses: int | None = None
    percent: int = 100
    opens: bool = False
    # How many of them it takes to do it once.
    gang: int = 1


class MonsterPowers(Terse, frozen=True):
    id: str = ""
    specials: tuple[Special, ...] = ()
    traits: dict[Trait, int] = {}
    # Kinds that only magic asks about, beside the monster's tags.
    kinds: tuple[str, ...] = ()
    # Arcane spells by level, and the chance that it has them.
    spells: tuple[int, ...] = ()
    spells_percent: int = 100
    # The attacks that it throws or shoots, with their range in feet.
    missiles: dict[str, int] = {}
    # Powers that the engine leaves to the referee, who is told of them when a battle starts.
    unsettled: tuple[str, ...] = ()

"""What monsters do besides hitting people."""

from typing import Literal

from delvelog.domain.base.values import Terse
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.terms import Condition

Occasion = Literal[
    "hit",  # one of its attacks hits
    "hug",  # two of the attack named `on` hit one victim in a round
    "maul",  # its attacks have taken more than half of a victim's hit points
    "struck",  # it is hit in melee: against the attacker
    "action",  # in place of its attacks
    "round",  # each round, besides its attacks
    "sight",  # once a battle, besides its attacks
    "surprise",  # it surprises the party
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


class AttackBonus(Terse, frozen=True):
    """Added to a monster's attack roll, when all that it asks for holds."""

    name: str
    bonus: int
    # The name of the attack, and of another that must have hit the same victim this round.
    on: str | None = None
    after: str | None = None
    # Kinds of victim.
    only: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    # The trait of a light that must be shining.
    under: Trait | None = None
    spares_leaders: bool = False


class MoraleBonus(Terse, frozen=True):
    """A better morale score than the monster's own."""

    name: str
    score: int
    # The least size of the group. The score is lost once fewer than half of them are left.
    pack: int = 0
    in_melee: bool = False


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
    # An author's own powers, which the referee is told of. The catalog's monsters have notes instead.
    unsettled: tuple[str, ...] = ()
    # The kinds that it attacks on sight, with no reaction roll. "anyone" stands for all.
    hates: tuple[str, ...] = ()
    attack_bonuses: tuple[AttackBonus, ...] = ()
    morale_bonus: MoraleBonus | None = None
    # The attacks that it prefers, with the percentage of rounds in which it makes them.
    favours: dict[str, int] = {}
    # Further traits that come with a condition, when a power lays it on this monster.
    suffers: dict[Condition, dict[Trait, int]] = {}
    # The chance in six that it is surprised.
    surprised_on: int = 2
    # It chases whoever runs from it, whatever its mood.
    chases: bool = False
    # Dice for the gold that each carries away from its lair.
    carries_gp: str | None = None

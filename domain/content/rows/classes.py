"""The seven character classes."""

from typing import Literal

from delvelog.domain.base.values import Terse
from delvelog.domain.content.rows.traits import ClassTrait
from delvelog.domain.content.terms import Ability, SaveCategory

Tradition = Literal["arcane", "divine"]


class Rank(Terse, frozen=True):
    """One level of a class."""

    xp: int
    thac0: int
    saves: dict[SaveCategory, int]
    spells: tuple[int, ...] = ()
    # Percentages, but `hear_noise` is a chance in six.
    skills: dict[str, int] = {}


class CharacterClass(Terse, frozen=True):
    id: str
    name: str
    race: str
    hit_die: int
    hp_past_ninth: int
    prime_requisites: tuple[Ability, ...]
    languages: tuple[str, ...]
    ranks: tuple[Rank, ...]
    minimums: dict[Ability, int] = {}
    never_lowered: tuple[Ability, ...] = ()
    # For two prime requisites: a percentage and the scores that earn it, best first.
    xp_bonuses: tuple[tuple[int, dict[Ability, int]], ...] = ()
    armour: Literal["any", "light", "none"] = "any"
    shields: bool = True
    only_weapons: tuple[str, ...] = ()
    barred_weapons: tuple[str, ...] = ()
    magic: Tradition | None = None
    # Chances in six that beat everyone's: listen, secret_doors, room_traps, construction.
    senses: dict[str, int] = {}
    traits: dict[ClassTrait, int] = {}

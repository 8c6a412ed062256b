"""Monsters' figures."""

from delvelog.domain.base.values import Terse
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.terms import Alignment, SaveCategory


class Attack(Terse, frozen=True):
    name: str
    # Dice or a plain number; None for an attack that only has an effect.
    damage: str | None = None
    count: int = 1
    effects: tuple[str, ...] = ()


class Defences(Terse, frozen=True):
    """Keyed by what damage counts as: silver, magic, holy, or an element such as fire."""

    harmed_only_by: tuple[str, ...] = ()
    immune: tuple[str, ...] = ()
    immune_unless_magical: tuple[str, ...] = ()
    # "all" stands for every kind.
    half_damage: tuple[str, ...] = ()
    never: tuple[str, ...] = ()  # conditions
    # It makes every save against these, with no roll.
    always_saves: tuple[str, ...] = ()


class Leader(Terse, frozen=True):
    """One of a group who is greater than the rest."""

    title: str
    # The least group that has it. If it `repeats`, there is one for every so many; otherwise there are `count`.
    group_size: int
    repeats: bool = False
    count: str = "1"
    lair_only: bool = False
    # One of these is picked: its level in `class_id` or, with no class, its Hit Dice.
    levels: tuple[int, ...] = (1,)
    class_id: str | None = None
    # Where these are not what its level gives.
    hit_points: str | None = None
    xp: int = 0
    traits: dict[Trait, int] = {}
    # What the referee is asked to settle.
    unsettled: str | None = None


class Monster(Terse, frozen=True, kw_only=True):
    id: str
    name: str
    # None where no hit roll is needed.
    ac: int | None
    hit_dice: int
    hit_die: int = 8
    hp_bonus: int = 0
    fixed_hp: int | None = None
    stars: int = 0
    thac0: int
    # Each routine is one round's attacks; the monster uses one of them.
    routines: tuple[tuple[Attack, ...], ...] = ()
    movement: int
    saves: dict[SaveCategory, int]
    morale: int
    morale_facing_fire: int | None = None
    alignments: tuple[Alignment, ...]
    xp: int
    number_appearing: str = "1"
    # Treasure type letters, each rolled once: A to O in the lair, P to T on each monster, U and V on the group.
    treasure: str = ""
    lair_gp: int = 0
    # The chance in six of surprising the party.
    surprises: int = 2
    tags: tuple[str, ...] = ()
    defences: Defences = Defences()
    # Its rate on the wing, where that is faster than `movement`.
    flying: int = 0
    # The number in its lair, where that is not `number_appearing`.
    lair_size: str | None = None
    # It has its hoard only in the wilderness, and so never in a dungeon.
    hoards_outdoors: bool = False
    # The greatest first.
    leaders: tuple[Leader, ...] = ()
    # The built-in monster that an author's is a kind of.
    base: str | None = None
    # Its morale under a leader, where its `leaders` don't say; and in its lair.
    morale_led: int | None = None
    morale_in_lair: int | None = None
    # What players are told that they see.
    looks: str = ""

    @property
    def top_rate(self) -> int:
        return max(self.movement, self.flying)

"""What events say about a creature: its sheet, the effects on it, and what its magic items really are."""

from msgspec import UNSET, UnsetType

from delvelog.domain.base.values import Frozen
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.goods import Inventory
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.terms import Ability, Alignment, Condition, SaveCategory


class Sheet(Frozen, kw_only=True):
    """A character as it enters play."""

    name: str
    class_id: str
    race: str
    level: int
    xp: int
    scores: dict[Ability, int]
    alignment: Alignment
    extra_languages: tuple[str, ...] = ()
    max_hp: int
    current_hp: int
    inventory: Inventory
    carrying_treasure: bool = False
    spell_book: tuple[str, ...] = ()
    memorized_spells: tuple[MemorizedSpell, ...] = ()
    banked: Inventory = Inventory()


class Effect(Frozen):
    """Anything that lasts, on a creature or on a cell. It carries its figures, so it outlives the rule that made it."""

    kind: str
    condition: Condition | None = None
    traits: dict[Trait, int] = {}
    # Every so many rounds it harms, heals, or allows a save that ends it.
    every: int = 0
    damage: str | None = None
    harms_as: tuple[str, ...] = ()
    heals: int = 0
    save: SaveCategory | None = None
    # Its bearer dies if it runs its course.
    fatal: bool = False
    # Who made it; a `bound` one ends with its maker's life, or with the encounter.
    maker: str | None = None
    bound: bool = False
    # Its caster's level, if it can be dispelled.
    level: int = 0
    # The worn item that keeps it up.
    item_id: str | None = None
    # Filled in when it is attached. A `since` set before that is a delay.
    effect_id: str = ""
    since: int = 0
    ends_at: int | None = None
    # The one weapon of its bearer's that it enchants.
    weapon_id: str | UnsetType = UNSET


class Enchantment(Frozen):
    """What a magic item really is."""

    template_id: str
    base_item_id: str | None = None
    charges: int | None = None
    identified: bool = False
    spells: tuple[str, ...] = ()
    # The round from which it can be used again.
    ready_at: int = 0
    # Pluses lost to rust.
    tarnish: int = 0
    # The kind of item for which players take it.
    seems: str | UnsetType = UNSET


class Company(Frozen):
    """What marks a companion: one whom an adventure has put in the party."""

    xp_share_pct: int
    # The class that players take it to be of, and that class's race.
    appears_as: str | None = None
    seeming_race: str | None = None


class Terms(Frozen):
    """What a retainer was hired on."""

    employer_id: str
    loyalty: int
    wage_gp: int
    # Of a full share of treasure.
    share_percent: int
    # Copper pieces a day besides `wage_gp`, and how much of an award of XP it keeps if that is not half.
    wage_cp: int | UnsetType = UNSET
    xp_percent: int | UnsetType = UNSET

    @property
    def daily_cp(self) -> int:
        return 100 * self.wage_gp + (self.wage_cp or 0)

    @property
    def xp_share_pct(self) -> int:
        return 50 if self.xp_percent is UNSET else self.xp_percent


class Applicant(Frozen):
    """Someone for hire in town, and the terms that it asks. The rest of its sheet is rolled if it is hired."""

    id: str
    name: str
    class_id: str
    level: int
    wage_cp_per_day: int
    treasure_share_pct: int
    # The adventure's id for it, if it has one.
    candidate_id: str | None
    # The members whose offers it has refused.
    refused: tuple[str, ...] = ()

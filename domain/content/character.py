"""A character as it comes from outside a session, in osrlib's shape."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import MAX_LIST, Amount, Frozen, Id, Ids, Integer, Name, Positive, Terse, about
from delvelog.domain.content.goods import Coins, Slot, UnfoundValuable
from delvelog.domain.content.homebrew import Homebrew
from delvelog.domain.content.rows.figures import Score
from delvelog.domain.content.rows.powers import Lasting
from delvelog.domain.content.templates import ItemTemplate, Modifier, Params, Small
from delvelog.domain.content.terms import Ability, Alignment, Condition

MOST_STATS = 100
Stat = bool | Integer | Name
_SHORT = Meta(max_length=MAX_LIST)


class MemorizedSpell(Frozen):
    spell_id: Id
    reversed: bool = False


class Sentience(Terse):
    intelligence: Small
    ego: Small
    communication: Id
    reading: bool
    alignment: Id
    languages: Small = 0
    sensory_powers: Ids = ()
    extraordinary_powers: Ids = ()
    special_purpose: Id | None = None


class CarriedItem(Terse):
    """An ordinary item has a `template`, or its catalog id. A magic one has an `instance_id` and a `template_id`."""

    instance_type: Literal["item", "magic_item"] = "item"
    template: Id | ItemTemplate | None = None
    quantity: Annotated[int, Meta(ge=0, le=10_000)] = 1
    instance_id: Id | None = None
    template_id: Id | None = None
    charges_remaining: Small | None = None
    identified: bool = False
    cursed_revealed: bool = False
    base_item_id: Id | None = None
    sentience: Sentience | None = None
    state: Params = {}

    def __post_init__(self) -> None:
        if (self.template is None) == (self.instance_id is None or self.template_id is None):
            raise InputError("an item has either a `template`, or an `instance_id` and a `template_id`")

    @property
    def item_id(self) -> str:
        return self.template.id if isinstance(self.template, ItemTemplate) else str(self.template or self.instance_id)


class CarriedValuable(UnfoundValuable, kw_only=True):
    instance_type: Literal["valuable"] = "valuable"
    instance_id: Id
    authored_id: Annotated[Name, about("What an adventure's wiring calls it.")] = ""


class Belongings(Terse):
    # osrlib lists each grant by itself, so a long game's pack has many.
    items: Annotated[tuple[CarriedItem, ...], Meta(max_length=10_000)] = ()
    purse: Coins = Coins()
    valuables: Annotated[tuple[CarriedValuable, ...], _SHORT] = ()
    worn_armour: CarriedItem | None = None
    shield: CarriedItem | None = None
    wielded: Annotated[tuple[CarriedItem, ...], _SHORT] = ()
    rings: Annotated[tuple[CarriedItem, ...], Meta(max_length=2)] = ()

    def __post_init__(self) -> None:
        if self.purse.count > 10**9:
            raise InputError("a purse holds more than the limit of 1,000,000,000 coins")

    def by_slot(self) -> list[tuple[CarriedItem, Slot | None]]:
        slots: dict[Slot | None, tuple[CarriedItem | None, ...]] = {
            None: self.items,
            "armour": (self.worn_armour,),
            "shield": (self.shield,),
            "wielded": self.wielded,
            "ring": self.rings,
        }
        return [(item, slot) for slot, items in slots.items() for item in items if item]


class ActiveCondition(Terse):
    condition: Condition
    effect_id: Id | None = None


class StatModifier(Terse, kw_only=True):
    kind: Id
    value: Modifier = 0
    dice: Id | None = None
    element: Id | None = None
    versus_other_alignment: bool = False
    save_categories: Ids = ()
    melee_only: bool = False
    from_item: bool = False
    effect_id: Id


class Character(Terse, kw_only=True):
    id: Id | None = None
    name: Id
    class_id: Id
    race: Id
    level: Annotated[int, Meta(ge=0, le=36)]
    xp: Amount
    scores: Annotated[dict[Ability, Score], Meta(min_length=6)]
    alignment: Alignment
    extra_languages: Ids = ()
    max_hp: Positive
    current_hp: Amount
    inventory: Belongings = Belongings()
    carrying_treasure: bool = False
    conditions: Annotated[tuple[ActiveCondition, ...], _SHORT] = ()
    stat_modifiers: Annotated[tuple[StatModifier, ...], _SHORT] = ()
    effects: Annotated[tuple[Lasting, ...], _SHORT, about("What it bears with no end in time, such as a curse.")] = ()
    spell_book: Ids = ()
    memorized_spells: Annotated[tuple[MemorizedSpell, ...], _SHORT] = ()
    banked: Belongings = Belongings()
    # The rows that it needs, and that the adventure may lack.
    homebrew: Homebrew | None = None
    nonregen_damage: Annotated[Amount, about("Its wounds from fire or acid, which don't regenerate.")] = 0
    stats: Annotated[dict[Id, Stat], Meta(max_length=MOST_STATS), about("A table's own figures, by name.")] = {}

    def __post_init__(self) -> None:
        if self.current_hp > self.max_hp:
            raise InputError("`current_hp` is above `max_hp`")

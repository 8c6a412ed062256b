"""A member's character sheet, as anyone at the table may see it."""

from collections.abc import Iterable
from copy import copy
from operator import attrgetter
from typing import get_args

from msgspec.structs import replace

from delvelog.domain.base.values import Frozen
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.goods import Coins, Lot, Slot, Valuable
from delvelog.domain.content.hazards import MODIFIER
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.sheets import Enchantment, Terms
from delvelog.domain.content.terms import Ability, Alignment, Condition
from delvelog.domain.rules.creatures.encumbrance import load, movement_rate
from delvelog.domain.rules.creatures.figures import armour_class, conditions, gear, hit_points, rank_of, score, thac0
from delvelog.domain.rules.items.magic_items import magic_carried
from delvelog.domain.rules.magic.spells import is_day_since_memorizing
from delvelog.domain.rules.names import item_name, piece_name
from delvelog.domain.state import Member, State


class ItemView(Frozen):
    item_id: str
    name: str
    quantity: int
    # The catalog id of its ordinary kind: its own, unless it is magical.
    base_id: str | None
    magical: bool
    # Once it is identified: its catalog id, its modes of use, and the spells in it. Never its charges.
    template_id: str | None = None
    modes: tuple[str, ...] = ()
    spells: tuple[str, ...] = ()
    # What its author says can be read in it.
    description: str = ""


class InventoryView(Frozen):
    items: tuple[ItemView, ...]
    worn_armour: ItemView | None
    shield: ItemView | None
    wielded: tuple[ItemView, ...]
    rings: tuple[ItemView, ...]
    purse: Coins
    valuables: tuple[Valuable, ...]


class BankView(Frozen):
    items: tuple[ItemView, ...] = ()
    coins: Coins = Coins()
    valuables: tuple[Valuable, ...] = ()


class _SheetKeywords(Frozen, kw_only=True):
    """A sheet's newer fields. As keywords with defaults, they leave the released fields in their places."""

    # The same two figures as `armour_class` and `thac0`, for tables that count upwards.
    ascending_ac: int | None = None
    attack_bonus: int = 0
    banked: BankView = BankView()
    # Whether the adventure put it in the party.
    companion: bool = False
    # The labels of the curses and boons that traps and hazards have left on it.
    modifiers: tuple[str, ...] = ()
    # What its name as an employer adds to hiring rolls.
    reputation: int = 0
    # A table's own figures, from `set_stat`.
    stats: dict[str, bool | int | str] = {}


class MemberView(_SheetKeywords):
    id: str
    name: str
    class_id: str
    race: str
    alignment: Alignment
    extra_languages: tuple[str, ...]
    level: int
    xp: int
    scores: dict[Ability, int]
    current_hp: int
    max_hp: int
    armour_class: int | None
    thac0: int
    conditions: tuple[Condition, ...]
    movement_rate: int
    load: int
    fatigued: bool
    # The round at which the flame that it bears goes out.
    light_until: int | None
    inventory: InventoryView
    spell_book: tuple[str, ...]
    memorized_spells: tuple[MemorizedSpell, ...]
    # How many spells it can memorize of each level, from the first; and whether it may do so now.
    spell_slots: tuple[int, ...]
    can_prepare: bool
    # The kinds of the spell and potion effects on it.
    spell_effects: tuple[str, ...]
    retainer: Terms | None


_ABILITIES: tuple[Ability, ...] = get_args(Ability)
_MOST_SHOP_ITEMS = 2_000


def item_view(state: State, lot: Lot) -> ItemView:
    ordinary, enchantment = gear(state, lot.item_id), state.enchantments.get(lot.item_id)
    view = ItemView(
        lot.item_id,
        item_name(state, lot.item_id, attrgetter("name")),
        lot.quantity,
        ordinary.id if ordinary else None,
        bool(enchantment),
        description=ordinary.description if ordinary else "",
    )
    if not enchantment or not enchantment.identified:
        return view
    template = state.catalog.magic_items[enchantment.seems or enchantment.template_id]
    return replace(view, template_id=template.id, modes=tuple(template.uses), spells=enchantment.spells)


class _Remembered(Frozen):
    """A sheet, after what it was made from."""

    member: Member
    magic_ids: list[str]
    enchantments: list[Enchantment | None]
    ruleset: Ruleset
    sheet: MemberView
    magic_carried: list[str]


class _Sheets(dict[str, _Remembered]):
    """Each member's last sheet."""


def member_view(state: State, member: Member) -> MemberView:
    return own_copy(*shared_sheets(state, [member]))


def own_copy(sheet: MemberView) -> MemberView:
    """Its scores and stats are all that a caller could change."""
    return replace(sheet, scores=sheet.scores.copy(), stats=sheet.stats.copy())


def shared_sheets(state: State, members: Iterable[Member]) -> tuple[MemberView, ...]:
    """Each is remembered for as long as the member and its magic items stay as they are. Goods change less often."""
    remembered, enchanted, sheets = state.world.cache(_Sheets), state.enchantments.get, []
    ruleset = None if state.ruleset.extensions else state.ruleset  # a hook may read anything
    for member in members:
        known = remembered.get(member.id)
        # Equal packs may be in different orders.
        if (
            not known
            or known.member.inventory is not member.inventory
            or known.member.banked is not member.banked
            or (known.magic_ids and known.enchantments != list(map(enchanted, known.magic_ids)))
        ):
            magic_ids = _magic_ids(state, member)
            sheet = _member_view(state, member, *_goods(state, member))
            enchantments, carried = list(map(enchanted, magic_ids)), magic_carried(state, member) if magic_ids else []
            known = _Remembered(copy(member), magic_ids, enchantments, state.ruleset, sheet, carried)
            remembered[member.id] = known
        elif known.ruleset is not ruleset or known.member != member:
            sheet = _member_view(state, member, known.sheet.inventory, known.sheet.banked)
            known = remembered[member.id] = replace(known, member=copy(member), ruleset=state.ruleset, sheet=sheet)
        sheet = known.sheet
        if sheet.can_prepare and not is_day_since_memorizing(member, state.clock):
            sheet = replace(sheet, can_prepare=False)
        sheets.append(sheet)
    return tuple(sheets)


def partys_magic(state: State) -> dict[str, Enchantment]:
    """What each magic item that the party carries really is."""
    sheets, found = state.world.cache(_Sheets), {}
    for member in state.party.values():
        known = sheets.get(member.id)
        is_current = known and known.member.inventory is member.inventory
        for item_id in known.magic_carried if known and is_current else magic_carried(state, member):
            found[item_id] = state.enchantments[item_id]
    return found


def as_seen(member: Member) -> Member:
    """A companion in disguise has the class and the race that it claims."""
    if not (guise := member.companion) or not guise.appears_as:
        return member
    race = guise.seeming_race or member.race
    return replace(member, class_id=guise.appears_as, race=race, spell_book=(), memorized_spells=())


def _magic_ids(state: State, member: Member) -> list[str]:
    worn = [each.item_id for each in member.inventory.equipped + member.banked.equipped]
    return [each for each in (*member.inventory.pack, *member.banked.pack, *worn) if each in state.enchantments]


class _ShopItems(dict[tuple[str, int], ItemView]):
    """The views of lots of the adventure's ordinary equipment, by id and quantity. Play never changes them."""


def _goods(state: State, member: Member) -> tuple[InventoryView, BankView]:
    inventory, savings, known = member.inventory, member.banked.everything(), state.world.cache(_ShopItems)

    def view(item_id: str, quantity: int) -> ItemView:
        if item_id in state.enchantments or item_id in state.templates or item_id not in state.world.catalog.equipment:
            return item_view(state, Lot(item_id, quantity))
        if not (found := known.get((item_id, quantity))):
            if len(known) >= _MOST_SHOP_ITEMS:
                known.clear()
            found = known[item_id, quantity] = item_view(state, Lot(item_id, quantity))
        return found

    slots: dict[Slot, tuple[ItemView, ...]] = {"armour": (), "shield": (), "wielded": (), "ring": ()}
    for each in inventory.equipped:
        slots[each.slot] += (view(each.item_id, each.quantity),)
    carried = InventoryView(
        items=tuple([view(item_id, sum(sizes)) for item_id, sizes in inventory.pack.items()]),
        worn_armour=next(iter(slots["armour"]), None),
        shield=next(iter(slots["shield"]), None),
        wielded=slots["wielded"],
        rings=slots["ring"],
        purse=inventory.purse,
        valuables=inventory.valuables,
    )
    banked = tuple([view(lot.item_id, lot.quantity) for lot in savings.items])
    return carried, BankView(banked, savings.coins, savings.valuables)


def _member_view(state: State, member: Member, carried: InventoryView, banked: BankView) -> MemberView:
    descending_ac, to_hit, slots = armour_class(state, member), thac0(state, member), rank_of(state, member).spells
    return MemberView(
        id=member.id,
        name=member.name,
        class_id=member.class_id,
        race=member.race,
        alignment=member.alignment,
        extra_languages=member.extra_languages,
        level=member.level,
        xp=member.xp,
        scores={ability: score(member, ability) for ability in _ABILITIES},
        current_hp=hit_points(member),
        max_hp=member.max_hp,
        armour_class=descending_ac,
        thac0=to_hit,
        conditions=conditions(member),
        movement_rate=movement_rate(state, member),
        load=load(state, member),
        fatigued=any(effect.kind == "fatigue" for effect in member.effects),
        light_until=max(
            (each.ends_at for each in member.effects if each.ends_at and "flame" in each.traits), default=None
        ),
        inventory=carried,
        spell_book=member.spell_book,
        memorized_spells=member.memorized_spells,
        spell_slots=slots,
        can_prepare=member.slept and any(slots),
        spell_effects=tuple(
            dict.fromkeys(each.kind for each in member.effects if each.level or "potion" in each.traits)
        ),
        retainer=member.terms,
        reputation=member.reputation,
        companion=bool(member.companion),
        modifiers=tuple([each.kind for each in member.effects if each.maker and each.maker.startswith(MODIFIER)]),
        ascending_ac=None if descending_ac is None else 19 - descending_ac,
        attack_bonus=19 - to_hit,
        banked=banked,
        stats=member.stats,
    )


def name_of_one(item: ItemView) -> str:
    """A view has the shop's name for a lot, such as "Torches (6)", beside a count of pieces."""
    ordinary = srd().equipment.get(item.item_id)
    return piece_name(ordinary) if ordinary and ordinary.name == item.name else item.name

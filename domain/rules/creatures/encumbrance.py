"""Loads, and how they slow the party."""

from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import Goods, Inventory, Lot
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.figures import best, bonus, gear, has, is_flesh, is_mobile, kind_of, trait
from delvelog.domain.rules.hooks import AboutLoad, reckoned
from delvelog.domain.state import Foe, Member, State

SUNDRIES = 80
COINS_A_SLOT = 100


def weight(state: State, goods: Goods) -> int:
    """What counts towards a load under the session's rules, less the flat weight of sundry gear."""
    if state.ruleset.encumbrance == "slots":
        pieces = sum(1 if each.kind == "gem" else 10 for each in goods.valuables)
        return goods.coins.count + pieces + COINS_A_SLOT * sum(_slots(state, lot) for lot in goods.items)
    total = goods.coins.count + sum([valuable.weight_coins for valuable in goods.valuables])
    detailed = state.ruleset.encumbrance == "detailed"
    for lot in goods.items:
        enchantment = state.enchantments.get(lot.item_id)
        if enchantment and not enchantment.base_item_id:
            total += state.catalog.magic_items[enchantment.template_id].weight * lot.quantity
        elif detailed and (item := gear(state, lot.item_id)):
            total += item.weight * lot.quantity // (2 if enchantment and item.kind == "armour" else 1)
    return total


def _slots(state: State, lot: Lot) -> int:
    """What the shop sells together fills one slot. Heavy armour or a two-handed weapon fills two."""
    item = gear(state, lot.item_id)
    if not item:
        return lot.quantity
    is_big = item.heavy or "two_handed" in item.qualities
    return -(-lot.quantity // item.lot) * (2 if is_big else 1)


def room(state: State, member: Member) -> int:
    """How much more `weight` the member can take, and still move."""
    if state.ruleset.encumbrance == "none":
        return 10**18 - load(state, member)  # so that a haul still goes to the least laden
    if state.ruleset.encumbrance != "slots":
        return arithmetic.MAXIMUM_LOAD + trait(member, "carry") - load(state, member)
    free = arithmetic.SLOT_LIMITS[-1] + _extra_slots(member) - load(state, member)
    return free * COINS_A_SLOT + -_load(state, member.inventory) % COINS_A_SLOT


def _extra_slots(member: Member) -> int:
    return bonus(member, "str") + trait(member, "carry") // COINS_A_SLOT


def load(state: State, member: Member) -> int:
    """In coins' weight, or in slots."""
    carried = _load(state, member.inventory)
    if state.ruleset.encumbrance == "slots":
        carried = -(-carried // COINS_A_SLOT)
    if state.ruleset.extensions and member.id in state.party:
        return max(0, reckoned(state, "load", AboutLoad(member.id), carried))
    return carried


def _load(state: State, inventory: Inventory) -> int:
    if state.ruleset.encumbrance not in ("detailed", "slots"):
        magic = _magic_lots(state, inventory) if state.enchantments else ()  # no other item counts
        return weight(state, Goods(magic, inventory.purse, inventory.valuables))
    goods = inventory.everything()
    items = (gear(state, lot.item_id) for lot in goods.items)
    sundries = state.ruleset.encumbrance == "detailed" and any(item and item.kind == "gear" for item in items)
    return weight(state, goods) + SUNDRIES * sundries


def _magic_lots(state: State, inventory: Inventory) -> tuple[Lot, ...]:
    ids = state.enchantments.keys() & [*inventory.pack, *[each.item_id for each in inventory.equipped]]
    return tuple([Lot(each, inventory.count(each)) for each in sorted(ids)]) if ids else ()


def movement_rate(state: State, creature: Member | Foe) -> int:
    """In feet a turn; nothing for one who can't move. A monster that has wings uses them."""
    if not is_mobile(creature):
        return 0
    rate = kind_of(state, creature).top_rate if isinstance(creature, Foe) else _laden_rate(state, creature)
    if not creature.effects or not rate:
        return rate
    rate = max(rate, best(creature, "speed")) * (2 if trait(creature, "haste") else 1)
    return rate // (10 if trait(creature, "mired") else 2 if trait(creature, "slowed") else 1)


def _laden_rate(state: State, member: Member) -> int:
    if state.ruleset.encumbrance == "none":
        return 120
    if state.ruleset.encumbrance == "slots":
        return arithmetic.slot_movement(load(state, member) - _extra_slots(member))
    carried = load(state, member) - trait(member, "carry")
    if state.ruleset.encumbrance == "detailed":
        return arithmetic.detailed_movement(carried)
    suit = next((gear(state, item_id) for item_id in member.inventory.in_slot("armour")), None)
    return arithmetic.basic_movement(carried, suit, member.carrying_treasure)


_Burden = tuple[str, Inventory, tuple[Effect, ...], bool]


class _Pace(Frozen):
    """The rates of a party's living members, beside what they were worked out from. Who is carried has none."""

    party: dict[str, Member] | None
    ruleset: Ruleset | None
    burdens: list[_Burden]
    rates: list[int | None]
    slowest: int


_NO_PACE = _Pace(None, None, [], [], 0)


class _PaceCache:
    """Every step asks, and little changes between steps."""

    latest = _NO_PACE


def party_rate(state: State) -> int:
    """The slowest member's. The dead, the petrified and the unconscious are carried."""
    party, ruleset, cache = state.party, state.ruleset, state.world.cache(_PaceCache)
    burdens = [
        (each.id, each.inventory, each.effects, each.carrying_treasure) for each in party.values() if each.current_hp
    ]
    known = cache.latest
    if known.party is not party or known.ruleset is not ruleset or ruleset.extensions:  # a hook may read anything
        known = _NO_PACE
    elif burdens == known.burdens:
        return known.slowest
    rates = [
        known.rates[index] if burden in known.burdens[index : index + 1] else _own_rate(state, party[burden[0]])
        for index, burden in enumerate(burdens)
    ]
    slowest = min([rate for rate in rates if rate is not None], default=0)
    cache.latest = _Pace(party, ruleset, burdens, rates, slowest)
    return slowest


def _own_rate(state: State, member: Member) -> int | None:
    return movement_rate(state, member) if is_flesh(member) and not has(member, "unconscious") else None

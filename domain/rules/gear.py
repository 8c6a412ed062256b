"""Equipping, giving, buying and selling."""

from collections.abc import Iterable

from msgspec.structs import asdict

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.catalog.equipment import equipment
from delvelog.domain.catalog.magic_items import magic_items
from delvelog.domain.goods import GP, WORTH_CP, Coins, Goods, Lot, lots
from delvelog.domain.rules import tables
from delvelog.domain.rules.creatures import able_member, class_of, gear, named_member, slot_for
from delvelog.domain.rules.hoards import enchant
from delvelog.domain.rules.magic.enchantments import may_use, require_unstuck, template
from delvelog.domain.rules.play import ANY_MODE, AT_LEISURE, Play, Rule, refusal, require, rule
from delvelog.domain.state import Member, State

SHOP = "town:shop"
REFEREE = "outside:referee"


@rule(cmd.EquipItem, AT_LEISURE)
def equip_item(state: State, command: cmd.EquipItem) -> Rule:
    member, item_id = able_member(state, command.character_id), command.item_id
    require(item_id in member.inventory.pack, "exploration.item.not_carried", item=item_id)
    item, magic = gear(state, item_id), template(state, item_id) if item_id in state.enchantments else None
    slot = require(slot_for(item, magic), "items.equip.not_equippable", item=item_id)
    require(not magic or may_use(member, magic), "items.equip.not_usable", item=item_id)
    require(slot != "ring" or len(member.inventory.in_slot("ring")) < 2, "items.ring.hands_full", item=item_id)
    # Whoever can use a magic staff can fight with it.
    if item and not (magic and magic.users != "anyone") and (bar := tables.class_bar(class_of(member), item)):
        raise refusal(bar, item=item_id)
    displaced = member.inventory.in_slot(slot) if slot in ("armour", "shield") else []
    require_unstuck(state, member, displaced)
    if item:
        held = [item, *(other for each in member.inventory.equipped if (other := gear(state, each.item_id)))]
        clash = any(each.kind == "shield" for each in held) and any("two_handed" in each.qualities for each in held)
        require(
            not clash or not (slot == "shield" or "two_handed" in item.qualities), "items.equip.two_handed_with_shield"
        )
    play = yield
    for other_id in displaced:
        play.emit(ev.ItemUnequippedEvent(member.id, other_id))
    play.emit(ev.ItemEquippedEvent(member.id, item_id, slot))
    if magic and not magic.is_mechanised:
        play.emit(
            ev.RulingNeededEvent("item", magic.id, member.id, "what it does while worn is the referee's to settle")
        )


@rule(cmd.UnequipItem, AT_LEISURE)
def unequip_item(state: State, command: cmd.UnequipItem) -> Rule:
    member, item_id = able_member(state, command.character_id), command.item_id
    require(
        any(each.item_id == item_id for each in member.inventory.equipped),
        "exploration.item.not_equipped",
        item=item_id,
    )
    require_unstuck(state, member, [item_id])
    play = yield
    play.emit(ev.ItemUnequippedEvent(member.id, item_id))


@rule(cmd.GiveItems, AT_LEISURE)
def give_items(state: State, command: cmd.GiveItems) -> Rule:
    giver = able_member(state, command.character_id)
    require(command.recipient_id != giver.id, "exploration.give.same_member")
    recipient = able_member(state, command.recipient_id)
    goods = carried(state, giver, command.item_ids, command.coins)
    require_unstuck(state, giver, command.item_ids)
    play = yield
    play.emit(ev.ItemsGivenEvent(giver.id, recipient.id, goods))


def carried(state: State, member: Member, item_ids: Iterable[str], coins: Coins) -> Goods:
    """The named things, which the member must have. A magic item's id stands for all of it."""
    inventory = member.inventory
    valuables = {valuable.instance_id: valuable for valuable in inventory.valuables}
    items, gems = [], []
    for lot in lots(item_ids):
        held = 1 if lot.item_id in valuables else inventory.count(lot.item_id)
        require(held >= lot.quantity, "exploration.item.not_carried", item=lot.item_id)
        if lot.item_id in valuables:
            gems.append(valuables[lot.item_id])
        else:
            items.append(Lot(lot.item_id, held) if lot.item_id in state.enchantments else lot)
    for coin in WORTH_CP:
        require(getattr(inventory.purse, coin) >= getattr(coins, coin), "exploration.item.not_carried", item=coin)
    return Goods(tuple(items), coins, tuple(gems))


@rule(cmd.PurchaseEquipment, ["town"])
def purchase_equipment(state: State, command: cmd.PurchaseEquipment) -> Rule:
    member = able_member(state, command.character_id)
    for item_id in command.item_ids:
        require(item_id in state.world.equipment, "session.command.unknown_item", item=item_id)
        require(item_id in equipment(), "items.purchase.not_stocked", item=item_id)
    basket = [equipment()[item_id] for item_id in command.item_ids]
    cost_gp = sum(item.cost_gp for item in basket)
    require(member.inventory.purse.value_cp >= cost_gp * GP, "items.purchase.insufficient_funds", cost_gp=cost_gp)
    play = yield
    pay(play, member, cost_gp * GP, SHOP, "purchase")
    play.emit(
        ev.ItemAcquiredEvent(member.id, Goods(tuple(Lot(item.id, item.lot) for item in basket)), "purchase", SHOP)
    )


def pay(play: Play, payer: Member, amount_cp: int, payee: str, why: str) -> None:
    if amount_cp:
        play.emit(ev.CoinsPaidEvent(payer.id, amount_cp, payee, why, after_paying(payer.inventory.purse, amount_cp)))


def after_paying(purse: Coins, owed: int) -> Coins:
    """The smallest coins go first, and change comes in the fewest."""
    coins = asdict(purse)
    for coin, worth in reversed(WORTH_CP.items()):
        spent = min(coins[coin], max(0, -(-owed // worth)))
        coins[coin] -= spent
        owed -= spent * worth
    change = -owed
    for coin, worth in WORTH_CP.items():
        returned, change = divmod(change, worth)
        coins[coin] += returned
    return Coins(**coins)


@rule(cmd.SellTreasure, ["town"])
def sell_treasure(state: State, command: cmd.SellTreasure) -> Rule:
    unsold = {each.instance_id for member in state.party.values() for each in member.inventory.valuables}
    for item_id in command.item_ids:
        magical = item_id in state.enchantments and any(each.inventory.count(item_id) for each in state.party.values())
        require(not magical, "town.sell.no_fixed_value", item=item_id)
        require(item_id in unsold, "exploration.item.not_carried", item=item_id)
        unsold.remove(item_id)
    play = yield
    for member in state.party.values():
        if sold := tuple(each for each in member.inventory.valuables if each.instance_id not in unsold):
            play.emit(ev.TreasureSoldEvent(member.id, sold, sum(each.value_gp for each in sold)))


@rule(cmd.GrantItem, ANY_MODE)
def grant_item(state: State, command: cmd.GrantItem) -> Rule:
    member = named_member(state, command.character_id)
    item_id, magical = command.item_id, command.item_id in magic_items()
    require(magical or item_id in state.world.equipment, "session.command.unknown_item", item=item_id)
    play = yield
    given = [enchant(play, item_id) for _ in range(command.quantity)] if magical else [Lot(item_id, command.quantity)]
    play.emit(ev.ItemAcquiredEvent(member.id, Goods(tuple(given)), "grant", REFEREE))


@rule(cmd.GrantCoins, ANY_MODE)
def grant_coins(state: State, command: cmd.GrantCoins) -> Rule:
    member = named_member(state, command.character_id)
    play = yield
    play.emit(ev.ItemAcquiredEvent(member.id, Goods(coins=command.coins), "grant", REFEREE))

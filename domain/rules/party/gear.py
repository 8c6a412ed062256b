"""Equipping and giving things."""

from collections.abc import Iterable

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import WORTH_CP, Coins, Goods, Lot, Slot, lots, slot_for
from delvelog.domain.rules.creatures.effects import attach, end
from delvelog.domain.rules.creatures.figures import able_member, gear, is_able
from delvelog.domain.rules.items.magic_items import arm_for_battle, may_use, require_unstuck, template, use_bar
from delvelog.domain.rules.names import belongings, item_name
from delvelog.domain.rules.play import (
    AT_LEISURE,
    IN_PLAY,
    Option,
    Options,
    Play,
    Refusal,
    Rule,
    Rules,
    refusal,
    require,
)
from delvelog.domain.state import Member, State

rules = Rules("Weapons and Armour")


@rules.on(cmd.EquipItem, IN_PLAY)
def equip_item(state: State, command: cmd.EquipItem) -> Rule:
    member, item_id = able_member(state, command.character_id), command.item_id
    if item_id not in member.inventory.pack:
        raise not_carried(item_id, "equipped" if member.inventory.count(item_id) else None)
    item, magic = gear(state, item_id), template(state, item_id) if item_id in state.enchantments else None
    slot = require(slot_for(item, magic), "items.equip.not_equippable", item=item_id)
    _require_time(state, item_id, slot)
    require(not magic or may_use(state, member, magic), "items.equip.not_usable", item=item_id)
    require(slot != "ring" or len(member.inventory.in_slot("ring")) < 2, "items.ring.hands_full", item=item_id)
    if bar := use_bar(state, member, item_id):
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
    if magic and state.mode == "battle":
        arm_for_battle(play)
    if magic and not magic.is_mechanised:
        play.emit(
            ev.RulingNeededEvent("item", magic.id, member.id, "what it does while worn is the referee's to settle")
        )


def _require_time(state: State, item_id: str, slot: Slot) -> None:
    """Among monsters, there is time to change only what is held in the hands."""
    worn = item_id in state.enchantments and template(state, item_id).category == "misc"
    require(not state.encounter or (slot in ("wielded", "shield") and not worn), "items.equip.not_in_a_fight")


@rules.member_options(cmd.EquipItem, party_only=True)
def equip_item_options(state: State, member: Member) -> Options:
    for item_id in member.inventory.pack if is_able(member) else ():
        if item_id in state.enchantments or slot_for(gear(state, item_id)):
            yield Option(f"equip {item_name(state, item_id)}", cmd.EquipItem(member.id, item_id))


@rules.on(cmd.UnequipItem, IN_PLAY)
def unequip_item(state: State, command: cmd.UnequipItem) -> Rule:
    member, item_id = able_member(state, command.character_id), command.item_id
    slot = next((each.slot for each in member.inventory.equipped if each.item_id == item_id), None)
    _require_time(state, item_id, require(slot, "exploration.item.not_equipped", item=item_id))
    require_unstuck(state, member, [item_id])
    play = yield
    play.emit(ev.ItemUnequippedEvent(member.id, item_id))


@rules.member_options(cmd.UnequipItem, party_only=True)
def unequip_item_options(state: State, member: Member) -> Options:
    for item_id in dict.fromkeys(each.item_id for each in member.inventory.equipped):
        yield Option(f"put away {item_name(state, item_id)}", cmd.UnequipItem(member.id, item_id))


@rules.on(cmd.GiveItems, AT_LEISURE)
def give_items(state: State, command: cmd.GiveItems) -> Rule:
    giver = able_member(state, command.character_id)
    require(command.recipient_id != giver.id, "exploration.give.same_member")
    recipient = able_member(state, command.recipient_id)
    goods = carried(state, giver, command.item_ids, command.coins)
    require_unstuck(state, giver, command.item_ids)
    play = yield
    give(play, giver, recipient, goods)


def give(play: Play, giver: Member, recipient: Member, goods: Goods) -> None:
    play.emit(ev.ItemsGivenEvent(giver.id, recipient.id, goods))
    for effect in giver.effects:  # a spell on a weapon goes with the weapon
        if effect.weapon_id and not giver.inventory.count(effect.weapon_id):
            end(play, giver, effect)
            if any(lot.item_id == effect.weapon_id for lot in goods.items):
                attach(play, recipient, effect, effect.ends_at and effect.ends_at - play.state.clock)


@rules.member_options(cmd.GiveItems, party_only=True)
def give_items_options(state: State, member: Member) -> Options:
    names, purse = belongings(state, member), member.inventory.purse
    for other in state.living:
        if other is not member:
            for item_id, name in names.items():
                yield Option(f"give {name} to {other.name}", cmd.GiveItems(member.id, other.id, (item_id,)))
            if purse.count:
                yield Option(f"give all coins to {other.name}", cmd.GiveItems(member.id, other.id, coins=purse))


def not_carried(item_id: str, cause: cmd.Shortfall | None) -> Refusal:
    """One code stands for anything that is not at hand for a use. A `cause` says why, where the thing is there."""
    return refusal("exploration.item.not_carried", item=item_id, **({"cause": cause} if cause else {}))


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

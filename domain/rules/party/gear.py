"""Equipping and giving things."""

from collections.abc import Iterable

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import WORTH_CP, Coins, Goods, Lot, Slot, lots, slot_for
from delvelog.domain.rules.creatures.effects import attach, end
from delvelog.domain.rules.creatures.figures import able_member, gear, is_able, wielded_weapons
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


class Fitting(Frozen):
    """Where an item of a member's pack will go, and what must be put away first."""

    item_id: str
    slot: Slot
    displaced: list[str]


def check_equipping(state: State, member: Member, item_id: str, *, making_room: bool = False) -> Fitting:
    """A shield and a two-handed weapon exclude each other. When `making_room`, the one in hand is put away."""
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
    if slot == "shield":
        clashing = [each for each, weapon in wielded_weapons(state, member).items() if "two_handed" in weapon.qualities]
    else:
        clashing = member.inventory.in_slot("shield") if item and "two_handed" in item.qualities else []
    require(making_room or not clashing, "items.equip.two_handed_with_shield")
    require_unstuck(state, member, clashing)
    return Fitting(item_id, slot, [*displaced, *clashing])


def check_readying(state: State, member: Member, item_id: str) -> Fitting:
    item = gear(state, item_id) if member.inventory.count(item_id) else None
    is_arms = item and slot_for(item) in ("wielded", "shield")
    require(is_arms or item_id not in member.inventory.pack, "items.ready.not_weapon_or_shield", item=item_id)
    return check_equipping(state, member, item_id, making_room=True)


@rules.on(cmd.EquipItem, IN_PLAY)
def equip_item(state: State, command: cmd.EquipItem) -> Rule:
    member = able_member(state, command.character_id)
    fitting = check_equipping(state, member, command.item_id)
    require(not (state.encounter and state.ruleset.readying_takes_action), "items.ready.takes_action")
    play = yield
    equip(play, member, fitting)


def equip(play: Play, member: Member, fitting: Fitting) -> None:
    state = play.state
    magic = template(state, fitting.item_id) if fitting.item_id in state.enchantments else None
    for other_id in fitting.displaced:
        play.emit(ev.ItemUnequippedEvent(member.id, other_id))
    play.emit(ev.ItemEquippedEvent(member.id, fitting.item_id, fitting.slot))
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
    for coin in WORTH_CP if coins.count else ():
        require(getattr(inventory.purse, coin) >= getattr(coins, coin), "exploration.item.not_carried", item=coin)
    return Goods(tuple(items), coins, tuple(gems))

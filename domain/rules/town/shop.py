"""Buying equipment, and selling valuables."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import ServiceKind
from delvelog.domain.base.values import MAX_LIST
from delvelog.domain.content.goods import GP, Goods, Lot
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.rules.creatures.figures import able_member, able_members
from delvelog.domain.rules.hooks import AboutPrice
from delvelog.domain.rules.names import belongings
from delvelog.domain.rules.party.gear import not_carried
from delvelog.domain.rules.party.payment import pay, price_gp
from delvelog.domain.rules.play import Option, Options, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules("Weapons and Armour")


SHOP = "town:shop"


def require_service(state: State, kind: ServiceKind) -> None:
    require(state.town.offers(kind), "town.service.not_offered", service=kind)


def cost_to(state: State, buyer: Member, item: Equipment) -> int:
    """In gp."""
    if not state.ruleset.extensions:
        return item.cost_gp
    return price_gp(state, AboutPrice(buyer.id, "item", item.id), item.cost_gp)


@rules.on(cmd.PurchaseEquipment, ["town"])
def purchase_equipment(state: State, command: cmd.PurchaseEquipment) -> Rule:
    require_service(state, "outfitter")
    member = able_member(state, command.character_id)
    for item_id in command.item_ids:
        require(item_id in state.catalog.equipment, "session.command.unknown_item", item=item_id)
        require(item_id in state.world.base_catalog.equipment, "items.purchase.not_stocked", item=item_id)
    basket = [state.catalog.equipment[item_id] for item_id in command.item_ids]
    cost_gp = sum(cost_to(state, member, item) for item in basket)
    require(member.inventory.purse.value_cp >= cost_gp * GP, "items.purchase.insufficient_funds", cost_gp=cost_gp)
    play = yield
    pay(play, member, cost_gp * GP, SHOP, "purchase")
    play.emit(
        ev.ItemAcquiredEvent(member.id, Goods(tuple(Lot(item.id, item.lot) for item in basket)), "purchase", SHOP)
    )


@rules.member_options(cmd.PurchaseEquipment, party_only=True)
def purchase_equipment_options(state: State, member: Member) -> Options:
    for item in state.world.base_catalog.equipment.values():
        yield Option(
            f"buy {item.name} for {cost_to(state, member, item):,} gp", cmd.PurchaseEquipment(member.id, (item.id,))
        )


@rules.on(cmd.SellTreasure, ["town"])
def sell_treasure(state: State, command: cmd.SellTreasure) -> Rule:
    require_service(state, "treasure_buyer")
    unsold = {each.instance_id for member in state.party.values() for each in member.inventory.valuables}
    for item_id in command.item_ids:
        magical = item_id in state.enchantments and any(each.inventory.count(item_id) for each in state.party.values())
        require(not magical, "town.sell.no_fixed_value", item=item_id)
        if item_id not in unsold:
            is_gear = any(each.inventory.count(item_id) for each in state.party.values())
            raise not_carried(item_id, "no_valuable" if is_gear else None)
        unsold.remove(item_id)
    for owner in state.living:
        if any(each.instance_id not in unsold for each in owner.inventory.valuables):
            able_member(state, owner.id)
    able_members(state)
    play = yield
    for member in state.party.values():
        if sold := tuple(each for each in member.inventory.valuables if each.instance_id not in unsold):
            gp = sum(price_gp(state, AboutPrice(member.id, "sale", each.instance_id), each.value_gp) for each in sold)
            play.emit(ev.TreasureSoldEvent(member.id, sold, gp))


@rules.member_options(cmd.SellTreasure, party_only=True)
def sell_treasure_options(state: State, member: Member) -> Options:
    names, valuable_ids = belongings(state, member), tuple(each.instance_id for each in member.inventory.valuables)
    if len(valuable_ids) > 1:
        yield Option("sell all valuables", cmd.SellTreasure(valuable_ids[:MAX_LIST]))
    for valuable_id in valuable_ids:
        yield Option(f"sell {names[valuable_id]}", cmd.SellTreasure((valuable_id,)))

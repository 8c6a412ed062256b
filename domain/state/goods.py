"""Folding things that change hands."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.goods import Coins, Equipped, Goods, Lot
from delvelog.domain.state.model import Member, State
from delvelog.domain.state.registry import evolves, note_id


def _carrier(state: State, carrier_id: str) -> Member:
    """NPC adventurers use up their things too."""
    carrier = state.creature(carrier_id)
    assert isinstance(carrier, Member)
    return carrier


def _take_from(state: State, carrier_id: str, goods: Goods) -> None:
    carrier = _carrier(state, carrier_id)
    carrier.inventory = carrier.inventory.minus(goods)


def _pile_up(state: State, goods: Goods) -> None:
    piles = state.here.piles
    if goods:
        piles[state.cell] = piles.get(state.cell, Goods()) + goods


def _note_valuables(state: State, goods: Goods) -> None:
    for valuable in goods.valuables:
        note_id(state, valuable.instance_id)


@evolves(ev.ItemAcquiredEvent)
def acquired(state: State, event: ev.ItemAcquiredEvent) -> None:
    member = state.party[event.character_id]
    member.inventory = member.inventory.plus(event.goods)
    _note_valuables(state, event.goods)


@evolves(ev.ItemsGivenEvent)
def given(state: State, event: ev.ItemsGivenEvent) -> None:
    _take_from(state, event.character_id, event.goods)
    recipient = state.party[event.recipient_id]
    recipient.inventory = recipient.inventory.plus(event.goods, bundled=True)


@evolves(ev.ItemsDroppedEvent)
def dropped(state: State, event: ev.ItemsDroppedEvent) -> None:
    _take_from(state, event.character_id, event.goods)
    _pile_up(state, event.goods)


@evolves(ev.ItemsLostEvent)
def lost(state: State, event: ev.ItemsLostEvent) -> None:
    _take_from(state, event.character_id, event.goods)


@evolves(ev.ItemConsumedEvent)
def consumed(state: State, event: ev.ItemConsumedEvent) -> None:
    _take_from(state, event.character_id, Goods((Lot(event.item_id, event.quantity),)))


@evolves(ev.ItemsLeftBehindEvent)
def left_behind(state: State, event: ev.ItemsLeftBehindEvent) -> None:
    _pile_up(state, event.goods)
    _note_valuables(state, event.goods)


@evolves(ev.ItemEquippedEvent)
def equipped(state: State, event: ev.ItemEquippedEvent) -> None:
    member = state.party[event.character_id]
    size = member.inventory.pack[event.item_id][0]
    rest = member.inventory.minus(Goods((Lot(event.item_id, size),)))
    member.inventory = replace(rest, equipped=(*rest.equipped, Equipped(event.item_id, size, event.slot)))


@evolves(ev.ItemUnequippedEvent)
def unequipped(state: State, event: ev.ItemUnequippedEvent) -> None:
    member = state.party[event.character_id]
    worn = list(member.inventory.equipped)
    bundle = worn.pop([each.item_id for each in worn].index(event.item_id))
    member.inventory = replace(member.inventory, equipped=tuple(worn)).plus(
        Goods((Lot(event.item_id, bundle.quantity),))
    )


@evolves(ev.CoinsPaidEvent)
def paid(state: State, event: ev.CoinsPaidEvent) -> None:
    payer = state.party[event.character_id]
    payer.inventory = replace(payer.inventory, purse=event.purse_after)
    if payee := state.party.get(event.payee):
        payee.inventory = payee.inventory.plus(Goods(coins=Coins(gp=event.amount_cp // 100, cp=event.amount_cp % 100)))


@evolves(ev.TreasureSoldEvent)
def sold(state: State, event: ev.TreasureSoldEvent) -> None:
    seller = state.party[event.character_id]
    seller.inventory = seller.inventory.minus(Goods(valuables=event.valuables)).plus(
        Goods(coins=Coins(gp=event.gp_value))
    )


@evolves(ev.HoardGeneratedEvent)
def hoard_generated(state: State, event: ev.HoardGeneratedEvent) -> None:
    state.here.hoards[event.feature_id] = (event.cell, event.hoard)
    note_id(state, event.feature_id)


@evolves(ev.CacheEmptiedEvent)
def cache_emptied(state: State, event: ev.CacheEmptiedEvent) -> None:
    state.here.hoards.pop(event.feature_id, None)
    state.here.emptied[event.feature_id] = None


@evolves(ev.PileGatheredEvent)
def pile_gathered(state: State, event: ev.PileGatheredEvent) -> None:
    del state.here.piles[state.cell]


@evolves(ev.ItemEnchantedEvent)
def enchanted(state: State, event: ev.ItemEnchantedEvent) -> None:
    state.enchantments[event.instance_id] = event.enchantment
    note_id(state, event.instance_id)


@evolves(ev.ItemDefinedEvent)
def defined(state: State, event: ev.ItemDefinedEvent) -> None:
    state.templates[event.template.id] = event.template

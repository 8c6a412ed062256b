"""Folding payments, sales and the bank."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.goods import Coins, Goods
from delvelog.domain.state.model import State
from delvelog.domain.state.registry import Folds

folds = Folds()


@folds.on(ev.CoinsPaidEvent)
def paid(state: State, event: ev.CoinsPaidEvent) -> None:
    """Frozen: a payee in the party gets gold, and the rest in copper."""
    payer = state.party[event.character_id]
    payer.inventory = replace(payer.inventory, purse=event.purse_after)
    if payee := state.party.get(event.payee):
        payee.inventory = payee.inventory.plus(Goods(coins=Coins(gp=event.amount_cp // 100, cp=event.amount_cp % 100)))


@folds.on(ev.TreasureSoldEvent)
def sold(state: State, event: ev.TreasureSoldEvent) -> None:
    """Frozen: the price is paid in gold."""
    seller = state.party[event.character_id]
    seller.inventory = seller.inventory.minus(Goods(valuables=event.valuables)).plus(
        Goods(coins=Coins(gp=event.gp_value))
    )


@folds.on(ev.CoinsExchangedEvent)
def exchanged(state: State, event: ev.CoinsExchangedEvent) -> None:
    member = state.party[event.character_id]
    member.inventory = member.inventory.minus(Goods(coins=event.given)).plus(Goods(coins=event.received))


@folds.on(ev.DepositedEvent)
def deposited(state: State, event: ev.DepositedEvent) -> None:
    member = state.party[event.character_id]
    member.inventory, member.banked = member.inventory.minus(event.goods), member.banked.plus(event.goods)


@folds.on(ev.WithdrawnEvent)
def withdrawn(state: State, event: ev.WithdrawnEvent) -> None:
    member = state.party[event.character_id]
    member.inventory, member.banked = member.inventory.plus(event.goods), member.banked.minus(event.goods)

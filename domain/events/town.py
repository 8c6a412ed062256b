"""Trade, the bank and the temple."""

from delvelog.domain.content.goods import Coins, Goods, Valuable
from delvelog.domain.events.base import PublicEvent


class CoinsPaidEvent(PublicEvent, tag="town.coins.paid"):
    character_id: str
    amount_cp: int
    payee: str
    why: str
    purse_after: Coins
    line = "{character_id} pays {amount_cp} ({why})."


class CoinsExchangedEvent(PublicEvent, tag="town.coins.exchanged"):
    character_id: str
    given: Coins
    received: Coins

    line = "{character_id} changes {given} into {received}."


class TreasureSoldEvent(PublicEvent, tag="town.treasure.sold"):
    character_id: str
    valuables: tuple[Valuable, ...]
    gp_value: int
    line = "{character_id} sells {valuables} for {gp_value} gp."


class HealingPurchasedEvent(PublicEvent, tag="town.healing.purchased"):
    character_id: str
    service: str
    cost_gp: int
    line = "The temple casts {service} on {character_id}, for {cost_gp} gp."


class DepositedEvent(PublicEvent, tag="town.bank.deposited"):
    character_id: str
    goods: Goods
    line = "{character_id} banks {goods}."


class WithdrawnEvent(PublicEvent, tag="town.bank.withdrawn"):
    character_id: str
    goods: Goods
    line = "{character_id} has {goods} back from the bank."

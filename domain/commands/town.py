"""Trade, the bank and the temple."""

from typing import Literal

from delvelog.domain.base.values import Id, Ids, Positive, SomeIds
from delvelog.domain.commands.base import PlayerCommand, check_coins, once_typed
from delvelog.domain.content.goods import Coins

Service = Literal[
    "cure_light_wounds", "cure_serious_wounds", "cure_disease", "neutralize_poison", "remove_curse", "raise_dead"
]


class PurchaseHealing(PlayerCommand, tag="purchase_healing"):
    """Have the temple cast a spell on a member. The whole party pays."""

    character_id: Id
    service: Service
    # Left out, it is the first of the spell's modes that would help.
    spell_mode: Id | None = None
    # The temple cleric's level, which says how long dead a member can be raised.
    caster_level: Positive | None = None


class PurchaseEquipment(PlayerCommand, tag="purchase_equipment"):
    """Buy one lot of each item named, all or nothing."""

    character_id: Id
    item_ids: SomeIds


class SellTreasure(PlayerCommand, tag="sell_treasure"):
    """Sell valuables, by instance id, at their full worth."""

    item_ids: SomeIds


class BankCommand(PlayerCommand):
    character_id: Id
    coins: Coins = Coins()
    item_ids: Ids = ()

    @once_typed
    def __post_init__(self) -> None:
        check_coins(self.coins)


class Deposit(BankCommand, tag="deposit"):
    """Leave coins, and one of each item or valuable named, safe in town."""


class Withdraw(BankCommand, tag="withdraw"):
    """Take back what a member has banked."""


class ExchangeCoins(PlayerCommand, tag="exchange_coins"):
    """Change some of a member's coins into one kind, or into the fewest of the same worth."""

    character_id: Id
    coins: Coins
    into: Literal["pp", "gp", "ep", "sp", "cp", "fewest"] = "fewest"

    @once_typed
    def __post_init__(self) -> None:
        check_coins(self.coins)


REJECTIONS = {
    "town.exchange.inexact": "That would leave {remainder_cp} cp over.",
    "town.exchange.too_many": "That would make more than the limit of 1,000,000,000 coins.",
    "town.service.not_offered": "This town has no {service}.",
    "items.purchase.insufficient_funds": "That costs {cost_gp} gp, which is more than there is.",
    "items.purchase.not_stocked": "{item} is not for sale.",
    "town.bank.nothing_named": "Name some coins or items.",
    "town.healing.caster_level_out_of_range": "That takes a cleric of level {minimum} to {maximum}.",
    "town.healing.mode_not_offered": "The temple does not offer {mode}.",
    "town.healing.no_effect": "The temple's {service} would do nothing for {character}.",
    "town.sell.no_fixed_value": "{item} is magical, and has no fixed price.",
}

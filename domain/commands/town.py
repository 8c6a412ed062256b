"""Trade, and the temple."""

from typing import Literal

from delvelog.domain.base.values import Id, SomeIds
from delvelog.domain.commands.base import PlayerCommand

Service = Literal[
    "cure_light_wounds", "cure_serious_wounds", "cure_disease", "neutralize_poison", "remove_curse", "raise_dead"
]


class PurchaseHealing(PlayerCommand, tag="purchase_healing"):
    """Have the temple cast a spell on a member. The whole party pays."""

    character_id: Id
    service: Service


class PurchaseEquipment(PlayerCommand, tag="purchase_equipment"):
    """Buy one lot of each item named, all or nothing."""

    character_id: Id
    item_ids: SomeIds


class SellTreasure(PlayerCommand, tag="sell_treasure"):
    """Sell valuables, by instance id, at their full worth."""

    item_ids: SomeIds


REJECTIONS = {
    "items.purchase.insufficient_funds": "That costs {cost_gp} gp, which is more than there is.",
    "items.purchase.not_stocked": "{item} is not for sale.",
    "town.sell.no_fixed_value": "{item} is magical, and has no fixed price.",
}

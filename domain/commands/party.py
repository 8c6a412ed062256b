"""The party's order, gear and trade."""

from typing import Annotated

from msgspec import Meta

from delvelog.domain.commands.base import PlayerCommand, check_coins, once_typed
from delvelog.domain.goods import Coins
from delvelog.domain.values import MAX_LIST, Id, Ids

SomeIds = Annotated[tuple[Id, ...], Meta(min_length=1, max_length=MAX_LIST)]


class ReorderParty(PlayerCommand, tag="reorder_party"):
    """Set the marching order."""

    order: SomeIds


class EquipItem(PlayerCommand, tag="equip_item"):
    """Wear or wield something from the pack."""

    character_id: Id
    item_id: Id


class UnequipItem(PlayerCommand, tag="unequip_item"):
    """Put something back in the pack."""

    character_id: Id
    item_id: Id


class GiveItems(PlayerCommand, tag="give_items"):
    """Hand over coins, and one of each item or valuable named."""

    character_id: Id
    recipient_id: Id
    item_ids: Ids = ()
    coins: Coins = Coins()

    @once_typed
    def __post_init__(self) -> None:
        check_coins(self.coins)


class DropItems(PlayerCommand, tag="drop_items"):
    """Leave things on this cell, or behind the party as bait in a pursuit."""

    character_id: Id
    item_ids: Ids = ()
    coins: Coins = Coins()

    @once_typed
    def __post_init__(self) -> None:
        check_coins(self.coins)


class PurchaseEquipment(PlayerCommand, tag="purchase_equipment"):
    """Buy one lot of each item named, all or nothing."""

    character_id: Id
    item_ids: SomeIds


class SellTreasure(PlayerCommand, tag="sell_treasure"):
    """Sell valuables, by instance id, at their full worth."""

    item_ids: SomeIds

"""Things changing hands. A `place` is an account of the treasure ledger, such as `cache:caves:1:chest`."""

from typing import Literal

from delvelog.domain.events.base import PublicEvent, SecretEvent
from delvelog.domain.goods import Coins, Goods, Hoard, Slot, Valuable
from delvelog.domain.grid import Cell
from delvelog.domain.sheets import Enchantment
from delvelog.domain.templates import ItemTemplate

Origin = Literal["grant", "purchase", "treasure"]
Loss = Literal["taken", "bait", "destroyed"]


class ItemAcquiredEvent(PublicEvent, tag="exploration.item.acquired"):
    character_id: str
    goods: Goods
    origin: Origin
    place: str


class ItemsGivenEvent(PublicEvent, tag="exploration.item.given"):
    character_id: str
    recipient_id: str
    goods: Goods


class ItemsDroppedEvent(PublicEvent, tag="exploration.item.dropped"):
    character_id: str
    goods: Goods
    place: str


class ItemsLostEvent(PublicEvent, tag="exploration.item.lost"):
    character_id: str
    goods: Goods
    why: Loss


class ItemConsumedEvent(PublicEvent, tag="exploration.item.consumed"):
    character_id: str
    item_id: str
    quantity: int = 1


class ItemsLeftBehindEvent(PublicEvent, tag="exploration.item.left_behind"):
    """Goods from `source` now lie in the pile on the party's cell."""

    goods: Goods
    source: str
    place: str


class ItemEquippedEvent(PublicEvent, tag="items.item.equipped"):
    character_id: str
    item_id: str
    slot: Slot


class ItemUnequippedEvent(PublicEvent, tag="items.item.unequipped"):
    character_id: str
    item_id: str


class CoinsPaidEvent(PublicEvent, tag="town.coins.paid"):
    character_id: str
    amount_cp: int
    payee: str
    why: str
    purse_after: Coins


class TreasureSoldEvent(PublicEvent, tag="town.treasure.sold"):
    character_id: str
    valuables: tuple[Valuable, ...]
    gp_value: int


class HoardGeneratedEvent(SecretEvent, tag="treasure.hoard.generated"):
    feature_id: str
    cell: Cell
    hoard: Hoard


class CacheEmptiedEvent(PublicEvent, tag="treasure.cache.emptied"):
    feature_id: str


class PileGatheredEvent(PublicEvent, tag="treasure.pile.gathered"):
    """The pile on the party's cell was picked up. What was not taken is left behind again."""


class ItemEnchantedEvent(SecretEvent, tag="items.item.enchanted"):
    """What a magic item is, now."""

    instance_id: str
    enchantment: Enchantment


class ItemDefinedEvent(SecretEvent, tag="items.item.defined"):
    """A character brought an item that neither the catalog nor the adventure has."""

    template: ItemTemplate

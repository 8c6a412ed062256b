"""Coins, valuables and items, and what one person carries of them."""

from collections import Counter
from collections.abc import Iterable
from itertools import starmap
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from delvelog.domain.base.values import Amount, Frozen, Name
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.content.rows.magic_items import MagicItem

Count = Annotated[int, Meta(ge=0)]
Slot = Literal["armour", "shield", "wielded", "ring"]

GP = 100
WORTH_CP = {"pp": 500, "gp": GP, "ep": 50, "sp": 10, "cp": 1}
# Of one item in one pack, so that a change to a pack costs the same however long the game has run.
# Frozen: folds bundle by it, so it is part of what stored events mean. No rule may read it.
_MOST_BUNDLES = 100


class Coins(Frozen):
    pp: Count = 0
    gp: Count = 0
    ep: Count = 0
    sp: Count = 0
    cp: Count = 0

    @property
    def count(self) -> int:
        return self.pp + self.gp + self.ep + self.sp + self.cp

    @property
    def value_cp(self) -> int:
        return 500 * self.pp + GP * self.gp + 50 * self.ep + 10 * self.sp + self.cp

    def __add__(self, more: "Coins") -> "Coins":
        return Coins(self.pp + more.pp, self.gp + more.gp, self.ep + more.ep, self.sp + more.sp, self.cp + more.cp)

    def __sub__(self, less: "Coins") -> "Coins":
        return Coins(self.pp - less.pp, self.gp - less.gp, self.ep - less.ep, self.sp - less.sp, self.cp - less.cp)


class UnfoundValuable(Frozen, kw_only=True):
    """A gem or jewel in a cache. It gets its id when it is taken, so that ids tell nothing of other caches."""

    kind: Literal["gem", "jewellery"]
    name: Name = ""
    value_gp: Amount
    weight_coins: Amount = 0


class Valuable(UnfoundValuable, kw_only=True):
    instance_id: str


class Hoard(Frozen):
    """What a cache holds."""

    coins: Coins = Coins()
    valuables: tuple[UnfoundValuable, ...] = ()
    item_ids: tuple[str, ...] = ()
    magic_item_ids: tuple[str, ...] = ()


class Lot(Frozen):
    """`item_id` is a catalog id, or a magic item's instance id."""

    item_id: str
    quantity: int = 1


def lots(item_ids: Iterable[str]) -> tuple[Lot, ...]:
    counts: dict[str, int] = {}  # a `Counter` takes several times as long to make
    for item_id in item_ids:
        counts[item_id] = counts.get(item_id, 0) + 1
    return tuple(map(Lot, counts, counts.values()))


class Goods(Frozen):
    items: tuple[Lot, ...] = ()
    coins: Coins = Coins()
    valuables: tuple[Valuable, ...] = ()

    @property
    def value_cp(self) -> int:
        return self.coins.value_cp + GP * sum(valuable.value_gp for valuable in self.valuables)

    def __bool__(self) -> bool:
        return bool(self.items or self.valuables or self.coins.count)

    def __add__(self, more: "Goods") -> "Goods":
        """Like items fall into one heap."""
        heaps = Counter[str]()
        for lot in self.items + more.items:
            heaps[lot.item_id] += lot.quantity
        return Goods(tuple(starmap(Lot, heaps.items())), self.coins + more.coins, self.valuables + more.valuables)


class Equipped(Frozen):
    item_id: str
    quantity: int
    slot: Slot


class Inventory(Frozen):
    """Replaced and never changed, so that what is derived from one can be remembered.

    Frozen: folds use `plus` and `minus`, so which bundle gains or loses is part of what stored events mean.
    """

    # The sizes of each item's bundles, oldest first. A bundle is equipped whole.
    pack: dict[str, tuple[int, ...]] = {}
    equipped: tuple[Equipped, ...] = ()
    purse: Coins = Coins()
    valuables: tuple[Valuable, ...] = ()

    @property
    def value_cp(self) -> int:
        return Goods((), self.purse, self.valuables).value_cp

    def count(self, item_id: str) -> int:
        total = sum(self.pack.get(item_id, ()))
        for each in self.equipped:
            if each.item_id == item_id:
                total += each.quantity
        return total

    def in_slot(self, slot: Slot) -> list[str]:
        return [each.item_id for each in self.equipped if each.slot == slot]

    def everything(self) -> Goods:
        counts = {item_id: sum(sizes) for item_id, sizes in self.pack.items()}
        for each in self.equipped:
            counts[each.item_id] = counts.get(each.item_id, 0) + each.quantity
        return Goods(tuple(starmap(Lot, counts.items())), self.purse, self.valuables)

    def plus(self, goods: Goods, *, bundled: bool = False) -> "Inventory":
        """With `bundled`, or past the most bundles, an item joins the oldest of its kind."""
        pack = dict(self.pack) if goods.items else self.pack
        for lot in goods.items:
            sizes = pack.get(lot.item_id, ())
            joins = len(sizes) >= (1 if bundled else _MOST_BUNDLES)
            pack[lot.item_id] = (sizes[0] + lot.quantity, *sizes[1:]) if joins else (*sizes, lot.quantity)
        return Inventory(pack, self.equipped, self.purse + goods.coins, self.valuables + goods.valuables)

    def minus(self, goods: Goods) -> "Inventory":
        """Items leave the pack before they leave the hands."""
        pack, equipped = dict(self.pack), self.equipped
        for lot in goods.items:
            sizes, owed = list(pack.get(lot.item_id, ())), lot.quantity
            while sizes and sizes[0] <= owed:
                owed -= sizes.pop(0)
            if sizes:
                pack[lot.item_id] = (sizes[0] - owed, *sizes[1:])
            else:
                pack.pop(lot.item_id, None)
                equipped = _without(equipped, lot.item_id, owed) if owed else equipped
        gone = goods.valuables and {valuable.instance_id for valuable in goods.valuables}
        kept = tuple(each for each in self.valuables if each.instance_id not in gone) if gone else self.valuables
        return Inventory(pack, equipped, self.purse - goods.coins, kept)


def _without(equipped: tuple[Equipped, ...], item_id: str, owed: int) -> tuple[Equipped, ...]:
    kept = []
    for each in equipped:
        taken = min(owed, each.quantity) if each.item_id == item_id else 0
        owed -= taken
        if taken < each.quantity:
            kept.append(replace(each, quantity=each.quantity - taken))
    return tuple(kept)


def slot_for(item: Equipment | None, magic: MagicItem | None = None) -> Slot | None:
    if item and (item.kind == "armour" or item.kind == "shield"):
        return item.kind
    if magic and magic.category in ("ring", "misc", "rod_staff_wand"):
        return "ring" if magic.category == "ring" else "wielded"
    return "wielded" if item and item.damage else None

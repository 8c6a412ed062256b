"""Rolling treasure, and bringing it into play."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Area, Feature
from delvelog.domain.content.goods import Coins, Goods, Hoard, Lot, UnfoundValuable, Valuable
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.treasure import JEWEL_GP, TreasureLine, treasure_tables, treasure_types
from delvelog.domain.content.sheets import Enchantment
from delvelog.domain.rules.play import Play

# The highest roll for each level of spell on a scroll: Basic, then Expert.
SPELL_LEVELS = ((3, 5, 6), (25, 50, 70, 85, 95, 100))


def roll_hoard(play: Play, types: Iterable[str], extra_gp: int = 0) -> Hoard:
    coins = Coins(gp=extra_gp)
    valuables: list[UnfoundValuable] = []
    magic: list[str] = []
    for share in (share for name in types for share in treasure_types()[name]):
        if share.percent < 100 and play.die("treasure", 100) > share.percent:
            continue
        count = play.roll("treasure", share.count)
        if share.what == "gems":
            worths = [roll_worth(play, "gem") for _ in range(count)]
            valuables += [UnfoundValuable(kind="gem", value_gp=worth, weight_coins=1) for worth in worths]
        elif share.what == "jewellery":
            worths = [roll_worth(play, "jewellery") for _ in range(count)]
            valuables += [UnfoundValuable(kind="jewellery", value_gp=worth, weight_coins=10) for worth in worths]
        elif share.what == "magic":
            for category in [_category(play, share) for _ in range(count)] + list(share.plus):
                magic += on_table(play, category)
        else:
            coins += Coins(**{share.what: count})
    return Hoard(coins, tuple(valuables), magic_item_ids=tuple(magic))


def roll_worth(play: Play, kind: str) -> int:
    return int(on_table(play, "gem")[0]) if kind == "gem" else play.roll("treasure", JEWEL_GP)


def _category(play: Play, share: TreasureLine) -> str:
    if share.among:
        return play.pick("treasure", share.among)
    while (category := on_table(play, "category")[0]) in share.barred:
        pass
    return category


def on_table(play: Play, name: str) -> tuple[str, ...]:
    """A party with anyone above level 3 rolls on the Expert columns."""
    expert = any(member.level > 3 for member in play.state.living)
    rows = treasure_tables()[name]
    tops = list(accumulate(row.expert if expert else row.basic for row in rows))
    return rows[bisect_left(tops, play.die("treasure", tops[-1]))].results


def place_hoard(play: Play, area: Area, hoard: Hoard) -> None:
    """Leave a hoard in an area, as a cache."""
    if hoard != Hoard():
        while (feature_id := play.new_id("cache")) in play.state.floor.feature_ids:
            pass
        play.emit(ev.HoardGeneratedEvent(feature_id, area.cells[0], hoard))


def bring_into_play(play: Play, hoard: Hoard) -> Goods:
    """Give a hoard's valuables and magic items their ids."""
    items = [Lot(item_id) for item_id in hoard.item_ids] + [enchant(play, each) for each in hoard.magic_item_ids]
    return Goods(tuple(items), hoard.coins, tuple([mint(play, each) for each in hoard.valuables]))


def unpack_cache(play: Play, cache: Feature) -> Goods:
    goods = bring_into_play(play, Hoard(cache.coins, (), cache.item_ids, cache.magic_item_ids))
    stated = [enchant(play, each.template_id, each.spell_ids) for each in cache.magic_items]
    return Goods((*goods.items, *stated), goods.coins, tuple([mint(play, each, each.id) for each in cache.valuables]))


def mint(play: Play, unfound: UnfoundValuable, authored_id: str = "") -> Valuable:
    figures = {name: getattr(unfound, name) for name in UnfoundValuable.__struct_fields__}
    valuable = Valuable(instance_id=play.new_id("valuable"), **figures)
    if authored_id:
        play.emit(ev.ValuableNamedEvent(valuable.instance_id, authored_id))
    return valuable


def enchant(play: Play, template_id: str, spell_ids: tuple[str, ...] = (), *, known: bool = False) -> Lot:
    """Make one magic item. With `spell_ids`, its spells are not rolled."""
    template = play.state.catalog.magic_items[template_id]
    base = template.base or (on_table(play, "armour_type")[0] if template.category == "armour" else None)
    charges = play.roll("treasure", template.charges) if template.charges else None
    instance_id = play.new_id("magic-item")
    play.emit(
        ev.ItemEnchantedEvent(
            instance_id, Enchantment(template_id, base, charges, known, spell_ids or _inscribe(play, template))
        )
    )
    return Lot(instance_id, play.roll("treasure", template.quantity or "1"))


def _inscribe(play: Play, item: MagicItem) -> tuple[str, ...]:
    """One scroll in four holds divine spells, and one ring in five."""
    if not item.spells:
        return item.spell_ids
    divine = play.die("treasure", 4 if item.category == "scroll" else 5) == 1
    tops = SPELL_LEVELS[any(member.level > 3 for member in play.state.living)]
    levels = [1 + bisect_left(tops, play.die("treasure", tops[-1])) for _ in range(play.roll("treasure", item.spells))]
    lists = (
        play.state.catalog.spell_list("divine", min(level, 5))
        if divine
        else play.state.catalog.spell_list("arcane", level)
        for level in levels
    )
    return tuple(play.pick("treasure", each) for each in lists)

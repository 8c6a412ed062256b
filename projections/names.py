"""The names that a log has given to creatures and things, and when it gave them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Literal

from delvelog.domain import events as ev
from delvelog.domain.adventure.spoilers import public_id
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.catalog import Catalog, srd
from delvelog.domain.content.goods import Goods
from delvelog.domain.content.sheets import Enchantment
from delvelog.domain.rules.names import in_words, piece_name
from delvelog.domain.state import State

NameKind = Literal[
    "member",
    # Monsters that appear, that break away from their group, or that follow the party.
    "group",
    "band",
    "follower",
    # A magic item's, before and after it is identified. `home` is the adventure whose own row it is.
    "looks",
    "identity",
    "home",
    # Of a valuable, or of a kind of item that a character brought.
    "own",
    # An id that players have been shown.
    "seen",
    # The `player_name` that an amendment left an area with.
    "area",
    # The adventure in play, its document or its guests changed.
    "edition",
]

NAMING_EVENTS = (
    *(ev.MemberAddedEvent, ev.GroupAppearedEvent, ev.MonstersLeftBehindEvent, ev.GroupSplitEvent),
    *(ev.FollowerGainedEvent, ev.ItemEnchantedEvent, ev.ItemIdentifiedEvent, ev.ItemDefinedEvent, ev.KnownAsEvent),
    *(ev.ItemAcquiredEvent, ev.ItemsLeftBehindEvent, ev.AdventureAmendedEvent),
)


class Naming(Frozen, array_like=True):
    seq: int
    kind: NameKind
    id: str
    text: str = ""
    monster_ids: tuple[str, ...] = ()


class Names:
    """Undone entries count too, since they are told, and no id is given twice."""

    def __init__(self) -> None:
        # A `creature` may be a group too, and `species` is what a monster is.
        self.latest: defaultdict[str, dict[str, str]] = defaultdict(dict)
        # Each member's place in the order of joining.
        self.ranks: dict[str, int] = {}
        self.editions: list[Naming] = []
        # The entries at which a name was replaced, or the edition changed.
        self._changes: list[int] = []
        # The texts that were replaced, each with the entry that replaced it.
        self._earlier: dict[tuple[str, str], list[tuple[int, str | None]]] = {}

    def get(self, kind: str, some_id: str, seq: int | None = None) -> str | None:
        """As it was after an entry, or at the last."""
        if seq is not None and (kind, some_id) in self._earlier:
            for until, text in self._earlier[kind, some_id]:
                if seq < until:
                    return text
        return self.latest[kind].get(some_id)

    def era(self, seq: int | None) -> int:
        """Any event has the same line at two entries of one era."""
        return len(self._changes) if seq is None else bisect_right(self._changes, seq)

    def edition(self, seq: int | None) -> Naming:
        return self.editions[-1 if seq is None else max(0, bisect_right(self.editions, seq, key=attrgetter("seq")) - 1)]

    def later_player_name(self, key: str, seq: int | None) -> str | None:
        """One that an area has been given since an entry. It holds there too, since the old name may be a secret."""
        name = self.get("area", key)
        return None if name == self.get("area", key, seq) else name

    def learn(self, namings: Iterable[Naming]) -> None:
        creatures = self.latest["creature"]
        for each in namings:
            match each.kind:
                case "member":
                    self.ranks.setdefault(each.id, len(self.ranks))
                    self._set("creature", each.id, each.text, each.seq)
                case "group":
                    self._learn_group(each)
                case "band":
                    creatures[each.id] = ", ".join(creatures.get(one, one) for one in each.monster_ids)
                case "looks":
                    self.latest["looks"].setdefault(each.id, each.text)
                case "edition":
                    self.editions.append(each)
                    self._changes.append(each.seq)
                case "identity" | "area":
                    self._set(each.kind, each.id, each.text, each.seq, was_unknown=True)
                case kind:
                    self.latest[kind][each.id] = each.text

    def _learn_group(self, group: Naming) -> None:
        label, count = group.text, len(group.monster_ids)
        self._set("creature", group.id, f"{label} ({count})", group.seq)
        for number, monster_id in enumerate(group.monster_ids, 1):
            # A follower keeps the name under which it was first met.
            if monster_id not in self.latest["follower"] or monster_id not in self.latest["creature"]:
                self.latest["species"][monster_id] = label
                self._set("creature", monster_id, f"{label} {number}" if count > 1 else label, group.seq)

    def _set(self, kind: str, some_id: str, text: str, seq: int, *, was_unknown: bool = False) -> None:
        """With `was_unknown`, the first text does not hold for earlier entries."""
        before = self.latest[kind].get(some_id)
        if before != text and (before is not None or was_unknown):
            self._earlier.setdefault((kind, some_id), []).append((seq, before))
            self._changes.append(seq)
        self.latest[kind][some_id] = text


def namings(event: ev.Event, seq: int, state: State | None) -> Iterator[Naming]:
    """What an event names. With no state, things are looked up in the SRD alone."""
    match event:
        case ev.ItemAcquiredEvent(goods=goods) | ev.ItemsLeftBehindEvent(goods=goods):
            yield from _seen(goods, seq)
        case ev.GroupAppearedEvent(group_id, label, monster_ids):
            yield Naming(seq, "group", group_id, label, monster_ids)
        case ev.MemberAddedEvent(member_id, sheet):
            yield Naming(seq, "member", member_id, sheet.name)
            yield from _seen(sheet.inventory.everything(), seq)
        case ev.MonstersLeftBehindEvent(group_id, _, monster_ids) | ev.GroupSplitEvent(group_id, _, monster_ids):
            yield Naming(seq, "band", group_id, "", monster_ids)
        case ev.FollowerGainedEvent(monster_id):
            yield Naming(seq, "follower", monster_id)
        case ev.ItemEnchantedEvent(instance_id, enchantment):
            yield Naming(seq, "looks", instance_id, _looks(enchantment, state.catalog if state else srd()))
            if enchantment.identified:
                yield from _identity(instance_id, enchantment.template_id, seq, state)
        case ev.ItemIdentifiedEvent(instance_id, template_id):
            yield from _identity(instance_id, template_id, seq, state)
        case ev.ItemDefinedEvent(template):
            yield Naming(seq, "own", template.id, template.name)
        case ev.KnownAsEvent(new_id=new_id):
            yield Naming(seq, "seen", new_id)
        case ev.AdventureAmendedEvent() if state:
            for key, level in state.world.levels.items():
                for area in level.areas:
                    if area.player_name:
                        yield Naming(seq, "area", area_key(state.adventure_id, *key, area.id), area.player_name)


def area_key(adventure_id: str, dungeon_id: str, level_number: int, area_id: str) -> str:
    return repr((adventure_id, dungeon_id, level_number, public_id(area_id)))


def row_name(catalog: Catalog, catalog_id: str) -> str:
    if item := catalog.equipment.get(catalog_id):
        return piece_name(item)
    row = catalog.magic_items.get(catalog_id) or catalog.spells.get(catalog_id) or catalog.monsters.get(catalog_id)
    return row.name if row else in_words(catalog_id)


def _seen(goods: Goods, seq: int) -> Iterator[Naming]:
    for lot in goods.items:
        if lot.item_id not in srd().equipment:
            yield Naming(seq, "seen", lot.item_id)
    for valuable in goods.valuables:
        yield Naming(seq, "seen", valuable.instance_id)
        yield Naming(seq, "own", valuable.instance_id, valuable.name or valuable.kind)


def _looks(enchantment: Enchantment, catalog: Catalog) -> str:
    if enchantment.base_item_id:
        return f"{row_name(catalog, enchantment.base_item_id)} (unidentified)"
    template = catalog.magic_items.get(enchantment.template_id)
    return f"{template.looks.capitalize()} (unidentified)" if template else "a magic item"


def _identity(instance_id: str, template_id: str, seq: int, state: State | None) -> Iterator[Naming]:
    yield Naming(seq, "identity", instance_id, row_name(state.catalog if state else srd(), template_id))
    if state and any(each.id == template_id for each in state.world.adventure.magic_items):
        yield Naming(seq, "home", instance_id, f"{template_id}\n{state.adventure_id}")

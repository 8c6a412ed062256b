"""What the party can do next that the wiring would notice."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Literal

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Feature
from delvelog.domain.adventure.outline import Watch
from delvelog.domain.adventure.routes import IN_TOWN, Spot
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.encounters import encounter_table
from delvelog.domain.rules.places.gates import catalog_id
from delvelog.replay.explore.atlas import Chute, Way, Zone
from delvelog.replay.explore.outlook import Outlook
from delvelog.replay.explore.wiring import EVERY_ONE

Deed = Literal["go", "open", "wedge", "take", "use", "buy", "hunt", "take up again", "drop", "pick up", "hand over"]
LONGEST_FALL = 3
MOST_EFFECTS = 3


class Move(Frozen):
    """A deed at a spot, which the party first walks to, and how its luck and its choices are to fall."""

    deed: Deed
    spot: Spot
    where: str
    way: Way | None = None
    # A feature's, item's or monster's id.
    thing: str = ""
    harmless: bool = False
    # It changes nothing that holds, and is made only to see these triggers fire.
    idle: bool = False
    sets_off: tuple[str, ...] = ()
    chutes: tuple[Chute, ...] = ()
    effects: tuple[str, ...] = ()
    # What to do about the monsters that it brings, in place of beating them.
    spare: Literal["stay", "flee"] | None = None

    @property
    def is_mishap(self) -> bool:
        """Whether it is a slip that any adventure allows, and so no fault of the author's."""
        return self.deed in ("drop", "take up again")


def moves(outlook: Outlook) -> Iterator[Move]:
    """The nearest first."""
    if outlook.state.mode == "victory":
        yield Move("go", outlook.spot, "/town", Way(outlook.spot, IN_TOWN, cmd.TravelToTown(), "/town"), harmless=True)
        return
    for move in _all_moves(outlook):
        yield move
        if not (move.harmless or move.idle):
            yield from _other_choices(outlook, move)


def _other_choices(outlook: Outlook, move: Move) -> Iterator[Move]:
    kinds = [kind for kind in outlook.wiring.effects if kind in outlook.effects][:MOST_EFFECTS]
    for count in range(1, len(kinds) + 1):
        for effects in combinations(kinds, count):
            yield replace(move, effects=effects)


def _all_moves(outlook: Outlook) -> Iterator[Move]:
    atlas = outlook.atlas
    if outlook.roams:
        for zone in outlook.zones:
            yield from _in_place(outlook, zone, zone.features.values())
            for way in zone.exits:
                yield from _along(outlook, way)
            for chute, way in zone.risks.items():
                yield from _falls(outlook, Move("go", way.start, way.where, way), [chute])
        below = next((zone.spots[0] for zone in outlook.zones if zone.spots[0] != IN_TOWN), None)
        yield from _with_the_packs(outlook, below if outlook.spot == IN_TOWN else outlook.spot)
    else:
        features = outlook.state.floor.features_at(outlook.spot[1]) if outlook.spot != IN_TOWN else []
        yield from _in_place(outlook, outlook.zones[0], [(outlook.spot, each) for each in features])
        for way in atlas.ways(outlook.spot):
            yield from _along(outlook, way)
        yield from _with_the_packs(outlook, None if outlook.spot == IN_TOWN else outlook.spot)


def _watched(outlook: Outlook, move: Move, watches: Iterable[Watch]) -> Iterator[Move]:
    """The move, if anything waits for it."""
    if armed := [watch for watch in watches if outlook.is_armed(watch)]:
        idle, names = not any(map(outlook.is_live, armed)), tuple(watch.owner.id for watch in armed)
        yield replace(move, harmless=outlook.wiring.are_harmless(armed), idle=idle, sets_off=names)


def _falls(outlook: Outlook, move: Move, chutes: Iterable[Chute | None]) -> Iterator[Move]:
    """The move with each of its chutes sprung, and with those that the party may land on."""
    for first in chutes:
        fall: tuple[Chute, ...] = ()
        chute = first
        while chute and chute not in fall and len(fall) < LONGEST_FALL and chute.is_set(outlook.state):
            fall += (chute,)
            yield replace(move, chutes=fall, where=chute.where, harmless=False, idle=False)
            chute = outlook.atlas.room_chute(chute.end, "enter")


def _along(outlook: Outlook, way: Way) -> Iterator[Move]:
    if way.door and way.gate and outlook.is_tracked(way.door):
        yield from _at_a_door(outlook, way)
    if not outlook.is_passable(way):
        return
    move = Move("go", way.start, way.where, way)
    if not outlook.roams or not outlook.atlas.is_safe(way):
        yield move
    elif not outlook.is_quiet(way):
        yield replace(move, harmless=True)
    else:
        yield from _watched(outlook, move, way.watches)
    yield from _falls(outlook, move, way.chutes)


def _at_a_door(outlook: Outlook, way: Way) -> Iterator[Move]:
    assert way.door and way.gate
    wiring, door = outlook.wiring, way.door
    can_open = outlook.holds(way.gate) and not outlook.is_open(door)
    is_set, is_trapped = door in wiring.door_settings, door in wiring.trapped_doors
    if not outlook.is_wedged(door) and (can_open or is_set or door in outlook.swinging):
        yield Move("wedge", way.start, way.where, way, harmless=not is_trapped)
    if can_open:
        harmless = outlook.is_wedged(door) and not is_set and not is_trapped
        if isinstance(way.gate, story.HasItem) and way.gate.consumes:
            key = story.ItemAcquired(way.gate.item_id)
            harmless &= wiring.gate_counts[key] == 1 and not wiring.testing.get(key) and wiring.is_welcome(key)
        move = Move("open", way.start, way.where, way, harmless=harmless)
        yield move
        yield from _falls(outlook, move, way.chutes)


def _in_place(outlook: Outlook, zone: Zone, features: Iterable[tuple[Spot, Feature]]) -> Iterator[Move]:
    wiring, state = outlook.wiring, outlook.state
    if zone.spots[0] == IN_TOWN:
        for item_id, enough in wiring.items.items():
            if item_id in state.world.base_catalog.equipment:
                yield from _shopping(outlook, item_id, enough)
        return
    emptied = state.levels[zone.level].emptied if zone.level in state.levels else {}
    for spot, feature in features:
        where, chute = (
            outlook.atlas.outline.features[zone.level, feature.id],
            outlook.atlas.feature_chute(zone.level, feature),
        )
        use = Move("use", spot, where, thing=feature.id)
        yield from _watched(outlook, use, wiring.waiting.get(story.FeatureUsed(feature.id), ()))
        yield from _falls(outlook, use, [chute])
        if (zone.level, feature.id) in wiring.caches and feature.id not in emptied:
            items = (*feature.item_ids, *feature.magic_item_ids)
            harmless = all(wiring.is_welcome(story.ItemAcquired(each)) for each in items)
            yield Move("take", spot, where, thing=feature.id, harmless=harmless)


def _shopping(outlook: Outlook, item_id: str, enough: int) -> Iterator[Move]:
    buy, subject = Move("buy", IN_TOWN, "/town", thing=item_id), story.ItemAcquired(item_id)
    if outlook.carried[item_id] < enough:
        yield replace(buy, harmless=outlook.wiring.is_welcome(subject))
    else:
        yield from _watched(outlook, buy, outlook.wiring.waiting.get(subject, ()))


def _with_the_packs(outlook: Outlook, spot: Spot | None) -> Iterator[Move]:
    """What can be done on any cell of a dungeon. `spot` is the nearest one, if there is any."""
    if not spot:
        return
    wiring, state, atlas = outlook.wiring, outlook.state, outlook.atlas
    spots = [zone.spots[0] for zone in outlook.zones if zone.spots[0] != IN_TOWN] if outlook.roams else [spot]
    for item_id in outlook.carried:
        if watches := wiring.waiting.get(story.ItemAcquired(item_id)):
            yield from _watched(outlook, Move("take up again", spot, watches[0].where, thing=item_id), watches)
    for level, first in {each[0]: each for each in reversed(spots)}.items() if wiring.monsters else ():
        wandering = wiring.world.levels[level].wandering
        own = [row.entry.monster_ids for row in wandering.table.rows] if wandering.table else None
        rows = (own or [row.monster_ids for row in encounter_table(level[1])]) if wandering.chance_in_six else []
        for monster in dict.fromkeys(each for row in rows for each in row if each in wiring.monsters):
            hunt = Move("hunt", first, f"{atlas.outline.levels[level]}/wandering", thing=monster)
            yield from _watched(outlook, hunt, wiring.waiting[story.MonsterDefeated(monster)])
    for item_id in wiring.taken_from_the_first if len(state.living) > 1 else ():
        if item_id in outlook.carried:
            yield Move("hand over", spot, atlas.outline.levels[spot[0]], thing=item_id)
    for item_id in wiring.droppable:
        for each in spots if item_id in outlook.carried and _is_worth_dropping(outlook, item_id) else ():
            yield Move("drop", each, atlas.outline.levels[each[0]], thing=item_id)
    for key, here in state.levels.items() if wiring.droppable else ():
        for cell, pile in here.piles.items():
            near = atlas.zone((key, cell)) in outlook.zones if outlook.roams else (key, cell) == spot
            if near and any(catalog_id(state, lot.item_id) in wiring.droppable for lot in pile.items):
                yield Move("pick up", (key, cell), atlas.outline.levels[key])


def _is_worth_dropping(outlook: Outlook, item_id: str) -> bool:
    """One hidden store of an endless supply is enough to keep it from being taken."""
    wiring, state = outlook.wiring, outlook.state
    if wiring.items[item_id] == EVERY_ONE or wiring.is_a_burden(item_id):
        return True
    lots = (lot for level in state.levels.values() for pile in level.piles.values() for lot in pile.items)
    return all(catalog_id(state, lot.item_id) != item_id for lot in lots)

"""What the party can do next that the wiring would notice."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import Literal

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Feature
from delvelog.domain.adventure.outline import Offer, Timer, Watch, wanderers_of
from delvelog.domain.adventure.routes import IN_TOWN, Spot
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.terms import Stance
from delvelog.domain.game import Game
from delvelog.domain.rules.places.gates import catalog_id
from delvelog.replay.explore.atlas import AtlasZone, Chute, Crossing
from delvelog.replay.explore.outlook import Outlook, counts_in
from delvelog.replay.explore.readings import EVERY_ONE

Deed = Literal[
    "go",
    "open",
    "wedge",
    "take",
    "use",
    "buy",
    "sell",
    "hunt",
    "wait",
    "take up again",
    "drop",
    "pick up",
    "hand over",
    "foil",
    "walk",
    "approach",
    "leave behind",
]
LONGEST_FALL = 3


class Tactic(Frozen):
    """What the party does about the monsters that a move brings. It talks, kills some, and then ends it."""

    ending: Literal["win", "stay", "flee"] = "win"
    talks: bool = False
    # What their reactions come to, once the party has talked if it does.
    stance: Stance | None = None
    # How many of each kind it kills.
    kills: frozenset[tuple[str, int]] = frozenset()
    # The id of a member who falls to the monsters.
    loses: str | None = None


class Move(Frozen):
    """A deed at a spot, which the party first walks to, and how its luck and its choices are to fall."""

    deed: Deed
    spot: Spot
    where: str
    way: Crossing | None = None
    # The ways of a walk.
    route: tuple[Crossing, ...] = ()
    # A feature's, item's, member's or monster's id, or the name that a game's state has for a trap.
    thing: str = ""
    # How many of an item that is dropped the party goes on carrying.
    keeps: int = 0
    offer: Offer | None = None
    timer: Timer | None = None
    harmless: bool = False
    # It changes nothing that holds, and is made only to see these triggers fire.
    idle: bool = False
    sets_off: tuple[str, ...] = ()
    chutes: tuple[Chute, ...] = ()
    # Those that are not as they were at the start.
    circumstances: frozenset[story.Alternative] = frozenset()
    # Of the dice that the wiring can tell apart, those that don't fall the usual way: each one's place, and its face.
    dice: frozenset[tuple[int, int]] = frozenset()
    tactic: Tactic = Tactic()
    # The pointers of the consequences that an indulged party is spared.
    spared: frozenset[str] = frozenset()

    @property
    def variant(self) -> Hashable:
        """What tells it from the other ways in which the same deed may go."""
        return self.circumstances, self.dice, self.tactic, self.spared

    @property
    def is_mishap(self) -> bool:
        """Whether it is a slip that any adventure allows, and so no fault of the author's."""
        return self.deed in ("drop", "take up again", "leave behind", "approach") or bool(self.tactic.loses)


def moves(outlook: Outlook) -> Iterator[Move]:
    """The nearest first, and waiting last."""
    atlas = outlook.atlas
    if outlook.state.mode == "victory":
        yield Move(
            "go", outlook.spot, "/town", Crossing(outlook.spot, IN_TOWN, cmd.TravelToTown(), "/town"), harmless=True
        )
    elif outlook.roams:
        for zone in outlook.zones:
            if zone.features or zone.spots[0] == IN_TOWN:
                yield from _in_place(outlook, zone, zone.features.values())
            for way in atlas.eventful_exits(zone):
                yield from _along(outlook, way)
            for chute, way in zone.risks.items():
                yield from _falls(outlook, Move("go", way.start, way.where, way), [chute])
        spots = [outlook.spot, *(zone.spots[0] for zone in outlook.zones[1:])]
        yield from _with_the_packs(outlook, [each for each in spots if each != IN_TOWN])
        yield from _approaching(outlook)
        yield from _waiting(outlook, spots)
    else:
        features = atlas.features_at(outlook.spot)
        yield from _in_place(outlook, outlook.zones[0], [(outlook.spot, each) for each in features])
        for way in atlas.ways(outlook.spot):
            yield from _along(outlook, way)
        yield from _with_the_packs(outlook, [] if outlook.spot == IN_TOWN else [outlook.spot])
        yield from _approaching(outlook)
        yield from _waiting(outlook, [outlook.spot])


def _approaching(outlook: Outlook) -> Iterator[Move]:
    """Monsters that were left calm can be met again without leaving their room, from which there may be no way out."""
    key, area = outlook.spot[0], outlook.zones[0].area
    if area and (key, area.id) in outlook.wiring.lairs and Game(outlook.state).accepts(cmd.Approach()):
        yield Move("approach", outlook.spot, f"{outlook.wiring.outline.areas[key, area.id]}/encounter")


def _watched(outlook: Outlook, move: Move, watches: Iterable[Watch], *, is_free: bool = True) -> Iterator[Move]:
    """The move, if anything waits for it."""
    if armed := [watch for watch in watches if outlook.is_armed(watch)]:
        idle, names = not any(map(outlook.is_live, armed)), tuple(watch.owner.id for watch in armed)
        harmless = is_free and outlook.wiring.are_harmless(armed)
        yield replace(move, harmless=harmless, idle=idle and is_free, sets_off=names)


def _falls(outlook: Outlook, move: Move, chutes: Iterable[Chute | None]) -> Iterator[Move]:
    """The move with each of its chutes sprung, and with those that the party may land on."""
    for first in chutes:
        fall: tuple[Chute, ...] = ()
        chute = first
        while chute and chute not in fall and len(fall) < LONGEST_FALL and chute.is_set(outlook.state):
            fall += (chute,)
            yield replace(move, chutes=fall, where=chute.where, harmless=False, idle=False)
            chute = outlook.atlas.room_chute(chute.end, "enter")


def _along(outlook: Outlook, way: Crossing) -> Iterator[Move]:
    if way.door and way.is_gated and outlook.is_tracked(way.door):
        yield from _at_a_door(outlook, way)
    if not outlook.is_passable(way):
        return
    move = Move("go", way.start, way.where, way)
    if not outlook.roams or not outlook.atlas.is_safe(way):
        yield move
    elif not outlook.is_quiet(way):
        yield replace(move, harmless=True)
    elif way.watches:
        yield from _watched(outlook, move, way.watches)
    if way.chutes:
        yield from _falls(outlook, move, way.chutes)


def _at_a_door(outlook: Outlook, way: Crossing) -> Iterator[Move]:
    assert way.door
    wiring, door = outlook.wiring, way.door
    can_open = outlook.all_hold(way.needs) and outlook.is_unsealed(door) and not outlook.is_open(door)
    is_set, is_trapped = door in wiring.door_settings, door in wiring.trapped_doors
    may_wedge = wiring.means.wedges and outlook.is_found(door) and not outlook.is_wedged(door)
    if may_wedge and (can_open or is_set or door in outlook.swinging):
        yield Move("wedge", way.start, way.where, way, harmless=not is_trapped)
    if can_open:
        harmless = outlook.is_wedged(door) and not is_set and not is_trapped
        for key in map(story.ItemAcquired, way.tolls):
            harmless &= wiring.gate_counts[key] == 1 and not wiring.testing.get(key) and wiring.is_welcome(key)
        move = Move("open", way.start, way.where, way, harmless=harmless)
        yield move
        yield from _falls(outlook, move, way.chutes)


def _in_place(outlook: Outlook, zone: AtlasZone, features: Iterable[tuple[Spot, Feature]]) -> Iterator[Move]:
    wiring, state = outlook.wiring, outlook.state
    if zone.spots[0] == IN_TOWN:
        yield from _trading(outlook)
        for member_id in outlook.awaited_members(wiring.partings) if wiring.partings else ():
            parting = Move("leave behind", IN_TOWN, "/town", thing=member_id)
            yield from _watched(outlook, parting, wiring.partings, is_free=not wiring.live(wiring.partings))
    emptied = state.levels[zone.level].emptied if zone.level in state.levels else {}
    for spot, feature in features:
        key, chute = (zone.level, feature.id), outlook.atlas.feature_chute(zone.level, feature)
        for offer in wiring.outline.offers[key]:
            if (chute or offer.where in wiring.offers) and outlook.all_hold(offer.needs):
                use = Move("use", spot, offer.where, thing=feature.id, offer=offer)
                watches = wiring.offers[offer.where][1] if offer.where in wiring.offers else []
                is_free = wiring.costs_nothing(offer) or not wiring.live(watches)
                yield from _watched(outlook, use, watches, is_free=is_free)
                yield from _falls(outlook, use, [chute])
        if key in wiring.caches and feature.id not in emptied and outlook.all_hold(feature.shown_when):
            harmless = wiring.welcomes_coins and all(
                wiring.is_welcome(story.ItemAcquired(each)) for each in feature.holds_ids
            )
            yield Move("take", spot, wiring.outline.fixtures[key].where, thing=feature.id, harmless=harmless)


def _trading(outlook: Outlook) -> Iterator[Move]:
    wiring, state = outlook.wiring, outlook.state
    for item_id, enough in wiring.items.items():
        if item_id in wiring.in_the_shop:
            buy, subject = Move("buy", IN_TOWN, "/town", thing=item_id), story.ItemAcquired(item_id)
            if outlook.carried[item_id] < enough:
                yield replace(buy, harmless=wiring.is_welcome(subject) and not wiring.counts_coins)
            else:
                yield from _watched(outlook, buy, wiring.waiting.get(subject, ()), is_free=not wiring.counts_coins)
    gems = (
        [gem for each in state.party.values() for gem in each.inventory.valuables]
        if wiring.counts_coins or wiring.for_sale
        else []
    )
    for name in dict.fromkeys(catalog_id(state, each.instance_id) for each in gems):
        if name in wiring.for_sale or wiring.counts_coins:
            # One that the wiring doesn't know goes by no name, since its id depends on when it was found.
            thing = name if name in wiring.items else ""
            yield Move("sell", IN_TOWN, "/town", thing=thing, harmless=not thing and wiring.welcomes_coins)


def _waiting(outlook: Outlook, spots: list[Spot]) -> Iterator[Move]:
    """The search lets time pass only when the party waits. Where it waits matters only if harm may come."""
    for timer in outlook.wiring.timers:
        since = timer.since_flag if isinstance(timer, story.TimeElapsed) else None
        watches = [each for each in outlook.wiring.waiting[timer] if outlook.is_live(each)]
        if watches and (not since or since in outlook.state.flags):
            for spot in spots[: 1 if outlook.wiring.are_harmless(watches) else None]:
                yield Move("wait", spot, watches[0].where, timer=timer)


def _with_the_packs(outlook: Outlook, spots: list[Spot]) -> Iterator[Move]:
    """What can be done on any cell of a dungeon. `spots` has one of each zone in reach, the nearest first."""
    if not spots:
        return
    wiring, state, levels = outlook.wiring, outlook.state, outlook.wiring.outline.levels
    for item_id, watches in wiring.awaited_items.items():
        if item_id in outlook.carried:
            yield from _taking_up_again(outlook, spots[0], item_id, watches)
    for level, first in {each[0]: each for each in reversed(spots)}.items() if wiring.monsters else ():
        wanderers = wanderers_of(wiring.world.levels[level])
        for monster in [each for each in wanderers if each in wiring.monsters] or wanderers[: None in wiring.monsters]:
            hunt = Move("hunt", first, f"{levels[level]}/wandering", thing=monster)
            watches = [*wiring.waiting.get(story.MonsterDefeated(monster), ()), *wiring.meetings_with(monster)]
            yield from _watched(
                outlook, hunt, watches, is_free=not wiring.meetings_with(monster) and not wiring.minds_outcome(monster)
            )
    for item_id in wiring.taken_from_the_first if len(state.living) > 1 else ():
        if item_id in outlook.carried:
            yield Move("hand over", spots[0], levels[spots[0][0]], thing=item_id)
    yield from (_with_the_heap if wiring.has_one_heap else _with_the_piles)(outlook, spots)


def _taking_up_again(outlook: Outlook, spot: Spot, item_id: str, watches: list[Watch]) -> Iterator[Move]:
    """A pile is taken up whole, which may do harm. So if one lies on the spot, the nearest bare spot is tried too."""
    piles = {(key, cell) for key, level in outlook.state.levels.items() for cell in level.piles}
    others = (each for zone in outlook.zones for each in zone.spots if each != IN_TOWN and each not in piles)
    is_in_the_heap = outlook.wiring.has_one_heap and item_id in outlook.dropped()
    for each in (spot, *islice(others, int(spot in piles and outlook.roams))):
        move = Move("take up again", each, watches[0].where, thing=item_id)
        yield from _watched(outlook, move, watches, is_free=each not in piles and not is_in_the_heap)


def _with_the_heap(outlook: Outlook, spots: list[Spot]) -> Iterator[Move]:
    wiring, levels, dropped = outlook.wiring, outlook.wiring.outline.levels, outlook.dropped()
    for item_id in wiring.droppable:
        for keeps in range(min(outlook.carried[item_id], wiring.items[item_id])):
            yield from (Move("drop", each, levels[each[0]], thing=item_id, keeps=keeps) for each in spots)
        for each in spots[: None if wiring.is_a_burden(item_id) else 1] if item_id in dropped else ():
            yield Move("pick up", each, levels[each[0]], thing=item_id)


def _with_the_piles(outlook: Outlook, spots: list[Spot]) -> Iterator[Move]:
    wiring, state, atlas, levels = outlook.wiring, outlook.state, outlook.atlas, outlook.wiring.outline.levels
    for item_id in wiring.droppable:
        for each in spots if item_id in outlook.carried and _is_worth_dropping(outlook, item_id) else ():
            yield Move("drop", each, levels[each[0]], thing=item_id)
    for key, here in state.levels.items() if wiring.droppable else ():
        for cell, pile in here.piles.items():
            near = atlas.zone((key, cell)) in outlook.zones if outlook.roams else (key, cell) == spots[0]
            if near and any(each in wiring.droppable for each in counts_in(state, pile)):
                yield Move("pick up", (key, cell), levels[key])


def _is_worth_dropping(outlook: Outlook, item_id: str) -> bool:
    """One hidden store of an endless supply is enough to keep it from being taken."""
    wiring = outlook.wiring
    return wiring.items[item_id] == EVERY_ONE or wiring.is_a_burden(item_id) or item_id not in outlook.dropped()

"""The ways across an adventure's map, and the one search for a route over any map: the authored or the known."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Generic, NamedTuple, TypeVar

from delvelog.domain.adventure.document import Door, Transition
from delvelog.domain.adventure.story import Gate
from delvelog.domain.adventure.world import World
from delvelog.domain.base.grid import TOWN, Cell, Direction, LevelKey, edges_of, step
from delvelog.domain.content.hazards import Slide

P = TypeVar("P", bound=Hashable)
W = TypeVar("W")

Spot = tuple[LevelKey, Cell]
IN_TOWN: Spot = (TOWN, (0, 0))


class MapLink(NamedTuple):
    """One way from a spot to the next, as the author drew it. With no `side` it is stairs, or the road to town."""

    start: Spot
    end: Spot
    side: Direction | None = None
    door: Door | None = None
    transition: Transition | None = None

    @property
    def gate(self) -> Gate | None:
        gated = self.door or self.transition
        return gated.requires if gated else None


def landing(transition: Slide) -> Spot:
    return (transition.to_dungeon_id, transition.to_level_number), transition.to_position


def links_from(world: World, spot: Spot) -> Iterator[MapLink]:
    """Every one, whatever bars it. A passage hides a door or an opening on the same side, as it does in play."""
    if spot == IN_TOWN:
        yield from (MapLink(spot, entrance) for entrance in world.entrances.values())
        return
    level, cell = spot
    floor = world.floors[level]
    for side, edge in edges_of(cell):
        if passage := floor.passages.get((cell, side)):
            yield MapLink(spot, landing(passage), side, transition=passage)
        elif edge in floor.open or edge in floor.doors:
            yield MapLink(spot, (level, step(cell, side)), side, floor.doors.get(edge))
    if stairs := floor.stairs.get(cell):
        yield MapLink(spot, landing(stairs), transition=stairs)
    if cell == floor.level.entrance:
        yield MapLink(spot, IN_TOWN)


def reach(starts: Iterable[P], ends_from: Callable[[P], Iterable[P]]) -> dict[P, None]:
    """The places in reach, for whoever needs no route to them."""
    places, found = list(starts), dict[P, None]()
    for place in places:
        if place not in found:
            found[place] = None
            places += ends_from(place)
    return found


class Routes(Generic[P, W]):
    """The shortest routes from some places, by Dijkstra's search. It goes only as far as it is iterated.

    `ways_from` gives each way out of a place, with where it ends and what it costs. Of two routes that cost the same,
    the one whose ways were given first is taken.
    """

    def __init__(self, starts: Iterable[P], ways_from: Callable[[P], Iterable[tuple[W, P, int]]]) -> None:
        self._ways_from = ways_from
        self.distances: dict[P, int] = dict.fromkeys(starts, 0)
        self._came_by: dict[P, tuple[P, W]] = {}

    def __iter__(self) -> Iterator[P]:
        """Each place in reach, the nearest first. Iterate it once."""
        distances, came_by, order = self.distances, self._came_by, count()
        waiting = [(0, next(order), start) for start in distances]
        while waiting:
            distance, _, place = heappop(waiting)
            if distance > distances[place]:
                continue
            yield place
            for way, end, cost in self._ways_from(place):
                if end not in distances or distance + cost < distances[end]:
                    distances[end], came_by[end] = distance + cost, (place, way)
                    heappush(waiting, (distance + cost, next(order), end))

    def to(self, place: P) -> list[W]:
        """The ways to a place that the search has come to, in order."""
        ways = []
        while place in self._came_by:
            place, way = self._came_by[place]
            ways.append(way)
        return ways[::-1]

    def to_nearest(self, is_wanted: Callable[[P], object]) -> list[W] | None:
        return next((self.to(place) for place in self if is_wanted(place)), None)

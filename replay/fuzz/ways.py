"""Routes over an adventure's map, by the ways that the party could take as the game stands."""

from collections.abc import Container, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.document import Door, Transition
from delvelog.domain.base.grid import STEPS, Cell, Direction, LevelKey, edge_at, step
from delvelog.domain.rules.places.gates import holds
from delvelog.domain.rules.places.layout import UNTOUCHED, stands_open
from delvelog.domain.state import TOWN, State
from delvelog.domain.state.model import LevelState

Place = tuple[LevelKey, Cell]
IN_TOWN: Place = (TOWN, (0, 0))

# In steps. Stairs are dear so that a level is finished first, since there may be no way back to it.
STAIRS, JOURNEY = 40, 60
DOORS: dict[type[cmd.Command], int] = {cmd.OpenDoor: 2, cmd.ForceDoor: 4, cmd.PickLock: 15, cmd.Search: 15}

_UNVISITED = LevelState()


class Way(NamedTuple):
    start: Place
    end: Place
    # The next thing to do to get across: a move, say, or first a search for the door.
    kind: type[cmd.Command]
    side: Direction | None = None
    cost: int = 1


def place_of(state: State) -> Place:
    return IN_TOWN if state.level == TOWN else (state.level, state.cell)


def outwards(state: State, barred: Container[Way]) -> Iterator[tuple[Place, int, Way | None]]:
    """Each place in reach, the nearest first, with its distance and the last way on the route to it."""
    order, found = count(), set[Place]()
    waiting: list[tuple[int, int, Place, Way | None]] = [(0, next(order), place_of(state), None)]
    while waiting:
        distance, _, place, last = heappop(waiting)
        if place not in found:
            found.add(place)
            yield place, distance, last
            for way in ways_from(state, place):
                if way.end not in found and way not in barred:
                    heappush(waiting, (distance + way.cost, next(order), way.end, way))


def ways_from(state: State, place: Place) -> Iterator[Way]:
    if place == IN_TOWN:
        yield from (Way(place, entrance, cmd.EnterDungeon) for entrance in state.world.entrances.values())
        return
    level, cell = place
    floor = state.world.floors[level]
    for side in STEPS:
        edge, beyond = edge_at(cell, side), (level, step(cell, side))
        if passage := floor.passages.get((cell, side)):
            if _lets_through(state, passage):
                yield Way(place, _landing(passage), cmd.MoveParty, side, STAIRS)
        elif edge in floor.open:
            yield Way(place, beyond, cmd.MoveParty, side)
        elif edge in floor.doors and (kind := _at_the_door(state, place, side)):
            yield Way(place, beyond, kind, side, DOORS.get(kind, 1))
    if (stairs := floor.stairs.get(cell)) and _lets_through(state, stairs):
        yield Way(place, _landing(stairs), cmd.UseStairs, cost=STAIRS)
    if cell == floor.level.entrance:
        yield Way(place, IN_TOWN, cmd.TravelToTown, cost=JOURNEY)


def _at_the_door(state: State, place: Place, side: Direction) -> type[cmd.Command] | None:
    level, edge = place[0], edge_at(place[1], side)
    door, here = state.world.floors[level].doors[edge], state.levels.get(level, _UNVISITED)
    now, is_open = here.doors.get(edge, UNTOUCHED), stands_open(door, here, edge)
    if not is_open and not _lets_through(state, door):
        return None
    if door.kind == "secret" and not now.discovered:
        return cmd.Search
    if is_open:
        return cmd.MoveParty
    if door.locked and not now.unlocked:
        return cmd.PickLock
    return cmd.ForceDoor if door.stuck else cmd.OpenDoor


def _lets_through(state: State, gated: Door | Transition) -> bool:
    return not gated.requires or holds(state, gated.requires.condition)


def _landing(transition: Transition) -> Place:
    return (transition.to_dungeon_id, transition.to_level_number), transition.to_position

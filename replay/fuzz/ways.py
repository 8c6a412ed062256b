"""Routes over an adventure's map, by the ways that the party could take as the game stands."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.document import Door, Transition
from delvelog.domain.adventure.routes import IN_TOWN, Routes, Spot, links_from
from delvelog.domain.adventure.waterways import is_passable
from delvelog.domain.base.grid import Direction, edge_at
from delvelog.domain.base.hexes import Heading
from delvelog.domain.rules.creatures.haulage import has_wheels
from delvelog.domain.rules.places.bearings import is_shown
from delvelog.domain.rules.places.gates import gives_way
from delvelog.domain.rules.places.layout import UNTOUCHED, stands_open
from delvelog.domain.state import TOWN, State
from delvelog.domain.state.model import LevelState

# In steps. Stairs are dear so that a level is finished first, since there may be no way back to it.
STAIRS, JOURNEY = 40, 60
DOORS: dict[type[cmd.Command], int] = {cmd.OpenDoor: 2, cmd.ForceDoor: 4, cmd.PickLock: 15, cmd.Search: 15}

_UNVISITED = LevelState()


class Way(NamedTuple):
    start: Spot
    end: Spot
    # The next thing to do to get across: a move, say, or first a search for the door.
    kind: type[cmd.Command]
    side: Direction | None = None
    cost: int = 1


class _OpenGround(dict[Spot, Sequence[tuple[Way, Spot, int]]]):
    """The cache of the steps from each place. It is empty for one with a door or stairs, whose ways play can change."""


def heading_for(state: State, goal: str) -> Heading | None:
    """The first step overland of the shortest way from where the party really is."""
    land, wheels = state.country, has_wheels(state)

    def steps(at: str) -> Iterator[tuple[Heading, str, int]]:
        return ((way, to, 1) for way, to in land.around(at).items() if is_passable(land, at, way, wheels=wheels))

    route = Routes([state.trek.hex], steps).to_nearest(lambda at: at == goal)
    return route[0] if route else None


def place_of(state: State) -> Spot:
    return IN_TOWN if state.level == TOWN else (state.level, state.cell)


def routes_from_the_party(state: State, barred: Container[Way]) -> Routes[Spot, Way]:
    world, open_ground = state.world, state.world.cache(_OpenGround)

    def steps(place: Spot) -> Sequence[tuple[Way, Spot, int]]:
        found = open_ground.get(place) or [(way, way.end, way.cost) for way in ways_from(state, place)]
        if place not in open_ground:
            is_open = place != IN_TOWN and not any(link.door or link.transition for link in links_from(world, place))
            open_ground[place] = found if is_open else ()
        return [each for each in found if each[0] not in barred] if barred else found

    return Routes([place_of(state)], steps)


def ways_from(state: State, place: Spot) -> Iterator[Way]:
    country = state.world.country
    for _, end, side, door, transition in links_from(state.world, place):
        if transition:
            if _lets_through(state, transition):
                yield Way(place, end, cmd.MoveParty if side else cmd.UseStairs, side, STAIRS)
        elif end == IN_TOWN:
            yield Way(place, end, cmd.LeaveDungeon if country else cmd.TravelToTown, cost=JOURNEY)
        elif not side:
            if not country or (end[0][0] in country.placement.dungeons and is_shown(state, end[0][0])):
                yield Way(place, end, cmd.EnterDungeon)
        elif kind := _at_the_door(state, place, side) if door else cmd.MoveParty:
            yield Way(place, end, kind, side, DOORS.get(kind, 1))


def _at_the_door(state: State, place: Spot, side: Direction) -> type[cmd.Command] | None:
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
    return gives_way(state, gated.requires)

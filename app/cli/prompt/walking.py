"""Finding the way over the map that the party has made."""

from collections.abc import Callable, Collection, Iterator

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.routes import Routes
from delvelog.domain.base.grid import STEPS, Cell, Direction, edge_at, step
from delvelog.projections.text.scenery import level_here
from delvelog.projections.views.game import PlayerView
from delvelog.projections.views.maps import LevelMap

# It gives the latest view, after each command that a journey yields.
Look = Callable[[], PlayerView]
Itinerary = Iterator[cmd.Command]


def towards(view: PlayerView, goals: Collection[Cell]) -> cmd.Command | None:
    """The next move or door on the way to the nearest goal, if a way is known.

    A goal that has not been walked is one in this room, so the party makes for it across the room's open floor.
    """
    level, start, around = level_here(view), view.location.position, view.surroundings
    if not level or not start or not around:
        return None
    routes = _routes(level, start)
    route = routes.to_nearest(lambda cell: cell != start and cell in goals)
    walked = {(each.x, each.y): each for each in level.cells}
    if not route and not any(each in walked for each in goals):
        room = [cell for cell in walked.values() if cell.area_id == around.area_id]
        edges = {step((cell.x, cell.y), side) for cell in room for side in cell.open_sides}
        if unwalked := [cell for cell in routes.distances if cell in edges and cell not in walked]:
            route = routes.to(min(unwalked, key=lambda cell: min(_distance(cell, goal) for goal in goals)))
    return step_to(view, route[0]) if route else None


def step_to(view: PlayerView, side: Direction) -> cmd.Command:
    """A shut door is opened first."""
    exits = view.surroundings.exits if view.surroundings else ()
    shut = any(each.direction == side and not each.open for each in exits)
    return cmd.OpenDoor(side) if shut else cmd.MoveParty(side)


def _routes(level: LevelMap, start: Cell) -> Routes[Cell, Direction]:
    """To each cell that is walked or next to one."""
    walked = {(each.x, each.y): each for each in level.cells}
    doors = {(each.x, each.y, each.side) for each in level.doors}

    def steps_from(cell: Cell) -> Iterator[tuple[Direction, Cell, int]]:
        for side in STEPS if cell in walked else ():
            if side in walked[cell].open_sides or edge_at(cell, side) in doors:
                yield side, step(cell, side), 1

    return Routes([start], steps_from)


def _distance(one: Cell, other: Cell) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])

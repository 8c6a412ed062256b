"""Finding the way over the map that the party has made."""

from collections import deque
from collections.abc import Collection, Iterator

from delvelog.cli.scenery import level_here
from delvelog.domain import commands as cmd
from delvelog.domain.base.grid import STEPS, Cell, Direction, edge_at, step
from delvelog.projections.views.game import PlayerView


def towards(view: PlayerView, goals: Collection[Cell]) -> cmd.Command | None:
    """The next move or door on the way to the nearest goal, if a way is known.

    A goal that has not been walked is one in this room, so the party makes for it across the room's open floor.
    """
    ways = dict(_ways(view))
    side = next((side for cell, side in ways.items() if cell in goals), None)
    level, around = level_here(view), view.surroundings
    if not side and level and around:
        walked = {(each.x, each.y): each for each in level.cells}
        room = [cell for cell in walked.values() if cell.area_id == around.area_id]
        edges = {step((cell.x, cell.y), side) for cell in room for side in cell.open_sides}
        unwalked = [cell for cell in ways if cell in edges and cell not in walked]
        if unwalked and not any(each in walked for each in goals):
            side = ways[min(unwalked, key=lambda cell: min(_distance(cell, goal) for goal in goals))]
    return step_to(view, side) if side else None


def step_to(view: PlayerView, side: Direction) -> cmd.Command:
    """A shut door is opened first."""
    exits = view.surroundings.exits if view.surroundings else ()
    shut = any(each.direction == side and not each.open for each in exits)
    return cmd.OpenDoor(side) if shut else cmd.MoveParty(side)


def _ways(view: PlayerView) -> Iterator[tuple[Cell, Direction]]:
    """Each cell that is walked or next to one, nearest first, with the first step towards it."""
    level, start = level_here(view), view.location.position
    if not level or not start:
        return
    walked = {(each.x, each.y): each for each in level.cells}
    doors = {(each.x, each.y, each.side) for each in level.doors}
    seen = {start}
    queue: deque[tuple[Cell, Direction | None]] = deque([(start, None)])
    while queue:
        cell, first = queue.popleft()
        for side in STEPS if cell in walked else ():
            beyond = step(cell, side)
            if beyond not in seen and (side in walked[cell].open_sides or edge_at(cell, side) in doors):
                seen.add(beyond)
                queue.append((beyond, first or side))
                yield beyond, first or side


def _distance(one: Cell, other: Cell) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])

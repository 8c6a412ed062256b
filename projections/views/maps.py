"""The dungeon as far as the party has walked it."""

from itertools import islice
from operator import attrgetter

from delvelog.domain.adventure.world import Floor
from delvelog.domain.base.grid import Cell, Direction, LevelKey, edge_at, edges_of
from delvelog.domain.base.values import Frozen
from delvelog.domain.rules.places.discoveries import known_passage, known_stairs
from delvelog.domain.rules.places.layout import UNTOUCHED, known_door, stands_open
from delvelog.domain.state import State
from delvelog.domain.state.model import LevelState


class CellView(Frozen):
    x: int
    y: int
    # The sides with neither wall nor door.
    open_sides: tuple[Direction, ...]
    area_id: str | None
    stairs: str | None
    entrance: bool


class DoorView(Frozen):
    """On the north or west side of its cell."""

    x: int
    y: int
    side: Direction
    open: bool
    wedged: bool


class LevelMap(Frozen):
    dungeon_id: str
    level_number: int
    # In the order in which they were first walked.
    cells: tuple[CellView, ...]
    doors: tuple[DoorView, ...]


def cell_view(floor: Floor, cell: Cell, here: LevelState | None = None) -> CellView:
    """With `here`, it leaves out the hidden ways that the party has not found."""
    area, stairs = floor.areas.get(cell), known_stairs(floor, here, cell) if here else floor.stairs.get(cell)
    sides = tuple(
        [
            side
            for side, edge in edges_of(cell)
            if edge in floor.open
            or ((cell, side) in floor.passages and (not here or known_passage(floor, here, cell, side)))
        ]
    )
    return CellView(
        *cell, sides, area.id if area else None, stairs.kind if stairs else None, cell == floor.level.entrance
    )


def door_view(floor: Floor, here: LevelState, cell: Cell, side: Direction) -> DoorView | None:
    edge = edge_at(cell, side)
    door = known_door(floor, here, edge)
    return DoorView(*edge, stands_open(door, here, edge), here.doors.get(edge, UNTOUCHED).wedged) if door else None


class _Drawing:
    """A level's map, kept from one view to the next so that only what is new is drawn."""

    def __init__(self, key: LevelKey, floor: Floor, here: LevelState, before: "_Drawing | None") -> None:
        """It takes over the cells that were drawn for another state, as of another moment."""
        self.doors, self.uncovered = dict(here.doors), dict(here.uncovered)
        self.floor, self.here = floor, here
        self.cells: dict[Cell, tuple[CellView, list[tuple[Cell, Direction]]]]
        self.cells = before.cells if before and before.uncovered == here.uncovered else {}
        self.doorways: list[tuple[Cell, Direction]] = []
        self.map = LevelMap(*key, (), ())

    def update(self) -> LevelMap:
        floor, here, drawn = self.floor, self.here, self.map
        if len(drawn.cells) == len(here.explored) and self.doors == here.doors:
            return drawn
        new = [self.cells.get(cell) or self._draw(cell) for cell in islice(here.explored, len(drawn.cells), None)]
        doorways = [doorway for _, of_cell in new for doorway in of_cell]
        doors = drawn.doors
        if doorways or self.doors != here.doors:
            self.doorways += doorways
            self.doors = dict(here.doors)
            doors = tuple(dict.fromkeys(filter(None, (door_view(floor, here, *each) for each in self.doorways))))
        cells = drawn.cells + tuple([view for view, _ in new])
        self.map = LevelMap(drawn.dungeon_id, drawn.level_number, cells, doors)
        return self.map

    def _draw(self, cell: Cell) -> tuple[CellView, list[tuple[Cell, Direction]]]:
        doorways = [(cell, side) for side, edge in edges_of(cell) if edge in self.floor.doors]
        return self.cells.setdefault(cell, (cell_view(self.floor, cell, self.here), doorways))


class _Drawings(dict[LevelKey, _Drawing]):
    """The cache of every level's map."""

    # The last state's maps, after what they were drawn from.
    latest: tuple[list[tuple[object, ...]], tuple[LevelMap, ...]] = [], ()


_by_level = attrgetter("dungeon_id", "level_number")


def explored_maps(state: State) -> tuple[LevelMap, ...]:
    drawings = state.world.cache(_Drawings)
    # A drawing holds its level, so no other level has that `id`.
    now = [
        (id(here), len(here.explored), here.doors, here.uncovered) for here in state.levels.values() if here.explored
    ]
    if now == drawings.latest[0]:
        return drawings.latest[1]
    maps, sources = [], list[tuple[object, ...]]()
    for key, here in state.levels.items():
        if here.explored:
            drawing = drawings.get(key)
            if not drawing or drawing.here is not here or drawing.uncovered != here.uncovered:
                drawing = drawings[key] = _Drawing(key, state.world.floors[key], here, drawing)
            maps.append(drawing.update())
            sources.append((id(here), len(here.explored), drawing.doors, drawing.uncovered))
    # The referee may touch a level's doors before the party comes, and the order must not tell.
    latest = drawings.latest = sources, tuple(sorted(maps, key=_by_level))
    return latest[1]

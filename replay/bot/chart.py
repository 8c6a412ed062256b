"""The bot's map: the view's, joined up by what it has learnt of where stairs and passages lead."""

from collections.abc import Callable, Collection, Iterator
from typing import Literal

from delvelog.domain.adventure.routes import Routes
from delvelog.domain.base.grid import STEPS, Direction, LevelKey, edge_at, sides_of
from delvelog.projections.views.game import PlayerView
from delvelog.projections.views.maps import CellView, LevelMap

# A dungeon's id, a level's number, x and y.
ChartCell = tuple[str, int, int, int]
ChartWay = Direction | Literal["stairs"]
ChartLeg = tuple[ChartCell, ChartWay]
RoomKey = tuple[str, int, str]


def place_of(view: PlayerView) -> ChartCell | None:
    at = view.location
    return (at.dungeon_id, at.level_number, *at.position) if at.dungeon_id and at.level_number and at.position else None


def beside(place: ChartCell, side: Direction) -> ChartCell:
    dx, dy = STEPS[side]
    return place[0], place[1], place[2] + dx, place[3] + dy


class Chart:
    def __init__(self) -> None:
        self.cells: dict[ChartCell, CellView] = {}
        # Where each way out of a cell leads. None for stairs that are yet to be taken.
        self.ways: dict[ChartCell, dict[ChartWay, ChartCell | None]] = {}
        self._copied: dict[LevelKey, LevelMap] = {}

    def copy_from(self, view: PlayerView) -> None:
        for level in view.map:
            key = level.dungeon_id, level.level_number
            old = self._copied.get(key)
            if old is level:
                continue
            self._copied[key] = level
            # A map is drawn again when a hidden way is found.
            copied = len(old.cells) if old and old.cells[0] is level.cells[0] else 0
            for cell in level.cells[copied:]:
                place = *key, cell.x, cell.y
                self.cells[place] = cell
                ways = self.ways.setdefault(place, {})
                ways.update({side: beside(place, side) for side in cell.open_sides if side not in ways})
                if cell.stairs:
                    ways.setdefault("stairs", None)
            for door in level.doors if not old or len(old.doors) != len(level.doors) else ():
                edge = door.x, door.y, door.side
                for near in sides_of(edge):
                    side = next(side for side in STEPS if edge_at(near, side) == edge)
                    self.ways.setdefault((*key, *near), {}).setdefault(side, beside((*key, *near), side))

    def room(self, place: ChartCell) -> RoomKey | None:
        cell = self.cells.get(place)
        return (place[0], place[1], cell.area_id) if cell and cell.area_id else None

    def has_blank_wall(self, place: ChartCell) -> bool:
        """One with unmapped ground behind it, where a secret door would be worth finding."""
        ways = self.ways[place]
        return any(side not in ways and beside(place, side) not in self.cells for side in STEPS)

    def route(
        self,
        start: ChartCell,
        wanted: Callable[[ChartCell | None], bool],
        barred: Collection[ChartLeg],
        shunned: Collection[RoomKey],
    ) -> list[ChartLeg]:
        """The legs to the nearest wanted place, the first leg last. A shunned room may be left but not entered."""

        def legs_from(place: ChartCell | None) -> Iterator[tuple[ChartLeg, ChartCell | None, int]]:
            if not place or place not in self.cells:
                return
            for way, there in self.ways[place].items():
                room = self.room(there) if there and shunned else None
                if (place, way) not in barred and (room not in shunned or room == self.room(place)):
                    yield (place, way), there, 1

        def is_goal(place: ChartCell | None) -> bool:
            return place != start and wanted(place) and not (place and self.room(place) in shunned)

        return (Routes[ChartCell | None, ChartLeg]([start], legs_from).to_nearest(is_goal) or [])[::-1]

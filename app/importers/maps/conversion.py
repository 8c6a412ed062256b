"""A map's floor, doors and notes, as an adventure."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from random import Random
from unicodedata import normalize

import msgspec
from msgspec.structs import replace

from delvelog.domain.adventure.document import (
    Adventure,
    Area,
    Boundary,
    Door,
    Dungeon,
    Level,
    Town,
    Transition,
    Wandering,
)
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import STEPS, Cell, Direction, edge_at, step
from delvelog.domain.loader import SCHEMA_VERSION, parse_adventure
from delvelog.importers.maps.export import MAX_EXTENT, DoorType, Export, ExportedDoorway, Point, Rect, read_export
from delvelog.importers.maps.stocking import stocked

TRAVEL_TURNS = 6
# How many cells from the floor a note may lie, and still be its room's.
NOTE_REACH = 3

_OPPOSITE: dict[Direction, Direction] = {"north": "south", "east": "west", "south": "north", "west": "east"}
# A type that is not listed is a plain door. A portcullis has to be lifted, and a bar broken.
_DOORS: dict[int, Door | None] = {
    DoorType.OPENING: None,
    DoorType.NARROW_WAY: None,
    DoorType.WAY_IN: None,
    DoorType.STAIRS_DOWN: None,
    DoorType.STEPS: None,
    DoorType.PORTCULLIS: Door(stuck=True),
    DoorType.BARRED_DOOR: Door(stuck=True),
    DoorType.SECRET_DOOR: Door("secret"),
}
# For what the plan alone would not tell.
_SIGHTS: dict[int, str] = {
    DoorType.NARROW_WAY: "A narrow way leads {}.",
    DoorType.WAY_IN: "A way out lies to the {}.",
    DoorType.PORTCULLIS: "A portcullis stands to the {}.",
    DoorType.DOUBLE_DOOR: "A double door stands to the {}.",
    DoorType.BARRED_DOOR: "A barred door stands to the {}.",
    DoorType.STAIRS_DOWN: "Stairs go down to the {}.",
    DoorType.STEPS: "Steps lead {}.",
}


def convert_map(document: object, what: str, stock: int | None = None, seed: int = 0) -> Adventure:
    """With `stock`, the map is the dungeon level of that number, and is stocked as one."""
    export = read_export(document, what)
    plan = _ConvertedLevel(export)
    if max(plan.width, plan.height) > MAX_EXTENT:
        raise InputError(f"{what} is wider than the limit of {MAX_EXTENT:,} cells")
    name = (export.title or "").strip()[:256] or "The Dungeon"
    dungeon_id = "-".join(re.findall(r"\w+", normalize("NFC", name).lower()))[:256] or "dungeon"
    levels = plan.levels(dungeon_id, stock or 1)
    if stock:
        dice = Random(seed)
        areas = (stocked(area, stock, dice) if rect in plan.rooms else area for rect, area in plan.areas.items())
        levels[0] = replace(levels[0], areas=tuple(areas), wandering=Wandering())
    town = Town("Town", travel_turns={dungeon_id: TRAVEL_TURNS})
    adventure = Adventure(name, town, (Dungeon(dungeon_id, tuple(levels), name),), export.story or "")
    return parse_adventure(adventure, what)


def adventure_text(adventure: object) -> bytes:
    """For an author to edit: indented, but with each cell and each plain edge on one line."""
    document = {"kind": "adventure", "schema_version": SCHEMA_VERSION, "payload": adventure}
    text = msgspec.json.format(msgspec.json.encode(document))
    text = re.sub(rb"\[\n +(\d+),\n +(\d+)\n +\]", rb"[\1, \2]", text)
    return re.sub(rb'\{\n +("kind": "open")\n +\}', rb"{\1}", text) + b"\n"


class _ConvertedLevel:
    """Cells are the map's own until `_moved` puts its corner at 0,0."""

    def __init__(self, export: Export) -> None:
        self.export = export
        self.doorways = {(each.x, each.y): each for each in export.doors or ()}
        # Where rectangles overlap, the largest has the cell.
        spaces = [each for each in export.rects if each.w * each.h > 1 or (each.x, each.y) not in self.doorways]
        self.holders = {cell: rect for rect in sorted(spaces, key=lambda each: each.w * each.h) for cell in rect.cells}
        self.floor = self.holders.keys() | self.doorways.keys()
        xs, ys = zip(*self.floor, strict=True)
        self.left, self.top = min(xs), min(ys)
        self.width, self.height = max(xs) - self.left + 1, max(ys) - self.top + 1
        self.rooms = dict.fromkeys(each for each in spaces if min(each.w, each.h) > 1)
        self.areas = self._areas()

    def _moved(self, cell: Cell) -> Cell:
        return cell[0] - self.left, cell[1] - self.top

    def levels(self, dungeon_id: str, number: int) -> list[Level]:
        """The map's level and, if it has stairs down, one below with a landing for each."""
        down, up = [], []
        stairs = (cell for cell, each in self.doorways.items() if each.type == DoorType.STAIRS_DOWN)
        for cell in stairs:
            at, heading = self._moved(cell), _heading(self.doorways[cell]) or "north"
            down.append(Transition("stairs_down", at, dungeon_id, number + 1, at, heading))
            up.append(Transition("stairs_up", at, dungeon_id, number, at, _OPPOSITE[heading]))
        empty = Level(number + 1, self.width, self.height, transitions=tuple(up), wandering=Wandering(0))
        level = replace(
            empty,
            number=number,
            edges=dict(self._edges()),
            areas=tuple(self.areas.values()),
            transitions=tuple(down),
            entrance=self._moved(self._entrance()),
        )
        return [level, empty] if down else [level]

    def _entrance(self) -> Cell:
        """The generator puts the main one at 0,0."""
        ways_in = [cell for cell, each in self.doorways.items() if each.type == DoorType.WAY_IN]
        if (0, 0) in ways_in or (not ways_in and (0, 0) in self.doorways):
            return 0, 0
        return ways_in[0] if ways_in else self.export.rects[0].cells[0]

    def _sides(self, cell: Cell) -> list[Direction]:
        """Those by which a cell is left. A doorway has two, and the one nearer the entrance is first."""
        heading = _heading(self.doorways[cell]) if cell in self.doorways and cell not in self.holders else None
        sides = [_OPPOSITE[heading], heading] if heading else list(STEPS)
        return [side for side in sides if step(cell, side) in self.floor]

    def _edges(self) -> Iterator[tuple[str, Boundary]]:
        edges = {}
        for cell in sorted(self.floor):
            for side in self._sides(cell):
                if _OPPOSITE[side] in self._sides(step(cell, side)):
                    edges[edge_at(self._moved(cell), side)] = Boundary("open")
        for cell, doorway in self.doorways.items():
            if door := _DOORS.get(doorway.type, Door()):
                sides = (edge_at(self._moved(cell), side) for side in self._sides(cell))
                if edge := next((each for each in sides if each in edges and not edges[each].door), None):
                    edges[edge] = Boundary("door", door)
        return ((f"{x},{y}:{side}", boundary) for (x, y, side), boundary in edges.items())

    def _holder_near(self, point: Point) -> Rect | None:
        x, y = point.cell
        reach = range(-NOTE_REACH, NOTE_REACH + 1)
        near = [(x + dx, y + dy) for dx in reach for dy in reach if (x + dx, y + dy) in self.holders]
        nearest = min(near, key=lambda cell: abs(cell[0] - x) + abs(cell[1] - y), default=None)
        return self.holders[nearest] if nearest else next(iter(self.holders.values()), None)

    def _areas(self) -> dict[Rect, Area]:
        """Each room, and each corridor that has a note. One with a note has the number that the drawn map gives it."""
        notes: defaultdict[Rect, list[str]] = defaultdict(list)
        numbered: dict[int, Rect] = {}
        for note in self.export.notes or ():
            if rect := self._holder_near(note.pos):
                notes[rect].append(note.text)
                if re.fullmatch(r"[0-9]{1,6}", str(note.ref)):
                    numbered.setdefault(int(str(note.ref)), rect)
        numbers = {rect: number for number, rect in reversed(numbered.items())}
        spare = count(max(numbered, default=0) + 1)
        columns = {self.holders.get(each.cell) for each in self.export.columns or ()}
        water = {each.cell for each in self.export.water or ()}
        areas: dict[Rect, Area] = {}
        for rect in dict.fromkeys((*sorted(numbers, key=numbers.__getitem__), *notes, *self.rooms)):
            if cells := [cell for cell in rect.cells if self.holders[cell] == rect]:
                kind = "rotunda" if rect.rotunda else "room" if rect in self.rooms else "corridor"
                size = f"{rect.w * 10} feet across" if rect.rotunda else f"{rect.w * 10} by {rect.h * 10} feet"
                lines = [f"A {kind}, {size}{', with columns' if rect in columns else ''}."]
                if wet := len(water.intersection(cells)):
                    lines.append(f"Water covers {'' if wet == len(cells) else 'part of '}the floor.")
                number = numbers[rect] if rect in numbers else next(spare)
                text = " ".join([*lines, *self._sights(cells), *notes[rect]])
                name, moved = f"{kind.title()} {number}", tuple(map(self._moved, cells))
                areas[rect] = Area(f"room-{number}", moved, name, text, read_aloud=" ".join(lines))
        return areas

    def _sights(self, cells: list[Cell]) -> Iterator[str]:
        for cell in cells:
            for side in STEPS:
                doorway = self.doorways.get(beyond := step(cell, side))
                if doorway and doorway.type in _SIGHTS and _OPPOSITE[side] in self._sides(beyond):
                    yield _SIGHTS[doorway.type].format(side)


def _heading(doorway: ExportedDoorway) -> Direction | None:
    return next((side for side, move in STEPS.items() if doorway.dir and doorway.dir.cell == move), None)

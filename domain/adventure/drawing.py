"""A level as rows of text: the plan that `check --map` prints, and that a level's `map` holds.

Walls are thin, so cells and edges alternate. Cell (x, y) is in row 2y + 1, in the three columns from 4x + 1. Its west
edge is the column before those, and its north edge is in the row above. What stands at a corner means nothing. A key
follows the plan, and gives whatever the plan has no mark for.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from delvelog.domain.adventure.document import Area, Door, Level
from delvelog.domain.adventure.world import Floor
from delvelog.domain.base.grid import Cell, Edge, edge_at, edges_of, sides_of

LEGEND = (
    "E entrance, < > stairs, P passage, + door, / open, S secret, G gated, L locked, X stuck, "
    "D a door that an `edge` line describes; numbers are areas"
)
WIDEST = 1_000

_WALLS = "#|-"
_DOORS: dict[str, dict[str, object]] = {
    "S": {"kind": "secret"},
    "/": {"starts_open": True},
    "L": {"locked": True},
    "X": {"stuck": True},
    "+": {},
}
_GATED, _DESCRIBED, _PASSAGE = "G", "D", "P"
_CELL = re.compile(r"(?P<sign>[E<>])?(?P<area>[0-9a-z]+)?|\.")
# No row of a plan has a cell's coordinates, and every line of the key has.
_COORDINATES = re.compile(r"\d,-?\d")
_KEY_LINE = re.compile(
    r"\s*(?:edge (?P<edge>\S+) (?P<boundary>\{.*\})|cells of (?P<area>[0-9a-z]+) (?P<cells>\[.*\])"
    r"|\d+ .* at \d+,\d+.*)\s*",
    re.DOTALL,
)


class DrawingError(ValueError):
    def __init__(self, problem: str, row: int) -> None:
        super().__init__(problem)
        self.row = row


def edge_name(edge: Edge) -> str:
    return "{},{}:{}".format(*edge)


def row_of(edge: Edge) -> int:
    return 2 * edge[1] + (edge[2] == "west")


class Drawing:
    """What some rows say, in the shapes of a document. `doors` are the author's own marks."""

    def __init__(self, rows: Sequence[str], doors: Mapping[str, Any]) -> None:
        plan = next((index for index, row in enumerate(rows) if _COORDINATES.search(row)), len(rows))
        self._rows = [row.rstrip() for row in rows[:plan]]
        self.width = (max(map(len, self._rows), default=0) + 2) // 4
        self.height = len("\n".join(self._rows).rstrip().split("\n")) // 2
        if not (0 < self.width <= WIDEST and 0 < self.height <= WIDEST):
            raise DrawingError(f"a map is from 1 to {WIDEST:,} cells each way, with a row of walls above them", 0)
        self.floor: set[Cell] = set()
        # By mark, in the order of reading.
        self.areas: defaultdict[str, list[Cell]] = defaultdict(list)
        self.signs: defaultdict[str, list[Cell]] = defaultdict(list)
        self.door_marks: dict[Edge, str] = {}
        self.edges: dict[str, Any] = {}
        self._read_cells()
        self._read_edges(doors)
        for index in range(plan, len(rows)):
            self._read_key(rows[index], index)

    def _text(self, row: int, column: int, length: int) -> str:
        return self._rows[row][column : column + length] if row < len(self._rows) else ""

    def _read_cells(self) -> None:
        for row, text in enumerate(self._rows):
            if not text.isprintable():
                raise DrawingError("a map is drawn with spaces, and has no tab or line break in a row", row)
            for column in range(1, len(text), 4) if row % 2 else ():
                cell, mark = (column // 4, row // 2), text[column : column + 3]
                if mark.strip() == "" or mark.rstrip() in (" #", "###"):
                    continue
                if not (parts := _CELL.fullmatch(mark.strip())):
                    raise DrawingError(f"{mark.strip()!r} is no mark for the cell {cell}. {_LINING_UP}", row)
                self.floor.add(cell)
                if parts["sign"]:
                    self.signs[parts["sign"]].append(cell)
                if parts["area"]:
                    self.areas[parts["area"]].append(cell)

    def _read_edges(self, doors: Mapping[str, Any]) -> None:
        known = {**_DOORS, **doors}
        edges = {edge for cell in self.floor for _, edge in edges_of(cell)}
        for edge in sorted(edges, key=lambda each: (row_of(each), each[0])):
            row, is_west = row_of(edge), edge[2] == "west"
            text = self._text(row, 4 * edge[0] + (not is_west), 1 if is_west else 3).strip()
            mark, has_floor = text.strip(_WALLS + " "), self.floor.issuperset(sides_of(edge))
            if not text and has_floor:
                self.edges[edge_name(edge)] = {"kind": "open"}
            elif mark in known or mark in (_GATED, _DESCRIBED):
                if not has_floor:
                    raise DrawingError(f"the door {mark!r} at {edge_name(edge)} needs floor on both sides", row)
                self.door_marks[edge] = mark
                if mark in known:
                    self.edges[edge_name(edge)] = {"kind": "door", "door": known[mark]}
            elif mark and mark != _PASSAGE:
                problem = f"{mark!r} at {edge_name(edge)} is no wall, and is not among the level's `doors`"
                raise DrawingError(f"{problem}. {_LINING_UP}", row)

    def _read_key(self, line: str, row: int) -> None:
        parts = _KEY_LINE.fullmatch(line)
        try:
            if parts and parts["edge"]:
                self.edges[parts["edge"]] = msgspec.json.decode(parts["boundary"])
            elif parts and parts["area"]:
                self.areas[parts["area"]] = msgspec.json.decode(parts["cells"], type=list[Cell])
            elif not parts and line.strip():
                raise DrawingError("this is neither a row of the plan nor a line of its key", row)
        except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
            raise DrawingError(f"this line of the key can't be read: {error}", row) from None


_LINING_UP = "Walls stand in every fourth column and every second row, with the cells between them"


class OwnMarks:
    """Those of a level that its author drew. It is printed with them, so that the rows still fit its other fields."""

    def __init__(self, written: Mapping[str, Any]) -> None:
        self.doors: Mapping[str, Any] = {}
        self.edges: dict[Edge, str] = {}
        # By the area's number.
        self.areas: dict[int, str] = {}
        if "map" in written:
            self.doors = written.get("doors", {})
            drawn = Drawing(written["map"], self.doors)
            for edge, mark in drawn.door_marks.items():
                if mark in self.doors and drawn.edges[edge_name(edge)].get("door") is self.doors[mark]:
                    self.edges[edge] = mark
            areas = enumerate(written.get("areas", ()), 1)
            self.areas = {number: area["mark"] for number, area in areas if area.get("mark")}

    def of_area(self, number: int) -> str:
        return self.areas.get(number, str(number))


_NO_MARKS = OwnMarks({})


def draw(level: Level, own: OwnMarks = _NO_MARKS) -> list[str]:
    """The plan, and then its key."""
    plan = plan_of(level, own)
    drawn, lettered = Drawing(plan, own.doors), set(map(edge_name, own.edges))
    key = []
    for number, area in enumerate(level.areas, 1):
        mark = own.of_area(number)
        name = f"{area.id}, marked {mark}," if number in own.areas else area.id
        key.append(f"{number:3} {name} at {area.cells[0][0]},{area.cells[0][1]}{_contents(area)}")
        if tuple(drawn.areas[mark]) != area.cells:
            key.append(f"    cells of {mark} {_json(area.cells)}")
    for name, boundary in level.edges.items():
        if name not in lettered and _json(boundary) != _json(drawn.edges.get(name)):
            key.append(f"    edge {name} {_json(boundary)}")
    return [*plan, *key]


def _json(value: object) -> str:
    """In ASCII, so that a terminal shows it as it is."""
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def plan_of(level: Level, own: OwnMarks = _NO_MARKS) -> list[str]:
    rows = [[" "] * (4 * level.width + 1) for _ in range(2 * level.height + 1)]
    for x, y, mark in _marks(level, own):
        start = 2 * x - (len(mark) == 3)
        rows[y][start : start + len(mark)] = mark
    return ["".join(row) for row in rows]


def _marks(level: Level, own: OwnMarks) -> Iterator[tuple[int, int, str]]:
    """Each at its place on a grid of corners, edges and cells. A later one covers an earlier."""
    floor = Floor(level)
    signs = {cell: "<" if way.kind == "stairs_up" else ">" for cell, way in floor.stairs.items()}
    signs |= {level.entrance: "E"} if level.entrance else {}
    cells = {cell for edge in (*floor.open, *floor.doors) for cell in sides_of(edge)}
    cells |= floor.areas.keys() | signs.keys() | {cell for cell, _ in floor.passages}
    numbers = {id(area): own.of_area(number) for number, area in enumerate(level.areas, 1)}
    yield from ((x, y, "#") for x in range(2 * level.width + 1) for y in (0, 2 * level.height))
    yield from ((x, y, "#") for x in (0, 2 * level.width) for y in range(2 * level.height + 1))
    for x, y in cells:
        sign, area = signs.get((x, y), ""), floor.areas.get((x, y))
        mark = sign + (numbers[id(area)] if area else "")
        yield 2 * x + 1, 2 * y + 1, mark if 0 < len(mark) <= 3 else sign or "."
        for _, edge in edges_of((x, y)):
            door = floor.doors.get(edge)
            yield *_place(edge), own.edges.get(edge) or _door_mark(door) if door else " " if edge in floor.open else "#"
    for x, y in {(x + dx, y + dy) for x, y in cells for dx in (0, 1) for dy in (0, 1)}:
        if not floor.open.issuperset([(x, y, "north"), (x - 1, y, "north"), (x, y, "west"), (x, y - 1, "west")]):
            yield 2 * x, 2 * y, "#"
    yield from ((*_place(edge_at(cell, side)), _PASSAGE) for cell, side in floor.passages)


def _place(edge: Edge) -> tuple[int, int]:
    return 2 * edge[0] + (edge[2] == "north"), row_of(edge)


def _door_mark(door: Door) -> str:
    """Only a door that a mark says all about gets that mark, so a plan without its key is refused and loses nothing."""
    if door.requires and door.kind != "secret":
        return _GATED
    fields = msgspec.to_builtins(door)
    return next((mark for mark in _DOORS if _DOORS[mark] == fields), _DESCRIBED)


def _contents(area: Area) -> str:
    has_treasure = area.treasure or any(each.kind == "treasure_cache" for each in area.features)
    parts = {area.name: area.name, "monsters": area.encounter, "a trap": area.trap, "treasure": has_treasure}
    listed = ", ".join(name for name, present in parts.items() if present)
    return f": {listed}" if listed else ""

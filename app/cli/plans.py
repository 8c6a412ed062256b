"""A level as its author wrote it, drawn for a terminal."""

from delvelog.cli.screens import lay_out
from delvelog.domain.adventure.document import Area, Door, Level
from delvelog.domain.adventure.world import Floor
from delvelog.domain.base.grid import STEPS, Cell, edge_at, sides_of

LEGEND = "E entrance, < > stairs, P passage, + door, / open, S secret, G gated, L locked, X stuck; numbers are areas"


def draw_level(level: Level) -> list[str]:
    """The plan, and then its areas by number."""
    floor = Floor(level)
    cells = {cell for edge in (*floor.open, *floor.doors) for cell in sides_of(edge)} | floor.areas.keys()
    signs = {cell: "<" if way.kind == "stairs_up" else ">" for cell, way in floor.stairs.items()}
    signs |= {level.entrance: "E"} if level.entrance else {}
    cells |= signs.keys() | {cell for cell, _ in floor.passages}
    marks: dict[Cell, str] = {}
    for cell in cells:
        x, y = 2 * cell[0], 2 * cell[1]
        marks[x, y] = signs.get(cell, ".")
        for side, (dx, dy) in STEPS.items():
            edge = edge_at(cell, side)
            marks[x + dx, y + dy] = _door(floor.doors[edge]) if edge in floor.doors else " #"[edge not in floor.open]
    for x, y in {(2 * x + dx, 2 * y + dy) for x, y in cells for dx in (-1, 1) for dy in (-1, 1)}:
        marks[x, y] = " " if all(marks.get((x + dx, y + dy)) == " " for dx, dy in STEPS.values()) else "#"
    for (x, y), side in floor.passages:
        marks[2 * x + STEPS[side][0], 2 * y + STEPS[side][1]] = "P"
    key = []
    for number, area in enumerate(level.areas, 1):
        x, y = next((cell for cell in area.cells if cell not in signs), area.cells[0])
        if number < 100 and (x, y) not in signs:
            marks[2 * x, 2 * y] = str(number)
        key.append(f"{number:3} {area.id} at {x},{y}{_contents(area)}")
    return [*(lay_out(marks) if marks else ["It has no floor."]), *key]


def _door(door: Door) -> str:
    kinds = {"S": door.kind == "secret", "G": door.requires, "/": door.starts_open, "L": door.locked, "X": door.stuck}
    return next((mark for mark, holds in kinds.items() if holds), "+")


def _contents(area: Area) -> str:
    has_treasure = area.treasure or any(each.kind == "treasure_cache" for each in area.features)
    parts = {area.name: area.name, "monsters": area.encounter, "a trap": area.trap, "treasure": has_treasure}
    listed = ", ".join(name for name, present in parts.items() if present)
    return f": {listed}" if listed else ""

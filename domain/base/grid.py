"""Cells of ten feet, and the edges between them."""

from typing import Literal

Direction = Literal["north", "east", "south", "west"]
Cell = tuple[int, int]
# An edge goes by the cell whose north or west side it is.
Edge = tuple[int, int, Direction]
# A dungeon's id and a level's number.
LevelKey = tuple[str, int]

TOWN: LevelKey = ("", 0)
CELL_FEET = 10
STEPS: dict[Direction, Cell] = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


def step(cell: Cell, direction: Direction) -> Cell:
    dx, dy = STEPS[direction]
    return cell[0] + dx, cell[1] + dy


def edge_at(cell: Cell, direction: Direction) -> Edge:
    x, y = cell
    if direction == "south":
        return x, y + 1, "north"
    if direction == "east":
        return x + 1, y, "west"
    return x, y, direction


def edges_of(cell: Cell) -> tuple[tuple[Direction, Edge], ...]:
    """Each side, in the order of `STEPS`, with its edge."""
    x, y = cell
    return (
        ("north", (x, y, "north")),
        ("east", (x + 1, y, "west")),
        ("south", (x, y + 1, "north")),
        ("west", (x, y, "west")),
    )


def sides_of(edge: Edge) -> tuple[Cell, Cell]:
    x, y, direction = edge
    return (x, y), step((x, y), direction)

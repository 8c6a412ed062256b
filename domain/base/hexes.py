"""Hexes of six miles. An address is "CCRR", column first; 0101 is in the northwest, and even columns lie lower."""

from functools import lru_cache
from typing import Annotated, Literal, get_args

from msgspec import Meta

Hex = Annotated[str, Meta(pattern=r"^(0[1-9]|[1-9][0-9]){2}$", max_length=4)]
Heading = Literal["north", "northeast", "southeast", "south", "southwest", "northwest"]

# Clockwise.
HEADINGS: tuple[Heading, ...] = get_args(Heading)
WIDEST = 99
# In columns, and in half hexes to the south.
_STEPS = dict(zip(HEADINGS, ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1)), strict=True))


def address(column: int, row: int) -> str:
    return f"{column:02}{row:02}"


def column_and_row(at: str) -> tuple[int, int]:
    return divmod(int(at), 100)


def _centre(at: str) -> tuple[int, int]:
    column, row = column_and_row(at)
    return column, 2 * row + (column % 2 == 0)


@lru_cache(6 * WIDEST**2)
def beside(at: str, heading: Heading) -> str | None:
    """None past the edge of the largest map."""
    (x, y), (dx, dy) = _centre(at), _STEPS[heading]
    column, row = x + dx, (y + dy) // 2
    return address(column, row) if 0 < column <= WIDEST and 0 < row <= WIDEST else None


def hexes_between(one: str, other: str) -> int:
    (x, y), (to_x, to_y) = _centre(one), _centre(other)
    across = abs(to_x - x)
    return across + max(0, (abs(to_y - y) - across) // 2)


def turned(heading: Heading, sixths: int) -> Heading:
    return HEADINGS[(HEADINGS.index(heading) + sixths) % 6]


def heading_to(start: str, goal: str) -> Heading:
    """The step that comes nearest to the goal."""
    (x, y), (to_x, to_y) = _centre(start), _centre(goal)
    return min(HEADINGS, key=lambda each: 3 * (x + _STEPS[each][0] - to_x) ** 2 + (y + _STEPS[each][1] - to_y) ** 2)

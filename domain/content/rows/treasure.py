"""Treasure types, and the tables that magic items are rolled on."""

from functools import cache
from typing import Literal

from delvelog.domain.base.values import Terse
from delvelog.domain.content.rows.files import read_rows

Tier = Literal["basic", "expert"]
Category = Literal["armour", "misc", "potion", "ring", "rod_staff_wand", "scroll", "sword", "weapon"]

# The treasure types of a lair, of each monster, and of a group.
IN_LAIR, ON_EACH, ON_GROUP = "ABCDEFGHIJKLMNO", "PQRST", "UV"
JEWEL_GP = "3d6x100"


class TreasureLine(Terse, frozen=True):
    """One line of a treasure type."""

    what: Literal["cp", "sp", "ep", "gp", "pp", "gems", "jewellery", "magic"]
    count: str
    percent: int = 100
    # For magic: one of these categories, evenly; else the table of types, rolled again on a barred one.
    among: tuple[Category, ...] = ()
    barred: tuple[Category, ...] = ()
    # Further items that come with this line, such as "+ 1 potion".
    plus: tuple[Category, ...] = ()


class _TreasureType(Terse, frozen=True):
    id: str
    shares: tuple[TreasureLine, ...]


class WeightedResult(Terse, frozen=True):
    """One result of a table, with its weight for parties of levels 1 to 3 and for higher ones."""

    results: tuple[str, ...]
    basic: int
    expert: int


class _MagicItemTable(Terse, frozen=True):
    id: str
    rows: tuple[WeightedResult, ...]


@cache
def treasure_types() -> dict[str, tuple[TreasureLine, ...]]:
    """A to V, and `unguarded-N` for the dungeon levels from N down."""
    return {row.id: row.shares for row in read_rows("treasure_types", _TreasureType)}


@cache
def treasure_tables() -> dict[str, tuple[WeightedResult, ...]]:
    """`gem` gives values in gp, `category` categories, `armour_type` suits, and each category magic item ids."""
    return {row.id: row.rows for row in read_rows("treasure_tables", _MagicItemTable)}


def unguarded_type(level_number: int) -> str:
    return next(
        name for depth in range(min(level_number, 8), 0, -1) if (name := f"unguarded-{depth}") in treasure_types()
    )

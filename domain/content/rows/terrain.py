"""The kinds of terrain, and the wilderness encounter tables."""

from functools import cache
from typing import Literal

from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.files import read_rows

Terrain = Literal[
    "clear", "grassland", "settled", "city", "forest", "hills", "barren", "desert", "jungle", "swamp", "mountains",
    "water",
]  # fmt: skip

# What it costs to cross a hex: the movement rate at which that takes four hours.
OPEN_GROUND, ROAD = 60, 40


class Going(Frozen):
    cost: int
    lost_in_six: int
    monsters_in_six: int
    # Its column of the encounter table, and the sub-table of what hunters find there.
    table: str
    game: str


GOING: dict[Terrain, Going] = {
    "clear": Going(60, 1, 1, "grassland", "G-Animal"),
    "grassland": Going(60, 1, 1, "grassland", "G-Animal"),
    "settled": Going(60, 0, 1, "settled", "C-Animal"),
    "city": Going(60, 0, 1, "city", "C-Animal"),
    "forest": Going(90, 2, 2, "forest", "F-Animal"),
    "hills": Going(90, 2, 2, "barren", "B-Animal"),
    "barren": Going(90, 2, 2, "barren", "B-Animal"),
    "desert": Going(90, 3, 2, "desert", "D-Animal"),
    "jungle": Going(120, 3, 3, "jungle", "J-Animal"),
    "swamp": Going(120, 3, 3, "swamp", "L-Animal"),
    "mountains": Going(120, 2, 3, "barren", "B-Animal"),
    "water": Going(60, 2, 2, "ocean", "O-Swimmer"),
}
RIVER = Going(60, 0, 2, "river", "L-Animal")


class _OutdoorTable(Frozen):
    id: str
    rows: tuple[tuple[str, ...], ...]


@cache
def outdoor_tables() -> dict[str, tuple[tuple[str, ...], ...]]:
    """A terrain's eight rows each name a sub-table. Its twelve rows each list monsters, any one kind of which is met.

    "npc:basic" and "npc:expert" are adventurers, and "npc:cleric" and the like are those led by one of high level.
    """
    return {table.id: table.rows for table in read_rows("wilderness", _OutdoorTable)}

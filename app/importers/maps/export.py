"""The generator's JSON export. Fields that are not known are passed over."""

from enum import IntEnum
from typing import Annotated

from msgspec import Meta, Struct

from delvelog.domain.base.documents import convert
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import Cell
from delvelog.domain.loader import is_map

MAX_CELLS = 100_000
MAX_EXTENT = 1_000

Coordinate = Annotated[float, Meta(ge=-(10**6), le=10**6)]
ExportedExtent = Annotated[int, Meta(ge=1, le=MAX_EXTENT)]


class DoorType(IntEnum):
    OPENING = 0
    DOOR = 1
    NARROW_WAY = 2
    WAY_IN = 3
    PORTCULLIS = 4
    DOUBLE_DOOR = 5
    SECRET_DOOR = 6
    BARRED_DOOR = 7
    STAIRS_DOWN = 8
    STEPS = 9


class Point(Struct, frozen=True):
    x: Coordinate
    y: Coordinate

    @property
    def cell(self) -> Cell:
        return int(self.x // 1), int(self.y // 1)


class Rect(Struct, frozen=True):
    x: int
    y: int
    w: ExportedExtent
    h: ExportedExtent
    rotunda: bool | None = False

    @property
    def cells(self) -> list[Cell]:
        return [(x, y) for y in range(self.y, self.y + self.h) for x in range(self.x, self.x + self.w)]


class ExportedDoorway(Struct, frozen=True):
    """A cell of its own. `dir` is the way through it, going away from the entrance."""

    x: int
    y: int
    dir: Point | None = None
    type: int = DoorType.DOOR


class ExportedNote(Struct, frozen=True):
    text: str
    pos: Point
    # The number that the drawn map shows.
    ref: str | int | None = None


class Export(Struct, frozen=True):
    rects: Annotated[list[Rect], Meta(min_length=1)]
    doors: Annotated[list[ExportedDoorway], Meta(max_length=MAX_CELLS)] | None = None
    title: str | None = None
    story: str | None = None
    notes: Annotated[list[ExportedNote], Meta(max_length=1_000)] | None = None
    columns: list[Point] | None = None
    water: list[Point] | None = None


def read_export(document: object, what: str) -> Export:
    if not is_map(document):
        is_adventure = isinstance(document, dict) and ("dungeons" in document or document.get("kind") == "adventure")
        why = "it is an adventure already" if is_adventure else "it has no `rects`"
        raise InputError(f"{what} is not a One Page Dungeon map: {why}")
    export = convert(document, Export, what)
    if sum(rect.w * rect.h for rect in export.rects) > MAX_CELLS:
        raise InputError(f"{what} has more floor than the limit of {MAX_CELLS:,} cells")
    return export

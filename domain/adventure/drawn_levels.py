"""Reading a level's `map` as the fields that it stands for, and finding a place in what the author wrote."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any

from msgspec import Meta, Struct

from delvelog.domain.adventure.drawing import WIDEST, Drawing, DrawingError, edge_name, row_of
from delvelog.domain.base.dialects import DocumentReader, Fields
from delvelog.domain.base.grid import Cell
from delvelog.domain.base.paths import Steps, pointer_of, steps_at
from delvelog.domain.base.values import about


class DrawnArea(Struct):
    mark: Annotated[
        str | None,
        about("What stands for it in the level's `map`. Without one, its number in the list of areas, from 1."),
    ] = None


class DrawnLevel(Struct):
    """The fields that a drawn level has beside a level's own."""

    map: Annotated[
        list[str],
        about("The rows that `check --map` prints, in place of `width`, `height`, `edges` and areas' `cells`."),
    ]
    doors: Annotated[
        dict[Annotated[str, Meta(pattern="^[A-Za-z]$")], dict[str, Any]],
        about("The doors that the `map` marks with letters of your own."),
    ] = {}


class _Sketch(DrawnLevel):
    areas: list[DrawnArea] = []
    edges: dict[str, Any] = {}
    transitions: list[dict[str, Any]] = []


def with_maps_read(dungeon: Fields, reader: DocumentReader) -> Fields:
    """A dungeon's respelling. Stairs that no transition starts from join the next level's, in the order of reading."""
    levels = dungeon.get("levels")
    if not isinstance(levels, list) or not any(map(_is_drawn, levels)):
        return dungeon
    read = [_WrittenLevel(level, reader.at(f".levels[{index}]")) for index, level in enumerate(levels)]
    for upper, lower in pairwise(read):
        while upper.loose[">"] and lower.loose["<"]:
            top, foot = upper.loose[">"].pop(0), lower.loose["<"].pop(0)
            upper.add_stairs("stairs_down", top, dungeon.get("id"), lower, foot)
            lower.add_stairs("stairs_up", foot, dungeon.get("id"), upper, top)
    for level in read:
        level.refuse_loose_stairs()
    return dungeon | {"levels": [each.fields for each in read]}


def _is_drawn(level: object) -> bool:
    return isinstance(level, dict) and "map" in level


class _WrittenLevel:
    def __init__(self, written: Any, reader: DocumentReader) -> None:
        self.fields, self._reader = written, reader
        # The stairs that lead nowhere yet.
        self.loose: dict[str, list[Cell]] = {"<": [], ">": []}
        if not _is_drawn(written):
            return
        sketch = DocumentReader(reader.what, reader.dialect, None, reader.path).read(written, _Sketch)
        try:
            self._drawing = drawing = Drawing(sketch.map, sketch.doors)
        except DrawingError as error:
            raise reader.at(f".map[{error.row}]").fault(str(error)) from None
        edges = drawing.edges | sketch.edges
        self._check_doors(sketch, edges)
        self.fields = {"width": drawing.width, "height": drawing.height} | written
        self.fields |= {"edges": edges, "areas": self._areas(sketch, written.get("areas", []))}
        del self.fields["map"]
        self.fields.pop("doors", None)
        if entrances := drawing.signs["E"]:
            if len(entrances) > 1 or written.get("entrance") not in (None, list(entrances[0])):
                raise self._fault("a level has one entrance, and this one has two", entrances[-1])
            self.fields["entrance"] = list(entrances[0])
        starts = {str(each.get("position")) for each in sketch.transitions if not each.get("side")}
        self.loose = {sign: [each for each in drawing.signs[sign] if str(list(each)) not in starts] for sign in "<>"}

    def _fault(self, problem: str, cell: Cell) -> Exception:
        return self._reader.at(f".map[{min(max(2 * cell[1] + 1, 0), 2 * WIDEST)}]").fault(problem)

    def _check_doors(self, sketch: _Sketch, edges: Fields) -> None:
        for edge, mark in self._drawing.door_marks.items():
            if edge_name(edge) not in edges:
                lack = "gate" if mark == "G" else "description"
                problem = (
                    f"the door {mark!r} at {edge_name(edge)} has no {lack}: keep the "
                    f"`edge` lines that `check --map` prints below the plan, or give {mark!r} in the level's `doors`"
                )
                raise self._reader.at(f".map[{row_of(edge)}]").fault(problem)
        for mark in sorted(sketch.doors.keys() - self._drawing.door_marks.values()):
            raise self._reader.at(f".doors.{mark}").fault(f"the map has no door {mark!r}")

    def _areas(self, sketch: _Sketch, written: list[Fields]) -> list[Fields]:
        unclaimed, areas = dict(self._drawing.areas), []
        for index, (area, fields) in enumerate(zip(sketch.areas, written, strict=True)):
            mark = area.mark or str(index + 1)
            cells = unclaimed.pop(mark, None)
            if not cells and "cells" not in fields:
                problem = f"the map has no cell marked {mark!r} for this area"
                raise self._reader.at(f".areas[{index}]").fault(problem)
            own = {name: each for name, each in fields.items() if name != "mark"}
            areas.append({"cells": [list(each) for each in cells or ()]} | own)
        for mark, cells in unclaimed.items():
            if cells:
                raise self._fault(f"no area has the number or the `mark` {mark!r}", cells[0])
        return areas

    def add_stairs(self, kind: str, start: Cell, dungeon_id: object, there: "_WrittenLevel", end: Cell) -> None:
        to = {"to_dungeon_id": dungeon_id, "to_level_number": there.fields.get("number"), "to_position": list(end)}
        stairs = {"kind": kind, "position": list(start), **to, "to_facing": "north"}
        self.fields["transitions"] = [*self.fields.get("transitions", ()), stairs]

    def refuse_loose_stairs(self) -> None:
        for sign, other, side in (("<", ">", "before"), (">", "<", "after")):
            for cell in self.loose[sign]:
                problem = f"the stairs at {cell} lead nowhere: draw {other!r} on the level {side}, or give a transition"
                raise self._fault(problem, cell)


class WrittenPlaces:
    """Where the parts of a loaded adventure stand in its document, which may have drawn them or said them otherwise."""

    def __init__(self, document: object) -> None:
        self._document = document
        self._door_places: dict[int, dict[str, Steps]] = {}

    def pointer(self, where: str) -> str:
        """For a JSON Pointer into the loaded adventure."""
        root = ("payload",) if isinstance(self._document, dict) and "payload" in self._document else ()
        return pointer_of(self.of(root + steps_at(where)))

    def of(self, place: Sequence[str | int]) -> Steps:
        """The longest part of the place that the document has."""
        part: Any = self._document
        for index, step in enumerate(place):
            if _is_drawn(part) and (drawn := self._drawn(part, place[index:])):
                return *place[:index], *WrittenPlaces(part).of(drawn)
            has_it = step in part if isinstance(part, dict) else isinstance(part, list) and step in range(len(part))
            if not has_it:
                return tuple(place[:index])
            part = part[step]
        return tuple(place)

    def _drawn(self, level: Fields, rest: Sequence[str | int]) -> Steps | None:
        match rest:
            case ("edges", str(name), *inside) if name not in level.get("edges", ()):
                door = self._doors(level).get(name, ("map",))
                return (*door, *inside[1:]) if door[0] == "doors" else door
            case ("transitions", int(index), *_) if index >= len(level.get("transitions", ())):
                return ("map",)
        return None

    def _doors(self, level: Fields) -> dict[str, Steps]:
        if id(level) not in self._door_places:
            own = level.get("doors", {})
            self._door_places[id(level)] = {
                edge_name(edge): ("doors", mark) if mark in own else ("map", row_of(edge))
                for edge, mark in Drawing(level["map"], own).door_marks.items()
            }
        return self._door_places[id(level)]

"""All that is wrong with an adventure's file, and what is likely to be, each with its line."""

import msgspec

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.drawn_levels import WrittenPlaces
from delvelog.domain.adventure.lint import lint
from delvelog.domain.adventure.outline import Outline
from delvelog.domain.adventure.world import World
from delvelog.domain.base.documents import parse_json
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.faults import Fault
from delvelog.domain.base.paths import path_of, positions, steps_at, steps_of
from delvelog.domain.base.values import Frozen
from delvelog.domain.loader import every_fault, parse_adventure
from delvelog.importers.documents import load_placement, load_setting


class Remark(Frozen):
    """A fault or a warning."""

    line: int
    column: int
    path: str
    message: str
    nearest: str | None

    def __str__(self) -> str:
        return f"line {self.line}: {Fault(self.message, self.path, self.nearest)}"


class Checked(Frozen):
    # None if there are faults.
    adventure: Adventure | None
    faults: list[Remark]
    warnings: list[Remark]
    # The fields of a later osrlib that were left out.
    unknown: list[str]


def check_adventure(
    data: bytes, what: str, *, has_referee: bool = True, setting: object = None, placement: object = None
) -> Checked:
    """Raises only if it is not JSON, or if a setting or a placement that is given apart from it does not load."""
    document, text = parse_json(data, what), data.decode("utf-8-sig")
    if isinstance(document, dict) and isinstance(body := document.get("payload", document), dict):
        for name, source, load in (("setting", setting, load_setting), ("placement", placement, load_placement)):
            body |= {} if source is None else {name: msgspec.json.decode(msgspec.json.encode(load(source)))}
    unknown: list[str] = []
    try:
        adventure = parse_adventure(document, what, lambda what, paths: unknown.extend(paths))
    except InputError as error:
        faults = every_fault(document) or [Fault(str(error).removeprefix(f"{what}: "), "$")]
        return Checked(None, _placed(faults, document, text), [], [])
    root = ("payload",) if "payload" in document else ()
    flaws = lint(Outline(World(adventure)), has_referee=has_referee)
    warnings = [Fault(each.message, path_of(root + steps_at(each.where)), each.nearest) for each in flaws]
    return Checked(adventure, [], _placed(warnings, document, text), unknown)


def _placed(faults: list[Fault], document: object, text: str) -> list[Remark]:
    written = WrittenPlaces(document)
    places = [written.of(steps_of(each.path)) for each in faults]
    placed = zip(positions(text, places) if faults else [], places, faults, strict=True)
    remarks = (Remark(*at, path_of(place), each.problem, each.nearest) for at, place, each in placed)
    return sorted(remarks, key=lambda each: (each.line, each.column))

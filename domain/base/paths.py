"""Places in a document, as errors write them: `$.levels[0].edges['1,0:west']`."""

import json
import re
from ast import literal_eval
from collections.abc import Iterable

from jsonpointer import JsonPointer

Steps = tuple[str | int, ...]

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_STEP = re.compile(r"""\.(\w+)|\[(\d+)\]|\[('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\]""")
_PUNCTUATION = re.compile(r"[\s,:]*")


def path_of(steps: Steps) -> str:
    return "$" + "".join(f".{each}" if _NAME.fullmatch(str(each)) else f"[{each!r}]" for each in steps)


def steps_of(path: str) -> Steps:
    return tuple(name or (int(index) if index else literal_eval(key)) for name, index, key in _STEP.findall(path))


def pointer_of(steps: Steps) -> str:
    return str(JsonPointer.from_parts(steps).path)


def steps_at(pointer: str) -> Steps:
    return tuple(int(each) if each.isdigit() else each for each in JsonPointer(pointer).parts)


def positions(text: str, places: Iterable[Steps]) -> list[tuple[int, int]]:
    """The line and column of each place in valid JSON. One that is not there gets those of what should hold it."""
    ways = [[steps[:length] for length in range(len(steps), -1, -1)] for steps in places]
    wanted = {holder for way in ways for holder in way}
    parse = json.JSONDecoder().raw_decode
    starts: dict[Steps, int] = {}

    def skip(offset: int) -> int:
        punctuation = _PUNCTUATION.match(text, offset)
        return punctuation.end() if punctuation else offset

    def scan(holder: Steps, offset: int) -> int:
        """Returns where the value at `offset` ends, unless all that is wanted has been found."""
        if holder not in wanted or text[offset] not in "[{":
            return parse(text, offset)[1]
        is_object, index = text[offset] == "{", 0
        offset = skip(offset + 1)
        while text[offset] not in "]}" and len(starts) < len(wanted):
            key, after = parse(text, offset) if is_object else (index, offset)
            if (*holder, key) in wanted:
                starts[*holder, key] = offset
                if len(starts) == len(wanted):
                    break
            offset, index = skip(scan((*holder, key), skip(after))), index + 1
        return offset + (len(starts) < len(wanted))

    starts[()] = skip(0)
    scan((), starts[()])
    offsets = [next(starts[holder] for holder in way if holder in starts) for way in ways]
    placed = _lines_and_columns(text, offsets)
    return [placed[each] for each in offsets]


def _lines_and_columns(text: str, offsets: Iterable[int]) -> dict[int, tuple[int, int]]:
    text = text.replace("\r\n", " \n").replace("\r", "\n")
    placed, line, line_start, last = {}, 1, 0, 0
    for offset in sorted(offsets):
        line += text.count("\n", last, offset)
        line_start, last = max(line_start, text.rfind("\n", last, offset) + 1), offset
        placed[offset] = line, offset - line_start + 1
    return placed

"""The difference between two JSON documents, as the `add`, `remove` and `replace` of a JSON Patch (RFC 6902).

Frozen: logs hold patches, so what `apply_patch` does with one never changes.
"""

from collections.abc import Collection, Iterable, Iterator
from copy import deepcopy
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Terse

_encode = msgspec.json.Encoder().encode


class Edit(Terse):
    op: Literal["add", "remove", "replace"]
    # A JSON Pointer (RFC 6901).
    path: Annotated[str, Meta(pattern="^/", max_length=2_000)]
    value: Any = None


def apply_patch(document: Any, edits: Iterable[Edit]) -> None:
    """In place. `replace` also sets a key that is missing, since a document leaves its defaults out."""
    for edit in edits:
        *way, last = (step.replace("~1", "/").replace("~0", "~") for step in edit.path.split("/")[1:])
        try:
            parent = document
            for step in way:
                parent = parent[_key(parent, step)]
            if edit.op == "remove":
                del parent[_key(parent, last)]
            elif edit.op == "add" and isinstance(parent, list):
                parent.insert(
                    len(parent) if last in ("-", str(len(parent))) else _key(parent, last), deepcopy(edit.value)
                )
            else:
                parent[_key(parent, last)] = deepcopy(edit.value)
        except KeyError:
            raise InputError(f"the document has nothing at {edit.path!r:.260}") from None


def _key(parent: object, step: str) -> Any:
    if isinstance(parent, dict):
        return step
    if isinstance(parent, list) and step.isascii() and step.isdecimal() and int(step) < len(parent):
        return int(step)
    raise KeyError(step)


def patch_between(old: Any, new: Any, ordered: Collection[str] = (), path: str = "") -> Iterator[Edit]:
    """`ordered` names the objects in which the order of keys matters. One that is reordered is replaced whole."""
    if _encode(old) == _encode(new):  # Python holds `True` equal to `1`
        return
    if isinstance(old, list) and isinstance(new, list):
        yield from _between_lists(old, new, ordered, path)
    elif isinstance(old, dict) and isinstance(new, dict) and not _is_reordered(old, new, ordered, path):
        for key in old | new:
            place = f"{path}/{key.replace('~', '~0').replace('/', '~1')}"
            if key not in new:
                yield Edit("remove", place)
            elif key not in old:
                yield Edit("add", place, new[key])
            else:
                yield from patch_between(old[key], new[key], ordered, place)
    else:
        yield Edit("replace", path, new)


def _is_reordered(old: dict[str, Any], new: dict[str, Any], ordered: Collection[str], path: str) -> bool:
    return path.rpartition("/")[2] in ordered and [key for key in old | new if key in new] != list(new)


def _between_lists(old: list[Any], new: list[Any], ordered: Collection[str], path: str) -> Iterator[Edit]:
    """Parts are paired by what names them, so that adding or removing one leaves its neighbours alone."""
    old_names, new_names = list(map(_name, old)), list(map(_name, new))
    old_places, new_places = _places(old_names), _places(new_names)
    at_old = at_new = 0
    while at_old < len(old) or at_new < len(new):
        place = f"{path}/{at_new}"
        is_kept = at_old < len(old) and new_places.get(old_names[at_old], -1) >= at_new
        was_there = at_new < len(new) and old_places.get(new_names[at_new], -1) >= at_old
        both_go_on = at_old < len(old) and at_new < len(new)
        if both_go_on and (old_names[at_old] == new_names[at_new] or not (is_kept or was_there)):
            yield from patch_between(old[at_old], new[at_new], ordered, place)
            at_old, at_new = at_old + 1, at_new + 1
            continue
        if is_kept and was_there:  # one of the two has moved: take it to be the one that went further
            is_kept = new_places[old_names[at_old]] - at_new < old_places[new_names[at_new]] - at_old
        if is_kept or at_old == len(old):
            yield Edit("add", place, new[at_new])
            at_new += 1
        else:
            yield Edit("remove", place)
            at_old += 1


def _name(part: object) -> bytes:
    return _encode(part.get("id", part.get("number", part)) if isinstance(part, dict) else part)


def _places(names: list[bytes]) -> dict[bytes, int]:
    """The last of each."""
    return {name: place for place, name in enumerate(names)}

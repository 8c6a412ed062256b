"""Decoding an entry that holds commands or events which this release has no class for."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, fields

from delvelog.domain.entry import Entry, LoggedCommand
from delvelog.domain.events import AnyEvent
from delvelog.domain.foreign import Form, command_as_data, event_as_data

T = TypeVar("T")

_RAW = {"command": msgspec.Raw, "events": tuple[msgspec.Raw, ...]}
_object = msgspec.json.Decoder(dict[str, Any]).decode


@cache
def _decoders(later: bool) -> list[Callable[[bytes | msgspec.Raw], Any]]:
    """For an entry's outline, a command and an event. They are slow to build, and most logs need none."""
    outer: list[Any] = [(each.name, _RAW.get(each.name, each.type), each.default) for each in fields(Entry)]
    outline = msgspec.defstruct("Outline", outer, kw_only=True, forbid_unknown_fields=not later)
    return [msgspec.json.Decoder(kind).decode for kind in (outline, LoggedCommand, AnyEvent)]


def decode_with_data(line: bytes, *, later: bool = False) -> Entry:
    """What the entry's `forms` name comes as data. Raises as msgspec does, at anything else that is unknown.

    With `later`, for a later release's entry, that comes as data too, and as secret. Unknown keys of the entry itself
    are then passed over.
    """
    outline, command, event = _decoders(later)
    parts = asdict(outline(line))
    forms, otherwise = parts["forms"] or {}, Form() if later else None
    parts["command"] = _part(parts["command"], command, command_as_data, "command_type", forms, otherwise)
    parts["events"] = tuple(_part(raw, event, event_as_data, "code", forms, otherwise) for raw in parts["events"])
    return Entry(**parts)


def _part(
    raw: msgspec.Raw,
    decode: Callable[[msgspec.Raw], T],
    as_data: Callable[[Mapping[str, Any], Form], T],
    tag_field: str,
    forms: Mapping[str, Form],
    otherwise: Form | None,
) -> T:
    try:
        return decode(raw)
    except msgspec.ValidationError:
        given = _object(raw)
        if not isinstance(tag := given.get(tag_field), str) or not (form := forms.get(tag, otherwise)):
            raise
        return as_data(given, form)

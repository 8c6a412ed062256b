"""Commands and events that this release has no class for: an extension's, or a later release's.

Each is read as data: a struct with its tag and its fields, of a class that is made for it. So it has the JSON form that
the log has, and its fields are attributes. Nothing is imported, and nothing folds it.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from keyword import iskeyword
from typing import Any, TypeVar

import msgspec

from delvelog.domain.base.values import Terse, tag_of
from delvelog.domain.commands import Command, PlayerCommand, RefereeCommand
from delvelog.domain.events import Event, PublicEvent, SecretEvent

S = TypeVar("S", Command, Event)

# All that braces may hold in an extension's line, since a log's text must not reach `str.format` unchecked.
LINE_PART = re.compile(r"\{\{|\}\}|\{([A-Za-z]\w*)(:[+,])?\}|[{}]")


class Form(Terse):
    """What a log says of an extension's type of command or event, so that it can be read without the extension."""

    # Whether a seat may send the command, or be told the event.
    public: bool = False
    line: str = ""


def forms_of(command: Command, events: Iterable[Event], extensions: Iterable[str]) -> dict[str, Form]:
    """For those whose tags begin with the name of one of the extensions."""
    own = tuple(f"{name}." for name in extensions)
    parts = [(command.command_type, command), *((event.code, event) for event in events)]
    return {
        tag: Form(
            isinstance(part, PlayerCommand | PublicEvent), getattr(type(part), "line", "") * (part is not command)
        )
        for tag, part in parts
        if tag.startswith(own)
    }


def command_as_data(fields: Mapping[str, Any], form: Form) -> Command:
    rest = dict(fields)
    tag, source = str(rest.pop("command_type")), rest.pop("source", None)
    command: Command = _kind(PlayerCommand if form.public else RefereeCommand, tag, tuple(rest), "")(
        *rest.values(), source=source if isinstance(source, str) else None
    )
    return command


def event_as_data(fields: Mapping[str, Any], form: Form) -> Event:
    rest = dict(fields)
    tag = str(rest.pop("code"))

    def checked(part: re.Match[str]) -> str:
        if not part[1]:
            return part[0][0] * 2
        return part[0] if type(rest.get(part[1])) is int and part[1] != "amount_cp" else f"{{{part[1]}}}"

    line = LINE_PART.sub(checked, form.line or f"Something happens that this release has no words for: {tag}.")
    event: Event = _kind(PublicEvent if form.public else SecretEvent, tag, tuple(rest), line)(*rest.values())
    return event


def as_kind(part: S, kinds: Mapping[str, type[S]]) -> S:
    """Data as an instance of the class that has its tag, if there is one and the fields fit it."""
    kind = kinds.get(tag_of(type(part)))
    try:
        return part if kind in (None, type(part)) else msgspec.json.decode(msgspec.json.encode(part), type=kind)
    except msgspec.ValidationError:
        return part


@lru_cache(1024)
def _kind(base: type, tag: str, keys: tuple[str, ...], line: str) -> Any:
    """A key that can't be an attribute's name keeps its place in the JSON form."""
    names = [key if _is_free(key, base) else f"field_{number}_" for number, key in enumerate(keys)]

    def reduce(self: Any) -> tuple[object, ...]:
        return _remade, (base, tag, keys, line, msgspec.structs.asdict(self))

    namespace = {"__reduce__": reduce} | ({"line": line} if issubclass(base, Event) else {})
    rename = dict(zip(names, keys, strict=True))
    return msgspec.defstruct("Data", names, bases=(base,), namespace=namespace, tag=tag, rename=rename)


def _is_free(key: str, base: type) -> bool:
    is_plain = key.isidentifier() and not iskeyword(key) and not key.startswith("_") and not key.endswith("_")
    return is_plain and not hasattr(base, key) and not (key == "line" and issubclass(base, Event))


def _remade(base: type, tag: str, keys: tuple[str, ...], line: str, fields: dict[str, Any]) -> object:
    return _kind(base, tag, keys, line)(**fields)

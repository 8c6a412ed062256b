"""Picking entries out of a log."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from itertools import takewhile
from typing import TypedDict, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from delvelog.domain.base.errors import InputError
from delvelog.domain.entry import Entry
from delvelog.domain.events import FactRecordedEvent, SecretFactRecordedEvent
from delvelog.projections.cursor import credit
from delvelog.projections.seats.filter import Told

E = TypeVar("E", bound=Entry | Told)

_FACTS = (FactRecordedEvent, SecretFactRecordedEvent)


class Filters(TypedDict, total=False):
    """An entry must pass all that are given."""

    # The last `seq` wanted.
    until: int | None
    # A follow-up counts as the work of whoever sent its command.
    actor: str | None
    # A follow-up's, whole or up to a colon: `trigger:lever` or `trigger`.
    source: str | None
    # Whole, or up to a dot: `combat.damage.dealt` or `combat`.
    code: str | None
    character: str | None
    # A fact's, whole or up to a dot: `chat.said` or `chat`.
    kind: str | None
    # A datetime or ISO 8601 text, taken as UTC if it has no zone. `since` is inclusive, and `before` is not.
    since: datetime | str | None
    before: datetime | str | None


def sift(entries: Iterable[E], filters: Filters) -> Iterator[E]:
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise InputError(f"a log can't be filtered by {min(unknown)!r}")
    for name, value in filters.items():
        if not isinstance(value, Filters.__annotations__[name]):
            raise InputError(f"a log's `{name}` can't be a {type(value).__name__}")
    tests: list[Callable[[E], object]] = []
    if (actor := filters.get("actor")) is not None:
        tests.append(_sent_by(actor))  # first, since it must see every entry
    if (source := filters.get("source")) is not None:
        tests.append(lambda entry: isinstance(entry, Entry) and _under(credit(entry) or "", source, ":"))
    if (code := filters.get("code")) is not None:
        tests.append(lambda entry: any(_under(event.code, code, ".") for event in entry.events))
    if (character := filters.get("character")) is not None:
        tests.append(lambda entry: mentions((entry.command, *entry.events), character))
    if (kind := filters.get("kind")) is not None:
        tests.append(
            lambda entry: any(isinstance(each, _FACTS) and _under(each.kind, kind, ".") for each in entry.events)
        )
    if since := _moment(filters.get("since")):
        tests.append(lambda entry: (_moment(entry.at) or since) >= since)
    if before := _moment(filters.get("before")):
        tests.append(lambda entry: (_moment(entry.at) or before) < before)
    if (until := filters.get("until")) is not None:
        entries = takewhile(lambda entry: entry.seq <= until, entries)
    return (entry for entry in entries if all(test(entry) for test in tests)) if tests else iter(entries)


def mentions(value: object, name: str) -> bool:
    if isinstance(value, Struct):
        value = astuple(value)
    return any(mentions(part, name) for part in value) if isinstance(value, tuple) else value == name


def _under(name: str, wanted: str, separator: str) -> bool:
    return name == wanted or name.startswith(wanted.removesuffix(separator) + separator)


def _sent_by(actor: str) -> Callable[[Entry | Told], bool]:
    sender = None

    def test(entry: Entry | Told) -> bool:
        nonlocal sender
        if isinstance(entry, Told) or entry.cause is None:
            sender = entry.actor
        return sender == actor

    return test


def _moment(time: datetime | str | None) -> datetime | None:
    if isinstance(time, str):
        try:
            time = datetime.fromisoformat(time)
        except ValueError:
            raise InputError(f"{time!r} is no time such as 2026-12-25 or 2026-12-25T19:04:00Z") from None
    return time and time.replace(tzinfo=time.tzinfo or UTC)

"""Turning a played batch into the lines that are stored."""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from delvelog.domain.base.documents import bounded_json
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import FORMAT, RULES_VERSION, Entry
from delvelog.domain.foreign import forms_of
from delvelog.domain.game import Step
from delvelog.stores.log.chain import Page, linked
from delvelog.stores.log.upgrades import format_to_write

Clock = Callable[[], datetime]

MAX_METADATA_BYTES = 4 * 1024

_FRACTIONS = [f".{millisecond:03}Z" for millisecond in range(1_000)]
# The last millisecond that was asked for, and its text.
_latest = 0, ""


class Sender(Frozen):
    actor: str | None = None
    request_id: str | None = None
    seat: bool = False
    metadata: dict[str, Any] | None = None
    # In an erasable session, the fields here and in the command that commitments have replaced.
    committed: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.actor is not None:
            check_name(self.actor, "an actor")
        if self.request_id is not None:
            check_name(self.request_id, "a request id")


_NOBODY = Sender()


def sender_of(actor: str | None, request_id: str | None, metadata: object, *, seat: bool = False) -> Sender:
    if actor is None and request_id is None and metadata is None and not seat:
        return _NOBODY
    return Sender(actor, request_id, seat, read_metadata(metadata))


def check_name(name: object, what: str) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= 256:
        raise InputError(f"{what} is text of 1 to 256 characters")
    if not name.isascii() and any("\ud800" <= letter <= "\udfff" for letter in name):
        raise InputError(f"{what} is not valid Unicode")
    return name


def read_metadata(metadata: object) -> dict[str, Any] | None:
    if metadata is None:
        return None
    parsed = bounded_json(metadata, "`metadata`", MAX_METADATA_BYTES)
    if not isinstance(parsed, dict):
        raise InputError("`metadata` is a JSON object")
    return parsed or None


def request_key(sent: Sender | Entry) -> str | None:
    """Each actor has its own request ids, and a seat's are apart from the referee's."""
    if sent.request_id is None:
        return None
    actor = sent.actor or ""
    return f"{'seat' if sent.seat else 'referee'}:{len(actor)}:{actor}:{sent.request_id}"


def wall_clock() -> datetime:
    return datetime.now(UTC)


def fixed_clock() -> datetime:
    """For games that a program plays, so that the same seed gives the same file."""
    return datetime(2000, 1, 1, tzinfo=UTC)


def timestamp(clock: Clock) -> str:
    """A time with no zone is taken as UTC."""
    if clock is wall_clock:  # formatting a datetime would be a tenth of a move's cost
        global _latest
        if (moment := time.time_ns() // 1_000_000) != (latest := _latest)[0]:
            _latest = latest = moment, _to_the_second(moment // 1_000) + _FRACTIONS[moment % 1_000]
        return latest[1]
    now = clock()
    if not isinstance(now, datetime):
        raise InputError(f"`clock` must return a datetime, not a {type(now).__name__}")
    if now.tzinfo not in (UTC, None):
        now = now.astimezone(UTC)
    return now.isoformat("T", "milliseconds")[:23] + "Z"


@lru_cache(1)
def _to_the_second(second: int) -> str:
    return datetime.fromtimestamp(second, UTC).isoformat()[:19]


def page_for(
    steps: Sequence[Step],
    seq: int,
    head: bytes,
    at: str,
    sender: Sender,
    *,
    stamped: bool,
    erasable: bool = False,
    ruling: str | None = None,
) -> Page:
    """`seq` is the first step's, and `head` the hash before it."""
    entries: list[Entry] = []
    add_entries(entries, steps, seq, at, sender, stamped, format_to_write(erasable), ruling)
    return linked(entries, head)


def add_entries(
    entries: list[Entry],
    steps: Sequence[Step],
    seq: int,
    at: str,
    sender: Sender,
    stamped: bool,
    written_in: int,
    ruling: str | None,
) -> None:
    """Those of one batch, with no hashes yet."""
    first = steps[0]
    if sender is _NOBODY and len(steps) == 1 and written_in == 1 and not (stamped or ruling or first.extensions):
        entries.append(Entry(hash="", seq=seq, at=at, command=first.command, events=first.events, draws=first.draws))
        return
    on_every_line = None if written_in == 1 else written_in
    entry = Entry(
        hash="",
        seq=seq,
        format=written_in if stamped else on_every_line,
        rules=RULES_VERSION if stamped else None,
        at=at,
        actor=sender.actor,
        seat=sender.seat,
        request_id=sender.request_id,
        metadata=sender.metadata,
        ruling=ruling,
        follow_ups=len(steps) - 1,
        command=first.command,
        events=first.events,
        draws=first.draws,
        committed=sender.committed,
    )
    entries.append(with_forms(entry, first.extensions) if first.extensions else entry)
    for step in steps[1:]:
        entry = Entry(
            hash="",
            seq=entry.seq + 1,
            format=on_every_line,
            at=at,
            cause=step.cause,
            command=step.command,
            events=step.events,
            draws=step.draws,
        )
        entries.append(with_forms(entry, step.extensions) if step.extensions else entry)


def with_forms(entry: Entry, extensions: dict[str, int]) -> Entry:
    forms = forms_of(entry.command, entry.events, extensions)
    return replace(entry, format=FORMAT, extensions=extensions, forms=forms or None)

"""Where two games part, and how they stand apart at their ends."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any

import msgspec

from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Undo
from delvelog.domain.entry import Entry, ForkSession, StartSession
from delvelog.replay.history import History, reading_of
from delvelog.replay.replayer import LogSource, pages_of, rebuild
from delvelog.stores.erasure.personal import revealed

# They say who sent what, when and under which name, and have no bearing on the game.
_AUDIT = {"hash", "seq", "format", "rules", "at", "actor", "seat", "request_id", "metadata", "ruling", "committed"}
_NAMING = {StartSession: {"session_id", "campaign_id", "erasable", "scrubbed"}, ForkSession: {"parent_head"}}


class Change(Frozen):
    """A value that differs. A side that lacks it has None."""

    path: str
    a: Any
    b: Any


class Diff(Frozen):
    same: bool
    # The first entry that differs, and what each log has for it: None where it has ended. After a fork their
    # numbers may differ, and `seq` is the lower.
    seq: int | None
    a: Entry | None
    b: Entry | None
    # Between those two entries.
    fields: tuple[Change, ...]
    # Between the referee's views at the ends of the logs.
    state: tuple[Change, ...]


def diff(a: LogSource, b: LogSource) -> Diff:
    """Compare two logs. Times, actors, request ids, metadata, rulings, hashes and sessions' names are left out."""
    extensions = getattr(a, "extensions", ()) or getattr(b, "extensions", ())  # their hooks bear on a view
    a, b = (each if isinstance(each, History) else rebuild(each, extensions=extensions) for each in (a, b))
    start = _shared(a, b)
    for (line_a, entry_a), (line_b, entry_b) in zip_longest(_lines(a, start), _lines(b, start), fillvalue=(b"", None)):
        if line_a == line_b:
            continue
        fields = tuple(changes(_played(entry_a), _played(entry_b))) if entry_a and entry_b else None
        if fields != ():
            seq = min(each.seq for each in (entry_a, entry_b) if each)
            return Diff(False, seq, entry_a, entry_b, fields or (), tuple(changes(_standing(a), _standing(b))))
    return Diff(True, None, None, None, (), ())


def _shared(a: History, b: History) -> int:
    """How many entries both begin with. A hash covers all that comes before it, so this needs only a few."""

    def differ(seq: int) -> bool:
        return len({next(reading_of(each).hashed_entries(seq, seq + 1)).hash for each in (a, b)}) > 1

    return bisect_left(range(min(a.seq, b.seq) + 1), True, key=differ)


def _lines(source: History, start: int) -> Iterator[tuple[bytes, Entry]]:
    """A fork with no new seed changes nothing, so it is passed over."""
    for line, entry in chain.from_iterable(zip(*page, strict=True) for page in pages_of(source, start=start)):
        if not isinstance(entry.command, ForkSession) or entry.command.seed is not None:
            yield line, revealed(line, entry)


def _json(value: object, without: set[str]) -> dict[str, Any]:
    return {key: each for key, each in msgspec.json.decode(msgspec.json.encode(value)).items() if key not in without}


def _played(entry: Entry) -> dict[str, Any]:
    """Other entries are named by how far back they are, since a fork's own entry shifts the numbers."""
    command = _json(entry.command, _NAMING.get(type(entry.command), set()))
    played: dict[str, Any] = _json(entry, _AUDIT) | {
        "command": command,
        "cause": entry.cause and entry.cause - entry.seq,
    }
    if isinstance(entry.command, Undo):
        for part in (command, *played.get("events", ())):
            if "to_seq" in part:
                part["entries_back"] = entry.seq - part.pop("to_seq")
    return played


def _standing(source: History) -> dict[str, Any]:
    return _json(source.view(), {"seq"})


def changes(a: Any, b: Any, path: str = "") -> Iterator[Change]:
    """The smallest parts in which two JSON values differ. Things that have ids are paired by them."""
    if isinstance(a, dict) and isinstance(b, dict):
        for key in a | b:
            yield from changes(a.get(key), b.get(key), f"{path}.{key}" if path else key)
    elif isinstance(a, list) and isinstance(b, list) and all(isinstance(each, dict) for each in a + b):
        ours, theirs = _by_id(a), _by_id(b)
        if ours is None or theirs is None:
            ours, theirs = dict(enumerate(a)), dict(enumerate(b))
        elif [key for key in ours if key in theirs] != [key for key in theirs if key in ours]:
            yield Change(path, list(ours), list(theirs))
        for key in ours | theirs:
            yield from changes(ours.get(key), theirs.get(key), f"{path}[{key}]")
    elif msgspec.json.encode(a) != msgspec.json.encode(b):  # Python holds `True` equal to `1`
        yield Change(path, a, b)


def _by_id(things: list[dict[str, Any]]) -> dict[Any, Any] | None:
    named = {each["id"]: each for each in things if isinstance(each.get("id"), str)}
    return named if len(named) == len(things) else None

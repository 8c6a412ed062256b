"""How many of a session's entries a fork copied: all that come before its last `fork_session`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import msgspec

from delvelog.stores.backends.records import DamagedFileError, Records
from delvelog.stores.layout import ENTRY, SESSION, Record, stream_id

# The version, in the stream of a session's claim, of the record that holds the count.
ORIGIN = 1
# Enough of entry 0 to hold the name that its game was started under.
_OPENING_SIZE = 1000


class _Command(msgspec.Struct):
    command_type: str


class _EntryCommand(msgspec.Struct):
    command: _Command


def last_fork(lines: Iterable[tuple[int, bytes]]) -> int:
    """The `seq` of the last of these lines that records a fork, or 0."""
    found = 0
    for seq, line in lines:
        if b'"fork_session"' in line:
            with suppress(ValueError, msgspec.MsgspecError, RecursionError):
                if msgspec.json.decode(line, type=_EntryCommand).command.command_type == "fork_session":
                    found = seq
    return found


def origin_record(claim: Record, copied: int) -> Record:
    return Record(claim.stream, ORIGIN, SESSION, b"%d" % copied)


class OldOrigins:
    """Releases 1 and 2 kept no count. A session of theirs that began under another name is searched, once."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._counts: dict[str, int] = {}

    def of(self, names: Sequence[str]) -> list[int]:
        unknown = [name for name in names if name not in self._counts]
        with suppress(DamagedFileError):  # the feed reports the damage when it gets there
            openings = self._records.latest([(stream_id(ENTRY, name), 0) for name in unknown], _OPENING_SIZE)
            for name, opening in zip(unknown, openings, strict=True):
                own = b'"start_session","session_id":%b,' % msgspec.json.encode(name)
                is_copy = opening and own not in opening[1]
                self._counts[name] = last_fork(self._records.rows(stream_id(ENTRY, name))) if is_copy else 0
        return [self._counts.get(name, 0) for name in names]

"""What every kind of store provides: numbered streams of bytes, and errors that a person can act on."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from threading import Condition
from typing import Any, NamedTuple, ParamSpec, TypeVar

import msgspec

from delvelog.domain.base.errors import DamagedLogError, StoreError
from delvelog.stores.blankings import note_blanking
from delvelog.stores.layout import HASH, LAST_VERSION, Record, entry_records

P = ParamSpec("P")
T = TypeVar("T")

PAGE_SIZE = 1000
TAKEN = "another writer got there first"
UNKNOWN = "whether the write was stored is unknown"

# A stream, and a version in it.
RecordKey = tuple[str, int]
# A record's version and state.
RecordRow = tuple[int, bytes]
# A record's number in the whole store, and then its stream, version, topic and state.
Numbered = tuple[int, str, int, str, bytes]
# What a writer that waits can do just before its turn, so that the turn itself is short.
Meanwhile = Callable[[], object] | None


class UnavailableError(StoreError):
    """A fault that passes, such as a restart or a lock. Followers wait for it to end."""


class DamagedFileError(DamagedLogError, StoreError):
    """A part of the store's file can't be read. Other parts may be sound."""


class Anchor(msgspec.Struct, frozen=True, gc=False):
    """A record that must be in the store, not blanked, and with this hash if one is given."""

    stream: str
    version: int
    hash: bytes | None = None

    def fits(self, row: RecordRow | None) -> bool:
        return row is not None and row[0] == self.version and bool(row[1]) and self.hash in (None, row[1][HASH])


class RecordSpan(NamedTuple):
    stream: str
    first: int = 0
    last: int = LAST_VERSION


class Write(msgspec.Struct, frozen=True, gc=False):
    """One transaction."""

    # New records, at least one.
    records: list[Record]
    anchor: Anchor | None = None
    # More new records, too many to hold. It is called again if the write is tried again.
    bulk: Callable[[], Iterable[Record]] | None = None
    # By the stream that numbers them: new records whose version is to be that stream's next.
    numbered: Mapping[str, Sequence[Record]] = {}
    # Stored records that are blanked in place.
    blank: Sequence[RecordSpan] = ()
    # Stored records that are blanked and moved to a stream of a random id, which frees their places.
    discard: Sequence[RecordKey] = ()
    # For a write to two sessions.
    other_anchor: Anchor | None = None
    # It is given the database's own connection, within the transaction, once the anchors are known to fit.
    before_commit: Callable[[Any], object] | None = None

    @property
    def anchors(self) -> list[Anchor]:
        return [each for each in (self.anchor, self.other_anchor) if each]

    def note_blanking(self) -> None:
        """A store calls this once a write that blanks is over."""
        note_blanking(self.anchor.stream if self.anchor else None)


class SqlDialect(NamedTuple):
    """What differs between databases, for the few tables that lie beside a store's own. The defaults are SQLite's."""

    prefix: str = ""
    placeholder: str = "?"
    # A query with a row if that table exists.
    has_table: str = "SELECT 1 FROM sqlite_master WHERE name = ?"


class Records(ABC):
    dialect = SqlDialect()
    # Whether stored records can be blanked.
    can_overwrite = True
    # Whether another process may come to read them.
    is_durable = True
    # Whether it has a `transaction` to share with a host.
    has_connection = False
    # Whether a record is committed before any that has a higher position.
    commits_in_order = True
    # Seconds for which a call waits for other writers.
    lock_timeout = 0.0

    def __init__(self, label: str, secrets: Iterable[str] = ()) -> None:
        self.label = label
        self.closed = False
        self._secrets = tuple(secrets)
        self._calls = 0
        self._quiet = Condition()

    @abstractmethod
    def write(self, write: Write) -> None:
        """Stores all or nothing. Raises `ConflictError` if a place is taken or the anchor does not fit."""

    @abstractmethod
    def scan(self, stream: str, start: int, limit: int) -> list[RecordRow]:
        """The first records with `version >= start`."""

    @abstractmethod
    def latest(self, places: Sequence[RecordKey], size: int | None = None) -> list[RecordRow | None]:
        """For each place, the last record at or before it. Only the first `size` bytes of its state are needed."""

    @abstractmethod
    def last_position(self) -> int: ...

    @abstractmethod
    def between(self, after: int, stop: int, limit: int, known: int = 0) -> list[Numbered]:
        """The records of every stream with `after < position <= stop`.

        Only entries need their states, and those at or before `known` only as far as their stamps.
        """

    @abstractmethod
    def _release(self) -> None:
        """Lets go of files and connections."""

    def present(self) -> tuple[int, object]:
        """The last position, and a value with which it recurs only if no record has changed. None if it can't tell."""
        return self.last_position(), None

    def append(self, stream: str, seq: int, lines: list[bytes], after: bytes | None) -> None:
        """The usual write: entries alone, after one that has the hash `after`."""
        self.write(Write(entry_records(stream, seq, lines), Anchor(stream, seq - 1, after)))

    def select(self, stream: str, start: int, limit: int) -> list[bytes]:
        return [state for _, state in self.scan(stream, start, limit)]

    def since(self, anchor: Anchor, also: str | None) -> tuple[list[bytes], bytes | None] | None:
        """A page of what follows an anchor, and the first record of another stream. None if the anchor does not fit."""
        rows = self.scan(anchor.stream, anchor.version, PAGE_SIZE + 1)
        if not rows or not anchor.fits(rows[0]):
            return None
        found = self.select(also, 0, 1) if also else None
        return [state for _, state in rows[1:]], found[0] if found else None

    def turn(self, stream: str, meanwhile: Meanwhile = None) -> AbstractContextManager[object]:
        """Keeps other writers off a stream until this thread's next write, in a store that has the means."""
        return nullcontext()

    def transaction(self, subject: str = "") -> AbstractContextManager[Any]:
        """The database's own connection, for a host's SQL. It commits at the end, and lets the host's errors through.

        No two transactions with the same subject run at once.
        """
        raise StoreError(f"{self.label} has no SQL connection to share: use a SQLite file or PostgreSQL")

    def writers(self) -> set[str]:
        """An id for each write that has taken a position and is not over, where they commit out of order."""
        return set()

    def end_frozen_writers(self) -> None:  # noqa: B027
        """Ends the writes that the database's own time-outs can't."""

    def clear_overwritten(self) -> None:  # noqa: B027
        """After a host's transaction: destroys the copies that the database keeps of what it removed, if it can."""

    def wait_for_replicas(self) -> None:  # noqa: B027
        """Returns once all that can be read is as safe as an acknowledged write."""

    def last(self, stream: str, at: int = LAST_VERSION) -> RecordRow | None:
        return self.latest([(stream, at)])[0]

    def count(self, stream: str) -> int:
        [last] = self.latest([(stream, LAST_VERSION)], 0)
        return last[0] + 1 if last else 0

    def rows(self, stream: str, start: int = 0, stop: int | None = None) -> Iterator[RecordRow]:
        """The records with `start <= version < stop` that are not blanked. Their versions may have gaps."""
        stop = LAST_VERSION if stop is None else min(stop, LAST_VERSION)
        while start < stop:
            limit = min(PAGE_SIZE, stop - start)
            page = self.scan(stream, start, limit)
            yield from (row for row in page if row[1] and row[0] < stop)
            start = page[-1][0] + 1 if len(page) == limit else stop

    def close(self) -> None:
        """Waits for the calls under way: a driver may crash if it is closed under one."""
        with self._quiet:
            if self.closed:
                return
            self.closed = True
            self._quiet.wait_for(lambda: not self._calls)
        with suppress(Exception):  # every acknowledged write is already stored
            self._release()

    def call(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Holds off `close`, and turns whatever a driver raises into a `StoreError`."""
        with self._quiet:
            self.check_open()
            self._calls += 1
        try:
            return function(*args, **kwargs)
        except StoreError:
            raise
        except Exception as error:
            raise self.explain(error) from None
        finally:
            with self._quiet:
                self._calls -= 1
                if self.closed:
                    self._quiet.notify_all()

    def explain(self, error: Exception) -> StoreError:
        return fault(self.label, error, self._secrets)

    def check_open(self) -> None:
        if self.closed:
            raise StoreError(f"{self.label} is closed")

    def after_fork(self, in_child: bool) -> None:
        if in_child:  # the calls under way were those of the parent's threads
            self._calls, self._quiet = 0, Condition()


def marked(record: Record) -> Record:
    """A commit whose reply is lost looks like a failure, or collides with its own retry. A rival may have written the
    very same bytes, so only a mark of our own tells which write is in the store."""
    return Record(record.stream, record.version, f"{record.topic}#{os.urandom(6).hex()}", record.state)


def fault(label: str, error: Exception, secrets: Iterable[str] = ()) -> StoreError:
    """Raise it `from None`: after its first line, a driver's message may quote an entry."""
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    for secret in filter(None, secrets):
        cause = cause.replace(secret, "***")
    return StoreError(f"{label}: {cause}")

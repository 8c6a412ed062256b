"""Reading and writing, in plain SQL: the recorder spends more on each row's UUID than on the row."""

import logging
import os
import random
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Timer
from typing import Any, TypeVar

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores.backends import processes
from delvelog.stores.backends.deadlines import deadline
from delvelog.stores.backends.records import (
    PAGE_SIZE,
    TAKEN,
    Anchor,
    DamagedFileError,
    Meanwhile,
    Numbered,
    RecordKey,
    RecordRow,
    Records,
    RecordSpan,
    UnavailableError,
    Write,
)
from delvelog.stores.backends.sqlite import space, statements
from delvelog.stores.backends.sqlite.connections import LONGEST_WAL, LazyConnection, code_of
from delvelog.stores.backends.sqlite.queue import queued

T = TypeVar("T")

# A writer that has had the file for this many seconds on end lets go of it for a moment.
_LONGEST_RUN, _BREAK = 0.015, 0.0005
# Seconds after which a writer goes round the queue, since the first in it may be frozen.
_LONGEST_IN_QUEUE = 2
# Seconds for which an erasure waits to empty the write-ahead log, and between the later tries of a thread.
_WAL_PATIENCE = 0.25
# Rebuilding the index of so many rows keeps other writers waiting for about a second.
_MOST_REINDEXED = 1_000_000

_log = logging.getLogger("delvelog.stores")
_jitter = random.SystemRandom().uniform  # the host may have seeded `random`


class SQLiteRecords(Records):
    """One connection reads and another writes, so no reader waits for a commit or for a host's transaction."""

    has_connection = True

    def __init__(self, path: Path, lock_timeout: float) -> None:
        super().__init__(f"the store {path}")
        self._path, self.lock_timeout = path, lock_timeout
        self._file = os.path.realpath(path)  # absolute, so that SQLite never takes it for a URI
        self._reader, self._writer = (
            LazyConnection(self._file, self.label, may_create=True),
            LazyConnection(self._file, self.label),
        )
        self._run_began = self._last_commit = 0.0
        # Set while the write-ahead log holds blanked bytes.
        self._wal_timer: Timer | None = None
        self._has_discarded = False
        # For a damaged index: by stream and version, the rows that a search of the table found.
        self._searched: dict[str, dict[int, int]] = {}
        processes.watch(self)
        self._when_free(self._reader, self._reader.open)

    def write(self, write: Write) -> None:
        if write.before_commit:
            with self.transaction() as connection:
                self._attempt(self._writer, lambda: _apply(connection, write))
                write.before_commit(connection)
        else:
            self._commit(lambda connection: _apply(connection, write))
        if write.blank or write.discard:
            write.note_blanking()
            self._has_discarded |= bool(write.discard)
            with suppress(StoreError):  # the write is stored, and a later one gives back what is left
                self._reclaim(write.blank)
            self._empty_wal(0 if self._wal_timer else _WAL_PATIENCE)

    def clear_discarded(self) -> None:
        """When SQLite balances an index, it leaves keys in the gaps of pages, which `secure_delete` never clears."""
        if self._has_discarded and self.last_position() <= _MOST_REINDEXED:
            self._commit(lambda connection: connection.execute("REINDEX stored_events"))
            self._has_discarded = False
            self._empty_wal(0 if self._wal_timer else _WAL_PATIENCE)

    @contextmanager
    def transaction(self, subject: str = "") -> Iterator[sqlite3.Connection]:
        with self.turn(subject):
            connection = self._writer.open()
            connection.lend()
            try:
                yield connection
            finally:
                self._attempt(self._writer, connection.take_back)
            if not connection.in_transaction:
                raise StoreError(f"{self.label}: a failed statement rolled the transaction back, so nothing was stored")
            self._commit(lambda _: None)

    @contextmanager
    def turn(self, stream: str, meanwhile: Meanwhile = None) -> Iterator[None]:
        self._when_free(self._writer, lambda: (self._begin(), self._writer.lock.acquire()), meanwhile)
        try:
            yield
        finally:
            try:
                self._writer.roll_back()
            finally:
                self._writer.lock.release()

    def select(self, stream: str, start: int, limit: int) -> list[bytes]:
        if limit == 1:
            return [state for _, state in self.scan(stream, start, limit)]
        return [state for (state,) in self._fetch(statements.SELECT, stream, start, limit)]

    def scan(self, stream: str, start: int, limit: int) -> list[RecordRow]:
        try:
            return self._fetch(statements.SCAN, stream, start, limit)
        except DamagedFileError:
            if limit > 1 or start not in (rows := self._search(stream)):
                raise
        return [(start, state) for (state,) in self._fetch(statements.AT_ROW, rows[start])]

    def since(self, anchor: Anchor, also: str | None) -> tuple[list[bytes], bytes | None] | None:
        rows = self._fetch(statements.SINCE, anchor.stream, anchor.version, PAGE_SIZE + 1)
        if not rows or rows[0] != (anchor.version, anchor.hash):
            return None
        found = self.select(also, 0, 1) if also else None
        return [state for _, state in rows[1:]], found[0] if found else None

    def latest(self, places: Sequence[RecordKey], size: int | None = None) -> list[RecordRow | None]:
        def read() -> list[RecordRow | None]:
            connection = self._reader.open()
            return [connection.execute(statements.LATEST, (*place, size)).fetchone() for place in places]

        return self._when_free(self._reader, read)

    def last_position(self) -> int:
        return int(self._fetch(statements.LAST_ROW)[0][0])

    def present(self) -> tuple[int, object]:
        def read() -> tuple[int, object]:
            connection = self._reader.open()
            [(edition,)] = connection.execute("PRAGMA data_version")  # other connections' commits, as this one counts
            [(last,)] = connection.execute(statements.LAST_ROW)
            return last, (connection, edition)

        return self._when_free(self._reader, read)

    def between(self, after: int, stop: int, limit: int, known: int = 0) -> list[Numbered]:
        return self._fetch(statements.BETWEEN, after, stop, limit, known)

    def explain(self, error: Exception) -> StoreError:
        """SQLite's own words, such as "unable to open database file", seldom name the cause."""
        match code_of(error):
            case sqlite3.SQLITE_CONSTRAINT:
                return ConflictError(TAKEN)
            case sqlite3.SQLITE_CORRUPT:
                return DamagedFileError(f"{self.label} is damaged: {error}")
            case 0 if isinstance(error, sqlite3.OperationalError):  # the driver's own, for text that is not UTF-8
                return DamagedFileError(f"{self.label} is damaged: a row holds text that can't be read")
            case sqlite3.SQLITE_READONLY if self._writer.is_cut_short:
                return DamagedFileError(f"{self.label} is damaged: it is cut short, so it can only be read")
            case sqlite3.SQLITE_CANTOPEN if os.path.isdir(self._path):
                return StoreError(f"{self.label} is a folder, not a file")
            case sqlite3.SQLITE_CANTOPEN if not os.path.isdir(self._path.parent):
                return StoreError(f"{self.label} can't be made: there is no folder {self._path.parent}")
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
                return StoreError(f"{self.label} or its folder is read-only, or closed to this user")
            case sqlite3.SQLITE_IOERR:
                return StoreError(f"{self.label}: {error}; the disk may be full")
        return super().explain(error)

    def before_fork(self) -> None:
        # A child would believe that it held these connections' file locks, and could lose writes.
        for link in (self._writer, self._reader):
            link.lock.acquire()
            link.close()

    def after_fork(self, in_child: bool) -> None:
        super().after_fork(in_child)
        if in_child:
            self._wal_timer = None
        self._reader.lock.release()
        self._writer.lock.release()

    def _release(self) -> None:
        with self._writer.lock, self._reader.lock:
            if self._wal_timer:
                self._wal_timer.cancel()
                with suppress(sqlite3.Error, StoreError):
                    if not self._writer.empty_wal():
                        _log.warning("%s is being read, so blanked bytes stay until it is next idle", self.label)
            self._writer.close()
            self._reader.close()

    def _fetch(self, query: str, *parameters: object) -> list[Any]:
        return self._when_free(self._reader, lambda: self._reader.open().execute(query, parameters).fetchall())

    def _search(self, stream: str) -> dict[int, int]:
        def read() -> None:
            self._searched[stream] = {}
            self._searched[stream].update(self._reader.open().execute(statements.ROWS_OF_STREAM, [stream]))

        if stream not in self._searched:
            with suppress(DamagedFileError):  # the rows before the damage are kept
                self._when_free(self._reader, read)
        return self._searched[stream]

    def _when_free(self, link: LazyConnection, function: Callable[[], T], meanwhile: Meanwhile = None) -> T:
        """SQLite's own waiting backs off, so that a busy writer starves the rest. Here the writers queue."""
        try:
            return self._attempt(link, function)
        except _BusyError:
            give_up = deadline(self.lock_timeout)
        with queued(f"{self._file}-wal", min(give_up - time.monotonic(), _LONGEST_IN_QUEUE)) as is_first:
            if meanwhile:
                meanwhile()
            while True:
                time.sleep(_jitter(0, 2 * _BREAK if is_first else 8 * _BREAK))
                with suppress(_BusyError):
                    return self._attempt(link, function)
                if time.monotonic() > give_up:
                    raise self._locked("another program")

    def _attempt(self, link: LazyConnection, function: Callable[[], T]) -> T:
        if not link.lock.acquire(link is self._reader):  # a host may keep the writer for any time
            patience = max(deadline(self.lock_timeout) - time.monotonic(), _LONGEST_IN_QUEUE)
            if not link.lock.acquire(timeout=patience):
                raise self._locked("another thread")
        try:
            self.check_open()
            return function()
        except sqlite3.Error as error:
            raise (_BusyError() if code_of(error) == sqlite3.SQLITE_BUSY else self.explain(error)) from None
        finally:
            link.lock.release()

    def _locked(self, by: str) -> UnavailableError:
        return UnavailableError(f"{self.label} is locked by {by}; waited {self.lock_timeout:g} seconds")

    def _begin(self) -> sqlite3.Connection:
        """In WAL mode, nothing after this can find the file busy."""
        connection = self._writer.open()
        if connection.is_lent:
            raise StoreError(f"{self.label} can't be written to from within one of its own transactions")
        if not connection.in_transaction:
            now = time.monotonic()
            if now - self._last_commit > _BREAK:
                self._run_began = now
            elif now - self._run_began > _LONGEST_RUN:
                time.sleep(_BREAK)
                self._run_began = now
            connection.execute("BEGIN IMMEDIATE")
        return connection

    def _commit(self, work: Callable[[sqlite3.Connection], object]) -> None:
        def attempt() -> None:
            with self._begin() as connection:
                work(connection)
            if self._writer.confirm_commit() > LONGEST_WAL:
                with suppress(sqlite3.Error):  # the write is stored, and a later one will try again
                    self._writer.checkpoint()
            self._last_commit = time.monotonic()

        self._when_free(self._writer, attempt)

    def _reclaim(self, spans: Sequence[RecordSpan]) -> None:
        for block in self._when_free(self._reader, lambda: space.blocks_of(self._reader.open(), spans)):
            self._commit(partial(space.reclaim, block=block))

    def _empty_wal(self, patience: float) -> None:
        """It still holds what was blanked. If a reader needs it for longer, a thread tries until that one is done."""
        give_up = time.monotonic() + patience
        while not self.closed:
            with suppress(_BusyError, StoreError):
                if self._attempt(self._writer, self._try_to_empty_wal):
                    return
            if time.monotonic() >= give_up:
                if self._wal_timer:
                    self._wal_timer.cancel()
                self._wal_timer = timer = Timer(_WAL_PATIENCE, self._empty_wal, [0])
                timer.name, timer.daemon = "delvelog-wal", True
                timer.start()
                return
            time.sleep(_jitter(0, 8 * _BREAK))

    def _try_to_empty_wal(self) -> bool:
        if is_empty := self._writer.empty_wal():
            self._wal_timer = None
        return is_empty


class _BusyError(Exception):
    pass


def _apply(connection: sqlite3.Connection, write: Write) -> None:
    for anchor in write.anchors:
        if not connection.execute(statements.ANCHORED, (anchor.stream, anchor.version, anchor.hash)).fetchall():
            raise ConflictError(TAKEN)
    connection.executemany(statements.INSERT, chain(write.records, write.bulk()) if write.bulk else write.records)
    for counter, records in write.numbered.items():
        [(number,)] = connection.execute(statements.NEXT, [counter])
        connection.executemany(statements.INSERT, [record._replace(version=number) for record in records])
    if write.blank or write.discard:
        connection.executemany(statements.BLANK, write.blank)
        connection.executemany(statements.DISCARD, write.discard)

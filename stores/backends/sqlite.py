"""A store in one SQLite file, in the table of eventsourcing's recorder."""

import logging
import os
import random
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from threading import RLock
from typing import Any, ParamSpec, TypeVar

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores.backends import processes
from delvelog.stores.backends.deadlines import deadline
from delvelog.stores.backends.records import (
    PAGE_SIZE,
    TAKEN,
    Anchor,
    DamagedFileError,
    Meanwhile,
    Place,
    Records,
    Row,
    UnavailableError,
    Write,
)
from delvelog.stores.backends.sqlite_queue import queued
from delvelog.stores.layout import ENTRY, HASH, STAMP, Record

P = ParamSpec("P")
T = TypeVar("T")

APPLICATION_ID = int.from_bytes(b"delv")
LAYOUT = 1

# A write-ahead log longer than this is copied into the file. It is about SQLite's own default.
LONGEST_WAL = 4 << 20
# A writer that has had the file for this many seconds on end lets go of it for a moment.
_LONGEST_RUN, _BREAK = 0.015, 0.0005
# Seconds after which a writer goes round the queue, since the first in it may be frozen.
_LONGEST_IN_QUEUE = 2

_log = logging.getLogger("delvelog.stores")
_jitter = random.SystemRandom().uniform  # the host may have seeded `random`

_SETTINGS = f"""
    PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON;
    PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit={LONGEST_WAL};
"""
_STATE = "CASE WHEN topic < 'a' THEN x'' ELSE coalesce(CAST(state AS BLOB), x'') END"  # a blanked record holds zeros
_HASH = f"substr({_STATE}, {HASH.start + 1}, {HASH.stop - HASH.start})"
_FROM = "FROM stored_events WHERE originator_id=?1 AND originator_version>=?2 ORDER BY originator_version LIMIT ?3"
_SELECT = f"SELECT {_STATE} {_FROM}"
_SCAN = f"SELECT originator_version, {_STATE} {_FROM}"
_SINCE = f"SELECT originator_version, CASE WHEN originator_version=?2 THEN {_HASH} ELSE {_STATE} END {_FROM}"
_LATEST = f"""
    SELECT originator_version, coalesce(substr({_STATE}, 1, ?3), {_STATE}) FROM stored_events
    WHERE originator_id=?1 AND originator_version<=?2 ORDER BY originator_version DESC LIMIT 1"""
_BETWEEN = f"""
    SELECT rowid, CAST(originator_id AS TEXT), coalesce(CAST(originator_version AS INTEGER), 0),
    coalesce(CAST(topic AS TEXT), ''),
    CASE WHEN topic GLOB '{ENTRY}*' THEN iif(rowid>?4, {_STATE}, coalesce(substr({_STATE}, 1, {STAMP.stop}), x''))
    ELSE x'' END
    FROM stored_events WHERE rowid BETWEEN ?1+1 AND ?2 ORDER BY rowid LIMIT ?3"""
_ANCHORED = f"""
    SELECT 1 FROM stored_events WHERE originator_id=?1 AND originator_version=?2
    AND topic>='a' AND length(state) AND (?3 IS NULL OR {_HASH}=?3)"""
_INSERT = "INSERT INTO stored_events VALUES (?,?,?,?)"
_NEXT = "SELECT coalesce(max(originator_version) + 1, 0) FROM stored_events WHERE originator_id=?"
# A row that keeps its length is overwritten where it lies. A shorter one makes SQLite move its neighbours, and leave
# copies of them that no later blanking reaches.
_STAMP = f"CAST(substr(CAST(state AS BLOB), {STAMP.start + 1}, {STAMP.stop - STAMP.start}) AS TEXT)"
_DASHES = f"""'-' || iif(topic GLOB '{ENTRY}*', coalesce({_STAMP}, ''), '') || printf('%.*c', length(topic), '-')"""
_ZEROS = f"""
    topic=iif(topic < 'a', topic, substr({_DASHES}, 1, length(topic))), state=zeroblob(length(CAST(state AS BLOB)))"""
_BLANK = f"UPDATE stored_events SET {_ZEROS} WHERE originator_id=? AND originator_version BETWEEN ? AND ?"
_DISCARD = f"""
    UPDATE stored_events SET {_ZEROS}, originator_id=lower(hex(randomblob(16)))
    WHERE originator_id=? AND originator_version=?"""


class SQLiteRecords(Records):
    """Reads and writes in plain SQL on one connection: the recorder spends more on each row's UUID than on the row."""

    def __init__(self, path: Path, lock_timeout: float) -> None:
        super().__init__(f"the store {path}")
        self._path, self._lock_timeout = path, lock_timeout
        self._file = os.path.realpath(path)  # absolute, so that SQLite never takes it for a URI
        self._connection: sqlite3.Connection | None = None
        self._lock = RLock()
        self._run_began = self._last_commit = 0.0
        processes.watch(self)
        try:
            self.call(self._prepare)
        except StoreError:
            self.close()
            raise

    def write(self, write: Write) -> None:
        self.call(self._write, write)
        if write.blank or write.discard:
            write.note_blanking()
            self.call(self._empty_wal)

    def select(self, stream: str, start: int, limit: int) -> list[bytes]:
        return [state for (state,) in self.call(self._fetch, _SELECT, stream, start, limit)]

    def scan(self, stream: str, start: int, limit: int) -> list[Row]:
        return self.call(self._fetch, _SCAN, stream, start, limit)

    def since(self, anchor: Anchor, also: str | None) -> tuple[list[bytes], bytes | None] | None:
        rows = self.call(self._fetch, _SINCE, anchor.stream, anchor.version, PAGE_SIZE + 1)
        if not rows or rows[0] != (anchor.version, anchor.hash):
            return None
        found = self.select(also, 0, 1) if also else None
        return [state for _, state in rows[1:]], found[0] if found else None

    def latest(self, places: Sequence[Place], size: int | None = None) -> list[Row | None]:
        return self.call(lambda: [self._open().execute(_LATEST, (*place, size)).fetchone() for place in places])

    def last_position(self) -> int:
        return self.call(self._fetch, "SELECT max(rowid) FROM stored_events")[0][0] or 0

    def between(self, after: int, stop: int, limit: int, known: int = 0) -> list[tuple[int, Record]]:
        return [(row[0], Record(*row[1:])) for row in self.call(self._fetch, _BETWEEN, after, stop, limit, known)]

    @contextmanager
    def turn(self, stream: str, meanwhile: Meanwhile = None) -> Iterator[None]:
        self._when_free(self._take_turn, meanwhile)
        try:
            yield
        finally:
            try:
                if self._connection:
                    self._connection.rollback()
            finally:
                self._lock.release()

    def call(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._when_free(partial(function, *args, **kwargs), None)

    def explain(self, error: Exception) -> StoreError:
        """SQLite's own words, such as "unable to open database file", seldom name the cause."""
        match _code(error):
            case sqlite3.SQLITE_CONSTRAINT:
                return ConflictError(TAKEN)
            case sqlite3.SQLITE_CORRUPT:
                return DamagedFileError(f"{self.label} is damaged: {error}")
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
        # A child would believe that it held this connection's file locks, and could lose writes.
        self._lock.acquire()
        self._release()

    def after_fork(self, in_child: bool) -> None:
        super().after_fork(in_child)
        self._lock.release()

    def _release(self) -> None:
        with self._lock:
            connection, self._connection = self._connection, None
            if connection:
                connection.close()

    def _when_free(self, function: Callable[[], T], meanwhile: Meanwhile) -> T:
        """SQLite's own waiting backs off, so that a busy writer starves the rest. Here the writers queue, and this
        process's readers get through meanwhile."""
        try:
            return self._attempt(function)
        except _BusyError:
            give_up = deadline(self._lock_timeout)
        with queued(f"{self._file}-wal", min(give_up - time.monotonic(), _LONGEST_IN_QUEUE)) as is_first:
            if meanwhile:
                meanwhile()
            while True:
                time.sleep(_jitter(0, 2 * _BREAK if is_first else 8 * _BREAK))
                with suppress(_BusyError):
                    return self._attempt(function)
                if time.monotonic() > give_up:
                    waited = f"waited {self._lock_timeout:g} seconds"
                    raise UnavailableError(f"{self.label} is locked by another program; {waited}")

    def _attempt(self, function: Callable[[], T]) -> T:
        with self._lock:
            self.check_open()
            try:
                return function()
            except sqlite3.Error as error:
                raise (_BusyError() if _code(error) == sqlite3.SQLITE_BUSY else self.explain(error)) from None

    def _open(self) -> sqlite3.Connection:
        if not self._connection:
            self._connection = self._connect(timeout=0)
        return self._connection

    def _connect(self, timeout: float) -> sqlite3.Connection:
        connection = sqlite3.connect(self._file, timeout, isolation_level=None, check_same_thread=False)
        try:
            connection.executescript(_SETTINGS)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _fetch(self, query: str, *parameters: object) -> list[Any]:
        return self._open().execute(query, parameters).fetchall()

    def _take_turn(self) -> None:
        self._begin()
        self._lock.acquire()

    def _begin(self) -> sqlite3.Connection:
        """In WAL mode, nothing after this can find the file busy."""
        connection = self._open()
        if not connection.in_transaction:
            now = time.monotonic()
            if now - self._last_commit > _BREAK:
                self._run_began = now
            elif now - self._run_began > _LONGEST_RUN:
                time.sleep(_BREAK)
                self._run_began = now
            connection.execute("BEGIN IMMEDIATE")
        return connection

    def _write(self, write: Write) -> None:
        with self._begin() as connection:
            if (anchor := write.anchor) and not self._fetch(_ANCHORED, anchor.stream, anchor.version, anchor.hash):
                raise ConflictError(TAKEN)
            connection.executemany(_INSERT, chain(write.records, write.bulk()) if write.bulk else write.records)
            for counter, records in write.numbered.items():
                [(number,)] = self._fetch(_NEXT, counter)
                connection.executemany(_INSERT, [record._replace(version=number) for record in records])
            if write.blank or write.discard:
                connection.executemany(_BLANK, write.blank)
                connection.executemany(_DISCARD, write.discard)
        with suppress(OSError, sqlite3.Error):  # the write is stored, and a later one will try again
            if os.stat(f"{self._file}-wal").st_size > LONGEST_WAL:
                self._checkpoint()
        self._last_commit = time.monotonic()

    def _checkpoint(self) -> None:
        """Before SQLite 3.51.3, a checkpoint that races a commit can lose writes (its "WAL-reset bug"). So there are
        no automatic checkpoints, and this one runs on a second connection while the first keeps all writers out."""
        with closing(self._connect(timeout=0)) as other, self._open() as connection:
            connection.execute("BEGIN IMMEDIATE")
            other.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _empty_wal(self) -> None:
        """The write-ahead log still holds what was blanked. This kind of checkpoint keeps writers out by itself."""
        with suppress(sqlite3.Error), closing(self._connect(self._lock_timeout)) as other:
            if not other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                return
        _log.warning("%s is in use, so blanked bytes stay in its files until its last connection closes", self.label)

    def _prepare(self) -> None:
        connection = self._open()
        is_new = self._is_new(connection)
        connection.execute("PRAGMA journal_mode=WAL")
        if is_new:
            from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteDatastore  # slow to import

            with closing(SQLiteDatastore(self._file)) as unopened, self._begin():
                for statement in SQLiteApplicationRecorder(unopened).create_table_statements:
                    connection.execute(statement)
                connection.execute(f"PRAGMA application_id={APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version={LAYOUT}")

    def _is_new(self, connection: sqlite3.Connection) -> bool:
        owner, layout, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if owner != APPLICATION_ID and (owner or tables):
            raise StoreError(f"{self.label} is another program's database, and was left as it is")
        if owner and layout > LAYOUT:
            raise StoreError(f"{self.label} has layout {layout}, from a later release of delvelog; upgrade to open it")
        return not owner


class _BusyError(Exception):
    pass


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF

"""A store in one SQLite file."""

import os
import random
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, ParamSpec, TypeVar

from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteDatastore

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores import processes
from delvelog.stores.layout import Record
from delvelog.stores.records import TAKEN, Records

P = ParamSpec("P")
T = TypeVar("T")

APPLICATION_ID = int.from_bytes(b"delv")
LAYOUT = 1

_jitter = random.SystemRandom().uniform  # the host may have seeded `random`
_SELECT = (
    "SELECT state FROM stored_events WHERE originator_id=? AND originator_version>=? "
    "ORDER BY originator_version LIMIT ?"
)


class _Datastore(SQLiteDatastore):
    """One connection in place of the recorder's pool, which costs more than a query and can't be shut for a fork."""

    def __init__(self, path: Path) -> None:
        self._file = os.path.realpath(path)  # absolute, so that SQLite never takes it for a URI
        super().__init__(self._file)

    @cached_property
    def connection(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._file, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            connection.execute("PRAGMA synchronous=FULL")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    @contextmanager
    def transaction(self, *, commit: bool) -> Iterator[Any]:
        """The recorder only reads through this, one statement at a time."""
        with closing(self.connection.cursor()) as cursor:
            cursor.row_factory = sqlite3.Row
            yield cursor

    def close(self) -> None:
        if connection := vars(self).pop("connection", None):
            connection.close()


class SQLiteRecords(Records):
    """Reads and writes streams in plain SQL: the recorder spends more on each row's UUID than on the row."""

    recorder: SQLiteApplicationRecorder

    def __init__(self, path: Path, lock_timeout: float) -> None:
        self._path, self._lock_timeout = path, lock_timeout
        self._datastore = _Datastore(path)
        self._lock = Lock()
        super().__init__(SQLiteApplicationRecorder(self._datastore), f"the store {path}", self._disconnect)
        processes.watch(self)
        try:
            self.call(self._prepare)
        except StoreError:
            self.close()
            raise

    def insert(self, records: Iterable[Record]) -> None:
        self.call(self._write, records)  # no reply can be lost, so it needs no mark

    def select(self, stream: str, start: int, limit: int) -> list[bytes]:
        return self.call(self._fetch, stream, start, limit)

    def call(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        # SQLite's own waiting backs off to a tenth of a second, so a busy writer starves the rest. Short, random
        # waits are fair, and let this process's readers through meanwhile.
        deadline = time.monotonic() + self._lock_timeout
        while True:
            with self._lock:
                if self.closed:
                    raise self.closed_error()
                try:
                    return function(*args, **kwargs)
                except sqlite3.IntegrityError:
                    raise ConflictError(TAKEN) from None
                except sqlite3.Error as error:
                    if _code(error) != sqlite3.SQLITE_BUSY:
                        raise self.explain(error) from None
            if time.monotonic() > deadline:
                raise StoreError(f"{self.label} is locked by another program; waited {self._lock_timeout:g} seconds")
            time.sleep(_jitter(0, 0.004))

    def explain(self, error: Exception) -> StoreError:
        """SQLite's own words, such as "unable to open database file", seldom name the cause."""
        match _code(error):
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
        self._datastore.close()

    def after_fork(self, in_child: bool) -> None:
        self._lock.release()

    def _fetch(self, stream: str, start: int, limit: int) -> list[bytes]:
        return [row[0] for row in self._datastore.connection.execute(_SELECT, (stream, start, limit))]

    def _write(self, records: Iterable[Record]) -> None:
        rows = ((record.originator_id, record.originator_version, record.topic, record.state) for record in records)
        with self._datastore.connection as connection:
            connection.execute("BEGIN IMMEDIATE")  # in WAL mode, nothing after this can find the file busy
            connection.executemany(self.recorder.insert_events_statement, rows)

    def _prepare(self) -> None:
        connection = self._datastore.connection
        is_new = self._is_new(connection)
        connection.execute("PRAGMA journal_mode=WAL")
        if is_new:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                for statement in self.recorder.create_table_statements:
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

    def _disconnect(self) -> None:
        with self._lock:
            self._datastore.close()


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF

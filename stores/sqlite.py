"""A store in one SQLite file."""

import os
import random
import sqlite3
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from threading import Lock
from typing import TypeVar

from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteDatastore

from delvelog.domain.errors import ConflictError, StoreError
from delvelog.stores.layout import Record
from delvelog.stores.records import TAKEN, Records

T = TypeVar("T")

APPLICATION_ID = int.from_bytes(b"delv")
LAYOUT = 1

_SELECT = (
    "SELECT state FROM stored_events WHERE originator_id=? AND originator_version>=? "
    "ORDER BY originator_version LIMIT ?"
)


class SQLiteRecords(Records):
    """Writes and reads streams on a connection of its own: the recorder's pool and its UUIDs double their cost."""

    recorder: SQLiteApplicationRecorder

    def __init__(self, path: Path, lock_timeout: float) -> None:
        uri = path.resolve().as_uri()  # or `?` and `#` in a file's name would be read as syntax
        datastore = SQLiteDatastore(uri)
        datastore.pool.is_journal_mode_wal = True  # set below, and only in a file that is ours
        super().__init__(SQLiteApplicationRecorder(datastore), f"the store {path}", self._disconnect)
        self._path = path
        self._lock_timeout = lock_timeout
        self._lock = Lock()
        try:
            self._connection = sqlite3.connect(uri, uri=True, timeout=0, isolation_level=None, check_same_thread=False)
        except sqlite3.Error as error:
            raise self.explain(error) from None
        try:
            self._patiently(self._prepare)
        except StoreError:
            self.close()
            raise

    def insert(self, records: Iterable[Record]) -> None:
        self._patiently(lambda: self._write(records))

    def select(self, stream: str, start: int, limit: int) -> list[bytes]:
        return self._patiently(lambda: [row[0] for row in self._connection.execute(_SELECT, (stream, start, limit))])

    def explain(self, error: Exception) -> StoreError:
        """SQLite's own words, such as "unable to open database file", seldom name the cause."""
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_CANTOPEN if os.path.isdir(self._path):
                return StoreError(f"{self.label} is a folder, not a file")
            case sqlite3.SQLITE_CANTOPEN if not os.path.isdir(self._path.parent):
                return StoreError(f"{self.label} can't be made: there is no folder {self._path.parent}")
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
                return StoreError(f"{self.label} or its folder is read-only, or closed to this user")
            case sqlite3.SQLITE_IOERR:
                return StoreError(f"{self.label}: {error}; the disk may be full")
        return super().explain(error)

    def _write(self, records: Iterable[Record]) -> None:
        rows = ((record.originator_id, record.originator_version, record.topic, record.state) for record in records)
        with self._connection as connection:
            connection.execute("BEGIN IMMEDIATE")  # in WAL mode, nothing after this can find the file busy
            connection.executemany(self.recorder.insert_events_statement, rows)

    def _patiently(self, call: Callable[[], T]) -> T:
        # SQLite's own waiting backs off to a tenth of a second, so a busy writer starves the rest. Short, random
        # waits are fair, and let this process's readers through meanwhile.
        deadline = time.monotonic() + self._lock_timeout
        while True:
            # The lock is also what `close` waits for.
            with self._lock:
                if self.closed:
                    raise self.closed_error()
                try:
                    return call()
                except sqlite3.IntegrityError:
                    raise ConflictError(TAKEN) from None
                except sqlite3.Error as error:
                    if getattr(error, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_BUSY:
                        raise self.explain(error) from None
            if time.monotonic() > deadline:
                raise StoreError(f"{self.label} is locked by another program; waited {self._lock_timeout:g} seconds")
            time.sleep(random.uniform(0, 0.004))

    def _prepare(self) -> None:
        connection = self._connection
        connection.execute("PRAGMA synchronous=FULL")
        is_new = self._is_new()
        connection.execute("PRAGMA journal_mode=WAL")
        if is_new:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                for statement in self.recorder.create_table_statements:
                    connection.execute(statement)
                connection.execute(f"PRAGMA application_id={APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version={LAYOUT}")

    def _is_new(self) -> bool:
        owner, layout, tables = self._connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if owner != APPLICATION_ID and (owner or tables):
            raise StoreError(f"{self.label} is another program's database, and was left as it is")
        if owner and layout > LAYOUT:
            raise StoreError(f"{self.label} has layout {layout}, from a later release of delvelog; upgrade to open it")
        return not owner

    def _disconnect(self) -> None:
        self.recorder.datastore.close()
        with self._lock:
            self._connection.close()

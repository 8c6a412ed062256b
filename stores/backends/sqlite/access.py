"""A store's way into its SQLite file: two connections, the wait for other writers, and errors in plain words."""

import os
import random
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import get_ident
from typing import Any, TypeVar

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores.backends import processes
from delvelog.stores.backends.deadlines import deadline
from delvelog.stores.backends.records import TAKEN, DamagedFileError, Meanwhile, UnavailableError, fault
from delvelog.stores.backends.sqlite.connections import LONGEST_WAL, LazyConnection, code_of
from delvelog.stores.backends.sqlite.queue import has_waiters, queued

T = TypeVar("T")

# A writer that has had the file for this many seconds on end lets go of it for a moment.
_LONGEST_RUN, _BREAK = 0.015, 0.0005
# Seconds after which a writer goes round the queue, since the first in it may be frozen.
_LONGEST_IN_QUEUE = 2

_jitter = random.SystemRandom().uniform  # the host may have seeded `random`


class BusyError(Exception):
    """Another connection has the file. Only `attempt` raises it."""


class FileAccess:
    """One connection reads and another writes, so no reader waits for a commit or for a host's transaction."""

    def __init__(self, path: Path, label: str, lock_timeout: float) -> None:
        self._path, self.label, self.lock_timeout = path, label, lock_timeout
        file = os.path.realpath(path)  # absolute, so that SQLite never takes it for a URI
        self.reader, self.writer = LazyConnection(file, label, may_create=True), LazyConnection(file, label)
        self.closed = False
        self._wal = f"{file}-wal"
        self._run_began = self._last_commit = 0.0
        # The threads that wait for the writing connection.
        self._waiting: set[int] = set()
        processes.watch(self)
        self.when_free(self.reader, self.reader.open)

    @contextmanager
    def turn(self, meanwhile: Meanwhile = None) -> Iterator[None]:
        self.when_free(self.writer, lambda: (self._begin(), self.writer.lock.acquire()), meanwhile)
        try:
            yield
        finally:
            try:
                self.writer.roll_back()
            finally:
                self.writer.lock.release()

    def fetch(self, query: str, *parameters: object) -> list[Any]:
        return self.when_free(self.reader, lambda: self.reader.open().execute(query, parameters).fetchall())

    def commit(self, work: Callable[[sqlite3.Connection], object]) -> None:
        def attempt() -> None:
            with self._begin() as connection:
                work(connection)
            if self.writer.confirm_commit() > LONGEST_WAL:
                with suppress(sqlite3.Error):  # the write is stored, and a later one will try again
                    self.writer.checkpoint()
            self._last_commit = time.monotonic()

        self.when_free(self.writer, attempt)

    def when_free(self, link: LazyConnection, function: Callable[[], T], meanwhile: Meanwhile = None) -> T:
        """SQLite's own waiting backs off, so that a busy writer starves the rest. Here the writers queue."""
        try:
            return self.attempt(link, function)
        except BusyError:
            give_up = deadline(self.lock_timeout)
        with queued(self._wal, min(give_up - time.monotonic(), _LONGEST_IN_QUEUE)) as is_first:
            if meanwhile:
                meanwhile()
            while True:
                pause(is_first)
                with suppress(BusyError):
                    return self.attempt(link, function)
                if time.monotonic() > give_up:
                    raise self._locked("another program")

    def attempt(self, link: LazyConnection, function: Callable[[], T]) -> T:
        if not link.lock.acquire(link is self.reader):  # a host may keep the writer for any time
            self._wait_for_writer()
        try:
            if self.closed:
                raise StoreError(f"{self.label} is closed")
            return function()
        except sqlite3.Error as error:
            if link is self.reader and code_of(error) == sqlite3.SQLITE_IOERR:  # as in the midst of a restore
                link.close()
                raise UnavailableError(f"{self.label} can't be read: {error}") from None
            raise (BusyError() if code_of(error) == sqlite3.SQLITE_BUSY else self.explain(error)) from None
        finally:
            link.lock.release()

    def is_wanted(self) -> bool:
        """Whether a writer waits for the file, in any process."""
        return bool(self._waiting) or has_waiters(self._wal)

    def explain(self, error: Exception) -> StoreError:
        """SQLite's own words, such as "unable to open database file", seldom name the cause."""
        match code_of(error):
            case sqlite3.SQLITE_CONSTRAINT:
                return ConflictError(TAKEN)
            case sqlite3.SQLITE_CORRUPT:
                return DamagedFileError(f"{self.label} is damaged: {error}")
            case 0 if isinstance(error, sqlite3.OperationalError):  # the driver's own, for text that is not UTF-8
                return DamagedFileError(f"{self.label} is damaged: a row holds text that can't be read")
            case sqlite3.SQLITE_READONLY if self.writer.is_cut_short:
                return DamagedFileError(f"{self.label} is damaged: it is cut short, so it can only be read")
            case sqlite3.SQLITE_CANTOPEN if os.path.isdir(self._path):
                return StoreError(f"{self.label} is a folder, not a file")
            case sqlite3.SQLITE_CANTOPEN if not os.path.isdir(self._path.parent):
                return StoreError(f"{self.label} can't be made: there is no folder {self._path.parent}")
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
                return StoreError(f"{self.label} or its folder is read-only, or closed to this user")
            case sqlite3.SQLITE_IOERR:
                return StoreError(f"{self.label}: {error}; the disk may be full")
        return fault(self.label, error)

    def before_fork(self) -> None:
        # A child would believe that it held these connections' file locks, and could lose writes.
        for link in (self.writer, self.reader):
            link.lock.acquire()
            link.close()

    def after_fork(self, in_child: bool) -> None:
        if in_child:
            self._waiting.clear()
        self.reader.lock.release()
        self.writer.lock.release()

    def _wait_for_writer(self) -> None:
        patience = max(deadline(self.lock_timeout) - time.monotonic(), _LONGEST_IN_QUEUE)
        self._waiting.add(get_ident())
        try:
            if not self.writer.lock.acquire(timeout=patience):
                raise self._locked("another thread")
        finally:
            self._waiting.discard(get_ident())

    def _locked(self, by: str) -> UnavailableError:
        return UnavailableError(f"{self.label} is locked by {by}; waited {self.lock_timeout:g} seconds")

    def _begin(self) -> sqlite3.Connection:
        """In WAL mode, nothing after this can find the file busy."""
        connection = self.writer.open()
        if connection.is_lent:
            raise StoreError(f"{self.label} can't be written to from within one of its own transactions")
        if not connection.in_transaction:
            self.writer.check_shared_memory()
            now = time.monotonic()
            if now - self._last_commit > _BREAK:
                self._run_began = now
            elif now - self._run_began > _LONGEST_RUN:
                time.sleep(_BREAK)
                self._run_began = now
            connection.execute("BEGIN IMMEDIATE")
        return connection


def pause(is_first: bool = False) -> None:
    """Between two tries at a busy file."""
    time.sleep(_jitter(0, 2 * _BREAK if is_first else 8 * _BREAK))

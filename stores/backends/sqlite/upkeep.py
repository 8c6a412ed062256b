"""Destroying the copies that SQLite keeps of what was blanked or discarded, without holding other connections up.

The write-ahead log holds blanked bytes until it is emptied. The index may hold a discarded key, which is the hash of
something that can be guessed: balancing leaves keys in the gaps of pages, and only a rebuild frees those pages.
"""

import logging
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Timer

from delvelog.domain.base.errors import StoreError
from delvelog.stores.backends import processes
from delvelog.stores.backends.sqlite.access import BusyError, FileAccess, pause

# Seconds for which an erasure waits to empty the write-ahead log, and between the later tries of a thread.
_WAL_PATIENCE = 0.25
# Seconds from a discard to the rebuild, so that one serves many; and for which it may keep a writer waiting.
_INDEX_DELAY, _INDEX_PATIENCE = 2, 0.5
# Seconds between its later tries, which keep nobody waiting.
_INDEX_RETRY = 30
# Seconds between a writer's looks for a job that another has left.
_LOOK_SECONDS = 1
# SQLite's instructions between two looks for a writer that waits.
_STRIDE = 10_000
# This view exists from a discard until the rebuild, so that a worker's death leaves the job to the next.
_STALE = "delvelog_stale_index"

_log = logging.getLogger("delvelog.stores")


def mark_index_stale(connection: sqlite3.Connection) -> None:
    """Within the transaction that discards."""
    connection.execute(f"CREATE VIEW IF NOT EXISTS {_STALE} AS SELECT 1")


class Upkeep:
    # A timer is set while its job is owed.
    _wal_timer: Timer | None
    _index_timer: Timer | None
    _next_look: float

    def __init__(self, file: FileAccess) -> None:
        self._file = file
        self._start_afresh()
        processes.reset_in_child(self, Upkeep._start_afresh)

    def after_blanking(self) -> None:
        self._empty_wal(0 if self._wal_timer else _WAL_PATIENCE)

    def after_write(self, has_discarded: bool) -> None:
        """Plans a rebuild if the index is stale."""
        if not has_discarded and time.monotonic() < self._next_look:
            return

        def look() -> None:
            self._next_look = time.monotonic() + _LOOK_SECONDS
            if not self._index_timer and _is_stale(self._file.writer.open()):
                self._index_timer = _later(_INDEX_DELAY, self._rebuild_index, _INDEX_PATIENCE)

        with suppress(BusyError, StoreError):
            self._file.attempt(self._file.writer, look)

    def finish(self) -> None:
        """Just before the file is closed."""
        if self._index_timer:
            self._rebuild_index(_INDEX_PATIENCE)
        if self._wal_timer:
            self._empty_wal(0)
        if self._wal_timer:  # whoever then rebuilds the index empties the log too
            with suppress(StoreError):
                self._file.commit(mark_index_stale)
                _log.warning("%s is being read, so blanked bytes stay until it is next written", self._file.label)

    def stop(self) -> None:
        """As it is closed, with its connections held."""
        for timer in filter(None, (self._index_timer, self._wal_timer)):
            timer.cancel()

    def _start_afresh(self) -> None:
        self._wal_timer = self._index_timer = None
        self._next_look = 0.0

    def _empty_wal(self, patience: float) -> None:
        """If a reader needs the log for longer, a thread tries until that one is done."""
        give_up = time.monotonic() + patience
        while not self._file.closed:
            with suppress(BusyError, StoreError):
                if self._file.attempt(self._file.writer, self._try_to_empty_wal):
                    return
            if time.monotonic() >= give_up:
                if self._wal_timer:
                    self._wal_timer.cancel()
                self._wal_timer = _later(_WAL_PATIENCE, self._empty_wal, 0)
                return
            pause()

    def _try_to_empty_wal(self) -> bool:
        if is_empty := self._file.writer.empty_wal():
            self._wal_timer = None
        return is_empty

    def _rebuild_index(self, patience: float) -> None:
        """Once it has had the file for that long, it gives way to any writer, and tries again later."""

        def rebuild(connection: sqlite3.Connection) -> None:
            due = time.monotonic() + patience
            if _is_stale(connection):
                _reindex(connection, lambda: time.monotonic() > due and self._file.is_wanted())
            self._index_timer = None

        if timer := self._index_timer:
            timer.cancel()
        try:
            with self._file.turn():  # so that the log is known to be owed before the file can be closed
                self._file.commit(rebuild)
                self._empty_wal(0)
        except StoreError:
            self._index_timer = None if self._file.closed else _later(_INDEX_RETRY, self._rebuild_index, 0)


def _is_stale(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name=?", [_STALE]).fetchall())


def _reindex(connection: sqlite3.Connection, must_stop: Callable[[], bool]) -> None:
    connection.set_progress_handler(must_stop, _STRIDE)
    try:
        connection.execute("REINDEX stored_events")
    finally:
        connection.set_progress_handler(None, 0)
    connection.execute(f"DROP VIEW {_STALE}")


def _later(seconds: float, job: Callable[[float], None], patience: float) -> Timer:
    timer = Timer(seconds, job, [patience])
    timer.name, timer.daemon = "delvelog-upkeep", True
    timer.start()
    return timer

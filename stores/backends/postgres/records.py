"""Reading and writing, through restarts and lost replies."""

import logging
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from typing import Any, TypeVar

import psycopg

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores.backends import processes
from delvelog.stores.backends.postgres.connections import Connection, Pool, Settings, Statement, read_url
from delvelog.stores.backends.postgres.statements import Statements
from delvelog.stores.backends.postgres.table import prepare_table
from delvelog.stores.backends.records import (
    TAKEN,
    UNKNOWN,
    Anchor,
    Meanwhile,
    Place,
    Records,
    Row,
    UnavailableError,
    Write,
    fault,
    marked,
)
from delvelog.stores.layout import Record

T = TypeVar("T")

# Seconds for which a call tries to reach the server.
PATIENCE = 8.0
_LONGEST_PAUSE = 0.2
_LARGEST_INSERT = 1000  # more records than this are streamed with COPY
# A lost connection, a server that stops or starts, a deadlock, too many clients, and a transaction left idle.
_PASSING = ("08", "57P", "40", "53300", "25P03")

_log = logging.getLogger("delvelog.stores")


class PostgresRecords(Records):
    commits_in_order = False

    def __init__(self, url: str, schema: str | None, settings: Settings) -> None:
        options = read_url(url)
        place = ":".join(options[key] for key in ("host", "port") if key in options)
        label = f"the PostgreSQL store {place}/{options.get('dbname', '')}"
        super().__init__(label, [options.get("password", ""), options.get("sslpassword", "")])
        self._lock_timeout = settings.lock_timeout
        self._pool = Pool(options, settings, label)
        try:
            with self._pool.connection() as connection:
                self._sql = Statements(prepare_table(connection, schema))
        except Exception as error:
            self._pool.close_idle()
            raise fault(label, error, self._secrets) from None
        weakref.finalize(self, self._pool.close_idle)
        processes.watch(self)

    def write(self, write: Write) -> None:
        first, attempts = marked(write.records[0]), 0

        def attempt(connection: Connection) -> None:
            nonlocal attempts
            attempts += 1
            self._send(connection, first, write)

        try:
            self.call(self._persist, attempt)
        except ConflictError:
            if attempts == 1 or not self._was_stored(first):
                raise
        except StoreError as error:
            if attempts > 1 or isinstance(error, _UnreachableError):
                raise StoreError(f"{error}; {UNKNOWN}") from None
            raise

    def select(self, stream: str, start: int, limit: int) -> list[bytes]:
        return [state for (state,) in self._read(self._sql.select(stream, start, limit))]

    def scan(self, stream: str, start: int, limit: int) -> list[Row]:
        return self._read(self._sql.scan(stream, start, limit))

    def since(self, anchor: Anchor, also: str | None) -> tuple[list[bytes], bytes | None] | None:
        states = dict(self._read(self._sql.since(anchor, also)))
        found = states.pop(-1, None)
        return (list(states.values()), found) if states.pop(anchor.version, None) == anchor.hash else None

    def latest(self, places: Sequence[Place], size: int | None = None) -> list[Row | None]:
        rows: list[Row | None] = [None] * len(places)
        for number, version, state in self._read(self._sql.latest(places, size)) if places else ():
            rows[number - 1] = version, state
        return rows

    def last_position(self) -> int:
        return int(self._read(self._sql.last_position())[0][0])

    def between(self, after: int, stop: int, limit: int) -> list[tuple[int, Record]]:
        return [(row[0], Record(*row[1:])) for row in self._read(self._sql.between(after, stop, limit))]

    def wait_for_writers(self) -> bool:
        """It takes no lock, so no writer ever waits for a reader of the feed."""
        began, waiting = time.monotonic(), self._writers()
        while waiting:
            waited = time.monotonic() - began
            if waited > self._lock_timeout:
                return False
            time.sleep(min(0.001 + waited / 4, 0.05))
            waiting &= self._writers()
        return True

    @contextmanager
    def turn(self, stream: str, meanwhile: Meanwhile = None) -> Iterator[None]:
        with ExitStack() as stack:
            with suppress(psycopg.Error):  # the read that follows will wait for the server
                connection = stack.enter_context(self._pool.connection())
                connection.queued, connection.in_turn = [self._sql.lock(stream)], True
            yield
        if self.closed:
            self._release()

    def explain(self, error: Exception) -> StoreError:
        if isinstance(error, psycopg.errors.UniqueViolation | psycopg.errors.NotNullViolation):
            return ConflictError(TAKEN)
        explained = super().explain(error)
        return UnavailableError(str(explained)) if isinstance(error, psycopg.errors.LockNotAvailable) else explained

    def before_fork(self) -> None:
        pass

    def after_fork(self, in_child: bool) -> None:
        super().after_fork(in_child)
        if in_child:
            self._pool.start_afresh()

    def _release(self) -> None:
        self._pool.close_idle()

    def _read(self, query: Statement) -> list[Any]:
        return self.call(self._persist, lambda connection: connection.read(query))

    def _persist(self, work: Callable[[Connection], T]) -> T:
        began = None
        while True:
            try:
                with self._pool.connection() as connection:
                    return work(connection)
            except psycopg.Error as error:
                if not _passes(error):
                    raise
                cause = fault(f"{self.label} can't be reached", error, self._secrets)
            if began is None:
                began = time.monotonic()
                self._pool.close_idle()  # after a restart, every one of them is dead
                _log.warning("%s; trying again", cause)
            waited = time.monotonic() - began
            if waited > PATIENCE:
                raise _UnreachableError(str(cause))
            time.sleep(min(waited, _LONGEST_PAUSE))
            self.check_open()

    def _send(self, connection: Connection, first: Record, write: Write) -> None:
        """One round trip, unless the records are very many."""
        rest = chain(write.records[1:], write.bulk() if write.bulk else ())
        records = [first, *islice(rest, _LARGEST_INSERT - 1)]
        statements = [self._sql.insert(records, write.anchor)]
        lock = self._sql.lock(write.anchor.stream if write.anchor else first.stream)
        connection.in_turn = False
        if len(records) < _LARGEST_INSERT:
            connection.send([lock, *statements, *self._sql.finish(write)], commit=True)
            return
        connection.send([lock, *statements], commit=False)
        with connection.driver.cursor().copy(self._sql.copy) as copy:
            for record in rest:
                copy.write_row(record)
        connection.send(self._sql.finish(write) or [lock], commit=True)

    def _was_stored(self, record: Record) -> bool:
        try:
            return self._read(self._sql.topic(record)) == [(record.topic,)]
        except StoreError as error:
            raise StoreError(f"{error}; {UNKNOWN}") from None

    def _writers(self) -> set[str]:
        [(is_standby, writers)] = self._read(self._sql.writers())
        if is_standby:
            raise StoreError(
                f"{self.label} is a standby, which can't tell what is yet to commit: read the primary's feed"
            )
        return set(writers)


class _UnreachableError(UnavailableError):
    pass


def _passes(error: psycopg.Error) -> bool:
    return error.sqlstate.startswith(_PASSING) if error.sqlstate else isinstance(error, psycopg.OperationalError)

"""Connections that send many statements in one round trip, and work behind a pooler in transaction mode."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock, Semaphore, local
from typing import Any, NamedTuple

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.sql import SQL

from delvelog.domain.base.errors import StoreError
from delvelog.stores.backends.records import UnavailableError

# Seconds after which a connection that nobody has needed is closed.
_LONGEST_IDLE = 60
_DEFAULTS = {
    "connect_timeout": "5",
    "fallback_application_name": "delvelog",
    # A server that vanishes without a word is otherwise awaited for hours.
    "keepalives_idle": "5",
    "keepalives_interval": "1",
    "keepalives_count": "5",
    "tcp_user_timeout": "10000",
}
# A pooler tells its client a process id of its own making, and lends the server's connection to others. There these
# settings must end with the transaction. A planner that takes a long session for a short one would scan or sort the
# whole of it for every page; forbidding that makes plans look so dear that they would be compiled.
_SETTINGS = SQL("""
    SELECT pooled,
        set_config('lock_timeout', {lock_timeout}, pooled),
        set_config('idle_in_transaction_session_timeout', {idle_timeout}, pooled),
        set_config('synchronous_commit', coalesce(
            {synchronous_commit}, nullif(current_setting('synchronous_commit'), 'off'), 'on'), pooled),
        set_config('enable_sort', 'off', pooled),
        set_config('enable_seqscan', 'off', pooled),
        set_config('jit', 'off', pooled)
    FROM (SELECT pg_backend_pid() <> {pid} AS pooled) AS connection""")


class Settings(NamedTuple):
    lock_timeout: float
    pool_size: int
    # None is the server's own, unless that is `off`.
    synchronous_commit: str | None


class Statement(NamedTuple):
    text: str
    parameters: Sequence[object] | None = None
    # Whether it is worth preparing.
    usual: bool = True


# Each statement must see what was committed while the one before it waited for a lock.
_BEGIN = Statement("BEGIN ISOLATION LEVEL READ COMMITTED", usual=False)
_COMMIT = Statement("COMMIT", usual=False)


def read_url(url: str) -> dict[str, Any]:
    # A bare `@` or `/` in a password would spill part of it into the host or the database, which messages name.
    # libpq's own complaints quote the whole URL.
    with suppress(psycopg.Error, ValueError):
        options = conninfo_to_dict(url)
        if not any("@" in str(options.get(key, "")) for key in ("host", "port", "dbname")):
            return _DEFAULTS | options | {"client_encoding": "UTF8"}  # in SQL_ASCII, text would come as bytes
    raise StoreError(
        "the PostgreSQL URL can't be read: check its parameters, and percent-encode any of @ / ? % in the password"
    )


class Connection:
    def __init__(self, options: dict[str, Any], settings: Settings) -> None:
        self.driver = psycopg.connect(
            autocommit=True, prepare_threshold=None, cursor_factory=psycopg.RawCursor, **options
        )
        self.idle_since = 0.0
        # Sent ahead of the next statements, to save a round trip.
        self.queued: list[Statement] = []
        # Whether a read leaves its transaction open, and so keeps its locks.
        self.in_turn = False
        try:
            self._cursor = self.driver.cursor(binary=True)
            query = _SETTINGS.format(
                lock_timeout=f"{max(settings.lock_timeout, 0.001):.3f}s",
                idle_timeout=f"{max(settings.lock_timeout / 2, 4):.3f}s",  # a frozen worker must not keep its locks
                synchronous_commit=settings.synchronous_commit,
                pid=self.driver.info.backend_pid,
            )
            self._settings = Statement(query.as_string(self.driver))
            self._pooled = self._cursor.execute(self._settings.text).fetchall()[0][0]
        except BaseException:
            self.driver.close()
            raise
        self.driver.prepare_threshold = None if self._pooled else 0

    @property
    def is_idle(self) -> bool:
        return self.driver.pgconn.transaction_status == TransactionStatus.IDLE

    def read(self, query: Statement) -> list[Any]:
        if self._pooled or self.queued:
            self.send([query], commit=not self.in_turn)
        else:
            self._execute(self._cursor, query)
        return self._cursor.fetchall()

    def send(self, statements: Sequence[Statement], *, commit: bool) -> None:
        """One round trip, in the open transaction or a new one."""
        *first, last = *self.queued, *statements
        self.queued = []
        if self.is_idle:
            first[:0] = [_BEGIN, self._settings] if self._pooled else [_BEGIN]
        failures = []
        try:
            with self.driver.pipeline():
                try:
                    for statement in first:
                        self._execute(self.driver.cursor(), statement)
                    self._execute(self._cursor, last)
                    if commit:
                        self._execute(self.driver.cursor(), _COMMIT)
                except psycopg.Error as error:  # raised through the pipeline, it would be logged as well
                    failures.append(error)
        except psycopg.Error as error:
            failures.append(error)
        if failures:
            raise failures[0]

    def end_transaction(self) -> None:
        """Undoes what is not committed. A connection that can't is closed."""
        self.queued, self.in_turn = [], False
        if not self.is_idle:
            with suppress(psycopg.Error):
                self.driver.rollback()
            if not self.is_idle:
                self.driver.close()

    def _execute(self, cursor: psycopg.Cursor[Any], statement: Statement) -> None:
        cursor.execute(statement.text, statement.parameters, prepare=None if statement.usual else False)


class Pool:
    """Connects in the caller's thread, so that a failure says why, and many connections can be made at once."""

    def __init__(self, options: dict[str, Any], settings: Settings, label: str) -> None:
        self._options, self._settings, self._label = options, settings, label
        self.start_afresh()

    def start_afresh(self) -> None:
        """Also for the child of a fork, which must neither use its parent's connections nor close them."""
        self._idle: list[Connection] = []
        self._lock, self._queue = Lock(), Lock()
        self._places = Semaphore(self._settings.pool_size)
        self._held = local()

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """Within another such block, a thread gets the same connection, unless that one has broken."""
        outer: list[Connection] | None = getattr(self._held, "connections", None)
        if outer is None:
            self._take_place()
        held = self._held.connections = [] if outer is None else outer
        try:
            if not held or held[-1].driver.closed:
                held.append(self._idle_or_new())
            yield held[-1]
        except BaseException:
            if held:
                held[-1].end_transaction()
            raise
        finally:
            if outer is None:
                self._held.connections = None
                self._give_back(held)

    def close_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for connection in idle:
            connection.driver.close()

    def _take_place(self) -> None:
        with self._queue:  # or a thread that gives its place back would take it again, ahead of those that wait
            if not self._places.acquire(timeout=max(self._settings.lock_timeout, 5)):
                raise UnavailableError(f"every connection to {self._label} is busy")

    def _idle_or_new(self) -> Connection:
        with self._lock:
            if self._idle:
                return self._idle.pop()  # the last used, so that spare ones grow old
        return Connection(self._options, self._settings)

    def _give_back(self, held: list[Connection]) -> None:
        try:
            for connection in held:
                connection.end_transaction()
                if not connection.driver.closed:
                    connection.idle_since = time.monotonic()
                    with self._lock:
                        self._idle.append(connection)
                        if connection.idle_since - self._idle[0].idle_since > _LONGEST_IDLE:
                            self._idle.pop(0).driver.close()
        finally:
            self._places.release()

"""Connections that send many statements in one round trip, and work behind a pooler in transaction mode."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock, Semaphore, local
from typing import Any, NamedTuple

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.pq.abc import PGresult
from psycopg.rows import tuple_row
from psycopg.sql import SQL

from delvelog.domain.base.errors import StoreError
from delvelog.stores.backends.postgres.pipeline import Pipeline, Statement
from delvelog.stores.backends.records import UnavailableError

# Seconds after which a connection that nobody has needed is closed.
_LONGEST_IDLE = 60
# Seconds after which a connection to a standby is closed, if the primary is wanted: its name may lead there by now.
_LONGEST_ON_STANDBY = 2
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
    SELECT pooled, current_setting('transaction_read_only')::bool,
        set_config('client_min_messages', 'warning', pooled),
        set_config('lock_timeout', {lock_timeout}, pooled),
        set_config('idle_in_transaction_session_timeout', {idle_timeout}, pooled),
        set_config('synchronous_commit', coalesce(
            {synchronous_commit}, nullif(current_setting('synchronous_commit'), 'off'), 'on'), pooled),
        set_config('enable_sort', 'off', pooled),
        set_config('enable_seqscan', 'off', pooled),
        set_config('jit', 'off', pooled)
    FROM (SELECT pg_backend_pid() <> {pid} AS pooled) AS connection""")
# A host's own queries are planned as they would be on any other connection.
_HOSTS_SETTINGS = [
    Statement(f"SET LOCAL {name} TO DEFAULT", usual=False) for name in ("enable_sort", "enable_seqscan", "jit")
]
# A commit runs the query of a cursor that is held, and this one fails. So a host's own COMMIT stores nothing.
_GUARD = Statement(
    "DECLARE delvelog_guard CURSOR WITH HOLD FOR SELECT current_setting('the transaction is not yours to commit')",
    usual=False,
)
_END_GUARD = Statement("CLOSE delvelog_guard", usual=False)
# Or what a host has set would hold for later writes and other hosts. A pooler keeps its own account of some settings.
_RESETS = [Statement("RESET ROLE", usual=False), Statement("RESET ALL", usual=False)]


class Settings(NamedTuple):
    lock_timeout: float
    pool_size: int
    # None is the server's own, unless that is `off`.
    synchronous_commit: str | None

    @property
    def idle_timeout(self) -> float:
        """Seconds after which a frozen worker loses its locks."""
        return max(self.lock_timeout / 2, 4)


class UnreplicatedError(psycopg.OperationalError):
    """A commit's wait for a synchronous standby was cancelled. The server reports success, with only a warning."""


# Each statement must see what was committed while the one before it waited for a lock.
_BEGIN = Statement("BEGIN ISOLATION LEVEL READ COMMITTED")
_COMMIT = Statement("COMMIT", usual=False)
_ROLLBACK = Statement("ROLLBACK", usual=False)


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


class _LentPostgresCursor(psycopg.Cursor[Any]):
    """Once a host has ended the transaction, each later statement would commit by itself."""

    def execute(self, *arguments: Any, **options: Any) -> Any:
        _check_transaction(self.connection)
        return super().execute(*arguments, **options)

    def executemany(self, *arguments: Any, **options: Any) -> None:
        _check_transaction(self.connection)
        super().executemany(*arguments, **options)


def _check_transaction(driver: psycopg.Connection[Any]) -> None:
    if driver.pgconn.transaction_status == TransactionStatus.IDLE:
        raise StoreError("a statement ended the store's transaction, so nothing was stored")


class PostgresConnection:
    def __init__(self, options: dict[str, Any], settings: Settings, silence: float) -> None:
        # psycopg prepares nothing, so it never deallocates what the pipeline has prepared.
        self.driver = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
        self.opened = self.idle_since = time.monotonic()
        # Seconds for which an answer is awaited.
        self.silence = silence
        # Sent ahead of the next statements, to save a round trip.
        self.queued: list[Statement] = []
        # Whether a read leaves its transaction open, and so keeps its locks.
        self.in_turn = False
        warned_by = self._warned_by = set[str | None]()
        try:
            self.driver.add_notice_handler(lambda notice: warned_by.add(notice.source_function))
            self._pipeline = Pipeline(self.driver)
            query = _SETTINGS.format(
                lock_timeout=f"{max(settings.lock_timeout, 0.001):.3f}s",
                idle_timeout=f"{settings.idle_timeout:.3f}s",
                synchronous_commit=settings.synchronous_commit,
                pid=self.driver.info.backend_pid,
            )
            self._settings = Statement(query.as_string(self.driver))
            [(self.is_pooled, self.is_read_only, *_)] = self._read_alone(self._settings)
        except BaseException:
            self.driver.close()
            raise
        self._pipeline.prepares = not self.is_pooled

    @property
    def is_idle(self) -> bool:
        return self.driver.pgconn.transaction_status == TransactionStatus.IDLE

    def read(self, query: Statement) -> list[Any]:
        if self.is_pooled or self.queued:
            return self._pipeline.rows(self._run([query], not self.in_turn, self.silence))
        return self._read_alone(query)

    def send(self, statements: Sequence[Statement], *, commit: bool, is_long: bool = False) -> None:
        """One round trip, in the open transaction or a new one. A long one is awaited without a limit."""
        self._run(statements, commit, None if is_long else self.silence)

    @contextmanager
    def lent(self) -> Iterator[psycopg.Connection[Any]]:
        """The driver, for a host's own SQL, in a transaction that lasts until a `send` commits it."""
        driver = self.driver
        self.send([*_HOSTS_SETTINGS, _GUARD], commit=False)
        driver.row_factory, driver.cursor_factory = (
            tuple_row,
            _LentPostgresCursor,
        )  # an earlier host may have chosen others
        with driver.transaction():  # within it, psycopg refuses to commit
            try:
                yield driver
            finally:
                driver.cursor_factory = psycopg.Cursor
                if driver.lock.locked():  # by a stream of rows that is half read, and would be awaited for ever
                    driver.close()
            _check_transaction(driver)
        driver.prepare_threshold = None
        self.queued = [_END_GUARD, *([] if self.is_pooled else _RESETS), self._settings]

    def end_transaction(self) -> None:
        """Undoes what is not committed. A connection that can't is closed."""
        self.queued, self.in_turn = [], False
        if not self.is_idle:
            with suppress(psycopg.Error):
                self._pipeline.run([_ROLLBACK], self.silence)
            if not self.is_idle:
                self.driver.close()

    def _read_alone(self, query: Statement) -> list[Any]:
        return self._pipeline.rows(self._pipeline.run([query], self.silence)[0])

    def _run(self, statements: Sequence[Statement], commit: bool, silence: float | None) -> PGresult:
        """The result of the last of the statements."""
        batch, self.queued = [*self.queued, *statements, *([_COMMIT] if commit else [])], []
        if self.is_idle:
            batch[:0] = [_BEGIN, self._settings] if self.is_pooled else [_BEGIN]
        self._warned_by.clear()
        results = self._pipeline.run(batch, silence)
        if "SyncRepWaitForLSN" in self._warned_by:
            raise UnreplicatedError("the commit has not reached the synchronous standby")
        return results[-2 if commit and statements else -1]


class ConnectionPool:
    """Connects in the caller's thread, so that a failure says why, and many connections can be made at once."""

    def __init__(self, options: dict[str, Any], settings: Settings, label: str) -> None:
        self._options, self._settings, self._label = options, settings, label
        self.is_pooled = self.has_met_primary = False
        # Whether a standby is only a stopgap. It is so once the engine has met the primary, or has tried to write.
        self.wants_primary = False
        self.start_afresh()

    def start_afresh(self) -> None:
        """Also for the child of a fork, which must neither use its parent's connections nor close them."""
        self._idle: list[PostgresConnection] = []
        self._lock, self._queue = Lock(), Lock()
        self._places = Semaphore(self._settings.pool_size)
        self._held = local()

    @contextmanager
    def connection(self, silence: float) -> Iterator[PostgresConnection]:
        """Within another such block, a thread gets the same connection, unless that one has broken."""
        outer: list[PostgresConnection] | None = getattr(self._held, "connections", None)
        if outer is None:
            self._take_place(silence)
        held = self._held.connections = [] if outer is None else outer
        try:
            if not held or held[-1].driver.closed:
                held.append(self._idle_or_new(silence))
            held[-1].silence = silence
            yield held[-1]
        except BaseException:
            if held:
                held[-1].end_transaction()
            raise
        finally:
            if outer is None:
                self._held.connections = None
                self._give_back(held)

    @contextmanager
    def own_connection(self, silence: float) -> Iterator[PostgresConnection]:
        """One that no other call shares, and that takes no place in the pool: its holder may call the store."""
        connection = self._idle_or_new(silence)
        connection.silence = silence
        try:
            yield connection
        finally:
            self._keep(connection)

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Within it, this thread's calls get another connection, and can't end the transaction of the one it holds."""
        held, self._held.connections = self._held.connections, None
        try:
            yield
        finally:
            self._held.connections = held

    def close_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for connection in idle:
            connection.driver.close()

    def _take_place(self, patience: float) -> None:
        began = time.monotonic()
        with self._queue:  # or a thread that gives its place back would take it again, ahead of those that wait
            if not self._places.acquire(timeout=max(began + patience - time.monotonic(), 0)):
                raise UnavailableError(f"every connection to {self._label} is busy")

    def _idle_or_new(self, silence: float) -> PostgresConnection:
        with self._lock:
            while self._idle:
                last = self._idle.pop()  # the last used, so that spare ones grow old
                if not (
                    last.is_read_only and self.wants_primary and last.opened + _LONGEST_ON_STANDBY < time.monotonic()
                ):
                    return last
                last.driver.close()
        new = PostgresConnection(self._options, self._settings, silence)
        if new.is_read_only and self.wants_primary and "target_session_attrs" not in self._options:
            with suppress(psycopg.OperationalError):  # another of the URL's hosts or addresses may be the primary
                primary = PostgresConnection(
                    self._options | {"target_session_attrs": "read-write"}, self._settings, silence
                )
                new.driver.close()
                new = primary
        self.is_pooled = new.is_pooled
        if not new.is_read_only:
            self.has_met_primary = self.wants_primary = True
        return new

    def _give_back(self, held: list[PostgresConnection]) -> None:
        try:
            for connection in held:
                self._keep(connection)
        finally:
            self._places.release()

    def _keep(self, connection: PostgresConnection) -> None:
        connection.end_transaction()
        if not connection.driver.closed:
            connection.idle_since = time.monotonic()
            with self._lock:
                self._idle.append(connection)
                if connection.idle_since - self._idle[0].idle_since > _LONGEST_IDLE:
                    self._idle.pop(0).driver.close()

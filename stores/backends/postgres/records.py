"""A store's records in one PostgreSQL table."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import psycopg

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores.backends import processes
from delvelog.stores.backends.postgres.connections import ConnectionPool, Settings, read_url
from delvelog.stores.backends.postgres.pipeline import Statement
from delvelog.stores.backends.postgres.server import Server
from delvelog.stores.backends.postgres.statements import Statements
from delvelog.stores.backends.postgres.table import TABLE, prepare_table
from delvelog.stores.backends.postgres.writes import Writes
from delvelog.stores.backends.records import (
    TAKEN,
    Anchor,
    Meanwhile,
    Numbered,
    RecordKey,
    RecordRow,
    Records,
    SqlDialect,
    UnavailableError,
    Write,
    fault,
)

_VIOLATIONS = (psycopg.errors.UniqueViolation, psycopg.errors.NotNullViolation)


class PostgresRecords(Records):
    commits_in_order, has_connection = False, True

    def __init__(self, url: str, schema: str | None, settings: Settings) -> None:
        options = read_url(url)
        place = ":".join(options[key] for key in ("host", "port") if key in options)
        label = f"the PostgreSQL store {place}/{options.get('dbname', '')}"
        super().__init__(label, [options.get("password", ""), options.get("sslpassword", "")])
        self.lock_timeout = settings.lock_timeout
        self._pool = ConnectionPool(options, settings, label)
        self._server = Server(self._pool, settings, label, self._secrets, self.check_open)
        try:
            with self._pool.connection(self._server.longest_silence):
                pass  # a wrong address is reported at once, and only a server that has answered is waited for
            schema = self._server.persist(partial(prepare_table, schema=schema))
        except UnavailableError:
            self._pool.close_idle()
            raise
        except Exception as error:
            self._pool.close_idle()
            raise fault(label, error, self._secrets) from None
        self._sql = Statements(schema)
        self._writes = Writes(self._server, self._sql, self.call)
        self.dialect = SqlDialect(f'"{schema}".', "%s", "SELECT 1 WHERE to_regclass(?) IS NOT NULL")
        weakref.finalize(self, self._pool.close_idle)
        processes.watch(self)

    def write(self, write: Write) -> None:
        self._writes.write(write)

    def wait_for_replicas(self) -> None:
        self._writes.wait_for_replicas()

    def select(self, stream: str, start: int, limit: int) -> list[bytes]:
        return [state for (state,) in self._read(self._sql.select(stream, start, limit))]

    def scan(self, stream: str, start: int, limit: int) -> list[RecordRow]:
        return self._read(self._sql.scan(stream, start, limit))

    def since(self, anchor: Anchor, also: str | None) -> tuple[list[bytes], bytes | None] | None:
        states = dict(self._read(self._sql.since(anchor, also)))
        found = states.pop(-1, None)
        return (list(states.values()), found) if states.pop(anchor.version, None) == anchor.hash else None

    def latest(self, places: Sequence[RecordKey], size: int | None = None) -> list[RecordRow | None]:
        rows: list[RecordRow | None] = [None] * len(places)
        for number, version, state in self._read(self._sql.latest(places, size)) if places else ():
            rows[number - 1] = version, state
        return rows

    def last_position(self) -> int:
        return int(self._read(self._sql.last_position())[0][0])

    def present(self) -> tuple[int, object]:
        [(last, edition)] = self._read(self._sql.present())
        return last, edition

    def between(self, after: int, stop: int, limit: int, known: int = 0) -> list[Numbered]:
        return self._read(self._sql.between(after, stop, limit, known))

    def writers(self) -> set[str]:
        """It takes no lock, so no writer ever waits for a reader of the feed."""
        [(is_standby, writers)] = self._read(self._sql.writers())
        if is_standby:
            kind = UnavailableError if self._pool.has_met_primary else StoreError
            raise kind(f"{self.label} is a standby, which can't tell what is yet to commit: read the primary's feed")
        return set(writers)

    def end_frozen_writers(self) -> None:
        self._server.end_frozen_writers()

    @contextmanager
    def turn(self, stream: str, meanwhile: Meanwhile = None) -> Iterator[None]:
        with ExitStack() as stack:
            with suppress(psycopg.Error):  # the read that follows will wait for the server
                connection = stack.enter_context(self._pool.connection(self._server.longest_silence))
                connection.queued, connection.in_turn = [self._sql.lock(stream)], True
            yield
        if self.closed:
            self._release()

    @contextmanager
    def transaction(self, subject: str = "") -> Iterator[Any]:
        self.check_open()
        connection = None
        try:
            with self._pool.own_connection(self._server.longest_silence) as connection:
                connection.queued = [self._sql.lock(subject)]
                with connection.lent() as db:
                    yield db
                connection.send([], commit=True)
        except psycopg.Error as error:
            if connection and not connection.driver.closed and not self._is_ours(error):
                raise
            self._pool.close_idle()
            raise UnavailableError(str(fault(self.label, error, self._secrets))) from None
        finally:
            if self.closed:
                self._release()

    def _is_ours(self, error: psycopg.Error) -> bool:
        """Whether it comes of the store's state, and not of the host's SQL."""
        return self._server.is_worth_retrying(error, is_first=False) or isinstance(
            error, psycopg.errors.LockNotAvailable
        )

    def explain(self, error: Exception) -> StoreError:
        if isinstance(error, _VIOLATIONS) and error.diag.table_name == TABLE:  # and not a host's, which was deferred
            return ConflictError(TAKEN)
        if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
            return StoreError(f"{self.label} is a standby, or is read-only")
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
        return self.call(self._server.persist, lambda connection: connection.read(query))

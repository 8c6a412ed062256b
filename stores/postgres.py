"""A store in one PostgreSQL table."""

import logging
import re
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import psycopg
from eventsourcing.persistence import InterfaceError, OperationalError
from eventsourcing.utils import retry
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row, scalar_row
from psycopg.sql import SQL, Identifier
from psycopg_pool import PoolTimeout

from delvelog.domain.base.errors import StoreError
from delvelog.stores import processes
from delvelog.stores.layout import Record
from delvelog.stores.records import Records, fault

# Importing the recorders silences the host's psycopg loggers.
_levels = {logger: logger.level for logger in map(logging.getLogger, ("psycopg", "psycopg.pool"))}
from eventsourcing.postgres import ConnectionPool, PostgresApplicationRecorder, PostgresDatastore  # noqa: E402

for _logger, _level in _levels.items():
    _logger.setLevel(_level)

TABLE = "delvelog_events"

_ATTEMPTS = 10  # the recorder makes as many, so each has a tenth of the time
_PAUSE = 0.2  # and waits this long between them
_POOL_PATIENCE = 0.3  # for each attempt; a slow connection is still made in the background
_CREATION_LOCK = int.from_bytes(b"delvelog")
_LARGEST_INSERT = 2000  # more records than this are streamed with COPY
_DEFAULTS = {
    "connect_timeout": "5",
    "fallback_application_name": "delvelog",
    # A server that vanishes without a word is otherwise awaited for hours.
    "keepalives_idle": "5",
    "keepalives_interval": "1",
    "keepalives_count": "5",
    "tcp_user_timeout": "10000",
}


class PostgresRecords(Records):
    recorder: PostgresApplicationRecorder

    def __init__(self, url: str, schema: str | None, lock_timeout: float, pool_size: int) -> None:
        options: dict[str, Any] = _DEFAULTS | _options(url)
        place = ":".join(options[key] for key in ("host", "port") if key in options)
        label = f"the PostgreSQL store {place}/{options.get('dbname', '')}"
        secrets = [options.get("password", ""), options.get("sslpassword", "")]
        self._lock_timeout = lock_timeout
        datastore = None
        try:
            # The pool only ever says that it "couldn't get a connection"; this one says why.
            with psycopg.connect(autocommit=True, row_factory=scalar_row, **options) as connection:
                schema = schema or connection.execute("SELECT current_schema()").fetchone()
                if not schema:
                    raise StoreError("no schema on the search path exists; name one with ?schema=")
                if not re.fullmatch("[a-z_][a-z0-9_]{0,62}", schema):  # the recorder does not always quote it
                    raise StoreError("a schema's name is at most 63 small letters, digits and underscores")
                datastore = _Datastore(options, schema, lock_timeout, pool_size)
                self._table = Identifier(datastore.schema, TABLE)
                recorder = self._prepare(connection, datastore)
        except Exception as error:
            if datastore:
                datastore.close()
            raise fault(label, error, secrets) from None
        self._datastore = datastore
        datastore.pool.timeout = _POOL_PATIENCE
        super().__init__(recorder, label, datastore.close, secrets)
        weakref.finalize(self, datastore.close)  # left to its own `__del__`, an exit prints a traceback
        processes.watch(self)
        self._select = SQL(
            "SELECT state FROM {} WHERE originator_id = %s AND originator_version >= %s"
            " ORDER BY originator_version LIMIT %s"
        ).format(self._table)

    def select(self, stream: str, start: int, limit: int) -> list[bytes]:
        lines: list[bytes] = self.call(self._fetch, stream, start, limit)
        return lines

    def explain(self, error: Exception) -> StoreError:
        if isinstance(error.__cause__, PoolTimeout):
            return StoreError(f"{self.label} can't be reached, or every connection to it is busy")
        return super().explain(error)

    def before_fork(self) -> None:
        pass

    def after_fork(self, in_child: bool) -> None:
        if in_child:  # the pool's sockets are the parent's, and its threads are gone
            self._calls = 0
            self._datastore.renew_pool()

    @retry((InterfaceError, OperationalError), max_attempts=_ATTEMPTS, wait=_PAUSE)
    def _fetch(self, stream: str, start: int, limit: int) -> list[bytes]:
        with self.recorder.datastore.get_connection() as connection:
            cursor = connection.cursor(binary=True, row_factory=scalar_row)
            return cursor.execute(self._select, (stream, start, limit), prepare=True).fetchall()

    def _write(self, records: Iterable[Record]) -> None:
        rest = iter(records)
        first = list(islice(rest, _LARGEST_INSERT))
        if len(first) < _LARGEST_INSERT:
            return super()._write(first)
        statement = SQL("COPY {} (originator_id, originator_version, topic, state) FROM STDIN").format(self._table)
        with self.recorder.datastore.transaction(commit=True) as cursor:
            cursor.execute(SQL("SET LOCAL lock_timeout = {}").format(f"{self._lock_timeout}s"))
            cursor.execute(SQL("LOCK TABLE {} IN EXCLUSIVE MODE").format(self._table))  # keeps the feed in order
            with cursor.copy(statement) as copy:
                for record in chain(first, rest):
                    copy.write_row((record.originator_id, record.originator_version, record.topic, record.state))
        return None

    def _prepare(
        self, connection: psycopg.Connection[Any], datastore: PostgresDatastore
    ) -> PostgresApplicationRecorder:
        """Creates only what is missing, so that a role with no right to create can open an existing store."""

        def exists(function: str, name: Identifier) -> bool:
            query = SQL("SELECT {}(%s) IS NOT NULL").format(Identifier(function))
            return bool(connection.execute(query, [name.as_string()]).fetchone())

        if exists("to_regclass", self._table):
            return PostgresApplicationRecorder(datastore, events_table_name=TABLE)
        connection.execute(SQL("SET lock_timeout = {}").format(f"{self._lock_timeout}s"))
        connection.execute("SELECT pg_advisory_lock(%s)", [_CREATION_LOCK])  # until this connection closes
        if not exists("to_regnamespace", Identifier(datastore.schema)):
            connection.execute(SQL("CREATE SCHEMA {}").format(Identifier(datastore.schema)))
        recorder = PostgresApplicationRecorder(datastore, events_table_name=TABLE)
        if not exists("to_regclass", self._table):
            # The function has one name for every table in a schema: ours would take over the host's writes.
            recorder.sql_create_statements.remove(recorder.sql_create_pg_function_insert_events)
            recorder.create_table()
        return recorder


def _options(url: str) -> dict[str, Any]:
    # A bare `@` or `/` in a password would spill part of it into the host or the database, which messages name.
    # libpq's own complaints quote the whole URL.
    with suppress(psycopg.Error, ValueError):
        options = conninfo_to_dict(url)
        if not any("@" in str(options.get(key, "")) for key in ("host", "port", "dbname")):
            return options
    raise StoreError(
        "the PostgreSQL URL can't be read: check its parameters, and percent-encode any of @ / ? % in the password"
    )


class _Datastore(PostgresDatastore):
    def __init__(self, options: dict[str, Any], schema: str, lock_timeout: float, pool_size: int) -> None:
        # It has no place for a URL, so the pool is replaced. A frozen worker must not keep the table's lock.
        super().__init__("", "", "", "", "", schema=schema, idle_in_transaction_session_timeout=max(lock_timeout, 5))
        self.lock_timeout = round(max(lock_timeout / _ATTEMPTS - _PAUSE, 0.001), 3)  # type: ignore[assignment]
        self._options, self._pool_size = options, pool_size
        self.renew_pool(patience=5)

    def renew_pool(self, patience: float = _POOL_PATIENCE) -> None:
        self.pool = ConnectionPool(
            kwargs=self._options | {"row_factory": dict_row},
            min_size=1,
            max_size=self._pool_size,
            open=False,
            configure=self.after_connect_func(),
            timeout=patience,
            reconnect_timeout=1,  # or it backs off for minutes, and misses the server's return
        )

    def after_connect_func(self) -> Callable[[psycopg.Connection[Any]], None]:
        usual = super().after_connect_func()

        def after_connect(connection: psycopg.Connection[Any]) -> None:
            usual(connection)
            # A planner that takes a long session for a short one sorts the whole of it for every page.
            # That makes the few needed sorts look so dear that they would be compiled, for half a second each.
            connection.execute("SET enable_sort = off; SET jit = off")

        return after_connect

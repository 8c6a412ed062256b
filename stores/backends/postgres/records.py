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
from delvelog.stores.backends.deadlines import Setback, deadline
from delvelog.stores.backends.postgres.connections import Connection, Pool, Settings, read_url
from delvelog.stores.backends.postgres.pipeline import SilenceError, Statement
from delvelog.stores.backends.postgres.statements import Statements
from delvelog.stores.backends.postgres.table import prepare_table
from delvelog.stores.backends.records import (
    TAKEN,
    UNKNOWN,
    Anchor,
    Dialect,
    Meanwhile,
    Numbered,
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
# After a failed attempt PgBouncer makes no other for 15 seconds (`server_login_retry`), and its clients wait.
POOLED_PATIENCE = 20.0
# Seconds that an answer is awaited, at least, and beyond the server's own wait for a lock.
_GRACE = 2.0
_LONGEST_PAUSE = 0.2
_LARGEST_INSERT = 1000  # more records than this are streamed with COPY
# A lost connection, a server that stops or starts, a deadlock, too many clients, and a transaction left idle.
_PASSING = ("08", "57P", "40", "53300", "25P03")

_log = logging.getLogger("delvelog.stores")


class PostgresRecords(Records):
    commits_in_order, has_connection = False, True

    def __init__(self, url: str, schema: str | None, settings: Settings) -> None:
        options = read_url(url)
        place = ":".join(options[key] for key in ("host", "port") if key in options)
        label = f"the PostgreSQL store {place}/{options.get('dbname', '')}"
        super().__init__(label, [options.get("password", ""), options.get("sslpassword", "")])
        self.lock_timeout = settings.lock_timeout
        self._settings, self._pool = settings, Pool(options, settings, label)
        self._setback: Setback | None = None
        # What begins each write, besides its lock.
        self._preamble: list[Statement] = []
        try:
            with self._pool.connection(self._longest_silence) as connection:
                schema = prepare_table(connection, schema)
        except Exception as error:
            self._pool.close_idle()
            raise fault(label, error, self._secrets) from None
        self._sql = Statements(schema)
        self.dialect = Dialect(f'"{schema}".', "%s", "SELECT 1 WHERE to_regclass(?) IS NOT NULL")
        weakref.finalize(self, self._pool.close_idle)
        processes.watch(self)

    def write(self, write: Write) -> None:
        first, in_doubt = marked(write.records[0]), False

        def attempt(connection: Connection) -> None:
            nonlocal in_doubt
            try:
                self._in_order(connection, lambda: self._send(connection, first, write))
            except psycopg.Error as error:
                in_doubt = in_doubt or _passes(error)
                raise

        try:
            self.call(self._persist, attempt)
        except ConflictError:
            if not in_doubt or not self._was_stored(first):
                raise
        except StoreError as error:
            if in_doubt or isinstance(error, _UnreachableError):
                raise _unknown(error) from None
            raise
        finally:
            if write.blank:
                write.note_blanking()

    def wait_for_replicas(self) -> None:
        def attempt(connection: Connection) -> None:
            connection.in_turn = False
            self._in_order(connection, lambda: connection.send([*self._preamble, self._sql.barrier()], commit=True))

        if self._pool.has_met_primary:
            self.call(self._persist, attempt)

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
        with suppress(psycopg.Error, StoreError), self._pool.connection(_GRACE) as connection:
            connection.read(self._sql.end_frozen_writers(self._settings.idle_timeout))

    @contextmanager
    def turn(self, stream: str, meanwhile: Meanwhile = None) -> Iterator[None]:
        with ExitStack() as stack:
            with suppress(psycopg.Error):  # the read that follows will wait for the server
                connection = stack.enter_context(self._pool.connection(self._longest_silence))
                connection.queued, connection.in_turn = [self._sql.lock(stream)], True
            yield
        if self.closed:
            self._release()

    @contextmanager
    def transaction(self, subject: str = "") -> Iterator[Any]:
        self.check_open()
        connection = None
        try:
            with self._pool.own_connection(self._longest_silence) as connection:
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
        return self._is_worth_retrying(error, is_first=False) or isinstance(error, psycopg.errors.LockNotAvailable)

    def explain(self, error: Exception) -> StoreError:
        if isinstance(error, psycopg.errors.UniqueViolation | psycopg.errors.NotNullViolation):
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
        return self.call(self._persist, lambda connection: connection.read(query))

    @property
    def _patience(self) -> float:
        return max(PATIENCE, POOLED_PATIENCE) if self._pool.is_pooled else PATIENCE

    @property
    def _longest_silence(self) -> float:
        return max(self._patience, self.lock_timeout + _GRACE)

    def _persist(self, work: Callable[[Connection], T]) -> T:
        """Tries until the call's deadline, for as long as the fault is one that passes."""
        silence = max(deadline(self._longest_silence, self._setback) - time.monotonic(), _GRACE)
        give_up, pause = None, 0.0
        while True:
            try:
                with self._pool.connection(silence) as connection:
                    result = work(connection)
                self._setback = None
                return result
            except psycopg.Error as error:
                if not self._is_worth_retrying(error, is_first=give_up is None):
                    raise
                cause = _UnreachableError(str(fault(f"{self.label} can't be reached", error, self._secrets)))
                was_silent = isinstance(error, SilenceError)
            if give_up is None:
                self._pool.close_idle()  # after a restart, every one of them is dead
                if not was_silent:
                    give_up = deadline(self._patience, self._setback)
                    if not self._setback:
                        _log.warning("%s; trying again", cause)
            if give_up is None or was_silent or time.monotonic() > give_up:
                self._setback = Setback.of(cause)
                raise cause
            time.sleep(pause)
            pause = min(2 * pause + 0.005, _LONGEST_PAUSE)
            silence = max(give_up + _GRACE - time.monotonic(), _GRACE)
            self.check_open()

    def _is_worth_retrying(self, error: psycopg.Error, is_first: bool) -> bool:
        if isinstance(error, psycopg.errors.LockNotAvailable):
            self.end_frozen_writers()
        if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
            self._pool.wants_primary = True
            return is_first or self._pool.has_met_primary
        return _passes(error)

    def _in_order(self, connection: Connection, send: Callable[[], None]) -> None:
        """Mends a sequence that gives too low a position: logical replication leaves one behind, and so does CACHE."""
        for mended in (False, True):
            try:
                send()
                return
            except psycopg.errors.ReadOnlySqlTransaction:
                connection.driver.close()  # the next one may reach the primary
                raise
            except (psycopg.errors.DivisionByZero, psycopg.errors.UniqueViolation) as error:
                if error.sqlstate == "23505" and "notification_id" not in (error.diag.constraint_name or ""):
                    raise
                if mended:
                    raise StoreError(f"{self.label} has a sequence that does not give rising positions") from None
            connection.end_transaction()
            if connection.read(self._sql.sequence_cache()) != [(1,)]:
                self._preamble = [self._sql.fresh_positions]
            mending = [self._sql.lock("sequence"), self._sql.fresh_positions, self._sql.advance_sequence()]
            connection.send(mending, commit=True, is_long=True)

    def _send(self, connection: Connection, first: Record, write: Write) -> None:
        """One round trip, unless the records are very many, or others are blanked."""
        rest = chain(write.records[1:], write.bulk() if write.bulk else ())
        records = [first, *islice(rest, _LARGEST_INSERT - 1)]
        locks = list(map(self._sql.lock, sorted({each.stream for each in write.anchors} or [first.stream])))
        opening = [*self._preamble, *locks, self._sql.insert(records, write.anchors)]
        if write.before_commit:
            connection.queued, connection.in_turn = [*connection.queued, *locks], True
            if connection.read(self._sql.would_fit(first, write.anchors)) != [(True,)]:
                raise ConflictError(TAKEN)
            self._call_host(connection, write.before_commit)
        connection.in_turn = False
        if len(records) == _LARGEST_INSERT:
            self._send_many(connection, opening, rest, self._sql.finish(write))
        elif write.blank or write.discard:
            connection.send(locks, commit=False)
            connection.send([*opening, *self._sql.finish(write)], commit=True, is_long=True)
        else:
            connection.send([*opening, *self._sql.finish(write)], commit=True)

    def _call_host(self, connection: Connection, before_commit: Callable[[Any], object]) -> None:
        """It runs before the INSERT, so however long it takes, it holds no position at which readers would wait."""
        began, limit = time.monotonic(), self._settings.idle_timeout
        try:
            with connection.lent() as db, self._pool.set_aside():
                before_commit(db)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:
            if not connection.driver.broken:
                raise
        if connection.driver.closed:
            if time.monotonic() - began > limit:
                raise StoreError(f"`before_commit` lost its connection, as it does after {limit:g} idle seconds")
            raise psycopg.OperationalError("the connection was lost during `before_commit`")

    def _send_many(
        self, connection: Connection, opening: list[Statement], rest: Iterator[Record], finish: list[Statement]
    ) -> None:
        if connection.read(self._sql.may_stage) == [(True,)]:
            connection.send([self._sql.staging], commit=False)
            with connection.driver.cursor().copy(self._sql.copy) as copy:
                for number, record in enumerate(rest):
                    copy.write_row((number, *record))
            finish = [*opening, self._sql.unstaging, *finish]
        else:
            connection.send(opening, commit=False)
            while records := list(islice(rest, _LARGEST_INSERT)):
                connection.send([self._sql.insert(records)], commit=False)
        connection.send(finish, commit=True, is_long=True)

    def _was_stored(self, record: Record) -> bool:
        """A commit that was cut off may be on the primary alone."""
        try:
            if self._read(self._sql.topic(record)) != [(record.topic,)]:
                return False
            self.wait_for_replicas()
            if self._read(self._sql.topic(record)) != [(record.topic,)]:
                raise StoreError(f"{self.label} went back during a write")
        except StoreError as error:
            raise _unknown(error) from None
        return True


class _UnreachableError(UnavailableError):
    pass


def _unknown(error: StoreError) -> StoreError:
    kind = UnavailableError if isinstance(error, UnavailableError) else StoreError
    return kind(f"{str(error).removesuffix(f'; {UNKNOWN}')}; {UNKNOWN}")


def _passes(error: psycopg.Error) -> bool:
    return error.sqlstate.startswith(_PASSING) if error.sqlstate else isinstance(error, psycopg.OperationalError)

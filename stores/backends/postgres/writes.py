"""Storing a write once, whatever becomes of the connection, at positions that rise."""

import time
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

import psycopg

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores.backends.postgres.connections import PostgresConnection
from delvelog.stores.backends.postgres.pipeline import Statement
from delvelog.stores.backends.postgres.server import Server, UnreachableError, passes
from delvelog.stores.backends.postgres.statements import Statements
from delvelog.stores.backends.records import (
    TAKEN,
    UNKNOWN,
    UnavailableError,
    Write,
    marked,
)
from delvelog.stores.layout import Record

_LARGEST_INSERT = 1000  # more records than this are streamed with COPY


class Writes:
    def __init__(self, server: Server, sql: Statements, call: Callable[..., Any]) -> None:
        """`call` is the store's own, which turns the driver's errors into ours."""
        self._server, self._sql, self._call = server, sql, call
        # What begins each write, besides its lock.
        self._preamble: list[Statement] = []

    def write(self, write: Write) -> None:
        first, in_doubt = marked(write.records[0]), False

        def attempt(connection: PostgresConnection) -> None:
            nonlocal in_doubt
            try:
                self._in_order(connection, lambda: self._send(connection, first, write))
            except psycopg.Error as error:
                in_doubt = in_doubt or passes(error)
                raise

        try:
            self._call(self._server.persist, attempt)
        except ConflictError:
            if not in_doubt or not self._was_stored(first):
                raise
        except StoreError as error:
            if in_doubt or isinstance(error, UnreachableError):
                raise _unknown(error) from None
            raise
        finally:
            if write.blank:
                write.note_blanking()

    def wait_for_replicas(self) -> None:
        def attempt(connection: PostgresConnection) -> None:
            connection.in_turn = False
            self._in_order(connection, lambda: connection.send([*self._preamble, self._sql.barrier()], commit=True))

        if self._server.pool.has_met_primary:
            self._call(self._server.persist, attempt)

    def _in_order(self, connection: PostgresConnection, send: Callable[[], None]) -> None:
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
                    raise StoreError(
                        f"{self._server.label} has a sequence that does not give rising positions"
                    ) from None
            connection.end_transaction()
            if connection.read(self._sql.sequence_cache()) != [(1,)]:
                self._preamble = [self._sql.fresh_positions]
            mending = [self._sql.lock("sequence"), self._sql.fresh_positions, self._sql.advance_sequence()]
            connection.send(mending, commit=True, is_long=True)

    def _send(self, connection: PostgresConnection, first: Record, write: Write) -> None:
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

    def _call_host(self, connection: PostgresConnection, before_commit: Callable[[Any], object]) -> None:
        """It runs before the INSERT, so however long it takes, it holds no position at which readers would wait."""
        began, limit = time.monotonic(), self._server.settings.idle_timeout
        try:
            with connection.lent() as db, self._server.pool.set_aside():
                before_commit(db)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:
            if not connection.driver.broken:
                raise
        if connection.driver.closed:
            if not connection.driver.broken:
                raise StoreError("`before_commit` closed the store's connection, so nothing was stored")
            if time.monotonic() - began > limit:
                raise StoreError(f"`before_commit` lost its connection, as it does after {limit:g} idle seconds")
            raise psycopg.OperationalError("the connection was lost during `before_commit`")

    def _send_many(
        self, connection: PostgresConnection, opening: list[Statement], rest: Iterator[Record], finish: list[Statement]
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
            if not self._holds(record):
                return False
            self.wait_for_replicas()
            if not self._holds(record):
                raise StoreError(f"{self._server.label} went back during a write")
        except StoreError as error:
            raise _unknown(error) from None
        return True

    def _holds(self, record: Record) -> bool:
        query = self._sql.topic(record)
        return bool(self._call(self._server.persist, lambda connection: connection.read(query)) == [(record.topic,)])


def _unknown(error: StoreError) -> StoreError:
    kind = UnavailableError if isinstance(error, UnavailableError) else StoreError
    return kind(f"{str(error).removesuffix(f'; {UNKNOWN}')}; {UNKNOWN}")

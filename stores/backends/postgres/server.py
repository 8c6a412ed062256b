"""Reaching the server, through restarts and failovers, within a call's deadline."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

import psycopg

from delvelog.domain.base.errors import StoreError
from delvelog.stores.backends.deadlines import Setback, deadline
from delvelog.stores.backends.postgres.connections import ConnectionPool, PostgresConnection, Settings
from delvelog.stores.backends.postgres.pipeline import SilenceError
from delvelog.stores.backends.postgres.statements import end_frozen_writers
from delvelog.stores.backends.records import (
    UnavailableError,
    fault,
)

T = TypeVar("T")

# Seconds for which a call tries to reach the server.
PATIENCE = 8.0
# After a failed attempt PgBouncer makes no other for 15 seconds (`server_login_retry`), and its clients wait.
POOLED_PATIENCE = 20.0
# Seconds that an answer is awaited, at least, and beyond the server's own wait for a lock.
_GRACE = 2.0
_LONGEST_PAUSE = 0.2
# A lost connection, a server that stops or starts, a deadlock, too many clients, a transaction left idle, and a
# prepared statement that is gone.
_PASSING = ("08", "57P", "40", "53300", "25P03", "26000")

_log = logging.getLogger("delvelog.stores")


class UnreachableError(UnavailableError):
    """A call ran out of time."""


class Server:
    def __init__(
        self,
        pool: ConnectionPool,
        settings: Settings,
        label: str,
        secrets: Sequence[str],
        check_open: Callable[[], None],
    ) -> None:
        self.pool, self.settings, self.label = pool, settings, label
        self._secrets, self._check_open = secrets, check_open
        self._setback: Setback | None = None

    @property
    def _patience(self) -> float:
        return max(PATIENCE, POOLED_PATIENCE) if self.pool.is_pooled else PATIENCE

    @property
    def longest_silence(self) -> float:
        return max(self._patience, self.settings.lock_timeout + _GRACE)

    def persist(self, work: Callable[[PostgresConnection], T]) -> T:
        """Tries until the call's deadline, for as long as the fault is one that passes."""
        silence = max(deadline(self.longest_silence, self._setback) - time.monotonic(), _GRACE)
        give_up, pause = None, 0.0
        while True:
            try:
                with self.pool.connection(silence) as connection:
                    result = work(connection)
                self._setback = None
                return result
            except psycopg.Error as error:
                if not self.is_worth_retrying(error, is_first=give_up is None):
                    raise
                cause = UnreachableError(str(fault(f"{self.label} can't be reached", error, self._secrets)))
                was_silent = isinstance(error, SilenceError)
            if give_up is None:
                self.pool.close_idle()  # after a restart, every one of them is dead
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
            self._check_open()

    def is_worth_retrying(self, error: psycopg.Error, is_first: bool) -> bool:
        if isinstance(error, psycopg.errors.LockNotAvailable):
            self.end_frozen_writers()
        if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
            self.pool.wants_primary = True
            return is_first or self.pool.has_met_primary
        return passes(error)

    def end_frozen_writers(self) -> None:
        with suppress(psycopg.Error, StoreError), self.pool.connection(_GRACE) as connection:
            connection.read(end_frozen_writers(self.settings.idle_timeout))


def passes(error: psycopg.Error) -> bool:
    return error.sqlstate.startswith(_PASSING) if error.sqlstate else isinstance(error, psycopg.OperationalError)

"""A lock at which threads take turns."""

import time
from contextvars import Token
from threading import Lock, RLock
from typing import Any

from delvelog.stores.backends.deadlines import AHEAD, ARRIVED, Setback
from delvelog.stores.backends.records import UnavailableError


class FairLock:
    """Re-entrant. With a plain lock, a thread that lets go takes it again before any waiter has woken.

    If a holder gives up on the store, the time that the next one has waited counts towards its own deadline.
    """

    def __init__(self) -> None:
        self._lock, self._queue = RLock(), Lock()
        self._depth = 0
        self._setback: Setback | None = None
        self._tokens: list[Token[Any]] = []

    def __enter__(self) -> None:
        # The next in line holds `_queue` while it waits, so a free lock with a held queue is already promised.
        if self._lock.acquire(False):
            if not self._queue.locked() or self._depth:
                self._depth += 1
                if self._setback and self._depth == 1:
                    self._tokens = [AHEAD.set(self._setback)]
                return
            self._lock.release()
        arrived = ARRIVED.get() or time.monotonic()
        with self._queue:
            self._lock.acquire()
        self._depth = 1
        if self._setback:
            self._tokens = [AHEAD.set(self._setback), ARRIVED.set(arrived)]

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._depth -= 1
        if (error or self._setback) and not self._depth:
            while self._tokens:
                token = self._tokens.pop()
                token.var.reset(token)
            self._setback = Setback.of(error) if isinstance(error, UnavailableError) else None
        self._lock.release()

    def is_held(self) -> bool:
        return self._depth > 0

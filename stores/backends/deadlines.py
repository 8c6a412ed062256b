"""One deadline for each call, however many calls it queues behind.

Calls wait in line for a session, or for a thread. If the store is down, each would then try for its full time, and the
tenth would fail after ten times the limit. So a call that waited behind a failure counts its time from its arrival.
"""

import time
from contextvars import ContextVar
from copy import copy
from typing import NamedTuple

from delvelog.domain.base.errors import StoreError


class Setback(NamedTuple):
    """A call gave up on the store at this time."""

    at: float
    error: StoreError

    @classmethod
    def of(cls, error: StoreError) -> "Setback":
        return cls(time.monotonic(), copy(error))  # the copy keeps no traceback alive


# When the current call began to wait in line, if it did.
ARRIVED: ContextVar[float | None] = ContextVar("delvelog.arrived", default=None)
# The failure of the call that was ahead of it at its session's lock.
AHEAD: ContextVar[Setback | None] = ContextVar("delvelog.ahead", default=None)


def deadline(patience: float, setback: Setback | None = None) -> float:
    """When the current call gives up. If that time has passed in a queue, it fails as the call ahead of it did."""
    now, arrived, setback = time.monotonic(), ARRIVED.get(), AHEAD.get() or setback
    if arrived is None or setback is None or setback.at < arrived:
        return now + patience
    if arrived + patience <= now:
        raise copy(setback.error)
    return arrived + patience

"""A queue of the processes that wait for a SQLite file, so that they go in order and only the first of them polls.

It only makes them fair. SQLite's own lock keeps them safe, so whoever can't have a place goes without one.
"""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from threading import Thread

if sys.platform != "win32":
    import fcntl

# The queues that this thread is in.
_places: ContextVar[tuple[str, ...]] = ContextVar("places", default=())


@contextmanager
def queued(path: str, patience: float) -> Iterator[bool]:
    """Waits that long to be first, and says whether it is. Closing a file drops the locks that SQLite holds on it in
    this process, so `path` must be one that SQLite never locks."""
    if path in _places.get():  # it would wait behind itself
        yield True
        return
    with ExitStack() as stack:
        stack.callback(_places.reset, _places.set((*_places.get(), path)))
        place: Future[bool] = Future()
        if sys.platform != "win32":
            with suppress(OSError):
                file = os.open(path, os.O_RDONLY)
                stack.callback(place.add_done_callback, lambda _: _leave(file))
                Thread(target=_wait, args=[file, place], name="delvelog-queue", daemon=True).start()
                wait([place], patience)  # `flock` itself has no time-out
        yield place.done() and place.result()


def has_waiters(path: str) -> bool:
    if sys.platform == "win32":
        return False
    file = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        _leave(file)
    return False


def _wait(file: int, place: Future[bool]) -> None:
    try:
        fcntl.flock(file, fcntl.LOCK_EX)
    except OSError:
        place.set_result(False)
    else:
        place.set_result(True)


def _leave(file: int) -> None:
    with suppress(OSError):
        fcntl.flock(file, fcntl.LOCK_UN)  # closing is not enough, since the child of a fork may have it open too
    os.close(file)

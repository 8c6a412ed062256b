"""A lock at which threads take turns."""

from threading import Lock, RLock


class FairLock:
    """Re-entrant. With a plain lock, a thread that lets go takes it again before any waiter has woken."""

    def __init__(self) -> None:
        self._lock, self._queue = RLock(), Lock()
        self._depth = 0

    def __enter__(self) -> None:
        # A free lock is the next in line's, if there is one. It waits with the queue in its hand.
        if self._lock.acquire(False):
            if not self._queue.locked() or self._depth:
                self._depth += 1
                return
            self._lock.release()
        with self._queue:
            self._lock.acquire()
        self._depth = 1

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        self._lock.release()

    def is_held(self) -> bool:
        return self._depth > 0

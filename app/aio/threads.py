"""Running an engine's blocking calls off the event loop, and hearing from its poller."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from delvelog.sessions.followers import Follower
from delvelog.stores.backends import processes
from delvelog.stores.backends.deadlines import ARRIVED

T = TypeVar("T")

MOST_THREADS = 64
# Calls on one session mostly wait for each other, so a busy one must not take every thread.
MOST_THREADS_A_SESSION = 4


class Threads:
    """An engine's own, so that it neither fills the loop's default executor nor waits behind the host's work there."""

    def __init__(self) -> None:
        self._start_afresh()
        processes.reset_in_child(self, Threads._start_afresh)

    def _start_afresh(self) -> None:
        """The child of a fork has none of its parent's threads."""
        self._calls: ThreadPoolExecutor | None = ThreadPoolExecutor(MOST_THREADS, "delvelog")
        self._followers: ThreadPoolExecutor | None = ThreadPoolExecutor(1, "delvelog-followers")
        self._shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._alarms: WeakValueDictionary[asyncio.AbstractEventLoop, _Alarm] = WeakValueDictionary()

    async def run(self, call: Callable[[], T], session: str | None = None) -> T:
        """Cancelled, a call that has not begun never runs, and one that has begun runs to its end."""
        loop, context = asyncio.get_running_loop(), copy_context()
        context.run(ARRIVED.set, time.monotonic())
        if session is None:
            return await loop.run_in_executor(self._calls, context.run, call)
        share = self._shares.setdefault(session, asyncio.Semaphore(MOST_THREADS_A_SESSION))
        await share.acquire()
        if not self._calls:
            share.release()
            return await self.run(call)
        # The place is given back with the thread. A caller that timed out has left, but its call may still be stuck.
        running = self._calls.submit(context.run, call)
        running.add_done_callback(lambda _: _call_from_thread(loop, share.release))
        return await asyncio.wrap_future(running)

    async def follow(self, follower: Follower[T]) -> AsyncGenerator[T, None]:
        """A follower that has caught up needs no thread."""
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        follower.inbox.wake = partial(self._alarms.setdefault(loop, _Alarm(loop)).ring, woken)
        try:
            while not follower.poller.closed:
                if follower.inbox.behind:
                    await loop.run_in_executor(self._followers, follower.catch_up)
                for item in follower.take():
                    yield item
                woken.clear()
                await (woken.wait() if follower.must_wait else asyncio.sleep(0))
        finally:
            follower.poller.remove(follower.inbox)

    def close(self) -> None:
        """Later calls go to the loop's default executor, where the engine tells them that it is closed."""
        for executor in filter(None, (self._calls, self._followers)):
            executor.shutdown(wait=False)
        self._calls = self._followers = None


def _call_from_thread(loop: asyncio.AbstractEventLoop, call: Callable[[], object]) -> None:
    with suppress(RuntimeError):  # the loop is closed
        loop.call_soon_threadsafe(call)


class _Alarm:
    """Sets events from another thread. It wakes the loop once for all that are due, not once for each."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._due: deque[asyncio.Event] = deque()
        self._is_scheduled = False

    def ring(self, event: asyncio.Event) -> None:
        self._due.append(event)
        if not self._is_scheduled:
            self._is_scheduled = True
            _call_from_thread(self._loop, self._set_all)

    def _set_all(self) -> None:
        self._is_scheduled = False
        while self._due:
            self._due.popleft().set()

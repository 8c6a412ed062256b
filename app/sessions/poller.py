"""The one thread that watches an engine's store. It runs while the engine has followers."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from threading import Lock, Thread
from typing import NamedTuple

from delvelog.domain.base.errors import LogError
from delvelog.domain.entry import EraseValues
from delvelog.sessions.feed import FeedItem, feed_items
from delvelog.stores.backends import processes
from delvelog.stores.backends.records import UnavailableError
from delvelog.stores.feed import FeedPage, FeedReader
from delvelog.stores.layout import ENTRY, stream_id
from delvelog.stores.store import Store

POLL_SECONDS = 0.025
_PAUSE_AFTER_A_FAULT = 0.25
# An inbox that would hold more than about this is emptied, and its follower is behind.
_MOST_PARCELS, _MOST_ITEMS = 256, 4000

_log = logging.getLogger("delvelog.following")


class Parcel(NamedTuple):
    """What a follower wants of all that lies at `after < position <= through`."""

    after: int
    through: int
    items: list[FeedItem | LogError]


class Inbox:
    def __init__(self, stream: str | None) -> None:
        # The session's that it is for, or None for the whole feed.
        self.stream = stream
        self.parcels: deque[Parcel] = deque()
        self.behind, self.has_left = True, False
        # It is called in the poller's thread, and never blocks.
        self.wake: Callable[[], object] = lambda: None

    def put(self, parcel: Parcel) -> None:
        waiting = len(self.parcels)
        if waiting >= _MOST_PARCELS or waiting * len(parcel.items) > _MOST_ITEMS:
            self.parcels.clear()
            self.behind = True
        else:
            self.parcels.append(parcel)
        self.wake()

    def fall_behind(self) -> None:
        self.behind = True
        self.wake()


class Poller:
    _running: bool

    def __init__(self, store: Store) -> None:
        self.store, self.closed = store, False
        self._inboxes: dict[str | None, set[Inbox]] = {}
        self._stalled: deque[Inbox] = deque()
        self._start_afresh()
        processes.reset_in_child(self, Poller._after_fork)

    def add(self, inbox: Inbox) -> None:
        with self._lock:
            if inbox.has_left:  # it was cancelled while it waited to catch up
                return
            self._inboxes.setdefault(inbox.stream, set()).add(inbox)
            if not self._running:
                Thread(target=self._run, name="delvelog-poller", daemon=True).start()
                self._running = True

    def remove(self, inbox: Inbox) -> None:
        """The garbage collector may call this in any thread, at any time, so it takes no lock."""
        inbox.has_left = True
        self._leaving.append(inbox)

    def try_again_later(self, inbox: Inbox) -> None:
        """Its follower is woken once the store has answered the poller."""
        self._stalled.append(inbox)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Followers read one at a time, so that they need one connection. The poller goes ahead of their queue."""
        with self._queue:
            self._reading.acquire()
        try:
            yield
        finally:
            self._reading.release()

    def close(self) -> None:
        self.closed = True
        self._rouse_all()

    def _after_fork(self) -> None:
        """A follower that the child carries on joins again when it catches up."""
        for inboxes in self._inboxes.values():
            for inbox in inboxes:
                inbox.behind = True
        self._inboxes = {}
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._lock, self._queue, self._reading = Lock(), Lock(), Lock()
        self._leaving: deque[Inbox] = deque()
        self._running = False

    def _run(self) -> None:
        reader, position = self.store.feed_reader(), None
        while self._is_needed():
            try:
                position = self._begin(reader) if position is None else self._poll(reader, position)
                for _ in range(len(self._stalled)):
                    self._stalled.popleft().fall_behind()
            except Exception as error:
                if not isinstance(error, UnavailableError) and not self.closed:
                    _log.warning("followers can't read the feed: %s", type(error).__name__)
                    position = None
                    self._rouse_all()  # each meets the fault for itself, if it lasts
                time.sleep(_PAUSE_AFTER_A_FAULT)
            time.sleep(POLL_SECONDS)

    def _is_needed(self) -> bool:
        with self._lock:
            while self._leaving:
                inbox = self._leaving.popleft()
                self._inboxes.get(inbox.stream, set()).discard(inbox)
                if not self._inboxes.get(inbox.stream):
                    self._inboxes.pop(inbox.stream, None)
            self._running = bool(self._inboxes) and not self.closed
            return self._running

    def _begin(self, reader: FeedReader) -> int | None:
        """Followers read for themselves whatever came before the position that the poller begins at."""
        with self._reading:
            position = reader.present()
        if position is not None:
            self._rouse_all()
        return position

    def _poll(self, reader: FeedReader, position: int) -> int | None:
        with self._reading:
            stop = reader.last_position()
        if stop < position:  # the store went back
            return None
        if stop == position:
            return position
        # One that joins from now on reads as far as `stop` for itself.
        of_the_feed = self._of(None)
        pages = reader.pages(position, stop, None if of_the_feed else self._inboxes)
        while True:
            with self._reading:
                page = next(pages, None)
                if page is None:
                    return position
                items = feed_items(self.store, page.lines)
            self._recall(page, items, of_the_feed)
            for inbox in of_the_feed:
                inbox.put(Parcel(page.after, page.through, items))
            self._deliver_by_session(page, items)
            position = page.through

    def _deliver_by_session(self, page: FeedPage, items: list[FeedItem | LogError]) -> None:
        by_session: dict[str, list[FeedItem | LogError]] = {}
        for line, item in zip(page.lines, items, strict=True):
            by_session.setdefault(line.session, []).append(item)
        for session, own in by_session.items():
            for inbox in self._of(stream_id(ENTRY, session)):
                inbox.put(Parcel(page.after, page.through, own))

    def _recall(self, page: FeedPage, items: list[FeedItem | LogError], of_the_feed: list[Inbox]) -> None:
        """An inbox may still hold what has now been erased or deleted, so its follower must read again."""
        erasures = [
            each for each in items if isinstance(each, FeedItem) and isinstance(each.entry.command, EraseValues)
        ]
        streams = {*page.ended, *(stream_id(ENTRY, each.session) for each in erasures)}
        for inbox in chain(of_the_feed, *map(self._of, streams)) if streams else ():
            inbox.fall_behind()

    def _of(self, stream: str | None) -> list[Inbox]:
        with self._lock:
            return list(self._inboxes.get(stream, ()))

    def _rouse_all(self) -> None:
        with self._lock:
            inboxes = [inbox for group in self._inboxes.values() for inbox in group]
        for inbox in inboxes:
            inbox.fall_behind()

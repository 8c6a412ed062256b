"""The one thread that watches an engine's store. It runs while the engine has followers."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock, Thread

from delvelog.domain.base.errors import StoreWentBackError
from delvelog.sessions.feed import Feed, FeedItem, Parcel
from delvelog.stores.backends import processes
from delvelog.stores.backends.records import UnavailableError
from delvelog.stores.blankings import note_blanking
from delvelog.stores.feed import FeedPage, FeedReader
from delvelog.stores.layout import ENTRY, stream_id

POLL_SECONDS = 0.025
_PAUSE_AFTER_A_FAULT = 0.25
# Seconds for which it waits at a gap in the feed, before the followers of sessions read for themselves.
_PATIENCE = 0.25
# A restored store may have as many rows as before, so a quiet one is checked this often.
_CHECK_SECONDS = 0.5
# An inbox that would hold more than about this is emptied, and its follower is behind.
_MOST_PARCELS, _MOST_ITEMS = 256, 4000

_log = logging.getLogger("delvelog.following")


class Inbox:
    def __init__(self, stream: str | None) -> None:
        # The session's that it is for, or None for the whole feed.
        self.stream = stream
        self.parcels: deque[Parcel] = deque()
        self.behind, self.has_left = True, False
        self.deliveries = 0
        # It is called in the poller's thread, and never blocks.
        self.wake: Callable[[], object] = lambda: None

    def put(self, parcel: Parcel) -> None:
        waiting = len(self.parcels)
        self.deliveries += 1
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

    def __init__(self, feed: Feed) -> None:
        self.feed, self.closed = feed, False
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
        """Its follower hears from the poller's next poll: by a parcel, or else by being told to read again."""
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
        # When the store was last checked, and its last row when a long write last held the feed up.
        self._checked, self._held_at = 0.0, 0
        self._is_held_up = False

    def _run(self) -> None:
        reader, has_warned, owed = None, False, dict[Inbox, int]()
        while self._is_needed():
            for _ in range(len(self._stalled)):
                inbox = self._stalled.popleft()
                owed[inbox] = inbox.deliveries
            try:
                reader = reader or self._begin()
                if reader:
                    self._poll(reader)
                    self._warn_if_held_up(reader)
                for inbox, deliveries in owed.items():
                    if inbox.deliveries == deliveries:
                        inbox.fall_behind()
                has_warned, owed = False, {}
            except StoreWentBackError:
                reader = None
                self._rouse_all()
            except Exception as error:
                if not isinstance(error, UnavailableError) and not self.closed:
                    if not has_warned:
                        _log.warning("followers can't share a reading of the feed: %s", type(error).__name__)
                    has_warned = True
                    self._rouse_all()  # each reads for itself, and meets the fault if it lasts
                reader, owed = None, {}  # it may have passed a page that was not delivered; all are roused anew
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

    def _begin(self) -> FeedReader | None:
        """Followers read for themselves whatever came before the position that the poller begins at."""
        reader = self.feed.store.feed_reader()
        while not self.closed:
            with self._reading:
                is_ready = reader.seek_present(_PATIENCE)
            self._rouse_all()
            self._warn_if_held_up(reader)
            if is_ready:
                return reader
            time.sleep(POLL_SECONDS)
        return None

    def _poll(self, reader: FeedReader) -> None:
        with self._reading:
            stop = reader.last_row()
        if stop == reader.row and time.monotonic() < self._checked + _CHECK_SECONDS:
            return
        self._checked = time.monotonic()
        # One that joins from now on reads as far as `stop` for itself.
        of_the_feed = self._of(None)
        while True:
            with self._reading:
                parcel = self.feed.parcel(reader, stop, _PATIENCE, None if of_the_feed else self._inboxes)
            if parcel is None:
                break
            self._recall(parcel)
            for inbox in of_the_feed:
                inbox.put(parcel)
            self._deliver_by_session(parcel)
            if reader.row == stop:
                break
        if reader.row < stop != self._held_at:  # a session's own log has no gaps to wait at
            self._held_at = stop
            self._rouse_all()

    def _warn_if_held_up(self, reader: FeedReader) -> None:
        was_held_up, self._is_held_up = self._is_held_up, False
        try:
            reader.check_not_held_up()
        except UnavailableError as error:
            self._is_held_up = True
            if not was_held_up:
                _log.warning("%s", error)

    def _deliver_by_session(self, parcel: Parcel) -> None:
        by_session: dict[str | None, Parcel] = {}
        for line, item in zip(parcel.page.lines, parcel.items, strict=True):
            if line.session not in by_session:
                by_session[line.session] = Parcel(FeedPage([], [], []), [], parcel.reading, parcel.later)
            by_session[line.session].page.lines.append(line)
            by_session[line.session].items.append(item)
        for session, own in by_session.items():
            if session is None:  # a damaged row may be of any session
                self._rouse_all()
                continue
            for inbox in self._of(stream_id(ENTRY, session)):
                inbox.put(own)

    def _recall(self, parcel: Parcel) -> None:
        """A follower may still hold what has now been erased or deleted, so it must read again."""
        items = (each for each in parcel.items if isinstance(each, FeedItem))
        names = {
            *parcel.page.ended,
            *(each.session for each in items if each.entry.command.command_type == "erase_values"),
        }
        for stream in (stream_id(ENTRY, name) for name in names):
            note_blanking(stream)
            for inbox in self._of(stream):
                inbox.fall_behind()

    def _of(self, stream: str | None) -> list[Inbox]:
        with self._lock:
            return list(self._inboxes.get(stream, ()))

    def _rouse_all(self) -> None:
        with self._lock:
            inboxes = [inbox for group in self._inboxes.values() for inbox in group]
        for inbox in inboxes:
            inbox.fall_behind()

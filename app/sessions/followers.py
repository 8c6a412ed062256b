"""Where each follower has got to. Nothing here waits but `follow`, so `delvelog.aio` drives the same followers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from copy import copy
from threading import Event
from typing import Generic, TypeVar

from delvelog.domain.base.errors import InputError, LogError, StoreError
from delvelog.domain.entry import Entry
from delvelog.sessions.feed import FeedItem, feed_items, first_position
from delvelog.sessions.poller import Inbox, Parcel, Poller
from delvelog.stores.backends.records import PAGE_SIZE, UnavailableError
from delvelog.stores.stream import Stream

T = TypeVar("T")

# The entries with `start <= seq < stop`.
Reader = Callable[[int, int], Iterator[Entry]]


class Follower(ABC, Generic[T]):
    def __init__(self, poller: Poller, stream: str | None) -> None:
        self.poller, self.inbox = poller, Inbox(stream)
        # What is ready to be given out, and the error that comes after it.
        self._ready: list[T] = []
        self._error: LogError | None = None

    @property
    def must_wait(self) -> bool:
        return not (self.inbox.behind or self.inbox.parcels or self._error or self.poller.closed)

    def catch_up(self) -> None:
        """Reads a page from the store."""
        self.poller.add(self.inbox)
        try:
            with self.poller.reading():
                self.inbox.behind = False  # first, so that what the read misses is in the inbox
                self.inbox.parcels.clear()
                self._read_page()
        except LogError as error:
            self._error = error
        except UnavailableError:
            self.poller.try_again_later(self.inbox)
        except StoreError:
            if not self.poller.closed:
                raise

    def take(self) -> Iterator[T]:
        """What has been read or delivered. It does no I/O."""
        with suppress(IndexError):  # the poller may empty the inbox at any time
            while not self.inbox.behind and not self._error:
                self._open(self.inbox.parcels.popleft())
        ready, self._ready = self._ready, []
        yield from ready
        if self._error:
            raise copy(self._error)  # other followers raise it too

    @abstractmethod
    def _read_page(self) -> None:
        """It leaves the follower behind if there may be more."""

    @abstractmethod
    def _open(self, parcel: Parcel) -> None:
        """It leaves the follower behind if something is missing before the parcel."""


class FeedFollower(Follower[FeedItem]):
    def __init__(self, poller: Poller, after: int | None) -> None:
        super().__init__(poller, None)
        # The position of the last item, and of the last record of any kind.
        self._given = self._read = first_position(after)
        self._reader = poller.store.feed_reader()

    def _read_page(self) -> None:
        stop = self._reader.last_position()
        if stop < self._given:
            raise StoreError(f"the feed ends before position {self._given}: the store went back, or it is another")
        if stop < self._read:
            self._read = self._given
        if page := next(self._reader.pages(self._read, stop), None):
            self._open(Parcel(page.after, page.through, feed_items(self.poller.store, page.lines)))
            self.inbox.behind = True
        elif self._read < stop:
            self.poller.try_again_later(self.inbox)

    def _open(self, parcel: Parcel) -> None:
        if parcel.after > self._read:
            self.inbox.behind = True
            return
        for item in parcel.items:
            if (item.position or 0) > self._read:
                if isinstance(item, LogError):
                    self._error = item
                    return
                self._ready.append(item)
                self._given = item.position
        self._read = max(self._read, parcel.through)


class SessionFollower(Follower[T]):
    """`tell` turns whole batches into what the follower is given."""

    def __init__(
        self,
        poller: Poller,
        stream: Stream,
        read: Reader,
        after: int | None,
        tell: Callable[[list[Entry]], Iterable[T]],
    ) -> None:
        if after is not None and type(after) is not int:
            raise InputError("`after` is the `seq` of an entry")
        super().__init__(poller, stream.id)
        self._stream, self._entries, self._tell = stream, read, tell
        self._seq = -1 if after is None else max(after, -1)
        self._head: str | None = None
        self._batch: list[Entry] = []

    def _read_page(self) -> None:
        if self._head and self._stream.since(self._seq, self._head.encode()) is None:
            self._stream.check_exists()
            raise StoreError(f"the store went back, and no longer holds entry {self._seq} of {self._stream.name!r}")
        stop = self._seq + 1 + PAGE_SIZE
        for entry in self._entries(self._seq + 1, stop):
            self._add(entry)
        if self._seq + 1 == stop:
            self.inbox.behind = True
        elif not self._head:
            self._stream.check_exists()

    def _open(self, parcel: Parcel) -> None:
        seq = self._seq
        for item in parcel.items:
            if isinstance(item, LogError) or not self._fits(item.entry):
                self.inbox.behind = True
                return
            if (seq := item.entry.seq) > self._seq:
                self._add(item.entry)
        if seq < self._seq:  # old news, unless the store went back
            self.inbox.behind = True

    def _fits(self, entry: Entry) -> bool:
        """It leaves no gap, and is not another entry in the place of the last, as after a restore."""
        if entry.seq == self._seq:
            return self._head in (None, entry.hash)
        return entry.seq <= self._seq + 1

    def _add(self, entry: Entry) -> None:
        self._seq, self._head = entry.seq, entry.hash
        self._batch.append(entry)
        if len(self._batch) > self._batch[0].follow_ups:
            self._ready += self._tell(self._batch)
            self._batch = []


def follow(follower: Follower[T]) -> Generator[T, None, None]:
    """It ends only when the engine is closed."""
    woken = Event()
    follower.inbox.wake = woken.set
    try:
        while not follower.poller.closed:
            if follower.inbox.behind:
                follower.catch_up()
            yield from follower.take()
            woken.clear()
            if follower.must_wait:
                woken.wait()
    finally:
        follower.poller.remove(follower.inbox)

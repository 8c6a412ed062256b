"""Where each follower has got to. Nothing here waits but `follow`, so `delvelog.aio` drives the same followers."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from copy import copy
from threading import Event, current_thread, main_thread
from time import perf_counter
from typing import Generic, TypeVar

from delvelog.domain.base.errors import InputError, LogError, StoreError, StoreWentBackError
from delvelog.domain.entry import Entry
from delvelog.sessions.feed import FeedItem, Parcel, first_position
from delvelog.sessions.poller import Inbox, Poller
from delvelog.stores.backends.records import PAGE_SIZE, UnavailableError
from delvelog.stores.blankings import PageTime
from delvelog.stores.stream import Stream

T = TypeVar("T")

# The entries with `start <= seq < stop`.
EntryReader = Callable[[int, int], Iterator[Entry]]

# Seconds for which a follower waits at a gap in the feed, before it lets the others read.
_PATIENCE = 0.05
# Seconds for which it gives out the personal values that it has read. The poller tells of most erasures sooner.
_LIFETIME = 1.0
# On Windows, Ctrl-C does not end a wait of the main thread that has no time-out.
_LONGEST_WAIT = 0.5


class Follower(ABC, Generic[T]):
    def __init__(self, poller: Poller, stream: str | None) -> None:
        self.poller, self.inbox = poller, Inbox(stream)
        # What comes after all that is ready to be given out.
        self._error: LogError | None = None
        self._reading = PageTime(0, 0)
        # Where its last reading of the store ended.
        self._read_to: object = None

    @property
    def must_wait(self) -> bool:
        return not (self.inbox.behind or self.inbox.parcels or self._error or self.poller.closed)

    def catch_up(self) -> None:
        """Reads a page from the store."""
        self.poller.add(self.inbox)
        began = perf_counter()
        try:
            with self.poller.reading():
                self.inbox.behind = False  # first, so that what the read misses is in the inbox
                self.inbox.parcels.clear()
                place = self._read_page()
            # A restore may take what it has just read before the poller has seen it, so it must hear once more.
            if place != self._read_to and not self.inbox.behind:
                self._read_to = place
                self.poller.try_again_later(self.inbox)
        except LogError as error:
            self._error = error
        except UnavailableError:
            self._rewind()
            self.poller.try_again_later(self.inbox)
        except StoreError:
            if not self.poller.closed:
                raise
        self._reading = PageTime(began, perf_counter())

    def take(self) -> Iterator[T]:
        """What has been read or delivered. It does no I/O, and gives up what may since have been erased or deleted."""
        while True:
            while upcoming := self._upcoming():
                if self._reading.is_stale(*upcoming, _LIFETIME):
                    self._rewind()
                    self._error, self.inbox.behind = None, True
                    return
                yield from self._give()
            if self._error:
                raise copy(self._error)  # other followers raise it too
            parcel = None
            with suppress(IndexError):  # the poller may empty the inbox at any time
                parcel = None if self.inbox.behind else self.inbox.parcels.popleft()
            if parcel is None:
                return
            self._reading = parcel.reading
            self._open(parcel)

    @abstractmethod
    def _read_page(self) -> object:
        """Where it got to. It leaves the follower behind if there may be more."""

    @abstractmethod
    def _open(self, parcel: Parcel) -> None:
        """It leaves the follower behind unless the parcel follows on from what it has."""

    @abstractmethod
    def _upcoming(self) -> tuple[str, bool] | None:
        """Whose the next item is, and whether it holds personal values. None if nothing is ready."""

    @abstractmethod
    def _give(self) -> Iterable[T]:
        """The next item, or those of the next batch."""

    @abstractmethod
    def _rewind(self) -> None:
        """Forgets what has not been given."""


class FeedFollower(Follower[FeedItem]):
    def __init__(self, poller: Poller, after: int | None) -> None:
        super().__init__(poller, None)
        # The position of the last item that was given, and of the last entry or deletion that was read.
        self._given = self._read = first_position(after)
        self._deletion = poller.feed.take_deletion(self._read)
        self._reader = poller.feed.store.feed_reader(self._read, self._deletion)
        self._ready: deque[FeedItem] = deque()

    def _read_page(self) -> object:
        reader = self._reader
        if reader.position != self._read:
            reader.seek(self._read, self._deletion)
        stop = reader.last_row()
        parcel = self.poller.feed.parcel(reader, stop, _PATIENCE)
        self._read = parcel.page.positions[0] if parcel else reader.position
        if parcel:
            self._open(parcel)
            self.inbox.behind = True
        elif reader.row < stop:
            self.poller.try_again_later(self.inbox)
        return self._read

    def _open(self, parcel: Parcel) -> None:
        if self._read not in parcel.page.positions:
            self.inbox.behind = True
            return
        self._deletion = parcel.page.deletion or self._deletion
        for item in parcel.items:
            if (item.position or 0) > self._read:
                if isinstance(item, LogError):
                    self._error = item
                    return
                self._ready.append(item)
        self._read = parcel.page.positions[-1]

    def _upcoming(self) -> tuple[str, bool] | None:
        return (self._ready[0].session, bool(self._ready[0].entry.committed)) if self._ready else None

    def _give(self) -> Iterable[FeedItem]:
        item = self._ready.popleft()
        self._given = item.position
        return (item,)

    def _rewind(self) -> None:
        if self._ready:
            self._ready.clear()
            self._read = self._given


class SessionFollower(Follower[T]):
    """`tell` turns whole batches into what the follower is given."""

    def __init__(
        self,
        poller: Poller,
        stream: Stream,
        read: EntryReader,
        after: int | None,
        tell: Callable[[list[Entry]], Iterable[T]],
    ) -> None:
        if after is not None and type(after) is not int:
            raise InputError("`after` is the `seq` of an entry")
        super().__init__(poller, stream.id)
        self._stream, self._entries, self._tell = stream, read, tell
        # The `seq` and hash of the last entry that was given, and of the last that was read.
        self._given: tuple[int, bytes | None] = (-1 if after is None else max(after, -1), None)
        self._seq = self._given[0]
        self._head: bytes | None = None
        self._batch: list[Entry] = []
        self._ready: deque[list[Entry]] = deque()

    def _read_page(self) -> object:
        if self._head is None:
            self._head = self._checked_head(self._seq, None)
            self._given = self._seq, self._head
        seq, head = self._seq, self._head
        try:
            for entry in self._entries(seq + 1, seq + 1 + PAGE_SIZE):
                self._add(entry)
        except (LogError, StoreError) as error:
            if not isinstance(error, UnavailableError):
                self._checked_head(seq, head)
            raise
        self._checked_head(seq, head)  # last, so that a restore before the page was read is seen
        if self._seq == seq + PAGE_SIZE:
            self.inbox.behind = True
        return self._head

    def _checked_head(self, seq: int, expected: bytes | None) -> bytes:
        found = b"" if seq < 0 else self._stream.hash_at(seq)
        if found is not None and expected in (None, found):
            return found
        if self._stream.length():  # a deleted session has a tombstone, and a lost one has nothing
            self._stream.check_exists()
        raise StoreWentBackError(f"the store went back, and no longer holds entry {seq} of {self._stream.name!r}")

    def _open(self, parcel: Parcel) -> None:
        is_joined = False
        for line, item in zip(parcel.page.lines, parcel.items, strict=True):
            if isinstance(item, LogError) or line.position in parcel.later:  # its own reading raises the error
                is_joined = False
                break
            if line.seq == self._seq + 1 and line.previous == self._head:
                self._add(item.entry)
            is_joined = line.seq == self._seq and item.entry.hash.encode() == self._head
        if not is_joined:  # old news, a gap, or another history
            self.inbox.behind = True

    def _add(self, entry: Entry) -> None:
        self._seq, self._head = entry.seq, entry.hash.encode()
        self._batch.append(entry)
        if len(self._batch) > self._batch[0].follow_ups:
            self._ready.append(self._batch)
            self._batch = []

    def _upcoming(self) -> tuple[str, bool] | None:
        return (self._stream.name, bool(self._ready[0][0].committed)) if self._ready else None

    def _give(self) -> Iterable[T]:
        batch = self._ready.popleft()
        self._given = batch[-1].seq, batch[-1].hash.encode()
        return self._tell(batch)

    def _rewind(self) -> None:
        self._ready.clear()
        self._batch = []
        self._seq, self._head = self._given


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
                woken.wait(_LONGEST_WAIT if current_thread() is main_thread() else None)
    finally:
        follower.poller.remove(follower.inbox)

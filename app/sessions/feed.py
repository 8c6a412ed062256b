"""The feed's lines as entries. `Engine.feed`, followers and read models all read them through here."""

from collections.abc import Container, Iterator
from time import perf_counter
from typing import NamedTuple, TypeVar

from delvelog.domain.base.errors import DamagedLogError, InputError, LogError, NewerLogError, StoreWentBackError
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry
from delvelog.domain.rulebook import STANDARD, Rulebook
from delvelog.stores.backends.records import PAGE_SIZE
from delvelog.stores.blankings import PageTime
from delvelog.stores.erasure.personal import revealed, with_values
from delvelog.stores.feed import Deletion, FeedLine, FeedPage, FeedReader
from delvelog.stores.layout import HASH
from delvelog.stores.log.chain import checked_entry
from delvelog.stores.log.later import later_entry, later_revealed
from delvelog.stores.store import Store

T = TypeVar("T")

# Seconds for which `feed` gives out the personal values that it has read.
_LIFETIME = 0.05
_MOST_REMEMBERED = 10_000  # positions


class FeedItem(Frozen):
    # Give the last one that you dealt with as the next `after`.
    position: int
    session: str
    entry: Entry
    # Whether a fork copied it from its parent.
    copied: bool = False


class Parcel(NamedTuple):
    """A page of the feed, decoded."""

    page: FeedPage
    # One for each line. In the place of one that can't be read stands its error, for the reader who gets there.
    items: list[FeedItem | LogError]
    reading: PageTime
    # The positions of those that a later release wrote.
    later: set[int]


def first_position(after: int | None) -> int:
    if after is not None and (type(after) is not int or after >= 2**63):
        raise InputError("`after` is the `position` of an item of the feed")
    return max(after or 0, 0)


class Feed:
    """An engine's way to read its store's feed. An extension's commands and events get their classes."""

    def __init__(self, store: Store, rulebook: Rulebook = STANDARD) -> None:
        self.store, self._rulebook = store, rulebook
        # By the position at which a reading stopped: the deletion whose entries it had passed over. A position can't
        # carry that, since an entry keeps its position when another session is deleted.
        self._deletions: dict[int, Deletion] = {}
        # By a position that nothing followed: the store's `present` at that time.
        self._ends: dict[int, tuple[int, object]] = {}

    def read(self, after: int) -> Iterator[FeedItem]:
        for page in self.pages(after):
            yield from page

    def pages(self, after: int) -> Iterator[Iterator[FeedItem]]:
        """Only the outer iterator does I/O. What may have been erased since it was read goes to a new, shorter page."""
        stop, edition = present = self.store.present()
        if edition is not None and self._ends.get(after) == present:
            return
        deletion, limit = self._deletions.get(after), PAGE_SIZE
        reader, is_all_given = self.store.feed_reader(after, deletion), True

        def fresh(parcel: Parcel) -> Iterator[FeedItem]:
            nonlocal after, limit, deletion, is_all_given
            limit, is_all_given = min(2 * limit, PAGE_SIZE), False
            for given, item in enumerate(parcel.items):
                if isinstance(item, LogError):
                    raise item
                if given and parcel.reading.is_stale(item.session, bool(item.entry.committed), _LIFETIME):
                    reader.seek(after, deletion)
                    limit = min(4 * given + 4, PAGE_SIZE)
                    return
                after, deletion = item.position, parcel.page.deletion
                if deletion:
                    _remember(self._deletions, after, deletion)
                yield item
            is_all_given = True

        try:
            while parcel := self.parcel(reader, stop, limit=limit):
                yield fresh(parcel)
                if reader.row >= stop:
                    break
        except StoreWentBackError:
            self._deletions = {at: each for at, each in self._deletions.copy().items() if each != deletion}
            raise
        if is_all_given and reader.row == stop:
            _remember(self._ends, after, present)

    def take_deletion(self, after: int) -> Deletion | None:
        """For a follower that goes on from where a reading stopped."""
        return self._deletions.pop(after, None)

    def parcel(
        self,
        reader: FeedReader,
        stop: int,
        patience: float | None = None,
        streams: Container[str | None] | None = None,
        limit: int = PAGE_SIZE,
    ) -> Parcel | None:
        """The reader's next page."""
        began = perf_counter()
        page = reader.next_page(stop, patience, streams, limit)
        if page is None:
            return None
        items, later = self._items(reader, page.lines)
        return Parcel(page, items, PageTime(began, perf_counter()), {page.lines[at].position for at in later})

    def session_items(
        self, reader: FeedReader, session: str, seqs: range, copied: int = 0
    ) -> Iterator[tuple[FeedLine, FeedItem]]:
        """Some of one session's entries, read as the feed reads them, but all with the reader's own position."""
        seq, previous = max(seqs.start - 1, 0), b""  # the chain needs the hash before the first
        for page in reader.stream(session).read(seq, seqs.stop) if seqs else ():
            lines = []
            for line in page:
                if seq in seqs:
                    lines.append(FeedLine(reader.position, session, seq, line, previous, seq < copied))
                seq, previous = seq + 1, line[HASH]
            for each, item in zip(lines, self._items(reader, lines)[0], strict=True):
                if isinstance(item, LogError):
                    raise item
                yield each, item

    def _items(self, reader: FeedReader, lines: list[FeedLine]) -> tuple[list[FeedItem | LogError], set[int]]:
        """With the indexes of those that a later release wrote."""
        items: list[FeedItem | LogError] = []
        later, personal = set[int](), dict[int, FeedItem]()
        for at, each in enumerate(lines):
            try:
                if each.session is None:
                    raise DamagedLogError("a row can't be read, or its session has lost its name")
                try:
                    entry = checked_entry(each.line, each.seq, each.previous)
                except NewerLogError as error:
                    entry = later_entry(each.line, error)
                    later.add(at)
            except LogError as error:
                items.append(_placed(error, each))
                continue
            if entry.forms:
                entry = self._rulebook.typed(entry)
            items.append(item := FeedItem(each.position, each.session, entry, each.copied))
            if entry.committed:
                personal[at] = item
        besides = reader.values_beside([lines[at] for at in personal])
        for (at, item), values in zip(personal.items(), besides, strict=True):
            try:
                line, entry = lines[at].line, item.entry
                entry = (
                    later_revealed(line, entry, values) if at in later else revealed(with_values(line, values), entry)
                )
                items[at] = FeedItem(item.position, item.session, entry, item.copied)
            except LogError as error:
                items[at] = _placed(error, lines[at])
        if any(isinstance(item, LogError) for item in items):
            reader.check()  # a restore between two queries looks like damage
        return items, later


def _remember(known: dict[int, T], position: int, value: T) -> None:
    if len(known) >= _MOST_REMEMBERED:
        known.clear()
    known[position] = value


def _placed(error: LogError, line: FeedLine) -> LogError:
    whose = "" if line.session is None else f"session {line.session!r}, "
    placed = type(error)(f"{whose}at position {line.position} of the feed: {error}", line.seq)
    placed.session, placed.position = line.session, line.position
    return placed

"""The feed's lines as entries. `Engine.feed` and every follower read them through here."""

from collections.abc import Iterator

from delvelog.domain.base.errors import InputError, LogError
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry
from delvelog.stores.erasure.personal import revealed, with_values
from delvelog.stores.erasure.vault import read_values
from delvelog.stores.feed import FeedLine
from delvelog.stores.log.chain import checked_entry
from delvelog.stores.store import Store
from delvelog.stores.stream import Stream


class FeedItem(Frozen):
    # Give the last one that you dealt with as the next `after`.
    position: int
    session: str
    entry: Entry


def first_position(after: int | None) -> int:
    if after is not None and type(after) is not int:
        raise InputError("`after` is the `position` of an item of the feed")
    return max(after or 0, 0)


def read_feed(store: Store, after: int) -> Iterator[FeedItem]:
    reader = store.feed_reader()
    for page in reader.pages(after, reader.last_position()):
        for item in feed_items(store, page.lines):
            if isinstance(item, LogError):
                raise item
            yield item


def feed_items(store: Store, lines: list[FeedLine]) -> list[FeedItem | LogError]:
    """An item for each line. In the place of one that can't be read stands its error, for the reader who gets there."""
    items: list[FeedItem | LogError] = []
    values = _Values(store, lines)
    for position, session, seq, line, previous in lines:
        try:
            entry = checked_entry(line, seq, previous)
            if entry.committed:
                entry = revealed(with_values(line, values.beside(session, seq)), entry)
            items.append(FeedItem(position, session, entry))
        except LogError as error:
            placed = type(error)(f"session {session!r}, at position {position} of the feed: {error}", seq)
            placed.session, placed.position = session, position
            items.append(placed)
    return items


class _Values:
    """The personal values beside a page of the feed. They are read a session at a time, once one is wanted."""

    def __init__(self, store: Store, lines: list[FeedLine]) -> None:
        self._store, self._lines = store, lines
        self._by_session: dict[str, dict[int, bytes]] = {}

    def beside(self, session: str, seq: int) -> bytes | None:
        if session not in self._by_session:
            seqs = [seq for _, name, seq, _, _ in self._lines if name == session]
            self._by_session[session] = read_values(Stream(self._store._records, session), seqs)
        return self._by_session[session].get(seq)

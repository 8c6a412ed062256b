"""The feed's lines as entries. `Engine.feed` and every follower read them through here."""

from collections.abc import Iterator

from delvelog.domain.base.errors import InputError, LogError
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry
from delvelog.stores.chain import checked_entry
from delvelog.stores.feed import FeedLine
from delvelog.stores.store import Store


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
    for position, session, seq, line, previous in lines:
        try:
            items.append(FeedItem(position, session, checked_entry(line, seq, previous)))
        except LogError as error:
            placed = type(error)(f"session {session!r}, at position {position} of the feed: {error}", seq)
            placed.session, placed.position = session, position
            items.append(placed)
    return items

"""A stored session's lines as entries, with their chain checked."""

from collections.abc import Iterator
from itertools import chain

from delvelog.domain.base.errors import DamagedLogError
from delvelog.domain.entry import Entry
from delvelog.stores.log.chain import HASH, Page, checked
from delvelog.stores.stream import Stream


def hashed_pages(stream: Stream, start: int, stop: int | None) -> Iterator[Page]:
    """Those with `start <= seq < stop`. An erasable session's hold commitments, and no personal values."""
    if not start:
        yield from checked(stream.read(0, stop))
        return
    pages = stream.read(start - 1, stop)  # the chain needs the hash before the first
    if first := next(pages, None):
        yield from checked(filter(None, chain([first[1:]], pages)), start, first[0][HASH])


def hashed_entries(stream: Stream, start: int, stop: int | None) -> Iterator[Entry]:
    return chain.from_iterable(page.entries for page in hashed_pages(stream, start, stop))


def first_entry(stream: Stream) -> Entry:
    first = next(hashed_entries(stream, 0, 1), None)
    if not first:
        stream.check_exists()
        raise DamagedLogError(f"entry 0 of session {stream.name!r} is missing")
    return first

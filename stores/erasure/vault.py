"""The personal values that lie beside an erasable session's entries in a store."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping

from delvelog.domain.entry import Entry
from delvelog.stores.backends.records import DamagedFileError
from delvelog.stores.erasure import personal
from delvelog.stores.layout import VALUES
from delvelog.stores.log.chain import Page
from delvelog.stores.pages import hashed_pages
from delvelog.stores.stream import SideRecord, Stream

# Values that lie this close together are read in one query.
_NEARBY = 256


def sides_of(page: Page) -> list[SideRecord]:
    """The records for the values that a page's lines carry."""
    carried = ((entry.seq, personal.values_beside(line)) for line, entry in zip(*page, strict=True))
    return [SideRecord(VALUES, seq, values) for seq, values in carried if values]


def read_values(stream: Stream, seqs: Iterable[int]) -> dict[int, bytes]:
    """The lines of values that are still beside these entries."""
    wanted, found = sorted(seqs), {}
    start = 0
    while start < len(wanted):
        stop = bisect_left(wanted, wanted[start] + _NEARBY)
        nearby = dict(stream.read_beside(VALUES, wanted[start], wanted[stop - 1] + 1))
        found.update({seq: nearby[seq] for seq in wanted[start:stop] if seq in nearby})
        start = stop
    return found


def pages_with_values(stream: Stream, start: int, stop: int | None) -> Iterator[Page]:
    """The entries as they were hashed, each line carrying its values."""
    while True:
        any_gone = False
        for hashed in hashed_pages(stream, start, stop):
            if not personal.may_hold_values(hashed):
                yield hashed
                continue
            for page, is_whole in _with_values(stream, hashed):
                any_gone, start = any_gone or not is_whole, page.entries[-1].seq + 1
                yield page
        # Values may have been erased after the last entries were read. A copy must hold the entry that says so.
        if not any_gone or stop is not None:
            return


def revealed_entries(stream: Stream, start: int, stop: int | None) -> Iterator[Entry]:
    for page in pages_with_values(stream, start, stop):
        yield from personal.revealed_entries(page)


def _with_values(stream: Stream, page: Page) -> Iterator[tuple[Page, bool]]:
    """With whether it has them all. In a damaged file, the entries before the damage come first, one by one."""
    seqs = [entry.seq for entry in page.entries if entry.committed]
    try:
        found = read_values(stream, seqs)
    except DamagedFileError as damage:
        if len(page.lines) == 1:
            raise DamagedFileError(f"the values of entry {seqs[0]} can't be read: {damage}", seqs[0]) from None
        for line, entry in zip(*page, strict=True):
            yield from _with_values(stream, Page([line], [entry]))
        return
    lines = [personal.with_values(line, found.get(entry.seq)) for line, entry in zip(*page, strict=True)]
    yield Page(lines, page.entries), len(found) == len(seqs)


class JournalTexts:
    """The texts behind a journal's commitments, which every view needs. They are kept until the next erasure."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._known: dict[str, str] = {}
        self._erasures = 0

    def of(self, commitments: Mapping[str, int], erasures: int) -> Mapping[str, str]:
        """`commitments` gives each one's `seq`, and `erasures` is how many the session has had."""
        if erasures != self._erasures:
            self._known, self._erasures = {}, erasures
        wanted = {each: seq for each, seq in commitments.items() if each not in self._known}
        found = personal.texts_in(read_values(self._stream, wanted.values()).items(), wanted)
        self._known.update({each: found.get(each, personal.ERASED) for each in wanted})
        return self._known

"""Erasures and the copies of a session: those that end before an erasure, and those that are under way during one."""

import os
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial

import msgspec

from delvelog.domain.base.errors import DamagedLogError, SessionNotFoundError
from delvelog.domain.entry import EraseValues
from delvelog.domain.events import ValuesErasedEvent
from delvelog.domain.game import Step
from delvelog.stores.backends.records import DamagedFileError, Records, Write
from delvelog.stores.erasure import personal
from delvelog.stores.layout import ERASURE, WIPE, Record
from delvelog.stores.log.chain import HASH, Page
from delvelog.stores.log.entries import Clock, Sender, page_for, timestamp
from delvelog.stores.stream import ERASURES, Notice, Stream


def with_erasures_logged(pages: Iterable[Page], whole: Callable[[], Iterable[Page]], clock: Clock) -> Iterator[Page]:
    """For a copy that ends early. If that leaves out the erasure of any of its values, one more entry logs it.

    `whole` reads all of its source.
    """
    losses = personal.Losses()
    for page in pages:
        if personal.may_hold_values(page):
            losses.page(page)
        yield page
    unlogged = _lost_unlogged(whole()) if losses.unexplained else ()
    if seqs := tuple(seq for seq in losses.unexplained if seq not in unlogged):
        yield _erasure_page(seqs, page.entries[-1].seq + 1, page.lines[-1][HASH], timestamp(clock))


def _erasure_page(seqs: tuple[int, ...], seq: int, head: bytes, at: str) -> Page:
    step = Step(EraseValues(seqs), (ValuesErasedEvent(seqs),), None)
    return page_for([step], seq, head, at, Sender(), stamped=False, erasable=True)


def _lost_unlogged(pages: Iterable[Page]) -> Container[int]:
    """The entries whose values are gone with no erasure in the whole log. Damage may have taken the erasure."""
    losses = personal.Losses()
    try:
        for page in pages:
            losses.page(page)
    except DamagedLogError:
        return ()
    return losses.unexplained


class Notices:
    """A store's list of erasures. It outlives their sessions, so a copy can learn what it missed while it was made."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def count(self) -> int:
        return self._records.count(ERASURES)

    def note_sweep(self, deleted: int) -> None:
        """An actor was erased from every session but so many that were deleted."""
        notice = Record(ERASURES, 0, ERASURE, msgspec.json.encode(Notice(deleted=deleted)))
        self._records.write(Write([Record(os.urandom(16).hex(), 0, WIPE, b"")], numbered={ERASURES: [notice]}))

    def since(self, count: int) -> list[Notice]:
        return [msgspec.json.decode(data, type=Notice) for _, data in self._records.rows(ERASURES, count)]


class ErasureWatch:
    """Made before a session is read for a copy, so that the copy is stored without what the session loses meanwhile."""

    def __init__(self, source: Stream, notices: Notices, deleted: Callable[[], list[str]], clock: Clock) -> None:
        """`deleted` gives the names of the sessions that the source's store has deleted, in order."""
        self._source, self._notices, self._deleted = source, notices, deleted
        self._now = cache(partial(timestamp, clock))
        self._seen = None
        with suppress(DamagedFileError):  # what is salvaged from such a file can't be erased there
            self._seen = notices.count()

    def erased(self, held: Container[int]) -> tuple[int, ...]:
        """Which of the entries whose values the copy holds have lost them by now."""
        notices = [] if self._seen is None else self._notices.since(self._seen)
        swept = max((each.deleted for each in notices), default=0)
        if swept and self._source.name in self._deleted()[:swept]:
            raise SessionNotFoundError(
                f"session {self._source.name!r} was deleted while it was copied, and the copy was not stored: "
                "it may hold the values of an actor who was erased after that"
            )
        own = (each for each in notices if each.stream == self._source.id)
        return tuple(sorted({seq for each in own for seq in each.seqs if seq in held}))

    def lines_for(self, seqs: tuple[int, ...], seq: int, head: bytes) -> list[bytes]:
        """The entry that logs their erasure, as the copy's entry `seq`."""
        return _erasure_page(seqs, seq, head, self._now()).lines if seqs else []

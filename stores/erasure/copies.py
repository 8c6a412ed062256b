"""Erasures and the copies of a session: those that end before an erasure, and those that are under way during one."""

import os
from collections.abc import Callable, Container, Iterable, Iterator

import msgspec

from delvelog.domain.base.errors import DamagedLogError
from delvelog.domain.entry import EraseValues
from delvelog.domain.events import ValuesErasedEvent
from delvelog.domain.game import Step
from delvelog.stores.backends.records import Records, Write
from delvelog.stores.erasure import personal
from delvelog.stores.layout import ERASURE, WIPE, Record
from delvelog.stores.log.chain import HASH, Page
from delvelog.stores.log.entries import Clock, Sender, page_for, timestamp
from delvelog.stores.stream import ERASURES, Notice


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
        step = Step(EraseValues(seqs), (ValuesErasedEvent(seqs),), None)
        seq, head = page.entries[-1].seq + 1, page.lines[-1][HASH]
        yield page_for([step], seq, head, timestamp(clock), Sender(), stamped=False, erasable=True)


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

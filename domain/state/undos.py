"""Which entries are in force, given the undos that a log holds.

An entry is in force if the game as it stands came by way of it. From any entry those run back to the last undo before
it, and go on from the entry that this undo went back to.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry


class Rewind(Frozen):
    """An undo: its own entry, and the one that it went back to."""

    seq: int
    to_seq: int


def rewinds_through(rewinds: Sequence[Rewind], seq: int) -> int:
    """How many of them stand at or before an entry."""
    return bisect_right(rewinds, seq, key=attrgetter("seq"))


def spans_in_force(rewinds: Sequence[Rewind], seq: int) -> Iterator[range]:
    """As the game stood after an entry, the latest first. Each span but the earliest begins right after an undo."""
    while count := rewinds_through(rewinds, seq):
        last = rewinds[count - 1]
        yield range(last.seq + 1, seq + 1)
        seq = last.to_seq
    yield range(seq + 1)


def first_outside(spans: Sequence[range], others: Sequence[range]) -> int | None:
    """The earliest entry that is within the spans, and not within the others. Both come latest first."""
    shared = set(others)
    for span in (each for each in reversed(spans) if each not in shared):
        seq = span.start
        for other in reversed(others):
            seq = other.stop if seq in other else seq
        if seq in span:
            return seq
    return None


def in_force(entries: Iterable[Entry], spans: Iterable[range]) -> Iterator[Entry]:
    """The entries within the spans, which come latest first, and the facts and others that are never undone."""
    ahead = list(spans)
    for entry in entries:
        while ahead and entry.seq >= ahead[-1].stop:
            ahead.pop()
        if (ahead and entry.seq >= ahead[-1].start) or entry.command.never_undone:
            yield entry

"""A game's past, as far as an undo needs it."""

from collections.abc import Callable, Iterable

from delvelog.domain.entry import Entry
from delvelog.domain.state import clone, fold
from delvelog.domain.state.model import Past, State
from delvelog.domain.state.undos import in_force, spans_in_force

# One undo often follows close on another, so it starts from one of the last few states that were gone back to.
_REMEMBERED = 4
_NEAR = 250


class Archive(Past):
    """Finds an earlier state from the nearest one at hand, and the entries in force since."""

    def __init__(self, saved: Callable[[int], State], entries: Callable[[int, int], Iterable[Entry]]) -> None:
        """`saved` gives a copy of the latest state at hand that is not past an entry, and `entries` a range of them."""
        self._saved, self._entries = saved, entries
        # Each with its entry's hash, since the entries may be replaced by others.
        self._recalled: list[tuple[State, str]] = []

    def entries(self, start: int, stop: int) -> Iterable[Entry]:
        return self._entries(start, stop)

    def recall(self, now: State, seq: int) -> State:
        (then, head), spans = self._nearest(seq), []
        for span in spans_in_force(now.rewinds, seq):
            if then.seq >= span.stop:  # it was saved in a stretch that had been undone by then
                then, head = self._nearest(span.stop - 1)
            spans.append(span)
            if then.seq >= span.start - 1:
                break
        entries = list(self._entries(then.seq if head else then.seq + 1, seq + 1))
        if head and entries.pop(0).hash != head:
            self._recalled = []
            return self.recall(now, seq)
        fold(then, in_force(entries, spans))
        then.seq = seq
        if entries and entries[-1].hash:
            self._recalled = [*self._recalled[1 - _REMEMBERED :], (clone(then), entries[-1].hash)]
        return then

    def _nearest(self, seq: int) -> tuple[State, str | None]:
        near = [each for each in self._recalled if seq - _NEAR < each[0].seq <= seq]
        if not near:
            return self._saved(seq), None
        state, head = max(near, key=lambda each: each[0].seq)
        return clone(state), head

"""A game's past, as far as an undo needs it."""

from collections.abc import Callable, Iterable

from delvelog.domain.entry import Entry
from delvelog.domain.state import fold
from delvelog.domain.state.model import Past, State
from delvelog.domain.state.undos import in_force, spans_in_force


class Archive(Past):
    """Finds an earlier state from the nearest one that was saved, and the entries in force since."""

    def __init__(self, saved: Callable[[int], State], entries: Callable[[int, int], Iterable[Entry]]) -> None:
        """`saved` gives a copy of the latest state at hand that is not past an entry, and `entries` a range of them."""
        self._saved, self._entries = saved, entries

    def entries(self, start: int, stop: int) -> Iterable[Entry]:
        return self._entries(start, stop)

    def recall(self, now: State, seq: int) -> State:
        then, spans = self._saved(seq), []
        for span in spans_in_force(now.rewinds, seq):
            if then.seq >= span.stop:  # it was saved in a stretch that had been undone by then
                then = self._saved(span.stop - 1)
            spans.append(span)
            if then.seq >= span.start - 1:
                break
        fold(then, in_force(self._entries(then.seq + 1, seq + 1), spans))
        return then

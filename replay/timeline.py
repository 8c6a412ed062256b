"""Folding a log as it streams by, with enough of it kept at hand to follow an undo."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable
from operator import attrgetter

from delvelog.domain.entry import Entry
from delvelog.domain.rules.table.undo import FURTHEST_UNDO
from delvelog.domain.state import State, clone, fold
from delvelog.domain.state.past import Archive
from delvelog.stores.log.chain import Page, read_entry

# Gives the entries with `start <= seq < stop`, from the source.
Reread = Callable[[int, int], Iterable[Entry]]

_SEQ = attrgetter("seq")


class Timeline(Archive):
    """Memory stays flat. Only an undo that goes further back than the rule allows has the source read again."""

    def __init__(self, opening: State, reread: Reread) -> None:
        super().__init__(self._latest_saved, self._between)
        self._opening, self._reread = opening, reread
        self.state = clone(opening)
        self.state.past = self
        # A state from every thousand entries and from after every undo, and the lines since the first of them.
        self._states = [opening]
        self._pages: deque[tuple[int, list[bytes]]] = deque()

    def fold(self, page: Page) -> None:
        if self.state.seq - self._states[-1].seq >= FURTHEST_UNDO:
            self._keep(clone(self.state))
        self._pages.append((self.state.seq + 1, page.lines))
        fold(self.state, page.entries)

    def recall(self, now: State, seq: int) -> State:
        then = super().recall(now, seq)
        if now is self.state:  # any other is a game that only tries the undo out
            then.seq = now.seq + 1
            self._keep(clone(then))
        return then

    def _keep(self, state: State) -> None:
        self._states.append(state)
        out_of_reach = bisect_right(self._states, state.seq - FURTHEST_UNDO, key=_SEQ)
        del self._states[: max(0, out_of_reach - 1)]
        while len(self._pages) > 1 and self._pages[1][0] <= self._states[0].seq + 1:
            self._pages.popleft()

    def _latest_saved(self, seq: int) -> State:
        count = bisect_right(self._states, seq, key=_SEQ)
        return clone(self._states[count - 1] if count else self._opening)

    def _between(self, start: int, stop: int) -> Iterable[Entry]:
        if start <= self._states[0].seq:
            return self._reread(start, stop)
        pages = []
        for first, lines in reversed(self._pages):
            pages.append(lines[max(0, start - first) : max(0, stop - first)])
            if first <= start:
                break
        return (read_entry(line) for lines in reversed(pages) for line in lines)

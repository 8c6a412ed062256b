"""Folding a log as it streams by, with enough of it kept at hand to follow an undo."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable
from operator import attrgetter

from delvelog.domain.entry import Entry
from delvelog.domain.rules.table.undo import FURTHEST_UNDO
from delvelog.domain.state import State, clone, fold
from delvelog.domain.state.past import Archive
from delvelog.replay.checkpoints import SPACING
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
        # A state from every few hundred entries, and the lines since the first of them.
        self._states = [opening]
        self._pages: deque[tuple[int, list[bytes]]] = deque()

    def fold(self, page: Page) -> None:
        self.turn_to(page)
        fold(self.state, page.entries)

    def turn_to(self, page: Page) -> State | None:
        """Before a page is folded into the state. Returns the copy of the state that it kept, if it kept one."""
        self._pages.append((self.state.seq + 1, page.lines))
        if self.state.seq // SPACING == self._states[-1].seq // SPACING:
            return None
        self._states.append(clone(self.state))
        out_of_reach = bisect_right(self._states, self.state.seq - FURTHEST_UNDO, key=_SEQ)
        del self._states[: max(0, out_of_reach - 1)]
        while len(self._pages) > 1 and self._pages[1][0] <= self._states[0].seq:
            self._pages.popleft()
        return self._states[-1]

    def turn_back(self) -> None:
        """Gives up the page that was last turned to, and the state with whatever was done to it since."""
        first = self._pages[-1][0]
        self.state = self._latest_saved(first - 1)
        self.state.past = self
        fold(self.state, self._between(self.state.seq + 1, first))
        self._pages.pop()

    def _latest_saved(self, seq: int) -> State:
        count = bisect_right(self._states, seq, key=_SEQ)
        return clone(self._states[count - 1] if count else self._opening)

    def _between(self, start: int, stop: int) -> Iterable[Entry]:
        if start < self._pages[0][0]:
            return self._reread(start, stop)
        pages = []
        for first, lines in reversed(self._pages):
            pages.append(lines[max(0, start - first) : max(0, stop - first)])
            if first <= start:
                break
        return (read_entry(line) for lines in reversed(pages) for line in lines)

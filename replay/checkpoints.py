"""States from along a log, kept in memory so that any moment is near one of them."""

from bisect import bisect_right, insort
from contextlib import suppress
from operator import attrgetter

from delvelog.domain.state import State, dump

# How many entries lie between two of them, until there are so many that every other one is dropped.
SPACING = 500
MOST_STATES = 64
# A large state has fewer copies. A copy takes about as much memory as a snapshot has bytes.
MOST_BYTES = 24 * 2**20

_SEQ = attrgetter("seq")


class StateCheckpoints:
    """The states are shared, so whoever folds on from one must copy it."""

    def __init__(self) -> None:
        self._states: list[State] = []
        self._spacing, self._room, self._kept = SPACING, MOST_STATES, 0

    def latest(self, seq: int) -> State | None:
        """The latest that is not past an entry."""
        states = self._states
        count = bisect_right(states, seq, key=_SEQ)
        return states[count - 1] if count else None

    def wants(self, seq: int) -> bool:
        """It keeps one in each run of as many entries as its spacing."""
        stretch = seq // self._spacing
        latest = self.latest((stretch + 1) * self._spacing - 1)
        return not latest or latest.seq // self._spacing != stretch

    def keep(self, state: State) -> None:
        states = list(self._states)  # another thread may be searching the old list
        insort(states, state, key=_SEQ)
        self._kept += 1
        if self._kept % 16 == 0 or self._room < MOST_STATES:
            with suppress(OverflowError):  # a forged log may hold any number
                self._room = max(2, min(MOST_STATES, MOST_BYTES // len(dump(state))))
        while len(states) > self._room:
            self._spacing *= 2
            states = sorted({each.seq // self._spacing: each for each in reversed(states)}.values(), key=_SEQ)
        self._states = states

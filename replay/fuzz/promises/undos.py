"""What the game was after an entry, to hold against what it is after an undo to that entry."""

from collections.abc import Callable
from functools import partial
from typing import cast

from msgspec.structs import replace

from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.state import State, clone, dump, fold, load, opening
from delvelog.domain.state.past import Archive
from delvelog.replay.history import PLAYERS_PROJECTIONS, History, PlayerHistory
from delvelog.replay.notebooks import PROJECTIONS

# As the manual lists them. The fold's own list is not used, since that is on trial.
_ONLY_FORWARD = ("seq", "stamps", "seed", "draws", "issued", "first_free", "bearers", "rewinds", "erasures")
MOST_KEPT = 64

# Called with the `seq` of an entry, or with None for now.
ReadAt = Callable[[int | None], object]


class RecentStates:
    """The live state as it stood after each of the latest batches."""

    def __init__(self) -> None:
        self._dumps: dict[int, bytes] = {}

    def keep(self, state: State) -> bytes:
        """Returns its bytes, as they were when it first stood at this entry."""
        if state.seq not in self._dumps:
            self._dumps[state.seq] = dump(state)
            if len(self._dumps) > MOST_KEPT:
                del self._dumps[next(iter(self._dumps))]
        return self._dumps[state.seq]

    def expected(self, now: State, to_seq: int) -> State | None:
        """None if that is too long ago."""
        if to_seq not in self._dumps:
            return None
        return replace(load(self._dumps[to_seq], now.world), **{name: getattr(now, name) for name in _ONLY_FORWARD})


class Rebuilt:
    """The stored entries, folded beside the live game. It keeps them and its earlier states, to follow undos."""

    def __init__(self, first: Entry) -> None:
        self.entries: list[Entry] = []
        self._earlier = [opening(cast(StartSession, first.command))]
        self._earlier[0].past = Archive(self._latest_through, lambda start, stop: self.entries[start:stop])
        self.state = clone(self._earlier[0])

    def fold(self, entries: list[Entry]) -> None:
        self.entries += entries
        fold(self.state, entries)
        if self.state.seq >= self._earlier[-1].seq + MOST_KEPT:
            self._earlier.append(clone(self.state))

    def go_back(self, seq: int) -> None:
        self._earlier = [state for state in self._earlier if state.seq <= seq]
        del self.entries[seq + 1 :]
        self.state = self._latest_through(seq)
        fold(self.state, self.entries[self.state.seq + 1 :])

    def _latest_through(self, seq: int) -> State:
        return clone(next(state for state in reversed(self._earlier) if state.seq <= seq))


def readings(session: History, seat: PlayerHistory) -> dict[str, ReadAt]:
    found: dict[str, ReadAt] = {
        "the referee's view": lambda at: replace(session.view(at), seq=0),
        "a seat's view": lambda at: replace(seat.view(at), seq=0),
        "why xp": lambda at: session.why("xp", at=at),
        "why coins": lambda at: session.why("coins", at=at),
        "why hp": lambda at: session.why("hp", at=at),
    }
    found |= {f"the {name} projection": partial(session.project, name) for name in PROJECTIONS}
    return found | {f"a seat's {name} projection": partial(seat.project, name) for name in PLAYERS_PROJECTIONS}

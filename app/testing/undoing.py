"""What the game was after an entry, to hold against what it is after an undo to that entry."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

import delvelog
from delvelog.domain.state import State, load
from delvelog.replay.history import PLAYERS_PROJECTIONS, PROJECTIONS

# As the manual lists them. The fold's own list is not used, since that is on trial.
_ONLY_FORWARD = ("seq", "stamps", "seed", "draws", "issued", "first_free", "rewinds", "erasures")
MOST_KEPT = 64

# Called with the `seq` of an entry, or with None for now.
Reading = Callable[[int | None], object]


class Memory:
    """The live state as it stood after each of the latest batches."""

    def __init__(self) -> None:
        self._dumps: dict[int, bytes] = {}

    def keep(self, seq: int, dumped: bytes) -> None:
        self._dumps[seq] = dumped
        if len(self._dumps) > MOST_KEPT:
            del self._dumps[next(iter(self._dumps))]

    def expected(self, now: State, to_seq: int) -> State | None:
        """None if that is too long ago."""
        if to_seq not in self._dumps:
            return None
        return replace(load(self._dumps[to_seq], now.world), **{name: getattr(now, name) for name in _ONLY_FORWARD})


def readings(session: delvelog.Session, seat: delvelog.Seat) -> dict[str, Reading]:
    found: dict[str, Reading] = {
        "the referee's view": lambda at: replace(session.view(at), seq=0),
        "a seat's view": lambda at: replace(seat.view(at), seq=0),
        "why xp": lambda at: session.why("xp", at=at),
        "why coins": lambda at: session.why("coins", at=at),
        "why hp": lambda at: session.why("hp", at=at),
    }
    found |= {f"the {name} projection": partial(session.project, name) for name in PROJECTIONS}
    return found | {f"a seat's {name} projection": partial(seat.project, name) for name in PLAYERS_PROJECTIONS}

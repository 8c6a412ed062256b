"""The one way in which a session, a seat and a rebuilt log are read."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from typing import Any, Protocol, TypeVar, Unpack, cast

from delvelog.domain.base.errors import MISFITS, DamagedLogError, DelvelogError, InputError
from delvelog.domain.entry import Entry
from delvelog.domain.state import State
from delvelog.projections.audit import Filters, sift
from delvelog.projections.party import PartyProjection
from delvelog.projections.rulings import RulingsProjection
from delvelog.projections.seat import Told, retell
from delvelog.projections.story import JournalProjection, TriggersProjection
from delvelog.projections.treasure import TreasureProjection
from delvelog.projections.views import PlayerView, RefereeView, player_view, referee_view
from delvelog.projections.why import Explanation, Subject, WhyProjection
from delvelog.stores.chain import Page

T = TypeVar("T")


class Projection(Protocol):
    def apply(self, entry: Any, /) -> object: ...

    def result(self) -> Any: ...


PROJECTIONS: dict[str, Callable[[], Projection]] = {
    "party": PartyProjection,
    "journal": JournalProjection,
    "treasure": TreasureProjection,
    "triggers": TriggersProjection,
    "rulings": RulingsProjection,
}
PLAYERS_PROJECTIONS = ("party", "journal", "treasure", "rulings")


class History(ABC):
    """A game's past, as the referee reads it."""

    @abstractmethod
    def _pages(self, start: int = 0, stop: int | None = None) -> Iterator[Page]:
        """The entries with `start <= seq < stop`, their chain checked."""

    @abstractmethod
    def _read(self, at: int | None, read: Callable[[State], T]) -> T:
        """Let `read` look at the state after an entry, or now. It must keep no part that can change."""

    @property
    def seq(self) -> int:
        """The last entry's."""
        return self._read(None, lambda state: state.seq)

    @property
    def head(self) -> str:
        """The last entry's hash. Kept elsewhere, it shows whether the log was later cut or rewritten."""
        return self._entry(self.seq).hash

    @property
    def fingerprint(self) -> str:
        """Entry 0's hash, which commits to the seed and the adventure and gives away neither."""
        return self._entry(0).hash

    def view(self, at: int | None = None) -> RefereeView:
        with believing():
            return self._read(at, referee_view)

    def project(self, projection: str | Projection, at: int | None = None) -> Any:
        """Fold the log into a named projection, or into any object with `apply(entry)` and `result()`."""
        return _fold(_named(projection, tuple(PROJECTIONS)), self._entries(0, self._stop(at)))

    def log(self, after: int | None = None, **filters: Unpack[Filters]) -> Iterator[Entry]:
        start = first = _start(after)
        # A follow-up's sender is told by the first entry of its batch.
        while first and filters.get("actor") and (entry := next(self._entries(first, first + 1), None)) and entry.cause:
            first = max(0, min(entry.cause, first - 1))
        found = sift(self._entries(first, None), filters)
        return found if first == start else (entry for entry in found if entry.seq >= start)

    def why(self, subject: Subject, of: str | int | None = None, *, at: int | None = None) -> Explanation:
        """Explain a member's (or the party's) `xp`, `coins` or `hp`; or an `item`, a `flag` or an `entry`."""
        if subject == "entry" and isinstance(of, str) and of.isdecimal() and len(of) < 20:
            of = int(of)
        why = WhyProjection(subject, of)
        return cast(Explanation, self.project(why, of if isinstance(of, int) and subject == "entry" else at))

    def player(self) -> "PlayerHistory":
        return PlayerHistory(self)

    def _entries(self, start: int, stop: int | None) -> Iterator[Entry]:
        return chain.from_iterable(page.entries for page in self._pages(start, stop))

    def _entry(self, seq: int) -> Entry:
        return next(self._entries(seq, self._stop(seq)))

    def _stop(self, at: int | None) -> int | None:
        if at is not None and (type(at) is not int or not 0 <= at <= self.seq):
            raise no_entry(at, self.seq)
        return None if at is None else at + 1


class PlayerHistory:
    """A game's past, as players may read it."""

    def __init__(self, history: History) -> None:
        self._history = history

    @property
    def fingerprint(self) -> str:
        return self._history.fingerprint

    def view(self, at: int | None = None) -> PlayerView:
        with believing():
            return self._history._read(at, player_view)

    def project(self, projection: str | Projection, at: int | None = None) -> Any:
        """Your own projection is given what `log` yields."""
        entries = self._history._entries(0, self._history._stop(at))
        if projection == "party":
            return _fold(PartyProjection(by_batch=True), entries)
        return _fold(_named(projection, PLAYERS_PROJECTIONS), retell(entries))

    def log(self, after: int | None = None, **filters: Unpack[Filters]) -> Iterator[Told]:
        return sift(retell(self._history.log(after)), filters)


@contextmanager
def believing(seq: int = 0) -> Iterator[None]:
    """Around code that trusts a log. Anyone can write a sound chain, and folding checks no rule."""
    try:
        yield
    except DelvelogError:
        raise
    except MISFITS as error:
        raise DamagedLogError("the log tells of something that no game can hold", seq) from error


def no_entry(at: object, last: int) -> InputError:
    named = at if type(at) is int and abs(at) < 10**20 else "like that"
    return InputError(f"there is no entry {named}: the log runs from 0 to {last}")


def _start(after: int | None) -> int:
    if after is not None and type(after) is not int:
        raise InputError("`after` is the `seq` of an entry")
    return 0 if after is None else max(0, after + 1)


def _named(projection: str | Projection, names: tuple[str, ...]) -> Projection:
    if not isinstance(projection, str):
        if not hasattr(projection, "apply"):
            raise InputError("a projection is a name, or an object with `apply` and `result`")
        return projection
    if projection not in names:
        raise InputError(f"there is no projection {projection!r} to read here; there are {', '.join(names)}")
    return PROJECTIONS[projection]()


def _fold(projection: Projection, entries: Iterator[Entry] | Iterator[Told]) -> Any:
    # What a host's own projection raises is the host's to see.
    with believing() if type(projection).__module__.startswith("delvelog.") else nullcontext():
        for entry in entries:
            projection.apply(entry)
        return projection.result()

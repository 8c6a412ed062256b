"""The game after each entry in force, in one pass."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from delvelog.domain.base.errors import InputError
from delvelog.domain.state import State
from delvelog.domain.state.undos import in_force
from delvelog.projections.cursor import Cursor
from delvelog.projections.views.game import PlayerView
from delvelog.replay.reading import Reading

V = TypeVar("V", bound=PlayerView, covariant=True)


class Moment(Generic[V]):
    """The game after one entry. Its view is built only if it is asked for."""

    __slots__ = ("_look", "_view", "seq")

    def __init__(self, seq: int, look: Callable[[int], V]) -> None:
        self.seq, self._look = seq, look
        self._view: V | None = None

    @property
    def view(self) -> V:
        if self._view is None:
            self._view = self._look(self.seq)
        return self._view

    def __repr__(self) -> str:
        return f"Moment(seq={self.seq})"


def moments(
    reading: Reading, after: int | None, until: int | None, view_of: Callable[[State], V]
) -> Iterator[Moment[V]]:
    """Those with `after < seq <= until`. One that is kept after the next has come finds its view again from the log."""
    if any(each is not None and type(each) is not int for each in (after, until)):
        raise InputError("`after` and `until` are each the `seq` of an entry")
    spans = reading.spans()
    start = 0 if after is None else max(0, after + 1)
    stop = spans[0].stop if until is None else min(until + 1, spans[0].stop)

    def state_in_force(seq: int) -> State:
        """Leaving out whatever has been undone, though an entry that is never undone may stand in the midst of it."""
        last = next((min(seq, span[-1]) for span in spans if span and span.start <= seq), -1)
        state = reading.state_after(last)
        state.seq = seq
        return state

    def each_moment() -> Iterator[Moment[V]]:
        cursor = Cursor(state := state_in_force(start - 1))

        def look(seq: int) -> V:
            return view_of(state if state.seq == seq else state_in_force(seq))

        for entry in in_force(reading.hashed_entries(start, stop), spans):
            cursor.read((entry,))
            yield Moment(entry.seq, look)

    return each_moment() if start < stop else iter(())


def first_moment(found: Iterable[Moment[V]], holds: Callable[[V], object]) -> int | None:
    if not callable(holds):
        raise InputError("`first` takes a function of a view")
    return next((each.seq for each in found if holds(each.view)), None)

"""Taking back a command that was cut short, without copying the state before every command."""

from collections.abc import Sequence
from typing import Protocol

from delvelog.domain.events import Event
from delvelog.domain.state import State, clone, count_entry, evolve

# How many entries and events may gather before a new copy is cheaper than folding them again.
_LONGEST_TAIL = 5_000


class Played(Protocol):
    @property
    def events(self) -> Sequence[Event]: ...

    @property
    def draws(self) -> dict[str, int] | None: ...


class Savepoint:
    """A copy of a state, and the entries that have been played on it since."""

    def __init__(self, state: State) -> None:
        self._state, self._copy = state, clone(state)
        self._tail: list[Played] = []
        self._length = 0

    def serves(self, state: State) -> bool:
        """Not once the state has moved on by entries that were never added here."""
        return state is self._state and state.seq == self._copy.seq + len(self._tail) and self._length < _LONGEST_TAIL

    def add(self, batch: Sequence[Played], events: int) -> None:
        """`events` is how many its entries have."""
        self._tail += batch
        self._length += 1 + events

    def restore(self) -> None:
        """Put the state back as it was after the last entry added, in place, since others hold it too."""
        earlier = clone(self._copy)
        for entry in self._tail:
            for event in entry.events:
                evolve(earlier, event)
            count_entry(earlier, entry.draws)
        # No play changes these two.
        earlier.stamps, earlier.past = self._state.stamps, self._state.past
        for name in State.__struct_fields__:
            setattr(self._state, name, getattr(earlier, name))

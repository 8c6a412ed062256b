"""Which function folds each event into the state."""

from collections.abc import Callable
from typing import Any, TypeVar

from delvelog.domain.events import Event
from delvelog.domain.state.model import State

Fold = Callable[[State, Any], None]
F = TypeVar("F", bound=Fold)

# No count gets this much further. A host's id may, such as an account's number, and a snapshot holds only 64 bits.
_OUT_OF_REACH = 10**18


class Folds(dict[type[Event], Fold]):
    """One subject's folds. An event that is only told has none."""

    def on(self, *kinds: type[Event]) -> Callable[[F], F]:
        def add(fold: F) -> F:
            self.update(dict.fromkeys(kinds, fold))
            return fold

        return add


def note_id(state: State, issued: str) -> None:
    """Remember an id such as `monster-0007`, so that it is not given again."""
    kind, _, number = issued.rpartition("-")
    if number.isdecimal() and 0 < (count := int(number)) - state.issued.get(kind, 0) < _OUT_OF_REACH:
        state.issued[kind] = count

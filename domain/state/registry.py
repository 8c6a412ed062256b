"""Which function folds each event into the state."""

from collections.abc import Callable
from typing import Any, TypeVar

from delvelog.domain.events import Event
from delvelog.domain.state.model import State

Fold = Callable[[State, Any], None]
F = TypeVar("F", bound=Fold)

# An event that is only told has none.
FOLDS: dict[type[Event], Fold] = {}


def evolves(*kinds: type[Event]) -> Callable[[F], F]:
    def register(fold: F) -> F:
        FOLDS.update(dict.fromkeys(kinds, fold))
        return fold

    return register


def note_id(state: State, issued: str) -> None:
    """Remember an id such as `monster-0007`, so that it is not given again."""
    kind, _, number = issued.rpartition("-")
    if number.isdecimal() and int(number) > state.issued.get(kind, 0):
        state.issued[kind] = int(number)

"""Choosing an id for a guest: a row of homebrew that comes from outside the adventure."""

from collections.abc import Container, Iterator
from itertools import count

from delvelog.domain.content.homebrew import Origin, RowKind
from delvelog.domain.state.references import Key

_LONGEST_ID = 256


def possible_ids(origin: Origin) -> Iterator[str]:
    """What a guest may be called, best first."""
    yield origin.id
    qualified = f"{origin.adventure_id}/{origin.id}"
    for number in count(1):
        yield (qualified if number == 1 else f"{qualified}/{number}")[-_LONGEST_ID:]


def free_id(kind: RowKind, origin: Origin, taken: Container[Key]) -> str:
    return next(each for each in possible_ids(origin) if (kind, each) not in taken)

"""The homebrew that an adventure knows: its own rows, and guests from elsewhere."""

from collections.abc import Container, Iterable, Iterator
from itertools import count

from delvelog.domain.content.homebrew import Origin, Row, RowKind, by_id, rows_in
from delvelog.domain.state import State
from delvelog.domain.state.references import references

Key = tuple[RowKind, str]

_LONGEST_ID = 256


def homebrew_here(state: State) -> dict[Key, Row]:
    """Every row of the adventure in play that is not the SRD's."""
    return by_id((*rows_in(state.world.adventure, state.guests), *state.templates.values()))


def homebrew_needed(state: State, values: Iterable[object]) -> dict[Key, Row]:
    """The rows that these values refer to, and those that the rows need in turn. A spell list goes whole."""
    here, found = homebrew_here(state), dict[Key, Row]()
    while new := {key: here[key] for key in references(state, values) if key in here and key not in found}:
        found |= new
        lists = {getattr(row, "spell_list", None) for row in new.values()} - {None}
        values = [*new.values(), *(row for row in here.values() if getattr(row, "spell_list", None) in lists)]
    return found


def possible_ids(origin: Origin) -> Iterator[str]:
    """What a guest may be called, best first."""
    yield origin.id
    qualified = f"{origin.adventure_id}/{origin.id}"
    for number in count(1):
        yield (qualified if number == 1 else f"{qualified}/{number}")[-_LONGEST_ID:]


def free_id(kind: RowKind, origin: Origin, taken: Container[Key]) -> str:
    return next(each for each in possible_ids(origin) if (kind, each) not in taken)

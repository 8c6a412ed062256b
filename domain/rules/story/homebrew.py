"""Homebrew that goes with the party into another adventure, where its id may mean something else.

Each adventure has its own ids. A row from elsewhere is a guest there: it keeps its figures, and its id if that is free.
"""

from collections.abc import Container, Iterable

from delvelog.domain import events as ev
from delvelog.domain.content.homebrew import Guest, Rename, RowKind, by_id, homebrew_of, rows_in
from delvelog.domain.rules.items.guests import free_id
from delvelog.domain.rules.play import Play
from delvelog.domain.state import State
from delvelog.domain.state.references import (
    WITH_THE_PARTY,
    Key,
    homebrew_here,
    homebrew_needed,
    origin_of,
    renamed,
    renaming,
)


def change_adventure(play: Play, event: ev.AdventureEvent) -> None:
    state = play.state
    luggage = homebrew_needed(state, [getattr(state, name) for name in WITH_THE_PARTY])
    origins = {key: origin_of(state, *key) for key in luggage}
    seen = _seen_by_players(state)
    play.emit(event)

    here = homebrew_here(state)
    known = {(key[0], origin_of(state, *key)): key[1] for key in here}
    taken, new_ids, guests = set(here), dict[Key, str](), list[Guest]()
    for (kind, old_id), origin in origins.items():
        if (kind, origin) not in known:
            known[kind, origin] = free_id(kind, origin, taken)
            taken.add((kind, known[kind, origin]))
            guests.append(Guest(kind, known[kind, origin], origin))
        new_ids[kind, old_id] = known[kind, origin]

    renames = tuple(Rename(*key, new_id) for key, new_id in new_ids.items() if new_id != key[1])
    # At home a row is as its adventure now has it. A guest is as the party last knew it.
    arriving = by_id(renamed(row, renaming(renames)) for row in luggage.values())
    rows = [row for key, row in arriving.items() if key not in here or (key in state.origins and row != here[key])]
    if rows or renames:
        play.emit(ev.HomebrewCarriedEvent(homebrew_of(rows), tuple(guests), renames))
        _tell(play, renames, seen)


def make_room(play: Play) -> None:
    """After an amendment, which may have given the id of a guest to a row of the adventure's own."""
    state = play.state
    own, taken, renames = by_id(rows_in(state.world.adventure)), set(homebrew_here(state)), list[Rename]()
    for kind, old_id in by_id((*rows_in(state.guests), *state.templates.values())):
        if (kind, old_id) in own:
            renames.append(Rename(kind, old_id, free_id(kind, origin_of(state, kind, old_id), taken)))
            taken.add((kind, renames[-1].new_id))
    if renames:
        seen = _seen_by_players(state)
        play.emit(ev.HomebrewDisplacedEvent(tuple(renames)))
        _tell(play, renames, seen)


def _seen_by_players(state: State) -> set[Key]:
    """The ids on the members' sheets, which don't show what an unidentified item is."""
    seen = set[Key]()

    def see(kind: RowKind, row_id: str) -> str:
        seen.add((kind, row_id))
        return row_id

    renamed(state.party, see)
    for enchantment in [state.enchantments[row_id] for _, row_id in seen if row_id in state.enchantments]:
        if enchantment.identified:
            renamed(enchantment, see)
    return seen


def _tell(play: Play, renames: Iterable[Rename], seen: Container[Key]) -> None:
    for each in renames:
        if (each.kind, each.old_id) in seen:
            play.emit(ev.KnownAsEvent(each.kind, each.old_id, each.new_id))

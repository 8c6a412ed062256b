"""Folding the adventures of a campaign: one is in play, and the others lie on a shelf.

A document is logged once, in the command that brings or amends it, as entry 0's is. So these are the only commands
that are folded. A snapshot holds no document, but the `seq`s of those entries.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import Any, cast

import msgspec
from msgspec.structs import fields, replace

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Adventure, Setting
from delvelog.domain.adventure.editions import as_document, edition, is_of_the_setting, patched
from delvelog.domain.base.errors import NewerLogError
from delvelog.domain.commands import AmendAdventure, BeginAdventure, Command
from delvelog.domain.content.homebrew import Rename, by_id, homebrew_of, rows_in
from delvelog.domain.entry import Entry
from delvelog.domain.state.model import AdventureSummary, Shelved, State
from delvelog.domain.state.references import (
    EVERYWHERE,
    WITH_THE_PARTY,
    Key,
    homebrew_needed,
    references,
    renamed,
    renaming,
)
from delvelog.domain.state.registry import Folds
from delvelog.domain.state.scopes import CAMPAIGN_FLAG, OF_AN_ADVENTURE

folds = Folds()

Entries = Callable[[int, int], Iterable[Entry]]

BRINGS_A_DOCUMENT = frozenset({BeginAdventure, AmendAdventure})

_Progress = msgspec.defstruct(
    "_Progress",
    [
        (each.name, each.type, msgspec.field(default=each.default, default_factory=each.default_factory))  # type: ignore[call-overload]
        for each in fields(State)
        if each.name in OF_AN_ADVENTURE
    ],
)


def _packed(progress: msgspec.Struct) -> bytes:
    """So that an adventure on the shelf adds next to nothing to a copy or a snapshot."""
    return zlib.compress(msgspec.msgpack.encode(progress))


def take_document(state: State, command: Command, seq: int) -> None:
    """Before the events of entry `seq`. Any other command than these two changes nothing."""
    try:
        if isinstance(command, BeginAdventure):
            assert command.adventure_id and command.adventure_id != state.adventure_id
            state.shelf[command.adventure_id] = Shelved((seq,), _packed(_Progress()))
            state.world = state.world.shelving(command.adventure_id, edition(command.adventure))
            state.setting_sources += (seq,) if "setting" in command.adventure else ()
        elif isinstance(command, AmendAdventure):
            state.world = state.world.holding(edition(state.world.adventure, command.changes))
            state.sources += (seq,)
            state.setting_sources += (seq,) if any(map(is_of_the_setting, command.changes)) else ()
    except msgspec.ValidationError:
        raise NewerLogError(f"entry {seq} has a document with a part that this release does not know", seq) from None


def read_adventure(sources: Sequence[int], entries: Entries, setting_sources: Sequence[int] = ()) -> Adventure:
    """The document that these entries brought and amended, in the setting that those did."""
    first, *amendments = (entry.command for seq in sources for entry in entries(seq, seq + 1))
    edits = (edit for each in amendments for edit in cast(AmendAdventure, each).changes)
    adventure = edition(cast(BeginAdventure, first).adventure, tuple(filterfalse(is_of_the_setting, edits)))
    return replace(adventure, setting=_read_setting(setting_sources, entries))


def _read_setting(sources: Sequence[int], entries: Entries) -> Setting | None:
    holder: dict[str, Any] = {}
    for command in (entry.command for seq in sources for entry in entries(seq, seq + 1)):
        if isinstance(command, AmendAdventure):
            holder = patched(holder, filter(is_of_the_setting, command.changes))
        else:
            holder = {"setting": as_document(cast(BeginAdventure, command).adventure)["setting"]}
    return msgspec.convert(holder["setting"], Setting) if holder else None


@folds.on(ev.AdventureBegunEvent)
def begun(state: State, event: ev.AdventureBegunEvent) -> None:
    state.adventures += (AdventureSummary(event.adventure_id, event.name, event.town),)
    taken_up(state, event)
    state.begun_at = state.clock


@folds.on(ev.AdventureResumedEvent)
def taken_up(state: State, event: ev.AdventureEvent) -> None:
    shared = {key: value for key, value in state.flags.items() if key.startswith(CAMPAIGN_FLAG)}
    state.flags = {key: value for key, value in state.flags.items() if key not in shared}
    shared_rounds = {key: state.flag_rounds.pop(key) for key in shared}
    state.left_at = state.clock
    _dismiss_guests(state)
    taken = state.shelf.pop(event.adventure_id)
    left = _Progress(**{name: getattr(state, name) for name in OF_AN_ADVENTURE})
    state.shelf[state.adventure_id] = Shelved(state.sources, _packed(left))

    progress = _unpacked(taken)
    for name in OF_AN_ADVENTURE:
        setattr(state, name, getattr(progress, name))
    state.flags.update(shared)
    state.flag_rounds.update(shared_rounds)

    adventure = shelved_document(state, event.adventure_id, taken)
    if setting := state.world.adventure.setting:
        adventure = replace(adventure, setting=setting)
    state.world = state.world.shelving(state.adventure_id, state.world.adventure).holding(adventure)
    state.adventure_id, state.sources = event.adventure_id, taken.sources


def shelved_document(state: State, adventure_id: str, shelved: Shelved) -> Adventure:
    if adventure := state.world.shelved.get(adventure_id):
        return adventure
    assert state.past  # the state came from a snapshot
    return read_adventure(shelved.sources, state.past.entries)


def _unpacked(shelved: Shelved) -> Any:
    return msgspec.msgpack.decode(zlib.decompress(shelved.progress), type=_Progress)


def left_elsewhere(state: State) -> Iterator[Key]:
    """The rows of the adventure in play that something left in another adventure needs."""
    for shelved in state.shelf.values():
        for (kind, _), origin in _unpacked(shelved).origins.items():
            if origin.adventure_id == state.adventure_id:
                yield kind, origin.id


def _dismiss_guests(state: State) -> None:
    """Those that the party takes away again. One stays only for something that was left here."""
    if guests := by_id(rows_in(state.guests)):
        needed = homebrew_needed(state, [state.levels])
        state.guests = homebrew_of(row for key, row in guests.items() if key in needed)
        state.origins = {key: origin for key, origin in state.origins.items() if key in needed}


@folds.on(ev.AdventureAmendedEvent)
def amended(state: State, event: ev.AdventureAmendedEvent) -> None:
    revise_summary(state, name=event.name, town=event.town)


def revise_summary(state: State, **changes: object) -> None:
    """That of the adventure in play."""
    state.adventures = tuple(
        replace(each, **changes) if each.id == state.adventure_id else each for each in state.adventures
    )


@folds.on(ev.HomebrewBroughtEvent)
def brought(state: State, event: ev.HomebrewBroughtEvent | ev.HomebrewCarriedEvent) -> None:
    state.guests = homebrew_of(rows_in(state.guests, event.homebrew))


@folds.on(ev.HomebrewCarriedEvent)
def carried(state: State, event: ev.HomebrewCarriedEvent) -> None:
    _rename(state, WITH_THE_PARTY, event.renames)
    brought(state, event)
    state.origins.update({(each.kind, each.id): each.origin for each in event.guests})


@folds.on(ev.HomebrewDisplacedEvent)
def displaced(state: State, event: ev.HomebrewDisplacedEvent) -> None:
    _rename(state, (*EVERYWHERE, "templates"), event.renames)
    state.templates = {each.id: each for each in state.templates.values()}
    for each in event.renames:
        if origin := state.origins.pop((each.kind, each.old_id), None):
            state.origins[each.kind, each.new_id] = origin


def _rename(state: State, parts: Sequence[str], renames: Sequence[Rename]) -> None:
    """What lies in other adventures keeps the ids that it has there."""
    if not renames:
        return
    naming = renaming(renames)
    held = references(state, [getattr(state, name) for name in parts])
    for kind, item_id in held:
        if kind == "item" and item_id in state.enchantments:
            state.enchantments[item_id] = renamed(state.enchantments[item_id], naming)
    for name in parts:
        setattr(state, name, renamed(getattr(state, name), naming))

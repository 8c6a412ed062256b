"""The state, and the only code that writes it. Folding never rolls, refuses, reads the catalog or applies a rule.

What a fold does is what its event means in every log ever written, so it never changes. Some events of rules 1 imply
more than they carry. Their folds are marked "Frozen", and share no constant with a rule. A rule that wants another
outcome emits another event.
"""

from collections.abc import Callable, Iterable

import msgspec

from delvelog.domain.adventure.editions import default_id
from delvelog.domain.adventure.world import World
from delvelog.domain.base.errors import MISFITS, DamagedLogError
from delvelog.domain.base.grid import TOWN
from delvelog.domain.content.catalog import Catalog
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.events import Event
from delvelog.domain.state import campaign, combat, dungeon, hirelings, magic, party, story, table, town, wilderness
from delvelog.domain.state.campaign import BRINGS_A_DOCUMENT, take_document
from delvelog.domain.state.copies import clone
from delvelog.domain.state.model import AdventureSummary, Creature, Foe, Group, Member, State
from delvelog.domain.state.registry import Fold

__all__ = [
    "FOLDS",
    "TOWN",
    "Creature",
    "Foe",
    "Group",
    "Member",
    "State",
    "clone",
    "count_entry",
    "dump",
    "evolve",
    "fold",
    "load",
    "note_stamps",
    "opening",
    "take_document",
]


FOLDS = (
    party.folds | town.folds | dungeon.folds | combat.folds | magic.folds | story.folds | campaign.folds | table.folds
) | (hirelings.folds | wilderness.folds)


def opening(start: StartSession, catalog: Catalog | None = None) -> State:
    """The state before entry 0's events. `catalog` stands in for the SRD's."""
    adventure = start.adventure
    world = World(adventure, catalog)
    first = AdventureSummary(default_id(adventure.name), adventure.name, world.home_town.name)
    return State(
        world=world,
        setting_sources=(0,) if adventure.setting else (),
        adventure_id=first.id,
        adventures=(first,),
        session_id=start.session_id,
        campaign_id=start.campaign_id,
        ruleset=start.ruleset,
        seed=start.seed,
        start_hour=adventure.start_hour,
        erasable=start.erasable,
    )


def evolve(state: State, event: Event) -> None:
    if apply := FOLDS.get(type(event)):
        apply(state, event)


def count_entry(state: State, draws: dict[str, int] | None) -> None:
    """Close an entry whose events are already folded in."""
    state.seq += 1
    if draws:
        state.draws.update(draws)


def note_stamps(state: State, entry: Entry) -> None:
    state.stamps = entry.format or state.stamps[0], entry.rules or state.stamps[1]


def fold(state: State, entries: Iterable[Entry], fold_of: Callable[[type[Event]], Fold | None] = FOLDS.get) -> None:
    """`evolve` and `count_entry` over many entries, with no call that can be spared. A cursor wraps the folds."""
    try:
        for entry in entries:
            if type(entry.command) in BRINGS_A_DOCUMENT:
                take_document(state, entry.command, entry.seq)
            for event in entry.events:
                if apply := fold_of(type(event)):
                    apply(state, event)
            if entry.draws:
                state.draws.update(entry.draws)
            if entry.rules:
                note_stamps(state, entry)
            state.seq = entry.seq
    except MISFITS:
        # The chain was sound, so someone wrote this entry by hand.
        raise DamagedLogError(f"entry {entry.seq} tells of something that the game does not hold", entry.seq) from None


def dump(state: State) -> bytes:
    """The state less its adventures' documents and its past. Equal states give equal bytes."""
    return msgspec.msgpack.encode(state, enc_hook=lambda world: None)


def load(data: bytes, world: World) -> State:
    return msgspec.msgpack.decode(data, type=State, dec_hook=lambda kind, nothing: world)

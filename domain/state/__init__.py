"""The state, and the only code that writes it. Folding never rolls, refuses, reads the catalog or applies a rule."""

from collections.abc import Sequence

import msgspec

from delvelog.domain.adventure.world import World
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.errors import MISFITS, DamagedLogError
from delvelog.domain.events import Event
from delvelog.domain.state import encounter, exploration, goods, magic, party, rulings, story  # noqa: F401 (they fill FOLDS)
from delvelog.domain.state.model import TOWN, Creature, Foe, Group, Member, State
from delvelog.domain.state.registry import FOLDS

__all__ = [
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
    "opening",
]


def opening(start: StartSession) -> State:
    """The state before entry 0's events."""
    return State(
        world=World(start.adventure),
        session_id=start.session_id,
        campaign_id=start.campaign_id,
        ruleset=start.ruleset,
        seed=start.seed,
    )


def evolve(state: State, event: Event) -> None:
    if apply := FOLDS.get(type(event)):
        apply(state, event)


def count_entry(state: State, draws: dict[str, int] | None) -> None:
    """Close an entry whose events are already folded in."""
    state.seq += 1
    if draws:
        state.draws.update(draws)


def fold(state: State, entries: Sequence[Entry]) -> None:
    """`evolve` and `count_entry` over many entries, with no call that can be spared."""
    fold_of = FOLDS.get
    try:
        for entry in entries:
            for event in entry.events:
                if apply := fold_of(type(event)):
                    apply(state, event)
            if entry.draws:
                state.draws.update(entry.draws)
            if entry.rules:
                state.stamps = entry.format or state.stamps[0], entry.rules
    except MISFITS:
        # The chain was sound, so someone wrote this entry by hand.
        raise DamagedLogError(f"entry {entry.seq} tells of something that the game does not hold", entry.seq) from None
    state.seq += len(entries)


def dump(state: State) -> bytes:
    """The state less its adventure. Equal states give equal bytes."""
    return msgspec.msgpack.encode(state, enc_hook=lambda world: None)


def load(data: bytes, world: World) -> State:
    return msgspec.msgpack.decode(data, type=State, dec_hook=lambda kind, nothing: world)


def clone(state: State) -> State:
    return load(dump(state), state.world)

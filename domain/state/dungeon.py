"""Folding where the party is, the time, and what has been done to the dungeon."""

from typing import TypeVar

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.grid import TOWN, edge_at
from delvelog.domain.state.model import DoorState, LevelState, State
from delvelog.domain.state.registry import Folds, note_id

folds = Folds()

T = TypeVar("T")

_DOOR_SETTINGS = ("open", "wedged", "discovered", "unlocked", "unstuck", "wizard_lock_level")


@folds.on(ev.LocationEnteredEvent)
def entered(state: State, event: ev.LocationEnteredEvent) -> None:
    if event.location_kind == "area":
        return
    state.outdoors = event.location_kind == "wilderness"
    if event.dungeon_id and event.level_number:
        state.mode, state.level = "exploring", (event.dungeon_id, event.level_number)
        if state.level not in state.levels:
            state.levels[state.level] = LevelState()
    else:
        state.mode, state.level = "traveling" if state.outdoors else "town", TOWN


@folds.on(ev.PartyMovedEvent)
def moved(state: State, event: ev.PartyMovedEvent) -> None:
    state.cell = cell = event.x, event.y
    state.facing = event.facing
    state.pace = event.pace
    state.levels[state.level].explored[cell] = None


@folds.on(ev.PartyTurnedEvent)
def turned(state: State, event: ev.PartyTurnedEvent) -> None:
    state.facing = event.facing


@folds.on(ev.TurnEndedEvent)
def turn_ended(state: State, event: ev.TurnEndedEvent) -> None:
    """Frozen: the next turn's movement starts afresh."""
    state.pace = 0
    state.turns_unchecked = event.turns_unchecked
    state.turns_unrested = event.turns_unrested


@folds.on(ev.WanderingCheckedEvent)
def wandering_checked(state: State, event: ev.WanderingCheckedEvent) -> None:
    """Frozen: a check uses up the noise."""
    state.noisy = False


def _change_door(level: LevelState, event: ev.DoorEvent | ev.DoorSetEvent, **changes: bool) -> None:
    edge = edge_at((event.x, event.y), event.direction)
    door = level.doors[edge] = replace(level.doors.get(edge, DoorState()), **changes)
    level.ajar = tuple(other for other in level.ajar if other != edge) + ((edge,) if door.open and door.swings else ())


@folds.on(ev.DoorOpenedEvent)
def door_opened(state: State, event: ev.DoorEvent) -> None:
    """Frozen: a door that the party has opened swings shut from then on."""
    _change_door(state.here, event, open=True, swings=True)


@folds.on(ev.DoorForcedEvent)
def door_forced(state: State, event: ev.DoorEvent) -> None:
    """Frozen: forcing a door makes noise, whether it gives or not."""
    door_opened(state, event)
    state.noisy = True


@folds.on(ev.DoorStuckEvent)
def door_held(state: State, event: ev.DoorEvent) -> None:
    state.noisy = True


@folds.on(ev.DoorClosedEvent, ev.DoorSwungShutEvent)
def door_closed(state: State, event: ev.DoorEvent) -> None:
    _change_door(state.here, event, open=False)


@folds.on(ev.DoorWedgedEvent)
def door_wedged(state: State, event: ev.DoorEvent) -> None:
    _change_door(state.here, event, wedged=True)


@folds.on(ev.DoorUnlockedEvent)
def door_unlocked(state: State, event: ev.DoorEvent) -> None:
    _change_door(state.here, event, unlocked=True)


@folds.on(ev.DoorFoundEvent)
def door_found(state: State, event: ev.DoorEvent) -> None:
    _change_door(state.here, event, discovered=True)


@folds.on(ev.DoorSetEvent)
def door_set(state: State, event: ev.DoorSetEvent) -> None:
    changes = {name: getattr(event, name) for name in _DOOR_SETTINGS}
    _change_door(_level(state, event), event, **{name: value for name, value in changes.items() if value is not None})


def _level(state: State, event: ev.DoorSetEvent | ev.LevelAlteredEvent) -> LevelState:
    return state.levels.setdefault((event.dungeon_id, event.level_number), LevelState())


def _put(table: dict[str, T], key: str, value: T | None) -> None:
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value


@folds.on(ev.TrapSetEvent)
def trap_set(state: State, event: ev.TrapSetEvent) -> None:
    level = _level(state, event)
    _put(level.traps, event.trap_ref, event.truth)
    _put(level.trap_beliefs, event.trap_ref, event.belief)
    for attempt in event.attempts:
        del level.attempts[attempt]


@folds.on(ev.HiddenSetEvent)
def hidden_set(state: State, event: ev.HiddenSetEvent) -> None:
    level = _level(state, event)
    if event.found:
        level.uncovered[event.hidden_ref] = None
    else:
        del level.uncovered[event.hidden_ref]
    for attempt in event.attempts:
        del level.attempts[attempt]


@folds.on(ev.AreaResolvedEvent)
def area_resolved(state: State, event: ev.AreaResolvedEvent) -> None:
    notes = _level(state, event).area_notes
    notes[event.area_id] = (*notes.get(event.area_id, ()), "cleared", "resolved")


@folds.on(ev.AreaNotedEvent)
def area_noted(state: State, event: ev.AreaNotedEvent) -> None:
    notes = state.here.area_notes
    notes[event.area_id] = (*notes.get(event.area_id, ()), event.note)


@folds.on(ev.DetectionRolledEvent)
def detection_rolled(state: State, event: ev.DetectionRolledEvent) -> None:
    if event.attempt:
        state.here.attempts[event.attempt] = None


@folds.on(ev.TrapFoundEvent)
def trap_found(state: State, event: ev.TrapEvent) -> None:
    state.here.traps[event.trap_ref] = state.here.trap_beliefs[event.trap_ref] = "found"


@folds.on(ev.TrapRemovedEvent, ev.TrapSprungEvent)
def trap_gone(state: State, event: ev.TrapEvent) -> None:
    state.here.traps[event.trap_ref] = "gone"
    state.here.trap_beliefs[event.trap_ref] = "removed" if isinstance(event, ev.TrapRemovedEvent) else "sprung"


@folds.on(ev.FedEvent)
def fed(state: State, event: ev.FedEvent) -> None:
    state.party[event.character_id].days_short = 0


@folds.on(ev.WentShortEvent)
def went_short(state: State, event: ev.WentShortEvent) -> None:
    state.party[event.character_id].days_short = event.days


@folds.on(ev.HoardGeneratedEvent)
def hoard_generated(state: State, event: ev.HoardGeneratedEvent) -> None:
    state.here.hoards[event.feature_id] = (event.cell, event.hoard)
    note_id(state, event.feature_id)


@folds.on(ev.CacheEmptiedEvent)
def cache_emptied(state: State, event: ev.CacheEmptiedEvent) -> None:
    state.here.hoards.pop(event.feature_id, None)
    state.here.emptied[event.feature_id] = None


@folds.on(ev.PileGatheredEvent)
def pile_gathered(state: State, event: ev.PileGatheredEvent) -> None:
    del state.here.piles[state.cell]


@folds.on(ev.RestedEvent)
def rested(state: State, event: ev.RestedEvent) -> None:
    """Frozen: any rest longer than a turn lets every member prepare spells."""
    if event.kind != "turn":
        for member in state.party.values():
            member.slept = True


@folds.on(ev.ClockMovedEvent)
def clock_moved(state: State, event: ev.ClockMovedEvent) -> None:
    state.clock = event.rounds

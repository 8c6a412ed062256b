"""Folding where the party is, and what it has done to the dungeon."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.grid import edge_at
from delvelog.domain.state.model import TOWN, DoorState, LevelState, State
from delvelog.domain.state.registry import evolves


@evolves(ev.LocationEnteredEvent)
def entered(state: State, event: ev.LocationEnteredEvent) -> None:
    if event.location_kind == "area":
        return
    if event.dungeon_id and event.level_number:
        state.mode, state.level = "exploring", (event.dungeon_id, event.level_number)
        if state.level not in state.levels:
            state.levels[state.level] = LevelState()
    else:
        state.mode, state.level = "town", TOWN


@evolves(ev.PartyMovedEvent)
def moved(state: State, event: ev.PartyMovedEvent) -> None:
    state.cell = cell = event.x, event.y
    state.facing = event.facing
    state.pace = event.pace
    state.levels[state.level].explored[cell] = None


@evolves(ev.PartyTurnedEvent)
def turned(state: State, event: ev.PartyTurnedEvent) -> None:
    state.facing = event.facing


@evolves(ev.TurnEndedEvent)
def turn_ended(state: State, event: ev.TurnEndedEvent) -> None:
    state.pace = 0
    state.turns_unchecked = event.turns_unchecked
    state.turns_unrested = event.turns_unrested


@evolves(ev.WanderingCheckedEvent)
def wandering_checked(state: State, event: ev.WanderingCheckedEvent) -> None:
    state.noisy = False


def _change_door(level: LevelState, event: ev.DoorEvent | ev.DoorSetEvent, **changes: bool) -> None:
    edge = edge_at((event.x, event.y), event.direction)
    door = level.doors[edge] = replace(level.doors.get(edge, DoorState()), **changes)
    level.ajar = tuple(other for other in level.ajar if other != edge) + (edge,) * bool(door.open and door.swings)


@evolves(ev.DoorOpenedEvent)
def door_opened(state: State, event: ev.DoorEvent) -> None:
    _change_door(state.here, event, open=True, swings=True)


@evolves(ev.DoorForcedEvent)
def door_forced(state: State, event: ev.DoorEvent) -> None:
    door_opened(state, event)
    state.noisy = True


@evolves(ev.DoorStuckEvent)
def door_held(state: State, event: ev.DoorEvent) -> None:
    state.noisy = True


@evolves(ev.DoorClosedEvent, ev.DoorSwungShutEvent)
def door_closed(state: State, event: ev.DoorEvent) -> None:
    _change_door(state.here, event, open=False)


@evolves(ev.DoorWedgedEvent)
def door_wedged(state: State, event: ev.DoorEvent) -> None:
    _change_door(state.here, event, wedged=True)


@evolves(ev.DoorUnlockedEvent)
def door_unlocked(state: State, event: ev.DoorEvent) -> None:
    _change_door(state.here, event, unlocked=True)


@evolves(ev.DoorFoundEvent)
def door_found(state: State, event: ev.DoorEvent) -> None:
    _change_door(state.here, event, discovered=True)


@evolves(ev.DoorSetEvent)
def door_set(state: State, event: ev.DoorSetEvent) -> None:
    level = state.levels.setdefault((event.dungeon_id, event.level_number), LevelState())
    changes = {"open": event.open, "wedged": event.wedged, "discovered": event.discovered, "unlocked": event.unlocked}
    _change_door(level, event, **{name: value for name, value in changes.items() if value is not None})


@evolves(ev.AreaNotedEvent)
def area_noted(state: State, event: ev.AreaNotedEvent) -> None:
    notes = state.here.area_notes
    notes[event.area_id] = (*notes.get(event.area_id, ()), event.note)


@evolves(ev.DetectionRolledEvent)
def detection_rolled(state: State, event: ev.DetectionRolledEvent) -> None:
    if event.attempt:
        state.here.attempts[event.attempt] = None


@evolves(ev.TrapFoundEvent)
def trap_found(state: State, event: ev.TrapEvent) -> None:
    state.here.traps[event.trap_ref] = "found"


@evolves(ev.TrapRemovedEvent, ev.TrapSprungEvent)
def trap_gone(state: State, event: ev.TrapEvent) -> None:
    state.here.traps[event.trap_ref] = "gone"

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


def _change_door(state: State, event: ev.DoorEvent, **changes: bool) -> None:
    here, edge = state.here, edge_at((event.x, event.y), event.direction)
    here.doors[edge] = replace(here.doors.get(edge, DoorState()), **changes)
    if "open" in changes:
        here.ajar = tuple(other for other in here.ajar if other != edge) + (edge,) * changes["open"]


@evolves(ev.DoorOpenedEvent)
def door_opened(state: State, event: ev.DoorEvent) -> None:
    _change_door(state, event, open=True)


@evolves(ev.DoorForcedEvent, ev.DoorStuckEvent)
def door_shouldered(state: State, event: ev.DoorEvent) -> None:
    _change_door(state, event, open=isinstance(event, ev.DoorForcedEvent))
    state.noisy = True


@evolves(ev.DoorClosedEvent, ev.DoorSwungShutEvent)
def door_closed(state: State, event: ev.DoorEvent) -> None:
    _change_door(state, event, open=False)


@evolves(ev.DoorWedgedEvent)
def door_wedged(state: State, event: ev.DoorEvent) -> None:
    _change_door(state, event, wedged=True)


@evolves(ev.DoorUnlockedEvent)
def door_unlocked(state: State, event: ev.DoorEvent) -> None:
    _change_door(state, event, unlocked=True)


@evolves(ev.DoorFoundEvent)
def door_found(state: State, event: ev.DoorEvent) -> None:
    _change_door(state, event, discovered=True)


@evolves(ev.DoorSetEvent)
def door_set(state: State, event: ev.DoorSetEvent) -> None:
    doors = state.levels.setdefault((event.dungeon_id, event.level_number), LevelState()).doors
    edge = edge_at((event.x, event.y), event.direction)
    changes = {name: value for name in DoorState.__struct_fields__ if (value := getattr(event, name)) is not None}
    doors[edge] = replace(doors.get(edge, DoorState()), **changes)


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

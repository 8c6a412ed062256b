"""Doors: opening, forcing, wedging, listening and picking locks."""

from functools import partial

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Area, Door
from delvelog.domain.base.grid import STEPS, Cell, Direction, LevelKey, edge_at, step
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import TURN
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.combat.lairs import is_tenanted
from delvelog.domain.rules.creatures.effects import attach_to_place
from delvelog.domain.rules.creatures.figures import (
    able_member,
    able_members,
    class_of,
    fit_member,
    is_able,
    rank_of,
    score,
)
from delvelog.domain.rules.creatures.sight import require_light
from delvelog.domain.rules.dungeon.arrivals import risk_room_trap
from delvelog.domain.rules.dungeon.traps import detect, untried
from delvelog.domain.rules.dungeon.turns import pass_turns
from delvelog.domain.rules.names import dungeon_name
from delvelog.domain.rules.party.prices import pass_gate
from delvelog.domain.rules.places.gates import check_gate, holder_of, unstick
from delvelog.domain.rules.places.layout import (
    MASTERY,
    SPIKES,
    UNTOUCHED,
    edge_effects,
    is_stuck,
    known_door,
    known_doors,
    spike_carriers,
    stands_open,
    wizard_lock,
)
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import TOWN, Member, State

rules = Rules()


class Doorway(Frozen):
    door: Door
    open: bool
    locked: bool
    wedged: bool


def doorway(state: State, direction: Direction) -> Doorway:
    edge = edge_at(state.cell, direction)
    door = require(known_door(state.floor, state.here, edge), "exploration.door.no_door", direction=direction)
    now = state.here.doors.get(edge, UNTOUCHED)
    return Doorway(door, stands_open(door, state.here, edge), door.locked and not now.unlocked, now.wedged)


def _has_key(state: State, door: Door) -> bool:
    return bool(door.key_item_id and holder_of(state, door.key_item_id) and any(map(is_able, state.living)))


def _turn_key(play: Play, direction: Direction) -> None:
    if doorway(play.state, direction).locked:
        play.emit(ev.DoorUnlockedEvent(*play.state.cell, direction))


def _shut_and_unlocked(state: State, direction: Direction) -> Door:
    way = doorway(state, direction)
    require(not way.open, "exploration.door.already_open", direction=direction)
    require(not way.locked or _has_key(state, way.door), "exploration.door.locked", direction=direction)
    if level := wizard_lock(state, way.door, edge_at(state.cell, direction)):
        wizards = [each for each in state.living if is_able(each) and class_of(state, each).magic == "arcane"]
        require(any(each.level >= level + MASTERY for each in wizards), "exploration.door.held", direction=direction)
    for hold in edge_effects(state, state.cell, direction, "held"):
        maker = state.party.get(hold.maker or "")
        require(
            "passes_maker" in hold.traits and maker and is_able(maker), "exploration.door.held", direction=direction
        )
    return way.door


def _occupied_beyond(state: State, direction: Direction) -> Area | None:
    area = state.floor.areas.get(step(state.cell, direction))
    return area if area and is_tenanted(state, area) else None


def _risk_door_traps(play: Play, direction: Direction, opener: Member | None) -> None:
    areas, cell = play.state.floor.areas, play.state.cell
    far, near = areas.get(step(cell, direction)), areas.get(cell)
    if risk_room_trap(play, far, "open", opener) and near is not far:
        risk_room_trap(play, near, "open", opener)


@rules.on(cmd.OpenDoor, ["exploring"])
def open_door(state: State, command: cmd.OpenDoor) -> Rule:
    door = _shut_and_unlocked(state, command.direction)
    require(
        not is_stuck(state, door, edge_at(state.cell, command.direction)),
        "exploration.door.stuck",
        direction=command.direction,
    )
    check_gate(state, door.requires, "exploration.door.gate_refused")
    able_members(state)
    play = yield
    if door.key_item_id:
        _turn_key(play, command.direction)
    play.emit(ev.DoorOpenedEvent(*state.cell, command.direction, pass_gate(play, door.requires)))
    _risk_door_traps(play, command.direction, None)


@rules.options(cmd.OpenDoor)
def open_door_options(state: State) -> Options:
    for side in known_doors(state):
        yield Option(f"Open the door to the {side}", cmd.OpenDoor(side))


@rules.on(cmd.ForceDoor, ["exploring"])
def force_door(state: State, command: cmd.ForceDoor) -> Rule:
    member, direction = able_member(state, command.character_id), command.direction
    door = _shut_and_unlocked(state, direction)
    require(is_stuck(state, door, edge_at(state.cell, direction)), "exploration.door.not_stuck", direction=direction)
    check_gate(state, door.requires, "exploration.door.gate_refused")
    play = yield
    if door.key_item_id:
        _turn_key(play, direction)
    if play.die("doors", 6) <= arithmetic.open_doors_chance(score(member, "str")):
        play.emit(ev.DoorForcedEvent(*state.cell, direction, member.id, pass_gate(play, door.requires)))
        unstick(play, door, direction)
        _risk_door_traps(play, direction, member)
    else:
        play.emit(ev.DoorStuckEvent(*state.cell, direction, member.id))
        if (area := _occupied_beyond(state, direction)) and "alerted" not in state.here.area_notes.get(area.id, ()):
            play.emit(ev.AreaNotedEvent(area.id, "alerted"))


@rules.member_options(cmd.ForceDoor)
def force_door_options(state: State, member: Member) -> Options:
    for side in known_doors(state):
        yield Option(f"force the door to the {side}", cmd.ForceDoor(side, member.id))


@rules.on(cmd.CloseDoor, ["exploring"])
def close_door(state: State, command: cmd.CloseDoor) -> Rule:
    way = doorway(state, command.direction)
    require(way.open, "exploration.door.already_closed", direction=command.direction)
    require(not way.wedged, "exploration.door.wedged", direction=command.direction)
    able_members(state)
    play = yield
    play.emit(ev.DoorClosedEvent(*state.cell, command.direction))


@rules.options(cmd.CloseDoor)
def close_door_options(state: State) -> Options:
    for side in known_doors(state):
        yield Option(f"Close the door to the {side}", cmd.CloseDoor(side))


@rules.on(cmd.WedgeDoor, ["exploring"])
def wedge_door(state: State, command: cmd.WedgeDoor) -> Rule:
    require(not doorway(state, command.direction).wedged, "exploration.door.wedged", direction=command.direction)
    carriers = require(spike_carriers(state), "exploration.door.no_spike")
    able_members(state)
    play = yield
    play.emit(ev.ItemConsumedEvent(carriers[0].id, SPIKES))
    play.emit(ev.DoorWedgedEvent(*state.cell, command.direction))


@rules.options(cmd.WedgeDoor)
def wedge_door_options(state: State) -> Options:
    for side in known_doors(state):
        yield Option(f"Wedge the door to the {side}", cmd.WedgeDoor(side))


@rules.on(cmd.ListenAtDoor, ["exploring"])
def listen_at_door(state: State, command: cmd.ListenAtDoor) -> Rule:
    member, direction = able_member(state, command.character_id), command.direction
    doorway(state, direction)
    attempt = untried(state, "exploration.listen.already_tried", member, "listen", *edge_at(state.cell, direction))
    play = yield
    chance = rank_of(state, member).skills.get("hear_noise") or class_of(state, member).senses.get("listen", 1)
    passed = detect(play, member, "listen", chance, 6, attempt)
    area = _occupied_beyond(state, direction)
    kinds = (
        [state.catalog.monsters[line.template_id] for line in area.encounter.monsters]
        if area and area.encounter
        else []
    )
    if passed and area and any("undead" not in kind.tags and "silent" not in kind.tags for kind in kinds):
        play.emit(ev.AreaNotedEvent(area.id, "heard"))
        play.emit(ev.HeardEvent(member.id, direction))
    else:
        play.emit(ev.HeardNothingEvent(member.id, direction))


@rules.member_options(cmd.ListenAtDoor)
def listen_at_door_options(state: State, member: Member) -> Options:
    for side in known_doors(state):
        yield Option(f"listen at the door to the {side}", cmd.ListenAtDoor(side, member.id))


@rules.on(cmd.PickLock, ["exploring"])
def pick_lock(state: State, command: cmd.PickLock) -> Rule:
    thief, direction = fit_member(state, command.character_id), command.direction
    chance = require(rank_of(state, thief).skills.get("open_locks"), "exploration.lock.not_a_thief", character=thief.id)
    require(thief.inventory.count("thieves_tools"), "exploration.lock.no_tools", character=thief.id)
    require(doorway(state, direction).locked, "exploration.lock.not_locked", direction=direction)
    require_light(state)
    attempt = untried(state, "exploration.lock.locked_out", thief, "lock", *edge_at(state.cell, direction), thief.level)
    play = yield
    if detect(play, thief, "open_locks", chance, 100, attempt):
        play.emit(ev.DoorUnlockedEvent(*state.cell, direction))
    else:
        play.emit(ev.LockHeldEvent(*state.cell, direction, thief.id))
    pass_turns(play, 1)


@rules.member_options(cmd.PickLock)
def pick_lock_options(state: State, member: Member) -> Options:
    for side in known_doors(state):
        yield Option(f"pick the lock to the {side}", cmd.PickLock(side, member.id))


@rules.on(cmd.SetDoorState, ANY_MODE)
def set_door_state(state: State, command: cmd.SetDoorState) -> Rule:
    level, (x, y, side) = (command.dungeon_id, command.level_number), (command.x, command.y, command.direction)
    require(level in state.world.levels, "session.command.unknown_location", dungeon=command.dungeon_id)
    require(edge_at((x, y), side) in state.world.floors[level].doors, "session.command.no_door")
    play = yield
    settings = command.open, command.wedged, command.discovered, command.unlocked, command.unstuck
    play.emit(ev.DoorSetEvent(*level, x, y, side, *settings, command.wizard_lock_level))
    if command.held_turns is not None:
        _hold(play, "edge:{}:{}:{},{}:{}".format(*level, *edge_at((x, y), side)), command)


def _hold(play: Play, place: str, command: cmd.SetDoorState) -> None:
    """As hold portal does, in place of any earlier hold that would run out."""
    for effect in play.state.cell_effects.get(place, ()):
        if "held" in effect.traits and effect.ends_at:
            play.emit(ev.EffectReleasedEvent(place, effect.effect_id, effect.kind))
    if command.held_turns:
        hold = Effect("hold_portal", traits={"held": 1}, level=command.hold_caster_level or 1)
        attach_to_place(play, place, hold, command.held_turns * TURN)


@rules.options(cmd.SetDoorState)
def set_door_state_options(state: State) -> Options:
    """For the doors of the party's cell, secret ones too; or else for the nearest door."""
    here = state.floor.doors if state.level != TOWN else {}
    doors = [(state.level, state.cell, side, f"to the {side}") for side in STEPS if edge_at(state.cell, side) in here]
    for level, cell, side, where in doors or _nearest_door(state):
        door = partial(cmd.SetDoorState, *level, *cell, side)
        yield Option(f"Set the door {where} open", door(open=True, discovered=True))
        yield Option(f"Set the door {where} shut", door(open=False, wedged=False))
        yield Option(f"Unlock the door {where}", door(unlocked=True))
        yield Option(f"Reveal the door {where}", door(discovered=True))


def _nearest_door(state: State) -> list[tuple[LevelKey, Cell, Direction, str]]:
    """On the party's level, or else on the first level that has one."""
    for level in sorted(state.world.levels, key=lambda each: each != state.level):
        if doors := state.world.floors[level].doors:
            x, y, side = min(doors, key=lambda edge: abs(edge[0] - state.cell[0]) + abs(edge[1] - state.cell[1]))
            return [(level, (x, y), side, f"{side} of ({x}, {y}) in {dungeon_name(state, level[0])}, level {level[1]}")]
    return []

"""The referee changing the dungeon, on any level: its traps, its hidden things and its monsters."""

from collections.abc import Iterable, Iterator
from typing import get_args

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Area, Feature
from delvelog.domain.adventure.world import Floor
from delvelog.domain.base.grid import STEPS, Cell, LevelKey, step
from delvelog.domain.rules.combat.lairs import leave_hoard
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.places.discoveries import way_ref
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Rule, Rules, require
from delvelog.domain.state import State
from delvelog.domain.state.model import LevelState

rules = Rules()

Alteration = cmd.SetTrapState | cmd.SetHiddenState | cmd.ResolveArea


def _level(state: State, command: Alteration) -> tuple[LevelKey, Floor, LevelState]:
    key = command.dungeon_id, command.level_number
    require(key in state.world.levels, "session.command.unknown_location", dungeon=command.dungeon_id)
    return key, state.world.floors[key], state.levels.get(key) or LevelState()


def _area(floor: Floor, area_id: str) -> Area:
    named = (each for each in floor.level.areas if each.id == area_id)
    return require(next(named, None), "session.command.unknown_area", area=area_id)


def _feature(floor: Floor, feature_id: str | None) -> Feature:
    named = (each for each in floor.level.all_features if each.id == feature_id)
    return require(next(named, None), "session.command.unknown_feature", feature=feature_id)


def _searches(there: LevelState, kind: str, cells: Iterable[Cell]) -> tuple[str, ...]:
    """The tries that members have spent there."""
    places = {(kind, str(x), str(y)) for x, y in cells}
    return tuple(each for each in there.attempts if tuple(each.split("/")[1:4]) in places)


def _levels_nearest_first(state: State) -> Iterator[tuple[LevelKey, Floor]]:
    return ((key, state.world.floors[key]) for key in sorted(state.world.levels, key=lambda each: each != state.level))


@rules.on(cmd.SetTrapState, ANY_MODE)
def set_trap_state(state: State, command: cmd.SetTrapState) -> Rule:
    """The party learns of the change only if it knew of the trap, and sees it done."""
    key, floor, there = _level(state, command)
    holder = _area(floor, command.area_id) if command.area_id else _feature(floor, command.feature_id)
    require(holder.trap, "session.command.no_trap")
    play = yield
    ref = f"{'area' if command.area_id else 'cache'}:{holder.id}"
    belief, tries = there.trap_beliefs.get(ref), tuple[str, ...]()
    is_seen = command.witnessed and belief is not None
    if command.state != "armed":
        belief = ("sprung" if command.state == "sprung" else "removed") if is_seen else belief
        play.emit(ev.TrapSetEvent(*key, ref, "gone", belief))
    elif is_seen:
        if isinstance(holder, Area):
            around = [*holder.cells, *(step(cell, side) for cell in holder.cells for side in STEPS)]
            tries = _searches(there, "room_traps", around)
        tries += tuple(each for each in there.attempts if each.endswith(f"/{ref}"))
        play.emit(ev.TrapSetEvent(*key, ref, None, None, tries))
    else:
        play.emit(ev.TrapSetEvent(*key, ref, "found" if there.traps.get(ref) == "found" else None, belief))


@rules.options(cmd.SetTrapState)
def set_trap_state_options(state: State) -> Options:
    """For the traps of the party's level, or else of the first level that has any; and so for the next two."""
    for key, floor in _levels_nearest_first(state):
        rooms: list[tuple[str | None, str | None]] = [(each.id, None) for each in floor.level.areas if each.trap]
        if traps := rooms + [(None, each.id) for each in floor.level.all_features if each.trap]:
            for area_id, feature_id in traps:
                for how in get_args(cmd.TrapSetting):
                    label = f"Mark the trap of {in_words(area_id or feature_id or '')} as {how}"
                    yield Option(label, cmd.SetTrapState(*key, how, area_id, feature_id))
            return


@rules.on(cmd.SetHiddenState, ANY_MODE)
def set_hidden_state(state: State, command: cmd.SetHiddenState) -> Rule:
    key, floor, there = _level(state, command)
    if command.x is None or command.y is None:
        feature = _feature(floor, command.feature_id)
        rooms = (area.cells for area in floor.level.areas if feature in area.features)
        ref, is_hidden, cells = f"cache:{feature.id}", feature.hidden, (feature.cell,) if feature.cell else next(rooms)
    else:
        cell, side = (command.x, command.y), command.side
        way = floor.passages.get((cell, side)) if side else floor.stairs.get(cell)
        way = require(way, "session.command.no_transition")
        ref, is_hidden, cells = way_ref(way), way.hidden, (cell,)
    require(is_hidden, "session.command.not_hidden")
    play = yield
    if command.found != (ref in there.uncovered):
        tries = () if command.found else _searches(there, "secret_doors", cells)
        play.emit(ev.HiddenSetEvent(*key, ref, command.found, tries))


@rules.options(cmd.SetHiddenState)
def set_hidden_state_options(state: State) -> Options:
    for key, floor in _levels_nearest_first(state):
        caches = [each for each in floor.level.all_features if each.hidden]
        ways = [each for each in floor.level.transitions if each.hidden]
        for verb, found in (("Reveal", True), ("Hide", False)):
            for cache in caches:
                yield Option(f"{verb} {in_words(cache.id)}", cmd.SetHiddenState(*key, found, cache.id))
            for way in ways:
                command = cmd.SetHiddenState(*key, found, None, *way.position, way.side)
                yield Option(f"{verb} the {in_words(way.kind)} at {way.position}", command)
        if caches or ways:
            return


def _is_being_met(state: State, key: LevelKey, area: Area) -> bool:
    return state.encounter is not None and (state.level, state.fight.area_id) == (key, area.id)


@rules.on(cmd.ResolveArea, ANY_MODE)
def resolve_area(state: State, command: cmd.ResolveArea) -> Rule:
    key, floor, there = _level(state, command)
    area = _area(floor, command.area_id)
    require(area.encounter, "session.area.no_encounter", area=area.id)
    require(not _is_being_met(state, key, area), "session.area.encounter_open", area=area.id)
    play = yield
    if "cleared" not in there.area_notes.get(area.id, ()):
        play.emit(ev.AreaResolvedEvent(*key, area.id))
        if key == state.level and floor.areas.get(state.cell) is area:
            leave_hoard(play, area)


@rules.options(cmd.ResolveArea)
def resolve_area_options(state: State) -> Options:
    for key, floor in _levels_nearest_first(state):
        if lairs := [each for each in floor.level.areas if each.encounter and not _is_being_met(state, key, each)]:
            for area in lairs:
                yield Option(f"Send away the monsters of {area.name or area.id}", cmd.ResolveArea(*key, area.id))
            return

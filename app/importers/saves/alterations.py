"""Retelling what is true of doors, traps, hidden things and emptied rooms, on any level. Players see none of it."""

from typing import Literal

from msgspec import UNSET
from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Level
from delvelog.domain.base.grid import Edge, LevelKey
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.places.discoveries import way_ref
from delvelog.domain.state.model import LevelState
from delvelog.importers.saves.document import SavedDoor, SavedDungeons
from delvelog.importers.saves.retelling import Retelling

Belief = Literal["found", "sprung", "removed"]


def retell_doors(telling: Retelling) -> None:
    for reference, door in telling.save.dungeon_state.doors.items():
        level, rest = telling.level_of(reference)
        if level and (edge := telling.edge_of(level, rest)):
            _set_door(telling, level, edge, door)
        else:
            telling.stray(reference)


def _set_door(telling: Retelling, level: LevelKey, edge: Edge, door: SavedDoor) -> None:
    """A member's wizard lock is an effect here, and any other is a part of the door."""
    lock = None if door.wizard_lock_level is UNSET else door.wizard_lock_level or 0
    holds = []
    if lock and door.wizard_lock_caster_id:
        traits = telling.state.catalog.spells["wizard_lock"].modes["cast"].lasting
        assert traits
        holds.append(Effect("wizard_lock", traits=traits.traits, maker=door.wizard_lock_caster_id, level=lock))
        lock = 0
    if (until := door.held_until_round) and until > telling.save.clock_rounds:
        holds.append(Effect("hold_portal", traits={"held": 1}, level=door.hold_caster_level or 1, ends_at=until))
    settings = door.open, door.wedged, door.discovered, door.unlocked, door.unstuck or None
    telling.emit(ev.DoorSetEvent(level[0], level[1], *edge, *settings, lock))
    for hold in holds:
        place = "edge:{}:{}:{},{}:{}".format(*level, *edge)
        telling.emit(ev.EffectAttachedEvent(place, replace(hold, effect_id=telling.new_id("effect"))))
    telling.leave_unused(door)


def trap_refs(level: Level, name: str) -> list[str]:
    rooms = [f"area:{name}" for each in level.areas if each.id == name and each.trap]
    return rooms + [f"cache:{name}" for each in level.all_features if each.id == name and each.trap]


def trap_beliefs(saved: SavedDungeons) -> dict[str, Belief]:
    """What the party last learned of each trap."""
    learned: list[tuple[tuple[str, ...], Belief]] = [
        (saved.reset_traps, "sprung"),
        (saved.found_traps, "found"),
        (saved.sprung_traps, "sprung"),
        (saved.removed_traps, "removed"),
    ]
    unnoticed = set(saved.unnoticed_traps)
    beliefs = {name: belief for names, belief in learned for name in names if name not in unnoticed}
    return beliefs | saved.trap_beliefs


def retell_alterations(telling: Retelling) -> None:
    """After the party has learned what it knows."""
    saved = telling.save.dungeon_state
    truths: dict[str, Literal["found", "gone"] | None] = dict.fromkeys(beliefs := trap_beliefs(saved))
    truths.update(dict.fromkeys(saved.found_traps, "found"))
    truths.update(dict.fromkeys((*saved.sprung_traps, *saved.removed_traps), "gone"))
    for reference, truth in truths.items():
        _set_trap(telling, reference, truth, beliefs.get(reference))
    for references, retell in (
        (saved.found_caches, _uncover_cache),
        (saved.found_transitions, _uncover_way),
        (saved.resolved_encounters, _clear_room),
    ):
        for reference in references:
            level, rest = telling.level_of(reference.removeprefix("cell:") if retell is _uncover_way else reference)
            if not (level and retell(telling, level, rest)):
                telling.stray(reference)


def _set_trap(
    telling: Retelling, reference: str, truth: Literal["found", "gone"] | None, belief: Belief | None
) -> None:
    level, name = telling.level_of(reference)
    if not (level and (trap_ids := trap_refs(telling.state.world.levels[level], name))):
        telling.stray(reference)
        return
    there = telling.state.levels.get(level) or LevelState()
    for each in trap_ids:
        if (there.traps.get(each), there.trap_beliefs.get(each)) != (truth, belief):
            telling.emit(ev.TrapSetEvent(*level, each, truth, belief))


def _uncover_cache(telling: Retelling, level: LevelKey, name: str) -> bool:
    if is_there := any(each.id == name for each in telling.state.world.levels[level].all_features):
        telling.emit(ev.HiddenSetEvent(*level, f"cache:{name}", True))
    return is_there


def _uncover_way(telling: Retelling, level: LevelKey, place: str) -> bool:
    wanted = f"way:{place}" if ":" in place else f"way:{place}:stairs"
    if is_there := wanted in map(way_ref, telling.state.world.levels[level].transitions):
        telling.emit(ev.HiddenSetEvent(*level, wanted, True))
    return is_there


def _clear_room(telling: Retelling, level: LevelKey, name: str) -> bool:
    if is_there := any(each.id == name for each in telling.state.world.levels[level].areas):
        telling.emit(ev.AreaResolvedEvent(*level, name))
    return is_there

"""Authored conditions: what a gate, trigger, quest or text requires."""

from collections import Counter
from collections.abc import Iterable, Iterator

from delvelog.domain import events as ev
from delvelog.domain.adventure import story
from delvelog.domain.adventure.country import SETTING_FLAG
from delvelog.domain.adventure.document import Described, Door
from delvelog.domain.adventure.story import Gate, HasItem, Requirement, same_value
from delvelog.domain.base.grid import Direction
from delvelog.domain.content.hazards import MODIFIER
from delvelog.domain.rules.places.daylight import is_daytime
from delvelog.domain.rules.play import Play, require
from delvelog.domain.state import Member, State
from delvelog.domain.state.model import LevelState

CALM = ("indifferent", "friendly")
_UNVISITED = LevelState()


def catalog_id(state: State, item_id: str) -> str:
    """What an adventure's document calls an item, a magic item or a valuable."""
    enchantment = state.enchantments.get(item_id)
    return enchantment.template_id if enchantment else state.valuable_names.get(item_id, item_id)


def held_as(state: State, member: Member, wanted: str) -> Iterator[str]:
    """The ids under which a member carries what a document calls `wanted`."""
    inventory = member.inventory
    item_ids = (*inventory.pack, *[each.item_id for each in inventory.equipped])
    if state.valuable_names:
        item_ids += tuple([each.instance_id for each in inventory.valuables])
    return (item_id for item_id in dict.fromkeys(item_ids) if catalog_id(state, item_id) == wanted)


def holder_of(state: State, wanted: str) -> tuple[Member, str] | None:
    """The first in marching order to carry the item, and the id that it goes by."""
    return next(((member, each) for member in state.party.values() for each in held_as(state, member, wanted)), None)


def unstick(play: Play, door: Door, side: Direction) -> None:
    """After a door of the party's cell has been forced, by hand or by magic."""
    state = play.state
    if door.stuck and state.ruleset.forced_doors_stay_unstuck:
        play.emit(ev.DoorSetEvent(*state.level, *state.cell, side, None, None, None, None, unstuck=True))


def payers(state: State) -> list[Member]:
    """Those whose goods are the party's to spend: the dead too, but no companion."""
    return [member for member in state.party.values() if not member.companion]


def holds(state: State, condition: Requirement) -> bool:
    return _is_so(state, condition) is not condition.negate


def all_hold(state: State, conditions: Iterable[Requirement]) -> bool:
    return all(holds(state, each) for each in conditions)


def _flag(state: State, key: str) -> object:
    if state.journey and key.startswith(SETTING_FLAG):
        return state.journey.flags.get(key.removeprefix(SETTING_FLAG), (None,))[0]
    return state.flags.get(key)


def _is_so(state: State, condition: Requirement) -> bool:
    match condition:
        case story.HasItem(item_id):
            return holder_of(state, item_id) is not None
        case story.FlagEquals(key, value):
            return same_value(_flag(state, key), value)
        case story.FlagAtLeast(key, least):
            count = _flag(state, key)
            return type(count) is int and count >= least
        case story.EffectActive(kind):
            effects = (effect for member in state.party.values() for effect in member.effects)
            return any(effect.kind == kind or effect.maker == MODIFIER + kind for effect in effects)
        case story.TimeOfDay(period):
            return is_daytime(state) == (period == "day")
        case story.KeyedGroup():
            return _is_keyed_group(state, condition)
        case story.PartyCoin(value_cp):
            return sum(member.inventory.purse.value_cp for member in payers(state)) >= value_cp
        case story.HasMember():
            return any(_is_such(state, member, condition) for member in state.living)
        case story.TrapState(dungeon_id, number, wanted, area_id, feature_id):
            beliefs = state.levels.get((dungeon_id, number), _UNVISITED).trap_beliefs
            return beliefs.get(f"area:{area_id}" if area_id else f"cache:{feature_id}") == wanted
        case story.AnyOf(alternatives):
            return any(holds(state, each) for each in alternatives)


def _is_keyed_group(state: State, wanted: story.KeyedGroup) -> bool:
    key = wanted.dungeon_id, wanted.level_number
    level, fight = state.levels.get(key, _UNVISITED), state.encounter
    is_gone = "cleared" in level.area_notes.get(wanted.area_id, ())
    if is_gone or wanted.state != "calm":
        return is_gone == (wanted.state == "gone")
    if fight and (state.level, fight.area_id) == (key, wanted.area_id):
        return state.mode == "encounter" and fight.stance in CALM
    left = level.occupants.get(wanted.area_id)
    return left is not None and left.stance in CALM


def _is_such(state: State, member: Member, wanted: story.HasMember) -> bool:
    return (
        wanted.class_id in (None, member.class_id)
        and member.level >= (wanted.min_level or 0)
        and wanted.alignment in (None, member.alignment)
        and (not wanted.character_ref or state.companions.get(wanted.character_ref) == member.id)
    )


def read_aloud(state: State, part: Described) -> str:
    """What players are told of a place or a thing, as matters stand."""
    return next((each.text for each in part.description_when if holds(state, each.condition)), part.read_aloud)


def tolls_of(gate: Gate | None) -> list[str]:
    return [each.item_id for each in (gate.needs if gate else ()) if isinstance(each, HasItem) and each.consumes]


def gives_way(state: State, gate: Gate | None) -> bool:
    if not gate:
        return True
    owed = Counter(tolls_of(gate))
    return all_hold(state, gate.needs) and all(_carried(state, each) >= owed[each] for each in owed if owed[each] > 1)


def _carried(state: State, wanted: str) -> int:
    party = state.party.values()
    return sum(member.inventory.count(each) or 1 for member in party for each in held_as(state, member, wanted))


def check_gate(state: State, gate: Gate | None, code: str) -> None:
    if gate:
        require(gives_way(state, gate), code, refusal=gate.says.refusal)

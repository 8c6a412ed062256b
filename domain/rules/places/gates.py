"""Authored conditions: what a gate, trigger or quest requires."""

from delvelog.domain import events as ev
from delvelog.domain.adventure.story import FlagEquals, Gate, HasItem, Requirement
from delvelog.domain.rules.play import Play, require
from delvelog.domain.state import Member, State


def same_value(one: object, other: object) -> bool:
    """`true` is not `1`."""
    return type(one) is type(other) and one == other


def catalog_id(state: State, item_id: str) -> str:
    enchantment = state.enchantments.get(item_id)
    return enchantment.template_id if enchantment else item_id


def _holder(state: State, wanted: str) -> tuple[Member, str] | None:
    """The first in marching order to carry the item, and the id that it goes by."""
    for member in state.party.values():
        for item_id in (*member.inventory.pack, *(each.item_id for each in member.inventory.equipped)):
            if catalog_id(state, item_id) == wanted:
                return member, item_id
    return None


def holds(state: State, condition: Requirement) -> bool:
    if isinstance(condition, HasItem):
        return _holder(state, condition.item_id) is not None
    if isinstance(condition, FlagEquals):
        return same_value(state.flags.get(condition.key), condition.value)
    return any(effect.kind == condition.kind for member in state.party.values() for effect in member.effects)


def check_gate(state: State, gate: Gate | None, code: str) -> None:
    if gate:
        require(holds(state, gate.condition), code, refusal=gate.says.refusal)


def pass_gate(play: Play, gate: Gate | None) -> str | None:
    """Pay its toll, and return what its author says on success."""
    if not gate:
        return None
    toll = gate.condition
    if isinstance(toll, HasItem) and toll.consumes and (payer := _holder(play.state, toll.item_id)):
        play.emit(ev.ItemConsumedEvent(payer[0].id, payer[1]))
    return gate.says.success or None

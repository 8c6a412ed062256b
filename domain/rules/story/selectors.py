"""The members whom a consequence means by `@party`, `@actor` and the like, or by a character's id."""

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.rules.creatures.figures import is_flesh
from delvelog.domain.rules.dungeon.hazards import borne_as
from delvelog.domain.rules.places.gates import held_as
from delvelog.domain.state import Member, State


def addressed(state: State, command: story.Consequence, actor_id: str | None) -> list[cmd.Command]:
    """The commands that a consequence stands for. With none, it names nobody who is here."""
    selectors = story.selectors_in(command)
    if not selectors:
        return [command]
    if isinstance(command, cmd.ApplyHazard | cmd.LiftModifier):
        named = (member for each in selectors for member in _selected(state, each, actor_id))
        if isinstance(command, cmd.LiftModifier):
            member_ids = [each.id for each in named if borne_as(each, command.modifier_id)]
        else:
            member_ids = [each.id for each in named if is_flesh(each)]
        return [replace(command, character_ids=tuple(dict.fromkeys(member_ids)))] if member_ids else []
    if isinstance(command, cmd.TakeItem):
        return _takings(state, command, actor_id)
    field = "target_id" if isinstance(command, cmd.DealDamage | cmd.Heal) else "character_id"
    return [replace(command, **{field: each.id}) for each in _selected(state, selectors[0], actor_id)]


def _selected(state: State, selector: str, actor_id: str | None) -> list[Member]:
    living = state.living
    match selector:
        case story.EVERYONE | story.CARRIER:
            return living
        case story.RETAINERS:
            return [each for each in living if each.terms]
        case story.ACTOR if actor_id in state.party:
            return [state.party[actor_id]]
        case story.LEADER | story.ACTOR:
            return ([each for each in living if not each.companion] or living)[:1]
    return [state.party[each] for each in [state.companions.get(selector, "")] if each in state.party]


def _takings(state: State, command: cmd.TakeItem, actor_id: str | None) -> list[cmd.Command]:
    """A document names a magic item or a valuable by its kind, and a command by its own id."""
    members = _selected(state, command.character_id, actor_id)
    held = {each.id: next(held_as(state, each, command.item_id), None) for each in members}
    if command.character_id == story.CARRIER:
        members = ([each for each in members if held[each.id]] or members)[:1]
    return [replace(command, character_id=each.id, item_id=held[each.id] or command.item_id) for each in members]

"""Who is in a fight, and where they stand."""

from delvelog.domain.rules.creatures import is_able, is_flesh
from delvelog.domain.rules.encumbrance import movement_rate
from delvelog.domain.rules.layout import frontage
from delvelog.domain.state import Foe, Group, Member, State

MELEE_FEET = 5


def standing(state: State, group: Group) -> list[Foe | Member]:
    return [] if group.routed else [foe for foe_id in group.foe_ids if is_flesh(foe := state.foes[foe_id])]


def groups_left(state: State) -> list[Group]:
    foes = state.foes
    return [
        group
        for group in state.fight.groups.values()
        if not group.routed and any(is_flesh(foes[foe_id]) for foe_id in group.foe_ids)
    ]


def front_rank(state: State) -> list[Member]:
    return [member for member in state.party.values() if is_flesh(member)][: frontage(state)]


def declarers(state: State) -> list[Member]:
    return [member for member in state.party.values() if is_able(member)]


def is_reloading(state: State, member: Member) -> bool:
    """For the round that is about to be fought."""
    return state.fight.ready_rounds.get(member.id, 0) > state.fight.round + 1


def group_rate(state: State, group: Group) -> int:
    """In feet a turn: that of the slowest who can move at all."""
    return min((rate for foe in standing(state, group) if (rate := movement_rate(state, foe))), default=0)

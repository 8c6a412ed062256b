"""Who is in a fight, and where they stand."""

from collections.abc import Mapping
from itertools import islice
from operator import attrgetter

from delvelog.domain.rules.core.creatures import can_act, has, is_flesh, trait
from delvelog.domain.rules.core.encumbrance import movement_rate
from delvelog.domain.rules.core.layout import frontage
from delvelog.domain.state import Foe, Group, Member, State

MELEE_FEET = 5
_EFFECTS = attrgetter("effects")


def is_enemy(foe: Foe | Member) -> bool:
    """Alive, and neither stone nor won over."""
    for effect in foe.effects:
        if effect.condition in ("petrified", "charmed"):
            return False
    return foe.current_hp > 0


def any_effects(side: Mapping[str, Foe | Member]) -> bool:
    """A quick way past the rules of magic, in a plain fight."""
    return any(map(_EFFECTS, side.values()))


def allies(state: State) -> list[Foe | Member]:
    """The charmed and the summoned, who fight for the party."""
    return [foe for foe in state.foes.values() if foe.effects and has(foe, "charmed") and is_flesh(foe)]


def can_see(watcher: Foe | Member, other: Foe | Member) -> bool:
    """Well enough to aim at."""
    for effect in other.effects:
        if effect.condition == "swallowed" or "barred" in effect.traits:
            return False
        if effect.condition == "invisible" and not trait(watcher, "see_invisible"):
            return False
    return True


def group_of(state: State, foe: Foe | Member) -> Group:
    return next(group for group in state.fight.groups.values() if foe.id in group.foe_ids)


def standing(state: State, group: Group) -> list[Foe | Member]:
    if group.routed:
        return []
    foes = state.foes
    return [foe for foe_id in group.foe_ids if (foe := foes[foe_id]).current_hp and (not foe.effects or is_enemy(foe))]


def groups_left(state: State) -> list[Group]:
    return [group for group in state.fight.groups.values() if first_standing(state, group)]


def first_standing(state: State, group: Group, seen_by: Member | None = None) -> Foe | Member | None:
    for foe_id in () if group.routed else group.foe_ids:
        foe = state.foes[foe_id]
        if foe.current_hp and (not foe.effects or (is_enemy(foe) and (not seen_by or can_see(seen_by, foe)))):
            return foe
    return None


def front_rank(state: State) -> list[Member]:
    return list(islice(filter(is_flesh, state.party.values()), frontage(state)))


def declarers(state: State) -> list[Member]:
    return [member for member in state.party.values() if can_act(member)]


def is_reloading(state: State, member: Member) -> bool:
    """For the round that is about to be fought."""
    return state.fight.ready_rounds.get(member.id, 0) > state.fight.round + 1


def group_rate(state: State, group: Group) -> int:
    """In feet a turn: that of the slowest who can move at all."""
    return min((rate for foe in standing(state, group) if (rate := movement_rate(state, foe))), default=0)

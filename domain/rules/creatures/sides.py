"""Who is in a fight, and where they stand."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

from delvelog.domain.rules.creatures.encumbrance import movement_rate
from delvelog.domain.rules.creatures.figures import DISTRACTED, can_act, has, is_flesh, trait
from delvelog.domain.rules.places.layout import frontage
from delvelog.domain.state import Foe, Group, Member, State

MELEE_FEET = 5
# The confused still fight, after a fashion.
_OUT_OF_LINE = DISTRACTED - {"confused"} | {"invisible", "swallowed"}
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


def is_in_silence(state: State, creature: Member | Foe) -> bool:
    """Silence covers the whole side of whoever bears it, and everyone in melee with that side."""
    groups = state.fight.groups.values() if state.encounter else ()
    own = group_of(state, creature) if creature.id in state.foes else None
    if own and own.distance_feet > MELEE_FEET:
        near = standing(state, own)
    else:
        near = [*state.living, *state.followers.values(), *allies(state)]
        near += [foe for each in groups if each.distance_feet <= MELEE_FEET for foe in standing(state, each)]
    for each in near:  # noqa: SIM110 (options ask it for every spell and target)
        if each.effects and has(each, "silenced"):
            return True
    return False


def group_of(state: State, foe: Foe | Member) -> Group:
    return next(group for group in state.fight.groups.values() if foe.id in group.foe_ids)


def gap(state: State, one: Member | Foe, other: Member | Foe) -> int:
    """In feet. Those on one side, and the party's charmed friends, are all at hand."""
    foes = [each for each in (one, other) if each.id in state.foes and not has(each, "charmed")]
    return group_of(state, foes[0]).distance_feet if len(foes) == 1 else 0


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


def named_group(state: State, group_id: str | None, targets: Sequence[str] = ()) -> Group | None:
    """The group, or with no id that of the first target, if any of it still stands."""
    if group_id:
        group = state.fight.groups.get(group_id)
    else:
        group = next((group_of(state, state.foes[each]) for each in targets if each in state.foes), None)
    return group if group and first_standing(state, group) else None


def front_rank(state: State, passing_over: Sequence[Member] = ()) -> list[Member]:
    """Those who fight in melee. Others step up past the helpless, who are left in it only where nobody can.

    One whom the monsters can't see or reach stays in the rank, but does not fill a place in it.
    """
    places = frontage(state) or len(state.party)
    if state.columns:
        places = min(places, state.columns)
    rank: list[Member] = []
    helpless: list[Member] = []
    for member in state.party.values():
        if not places:
            return rank
        if not member.current_hp or (passing_over and member in passing_over):
            continue
        if not member.effects or _holds_a_place(member):
            rank.append(member)
            places -= 1
        elif can_act(member):
            rank.append(member)
        elif is_flesh(member):
            helpless.append(member)
    if not helpless:
        return rank
    chosen = {member.id for member in rank + helpless[:places]}
    return [member for member in state.party.values() if member.id in chosen]


def _holds_a_place(member: Member) -> bool:
    for effect in member.effects:
        if effect.condition in _OUT_OF_LINE or "barred" in effect.traits:
            return False
        if effect.bound and effect.condition == "charmed":
            return False
    return True


def in_hand(state: State, member: Member, item_id: str) -> bool:
    """Whether the member has one left that it has not thrown in this encounter."""
    return member.inventory.count(item_id) > state.fight.thrown.get(member.id, ()).count(item_id)


def out_of_hand(state: State, member: Member) -> tuple[str, ...]:
    thrown = dict.fromkeys(state.fight.thrown.get(member.id, ()))
    return tuple(item_id for item_id in thrown if not in_hand(state, member, item_id))


def declarers(state: State) -> list[Member]:
    return [member for member in state.party.values() if can_act(member)]


def is_reloading(state: State, member: Member) -> bool:
    """For the round that is about to be fought."""
    return state.fight.ready_rounds.get(member.id, 0) > state.fight.round + 1


def group_rate(state: State, group: Group) -> int:
    """In feet a turn: that of the slowest who can move at all."""
    return min((rate for foe in standing(state, group) if (rate := movement_rate(state, foe))), default=0)


def group_swiftness(state: State, group: Group) -> int:
    """What its quickest adds to initiative."""
    return max(trait(foe, "initiative") for foe in standing(state, group))

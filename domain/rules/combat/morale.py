"""Whether the monsters stand and fight, or run."""

from collections.abc import Sequence
from typing import Literal

from delvelog.domain import events as ev
from delvelog.domain.content.rows.monsters import Monster
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.combat.monster_attacks import abandon_the_helpless, fight
from delvelog.domain.rules.creatures.figures import best, has, is_able, is_mobile, kind_of, trait
from delvelog.domain.rules.creatures.sides import any_effects, first_standing, group_rate, groups_left, standing
from delvelog.domain.rules.monsters.nature import emboldened_morale
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Group, Member, State

OUT_OF_SIGHT_FEET = 120
ADVENTURERS_MORALE = 9


def monsters_act(
    play: Play,
    groups: Sequence[Group],
    *,
    party_fleeing: bool = False,
    among: frozenset[str] | None = None,
    acted: frozenset[str] = frozenset(),
) -> None:
    """All of them, or only those `among` some. A group moves with its quickest, and so not once any has `acted`."""
    enchanted = groups and any_effects(play.state.foes)
    for group in groups:
        if not first_standing(play.state, group) or (among is not None and among.isdisjoint(group.foe_ids)):
            continue
        moves = acted.isdisjoint(group.foe_ids)
        if enchanted and not group.fleeing and scatter(play, group) is group:
            continue
        if group.fleeing:
            if moves:
                _run(play, group)
        elif _breaks(play, group):
            take_flight(play, group)
        else:
            fight(play, group, party_fleeing, among, moves=moves)


def morale(state: State, group: Group) -> int:
    if group.morale:
        return group.morale
    first = state.foes[group.foe_ids[0]]
    if isinstance(first, Member):
        return ADVENTURERS_MORALE
    kind = kind_of(state, first)
    if state.fight.fire_seen and kind.morale_facing_fire:
        return kind.morale_facing_fire
    return max(
        emboldened_morale(state, group, first) or kind.morale, _led_morale(state, group), _commanded(state, kind)
    )


def morale_when_led(kind: Monster) -> int:
    """0 for a kind that no leader heartens."""
    return kind.morale_led or max((each.traits.get("leads", 0) for each in kind.leaders), default=0)


def _commanded(state: State, kind: Monster) -> int:
    """What a leader in another group gives, for as long as it can fight and does not run."""
    if len(state.fight.groups) < 2:
        return 0
    leaders = (
        foe for group in groups_left(state) if not group.fleeing for foe in standing(state, group) if is_able(foe)
    )
    return max(
        (each.traits.get("commands", 0) for foe in leaders for each in foe.effects if each.kind == kind.id), default=0
    )


def _led_morale(state: State, group: Group) -> int:
    """What a leader gives its group, for as long as it can fight."""
    return max((best(foe, "leads") for foe in standing(state, group) if foe.effects and is_able(foe)), default=0)


def _breaks(play: Play, group: Group) -> bool:
    """Each group rolls against its own score, at the losses of the whole side."""
    state = play.state
    foes, score = [state.foes[foe_id] for foe_id in group.foe_ids], morale(state, group)
    if score >= 12 or not any(map(is_mobile, foes)):
        return False
    side = [state.foes[each] for other in state.fight.groups.values() if not other.summoned for each in other.foe_ids]
    occasions: dict[Literal["first_death", "half_down"], bool] = {
        "first_death": not all(foe.current_hp for foe in side),
        "half_down": 2 * sum(map(is_able, side)) <= len(side),
    }
    for occasion, arisen in occasions.items():
        if arisen and occasion not in group.morale_checks:
            roll = play.roll("morale", "2d6")
            held = arithmetic.morale_holds(roll, score, min(trait(foe, "morale") for foe in foes if is_able(foe)))
            play.emit(ev.MoraleCheckedEvent(group.id, occasion, score, roll, held))
            if not held:
                return True
    return False


def take_flight(play: Play, group: Group) -> None:
    """They turn their backs this round, and run from the next."""
    play.emit(ev.GroupFledEvent(group.id))
    abandon_the_helpless(play, group)


def scatter(play: Play, group: Group) -> Group | None:
    """Those whom magic has frightened or turned take flight, as a group of their own unless they are all of it."""
    left = standing(play.state, group)
    cowed = tuple(
        foe.id for foe in left if foe.effects and (has(foe, "afraid") or has(foe, "turned")) and is_mobile(foe)
    )
    if not cowed:
        return None
    if len(cowed) < len(left):
        play.emit(ev.GroupSplitEvent(group_id := play.new_id("group"), group.id, cowed))
        group = play.state.fight.groups[group_id]
    play.emit(ev.GroupFledEvent(group.id))
    return group


def _run(play: Play, group: Group) -> None:
    abandon_the_helpless(play, group)
    if rate := group_rate(play.state, group) * play.state.scale:
        play.emit(ev.GroupMovedEvent(group.id, group.distance_feet + rate))
        if group.distance_feet > OUT_OF_SIGHT_FEET * play.state.scale:
            play.emit(ev.GroupRoutedEvent(group.id))

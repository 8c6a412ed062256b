"""What the monsters do with their half of a round."""

from typing import Literal

from delvelog.domain import events as ev
from delvelog.domain.rules import tables
from delvelog.domain.rules.attacks import FISTS, maul, use_weapon
from delvelog.domain.rules.creatures import gear, has, is_able, is_flesh, is_mobile, kind_of, trait
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.sides import MELEE_FEET, front_rank, group_rate, groups_left, standing
from delvelog.domain.state import Foe, Group, Member, State

OUT_OF_SIGHT_FEET = 120
ADVENTURERS_MORALE = 9
# Normal rats, for one, attack as packs of up to this many.
PACK = 10


def monsters_act(play: Play, *, party_fleeing: bool = False) -> None:
    for group in groups_left(play.state):
        if group.fleeing:
            _run(play, group)
        elif _breaks(play, group):
            take_flight(play, group)
        else:
            _fight(play, group, party_fleeing)


def morale(state: State, group: Group) -> int:
    leader = state.foes[group.foe_ids[0]]
    if isinstance(leader, Member):
        return ADVENTURERS_MORALE
    kind = kind_of(state, leader)
    return (state.fight.fire_seen and kind.morale_facing_fire) or kind.morale


def _breaks(play: Play, group: Group) -> bool:
    state = play.state
    foes, score = [state.foes[foe_id] for foe_id in group.foe_ids], morale(state, group)
    if score >= 12 or not any(map(is_mobile, foes)):
        return False
    occasions: dict[Literal["first_death", "half_down"], bool] = {
        "first_death": not all(foe.current_hp for foe in foes),
        "half_down": 2 * sum(map(is_able, foes)) <= len(foes),
    }
    for occasion, arisen in occasions.items():
        if arisen and occasion not in group.morale_checks:
            roll = play.roll("morale", "2d6")
            held = tables.morale_holds(roll, score, min(trait(foe, "morale") for foe in foes if is_able(foe)))
            play.emit(ev.MoraleCheckedEvent(group.id, occasion, score, roll, held))
            if not held:
                return True
    return False


def take_flight(play: Play, group: Group) -> None:
    """They turn their backs this round, and run from the next."""
    play.emit(ev.GroupFledEvent(group.id))
    _abandon_the_helpless(play, group)


def _abandon_the_helpless(play: Play, group: Group) -> None:
    left = standing(play.state, group)
    stuck = tuple(foe.id for foe in left if not is_mobile(foe))
    if 0 < len(stuck) < len(left):
        play.emit(ev.MonstersLeftBehindEvent(play.new_id("group"), group.id, stuck))


def _run(play: Play, group: Group) -> None:
    _abandon_the_helpless(play, group)
    if rate := group_rate(play.state, group):
        play.emit(ev.GroupMovedEvent(group.id, group.distance_feet + rate))
        if group.distance_feet > OUT_OF_SIGHT_FEET:
            play.emit(ev.GroupRoutedEvent(group.id))


def _fight(play: Play, group: Group, party_fleeing: bool) -> None:
    state = play.state
    fighters = [foe for foe in standing(state, group) if is_able(foe) and not has(foe, "blind")]
    distance = group.distance_feet
    shot = [_use_weapon(play, foe, distance, party_fleeing) for foe in fighters if isinstance(foe, Member)]
    if distance > MELEE_FEET:
        if not any(shot) and (stride := group_rate(state, group) // 3):
            play.emit(ev.GroupMovedEvent(group.id, max(MELEE_FEET, distance - stride)))
        return
    targets = front_rank(state)
    for index, foe in enumerate(fighters):
        routines = kind_of(state, foe).routines if isinstance(foe, Foe) else ()
        for attack in play.pick("tactics", routines) if routines else ():
            for _ in range(0 if attack.name.endswith("per pack") and index % PACK else attack.count):
                if not targets or not isinstance(foe, Foe):
                    return
                target = play.pick("tactics", targets)
                maul(play, foe, target, attack, fleeing=party_fleeing)
                if not is_flesh(target):
                    targets = front_rank(state)


def _use_weapon(play: Play, adventurer: Member, distance: int, party_fleeing: bool) -> bool:
    """Says whether any weapon could reach."""
    state = play.state
    weapons = [item for item_id in adventurer.inventory.in_slot("wielded") if (item := gear(state, item_id))]
    if distance <= MELEE_FEET:
        usable = [*(item for item in weapons if "melee" in item.qualities), FISTS]
    else:
        usable = [item for item in weapons if item.ranges and distance <= item.ranges[-1]]
    if usable and (targets := front_rank(state)):
        use_weapon(play, adventurer, play.pick("tactics", targets), usable[0], distance, fleeing=party_fleeing)
    return bool(usable)

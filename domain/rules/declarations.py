"""Checking what the party means to do in a round, and turning each declaration into an action."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial

from delvelog.domain import events as ev
from delvelog.domain.catalog.equipment import Equipment
from delvelog.domain.commands import BattleDeclaration
from delvelog.domain.rules.attacks import FISTS, is_melee, use_weapon
from delvelog.domain.rules.creatures import gear, has, is_mobile
from delvelog.domain.rules.light import can_kindle
from delvelog.domain.rules.play import Play, Refusal, Rejection, refusal, require
from delvelog.domain.rules.sides import MELEE_FEET, declarers, front_rank, is_reloading, standing
from delvelog.domain.state import Group, Member, State
from delvelog.domain.values import Frozen


class Phase(IntEnum):
    MISSILES = 1
    MAGIC = 2
    MELEE = 3
    # After the other side, whoever won initiative.
    SLOW = 4


class Action(Frozen):
    actor: Member
    phase: Phase
    perform: Callable[[Play], None]


def check_round(state: State, declarations: Sequence[BattleDeclaration]) -> list[Action]:
    """All or nothing: a refusal lists every declaration at fault."""
    expected = [member.id for member in declarers(state)]
    named = [each.character_id for each in declarations]
    require(sorted(named) == sorted(expected), "battle.declaration.roster_mismatch", expected=expected)
    actions: list[Action] = []
    rejections: list[Rejection] = []
    for declaration in declarations:
        try:
            if action := ACTIONS[declaration.action](state, state.party[declaration.character_id], declaration):
                actions.append(action)
        except Refusal as refused:
            rejections += [
                Rejection(each.code, {"character": declaration.character_id} | each.params)
                for each in refused.rejections
            ]
    for move in ("fighting_withdrawal", "retreat"):
        movers = [each.character_id for each in declarations if each.action == "move" and each.move == move]
        if 0 < len(movers) < len(named):
            others = [name for name in named if name not in movers]
            rejections.append(
                Rejection("battle.declaration.formation_split", {"move": move, "declared": movers, "others": others})
            )
    if rejections:
        raise Refusal(*rejections)
    return sorted(actions, key=lambda action: action.phase)


def target_group(state: State, group_id: str | None) -> Group:
    group = state.fight.groups.get(group_id or "")
    return require(
        group if group and standing(state, group) else None, "battle.declaration.unknown_group", group=group_id
    )


def _hold(state: State, member: Member, declaration: BattleDeclaration) -> None:
    return None


def _move(state: State, member: Member, declaration: BattleDeclaration) -> None:
    """The party moves as one, so the round itself carries this out."""
    require(declaration.move, "battle.declaration.missing_move")
    if declaration.move == "close":
        target_group(state, declaration.target_group_id)
    require(is_mobile(member), "battle.declaration.cannot_move")


def _attack(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    group, weapon_id = target_group(state, declaration.target_group_id), declaration.weapon_id
    weapon = FISTS
    if weapon_id:
        wielded = gear(state, weapon_id) if weapon_id in member.inventory.in_slot("wielded") else None
        weapon = require(wielded, "battle.declaration.weapon_not_wielded", item=weapon_id)
    return _aim(state, member, group, weapon)


def _use_item(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    item_id = declaration.item_id or ""
    flask = gear(state, item_id) if member.inventory.count(item_id) else None
    flask = require(
        flask if flask and "splash" in flask.qualities else None, "battle.declaration.item_unusable", item=item_id
    )
    return _aim(state, member, target_group(state, declaration.target_group_id), flask)


def _aim(state: State, member: Member, group: Group, weapon: Equipment) -> Action:
    distance = group.distance_feet
    melee = is_melee(weapon, distance)
    if melee or not weapon.ranges:
        require(any(member is each for each in front_rank(state)), "battle.declaration.not_in_front_rank")
        require(distance <= MELEE_FEET, "combat.attack.out_of_reach", distance_feet=distance)
    else:
        require(distance <= weapon.ranges[-1], "combat.attack.out_of_range", distance_feet=distance)
    require(not has(member, "blind"), "combat.attack.attacker_blind")
    require(not ("reload" in weapon.qualities and is_reloading(state, member)), "combat.attack.reload")
    if "splash" in weapon.qualities and "fire" in weapon.harms_as:
        require(can_kindle(state, member), "exploration.light.no_flame")
    phase = Phase.SLOW if "slow" in weapon.qualities else Phase.MELEE if melee else Phase.MISSILES
    return Action(member, phase, partial(_strike, member, group, weapon))


def _strike(member: Member, group: Group, weapon: Equipment, play: Play) -> None:
    """At the first of the group still standing, if it is still in reach."""
    state = play.state
    targets = standing(state, group)
    distance = group.distance_feet
    if not targets or distance > (weapon.ranges[-1] if weapon.ranges else MELEE_FEET) or has(member, "blind"):
        return
    if "splash" in weapon.qualities:
        if not member.inventory.count(weapon.id):
            return
        play.emit(ev.ItemConsumedEvent(member.id, weapon.id))
    if "reload" in weapon.qualities and state.ruleset.weapon_reload:
        play.emit(ev.WeaponSpentEvent(member.id, state.fight.round + 2))
    use_weapon(play, member, targets[0], weapon, distance, fleeing=group.fleeing)


def _unknown(state: State, member: Member, declaration: BattleDeclaration) -> None:
    raise refusal("battle.declaration.unknown_action", action=declaration.action)


ACTIONS: dict[str, Callable[[State, Member, BattleDeclaration], Action | None]] = {
    "hold": _hold,
    "move": _move,
    "attack": _attack,
    "use_item": _use_item,
    "cast": _unknown,
    "turn_undead": _unknown,
}

"""A member's attack, from its declaration to the blow: whom it falls on, and whether it is still in reach."""

from functools import partial

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.declaration import BattleDeclaration
from delvelog.domain.rules.combat.actions import Action, Phase
from delvelog.domain.rules.combat.arms import Arms, cursed_arms, spend
from delvelog.domain.rules.combat.attacks import use_weapon
from delvelog.domain.rules.combat.manoeuvres import SHOOTING_FEET, closing_feet, withdrawal_feet
from delvelog.domain.rules.creatures.encumbrance import movement_rate
from delvelog.domain.rules.creatures.figures import has, is_able, rank_of, trait
from delvelog.domain.rules.creatures.sides import (
    MELEE_FEET,
    can_see,
    first_standing,
    front_rank,
    is_enemy,
    is_reloading,
)
from delvelog.domain.rules.creatures.sight import can_kindle
from delvelog.domain.rules.creatures.stealth import creeps_up
from delvelog.domain.rules.play import Play, require
from delvelog.domain.state import Foe, Group, Member, State


class Strike(Frozen):
    member: Member
    group: Group
    arms: Arms
    targets: tuple[str, ...]
    # Whether it is meant for melee, and whether the member is placed for that.
    melee: bool
    in_front: bool
    back_stab: bool
    # Whether the monsters are surprised, which the state forgets as the round begins.
    surprises: bool
    braced: bool


def aim(state: State, member: Member, declaration: BattleDeclaration, group: Group, arms: Arms) -> Action:
    """One who moves or braces may declare an attack that is out of reach, and loses it if it stays so."""
    weapon, distance = arms.weapon, group.distance_feet
    move = (
        declaration.move
        if declaration.action == "attack" and declaration.move and movement_rate(state, member)
        else None
    )
    stride = closing_feet(state, group) if move == "close" else 0
    withdraws = move == "fighting_withdrawal" and withdrawal_feet(state) > 0
    braced = declaration.brace and "brace" in weapon.qualities and distance > MELEE_FEET
    melee = not weapon.ranges or braced or ("melee" in weapon.qualities and distance - stride <= MELEE_FEET)
    back_stab = declaration.back_stab and melee and bool(rank_of(state, member).skills)
    in_front = member in front_rank(state)
    if melee:
        # Whether a thief has slipped round unnoticed is secret until the blow.
        require(in_front or back_stab, "battle.declaration.not_in_front_rank")
        require(distance <= MELEE_FEET or stride or braced, "combat.attack.out_of_reach", distance_feet=distance)
    else:
        require(distance > MELEE_FEET or withdraws or not in_front, "combat.attack.missile_in_melee")
        require(
            distance <= weapon.ranges[-1] * state.scale or stride, "combat.attack.out_of_range", distance_feet=distance
        )
    if member.effects:
        require(not has(member, "blind"), "combat.attack.attacker_blind")
        require(not trait(member, "sick") and not trait(member, "gaseous"), "combat.attack.attacker_incapacitated")
    require(first_standing(state, group, member), "battle.declaration.no_target")
    require(not ("reload" in weapon.qualities and is_reloading(state, member)), "combat.attack.reload")
    if "splash" in weapon.qualities and "fire" in weapon.harms_as:
        require(can_kindle(state, member), "exploration.light.no_flame")
    if melee and state.enchantments:
        arms = cursed_arms(state, member) or arms
    if braced or "slow" in arms.weapon.qualities:
        phase = Phase.SLOW
    elif melee:
        phase = Phase.PARTING if withdraws else Phase.MELEE
    else:
        phase = Phase.MISSILES
    surprises = state.fight.surprised == "monsters"
    strike = Strike(member, group, arms, declaration.targets, melee, in_front, back_stab, surprises, braced)
    return Action(member, phase, partial(_perform, strike))


def _perform(strike: Strike, play: Play) -> None:
    member = strike.member
    for again in range(2 if member.effects and trait(member, "haste") else 1):
        target = _target(play.state, strike)
        if not target or not member.current_hp or (member.effects and has(member, "blind")):
            return
        if lost := (_strike if strike.melee else _shoot)(play, strike, target):
            if not again:
                play.emit(ev.AttackLostEvent(member.id, lost))
            return


def _target(state: State, strike: Strike) -> Foe | Member | None:
    """The first of those named who can be attacked, or else the first of the group."""
    group = strike.group
    for foe_id in strike.targets:
        if foe_id in group.foe_ids and not group.routed:
            foe = state.foes[foe_id]
            if is_enemy(foe) and can_see(strike.member, foe):
                return foe
    return first_standing(state, group, strike.member)


def _strike(play: Play, strike: Strike, target: Foe | Member) -> ev.Hindrance | None:
    state, member, arms = play.state, strike.member, strike.arms
    if strike.group.distance_feet > MELEE_FEET:
        return "out_of_reach"
    back_stab = strike.back_stab and (
        strike.surprises or not can_see(target, member) or not is_able(target) or creeps_up(play, member)
    )
    if strike.melee and not strike.in_front and not back_stab:
        return "noticed"
    if state.enchantments:
        arms = cursed_arms(state, member) or arms
    if not spend(play, member, arms, melee=True):
        return "empty_handed"
    braced = strike.braced and "brace" in arms.weapon.qualities
    braced = braced and not any(isinstance(event, ev.PartyManoeuvredEvent) for event in play.events)
    if back_stab:
        play.emit(ev.BackStabEvent(member.id, target.id))
    use_weapon(play, member, target, arms, MELEE_FEET, fleeing=strike.group.fleeing, back_stab=back_stab, braced=braced)
    return None


def _shoot(play: Play, strike: Strike, target: Foe | Member) -> ev.Hindrance | None:
    """If the foe has closed in the meantime, the front rank can only strike with what it meant to throw."""
    state, member, weapon = play.state, strike.member, strike.arms.weapon
    distance = strike.group.distance_feet
    if distance <= MELEE_FEET:
        if member in front_rank(state):
            return _strike(play, strike, target) if "melee" in weapon.qualities else "in_melee"
        distance = SHOOTING_FEET
    if distance > weapon.ranges[-1] * state.scale:
        return "out_of_reach"
    if not spend(play, member, strike.arms, melee=False):
        return "empty_handed"
    if "reload" in weapon.qualities and state.ruleset.weapon_reload:
        play.emit(ev.WeaponSpentEvent(member.id, state.fight.round + 2))
    use_weapon(play, member, target, strike.arms, distance, fleeing=strike.group.fleeing)
    return None

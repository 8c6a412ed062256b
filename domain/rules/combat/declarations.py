"""Checking what the party means to do in a round, and turning each declaration into an action."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import BattleDeclaration
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.rules.combat.attacks import FISTS, is_melee, use_weapon
from delvelog.domain.rules.combat.turning import check_turner, turn
from delvelog.domain.rules.core.creatures import gear, has, is_mobile, trait
from delvelog.domain.rules.core.light import can_kindle
from delvelog.domain.rules.core.magic_items import template
from delvelog.domain.rules.core.sides import MELEE_FEET, declarers, first_standing, front_rank, is_reloading
from delvelog.domain.rules.play import Play, Refusal, Rejection, require
from delvelog.domain.rules.powers.aiming import read_targets
from delvelog.domain.rules.powers.casting import Casting, cast_in_battle, check_cast
from delvelog.domain.rules.powers.item_use import check_use
from delvelog.domain.rules.powers.use import Use
from delvelog.domain.state import Group, Member, State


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
    # A spell is lost when its caster is stopped, so it is performed come what may.
    spell: Casting | None = None


def check_round(state: State, declarations: Sequence[BattleDeclaration]) -> list[Action]:
    """All or nothing: a refusal lists every declaration at fault."""
    expected = [member.id for member in declarers(state)]
    named = [each.character_id for each in declarations]
    require(sorted(named) == sorted(expected), "battle.declaration.roster_mismatch", expected=expected)
    actions: list[Action] = []
    rejections: list[Rejection] = []
    for declaration in declarations:
        try:
            if action := check_declaration(state, declaration):
                actions.append(action)
        except Refusal as refused:
            rejections += refused.rejections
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


def check_declaration(state: State, declaration: BattleDeclaration) -> Action | None:
    """A refusal names the member."""
    member = state.party[declaration.character_id]
    try:
        return ACTIONS[declaration.action](state, member, declaration)
    except Refusal as refused:
        named = [Rejection(each.code, {"character": member.id} | each.params) for each in refused.rejections]
        raise Refusal(*named) from None


def target_group(state: State, group_id: str | None) -> Group:
    group = state.fight.groups.get(group_id or "")
    return require(
        group if group and first_standing(state, group) else None, "battle.declaration.unknown_group", group=group_id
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
    magic_ids = []
    if weapon_id and weapon_id in state.enchantments:
        magic_ids.append(weapon_id)
        if feet := state.enchantments[weapon_id].identified and template(state, weapon_id).thrown_by.get(member.race):
            weapon = replace(weapon, ranges=(feet // 3, 2 * feet // 3, feet))
    if (shot := declaration.item_id) and shot in state.enchantments:
        fits = member.inventory.count(shot) and weapon.id in template(state, shot).shot_from
        require(fits, "battle.declaration.item_unusable", item=shot)
        magic_ids.append(shot)
    return _aim(state, member, group, weapon, magic_ids)


def _cast(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    require(declaration.spell_id and declaration.spell_mode, "battle.declaration.missing_spell")
    spell = check_cast(
        state,
        member,
        str(declaration.spell_id),
        str(declaration.spell_mode),
        declaration.reversed,
        declaration.targets,
        declaration.target_group_id,
    )
    _require_reach(state, member, spell.use)
    return Action(member, Phase.MAGIC, partial(cast_in_battle, spell=spell), spell)


def _require_reach(state: State, member: Member, use: Use) -> None:
    if use.power.hostile and not use.range_feet:
        require(member in front_rank(state), "battle.declaration.not_in_front_rank")


def _turn_undead(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    check_turner(state, member)
    return Action(member, Phase.MAGIC, partial(turn, member))


def _use_item(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    item_id = declaration.item_id or ""
    if item_id in state.enchantments and member.inventory.count(item_id):
        aim = read_targets(state, declaration.targets, declaration.target_group_id)
        use, perform = check_use(
            state, member, item_id, aim, declaration.spell_id, declaration.spell_mode, declaration.reversed
        )
        if state.enchantments[item_id].identified:
            _require_reach(state, member, use)
        return Action(member, Phase.MAGIC, perform)
    flask = gear(state, item_id) if member.inventory.count(item_id) else None
    flask = require(
        flask if flask and "splash" in flask.qualities else None, "battle.declaration.item_unusable", item=item_id
    )
    return _aim(state, member, target_group(state, declaration.target_group_id), flask)


def _aim(state: State, member: Member, group: Group, weapon: Equipment, magic_ids: Sequence[str] = ()) -> Action:
    distance = group.distance_feet
    melee = is_melee(weapon, distance)
    if melee or not weapon.ranges:
        require(member in front_rank(state), "battle.declaration.not_in_front_rank")
        require(distance <= MELEE_FEET, "combat.attack.out_of_reach", distance_feet=distance)
    else:
        require(distance <= weapon.ranges[-1], "combat.attack.out_of_range", distance_feet=distance)
    if member.effects:
        require(not has(member, "blind"), "combat.attack.attacker_blind")
        require(not trait(member, "sick") and not trait(member, "gaseous"), "combat.attack.attacker_incapacitated")
    require(first_standing(state, group, member), "battle.declaration.no_target")
    require(not ("reload" in weapon.qualities and is_reloading(state, member)), "combat.attack.reload")
    if "splash" in weapon.qualities and "fire" in weapon.harms_as:
        require(can_kindle(state, member), "exploration.light.no_flame")
    phase = Phase.SLOW if "slow" in weapon.qualities else Phase.MELEE if melee else Phase.MISSILES
    return Action(member, phase, partial(_strike, member, group, weapon, magic_ids))


def _strike(member: Member, group: Group, weapon: Equipment, magic_ids: Sequence[str], play: Play) -> None:
    """At the first of the group still standing, if it is still in reach."""
    state = play.state
    if "reload" in weapon.qualities and state.ruleset.weapon_reload and first_standing(state, group):
        play.emit(ev.WeaponSpentEvent(member.id, state.fight.round + 2))
    for again in range(2 if member.effects and trait(member, "haste") else 1):
        target, distance = first_standing(state, group, member), group.distance_feet
        if not target or distance > (weapon.ranges[-1] if weapon.ranges else MELEE_FEET) or has(member, "blind"):
            return
        if not member.current_hp or (
            (again or magic_ids or "splash" in weapon.qualities) and not _spend(play, member, weapon, magic_ids)
        ):
            return
        use_weapon(play, member, target, weapon, distance, fleeing=group.fleeing, magic_ids=magic_ids)


def _spend(play: Play, member: Member, weapon: Equipment, magic_ids: Sequence[str]) -> bool:
    """Use up a flask or a magic missile. Says whether the member still has all that the attack needs."""
    if not all(map(member.inventory.count, magic_ids or ([] if weapon is FISTS else [weapon.id]))):
        return False
    shot = [each for each in magic_ids if template(play.state, each).shot_from]
    for item_id in [weapon.id] if "splash" in weapon.qualities else shot:
        play.emit(ev.ItemConsumedEvent(member.id, item_id))
    return True


ACTIONS: dict[str, Callable[[State, Member, BattleDeclaration], Action | None]] = {
    "hold": _hold,
    "move": _move,
    "attack": _attack,
    "use_item": _use_item,
    "cast": _cast,
    "turn_undead": _turn_undead,
}

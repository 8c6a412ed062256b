"""Checking what the party means to do in a round, and turning each declaration into an action."""

from collections.abc import Callable, Sequence
from functools import partial

from delvelog.domain.base.dice import parse_dice
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.commands import BattleDeclaration
from delvelog.domain.rules.combat.actions import Action, Phase
from delvelog.domain.rules.combat.arms import FISTS, Arms, check_arms
from delvelog.domain.rules.combat.attacks import damage_dice
from delvelog.domain.rules.combat.errands import (
    check_changing_arms,
    check_handing_over,
    check_hiding,
    check_trading_places,
    check_waking,
)
from delvelog.domain.rules.combat.lairs import is_cornered
from delvelog.domain.rules.combat.manoeuvres import splits
from delvelog.domain.rules.combat.strikes import aim
from delvelog.domain.rules.combat.turning import check_turner, turn
from delvelog.domain.rules.creatures.figures import gear, is_mobile
from delvelog.domain.rules.creatures.grips import is_gripped
from delvelog.domain.rules.creatures.own_dice import require_own_dice
from delvelog.domain.rules.creatures.sides import declarers, front_rank, named_group, standing
from delvelog.domain.rules.items.magic_items import require_unstuck
from delvelog.domain.rules.play import Refusal, require
from delvelog.domain.rules.powers.casts import cast_in_battle, check_cast
from delvelog.domain.rules.powers.item_use import check_use
from delvelog.domain.rules.powers.targets import Aim, must_face_a_gaze, read_targets
from delvelog.domain.rules.powers.use import PowerUse
from delvelog.domain.state import Group, Member, State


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
    if any(each.move for each in declarations):
        rejections += splits(declarations)
    if rejections:
        raise Refusal(*rejections)
    return sorted(actions, key=lambda action: action.phase)


def check_declaration(state: State, declaration: BattleDeclaration) -> Action | None:
    """A refusal names the member."""
    member = state.party[declaration.character_id]
    try:
        if declaration.gaze_defense == "mirror":
            require(member.inventory.count("mirror"), "battle.declaration.no_mirror")
        if declaration.splinter or declaration.rolls:
            _check_house_rules(state, member, declaration)
        return ACTIONS[declaration.action](state, member, declaration)
    except Refusal as refused:
        named = [Rejection(each.code, {"character": member.id} | each.params) for each in refused.rejections]
        raise Refusal(*named) from None


def _check_house_rules(state: State, member: Member, declaration: BattleDeclaration) -> None:
    if declaration.splinter:
        require(state.ruleset.shield_splinter, "session.ruleset.not_in_force", rule="shield_splinter")
        require_unstuck(state, member, require(member.inventory.in_slot("shield"), "battle.declaration.no_shield"))
    if rolls := declaration.rolls:
        require_own_dice(state, rolls)
        is_thrown = declaration.action == "use_item" and declaration.item_id not in state.enchantments
        require(declaration.action == "attack" or is_thrown, "battle.declaration.rolls_unused")
        item_id = declaration.item_id if is_thrown else declaration.weapon_id
        weapon = gear(state, item_id) if item_id else FISTS
        if weapon and rolls.damage is not None:
            dice = parse_dice(text := damage_dice(state, weapon))
            is_possible = dice.least <= rolls.damage <= dice.most
            require(is_possible, "battle.declaration.impossible_roll", dice=text, roll=rolls.damage)


def target_group(state: State, declaration: BattleDeclaration) -> Group:
    group = named_group(state, declaration.target_group_id, declaration.targets)
    return require(group, "battle.declaration.unknown_group", group=declaration.target_group_id)


def _hold(state: State, member: Member, declaration: BattleDeclaration) -> None:
    return None


def _move(state: State, member: Member, declaration: BattleDeclaration) -> Action | None:
    """The party moves as one, so the round itself carries this out."""
    require(declaration.move, "battle.declaration.missing_move")
    if declaration.move == "close":
        target_group(state, declaration)
    held_back = declaration.move != "close" and is_gripped(state, member)
    require(is_mobile(member) and not held_back, "battle.declaration.cannot_move")
    if declaration.trades_places:
        return check_trading_places(state, member, declaration)
    require(declaration.move != "retreat" or not is_cornered(state), "encounter.evade.cornered")
    return None


def _attack(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    group = target_group(state, declaration)
    return aim(state, member, declaration, group, check_arms(state, member, declaration.weapon_id, declaration.item_id))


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
    _require_reach(state, member, declaration, spell.use, spell.aim)
    return Action(member, Phase.MAGIC, partial(cast_in_battle, spell=spell), spell)


def _require_reach(state: State, member: Member, declaration: BattleDeclaration, use: PowerUse, aimed: Aim) -> None:
    if declaration.averts_eyes:
        marks = aimed.creatures or (standing(state, aimed.group)[:1] if aimed.group else ())
        require(not any(must_face_a_gaze(state, use, each) for each in marks), "magic.cast.eyes_averted")
    if use.power.hostile and not use.range_feet:
        require(member in front_rank(state), "battle.declaration.not_in_front_rank")


def _turn_undead(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    check_turner(state, member)
    return Action(member, Phase.MAGIC, partial(turn, member))


def _use_item(state: State, member: Member, declaration: BattleDeclaration) -> Action:
    item_id = declaration.item_id or ""
    if item_id in state.enchantments and member.inventory.count(item_id):
        aimed = read_targets(state, declaration.targets, declaration.target_group_id)
        use, perform = check_use(
            state, member, item_id, aimed, declaration.spell_id, declaration.spell_mode, declaration.reversed
        )
        if state.enchantments[item_id].identified:
            _require_reach(state, member, declaration, use, aimed)
        return Action(member, Phase.MAGIC, perform)
    flask = gear(state, item_id) if member.inventory.count(item_id) else None
    flask = require(
        flask if flask and "splash" in flask.qualities else None, "battle.declaration.item_unusable", item=item_id
    )
    return aim(state, member, declaration, target_group(state, declaration), Arms(flask, spends=item_id))


ACTIONS: dict[str, Callable[[State, Member, BattleDeclaration], Action | None]] = {
    "hold": _hold,
    "move": _move,
    "attack": _attack,
    "use_item": _use_item,
    "cast": _cast,
    "turn_undead": _turn_undead,
    "hide": check_hiding,
    "give_item": check_handing_over,
    "wake": check_waking,
    "ready_item": check_changing_arms,
}

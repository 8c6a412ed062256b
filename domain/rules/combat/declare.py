"""Players declaring one at a time. The round follows the last of them."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.commands import BattleDeclaration
from delvelog.domain.rules.combat.arms import TORCH, is_special_ammunition
from delvelog.domain.rules.combat.declarations import check_declaration, check_round
from delvelog.domain.rules.combat.manoeuvres import closing_feet
from delvelog.domain.rules.creatures.figures import can_act, gear, has, named_member, rank_of, trait, wielded_weapons
from delvelog.domain.rules.creatures.sides import MELEE_FEET, declarers, groups_left, in_hand, standing
from delvelog.domain.rules.items.magic_items import template
from delvelog.domain.rules.monsters.leaders import is_leader
from delvelog.domain.rules.names import item_name
from delvelog.domain.rules.play import Option, Options, Refusal, Rule, Rules, require
from delvelog.domain.rules.powers.choices import item_choices, spell_choices
from delvelog.domain.state import Group, Member, State

rules = Rules("Combat")


def pending(state: State) -> list[BattleDeclaration]:
    """In marching order. That of a member who can no longer act does not count."""
    declared = state.encounter.declared if state.encounter else {}
    return [declared[member.id] for member in declarers(state) if member.id in declared] if declared else []


def silent(state: State, command: cmd.ResolveBattleRound) -> list[str]:
    """Those who have not declared, and whom the round leaves out."""
    spoken = {each.character_id for each in (*command.declarations, *pending(state))}
    return [member.id for member in declarers(state) if member.id not in spoken]


def whole_round(
    state: State, command: cmd.ResolveBattleRound
) -> tuple[tuple[BattleDeclaration, ...], list[ev.ActionLostEvent]]:
    """The round's declarations with the pending ones filled in, and the actions lost on items that can't be used."""
    made = state.fight.declared
    given = tuple(
        each if each == made.get(each.character_id) else _with_defaults(state, each) for each in command.declarations
    )
    absent = command.absent or ("hold" if command.hold_rest else None)
    if not made and not absent:
        return given, []
    named = {each.character_id for each in command.declarations}
    rest = [each for each in pending(state) if each.character_id not in named]
    if absent:
        rest += [_in_absence(state, each, absent, [*given, *rest]) for each in silent(state, command)]
    declarations = [*given, *rest]
    if rest:
        place = {member_id: number for number, member_id in enumerate(state.party)}
        declarations.sort(key=lambda each: place.get(each.character_id, 0))
    lost = []
    for index, each in enumerate(declarations):
        if each == state.fight.declared.get(each.character_id) and _is_gamble(state, each) and not _passes(state, each):
            declarations[index] = BattleDeclaration(
                each.character_id, "hold", avert_eyes=each.avert_eyes, gaze_defense=each.gaze_defense
            )
            lost.append(ev.ActionLostEvent(each.character_id, str(each.item_id)))
    return tuple(declarations), lost


def _in_absence(state: State, member_id: str, absent: str, others: list[BattleDeclaration]) -> BattleDeclaration:
    """The first that the member can do of what `absent` asks. Failing that, it holds."""
    wishes = []
    if absent == "follow":
        ways_back = (each.move for each in others if each.move != "close" and not each.trades_places)
        wishes = [BattleDeclaration(member_id, "move", move=move) for move in ways_back if move]
    elif absent == "attack":
        group_ids = [group.id for group in groups_left(state)]
        attacks = (BattleDeclaration(member_id, "attack", each) for each in group_ids)
        wishes = [_with_defaults(state, each) for each in attacks]
        wishes += [replace(each, move="close") for each in wishes if not any(other.move for other in others)]
    return next((each for each in wishes if _passes(state, each)), BattleDeclaration(member_id, "hold"))


def require_round(state: State, given: int | None) -> None:
    require(given in (None, state.fight.round + 1), "battle.round.wrong_round", given=given, next=state.fight.round + 1)


def declared_round(state: State) -> cmd.ResolveBattleRound:
    """The follow-up of the last `declare`."""
    return cmd.ResolveBattleRound(tuple(pending(state)), source="declare")


@rules.on(cmd.Declare, ["battle"])
def declare(state: State, command: cmd.Declare) -> Rule:
    require_round(state, command.round)
    member = named_member(state, command.character_id)
    require(can_act(member), "session.command.member_incapacitated", character=member.id)
    declaration = declaration_of(state, command)
    if not _is_gamble(state, declaration):
        check_declaration(state, declaration)
    play = yield
    play.emit(ev.DeclaredEvent(member.id, declaration))
    if len(pending(state)) == len(declarers(state)):
        objections = _objections(state)
        play.emit(ev.RoundStalledEvent(objections) if objections else ev.RoundReadyEvent())


def declaration_of(state: State, command: cmd.Declare) -> BattleDeclaration:
    fields = [getattr(command, name) for name in BattleDeclaration.__struct_fields__]
    return _with_defaults(state, BattleDeclaration(*fields))


def _with_defaults(state: State, declaration: BattleDeclaration) -> BattleDeclaration:
    """With the only group of foes for its target, and the first wielded weapon that can make its attack."""
    member = state.party.get(declaration.character_id)
    if not member or (declaration.weapon_id and declaration.target_group_id and not declaration.unarmed):
        return declaration
    if not declaration.target_group_id and _needs_foes(state, declaration) and len(groups := groups_left(state)) == 1:
        declaration = replace(declaration, target_group_id=groups[0].id)
    if declaration.action != "attack":
        return declaration
    if declaration.unarmed:
        return replace(declaration, weapon_id=None)
    if declaration.weapon_id:
        return declaration
    armed = [replace(declaration, weapon_id=weapon_id) for weapon_id in wielded_weapons(state, member)]
    held = [each for each in armed if in_hand(state, member, str(each.weapon_id))]
    return next((each for each in held if _passes(state, each)), held[0] if held else declaration)


def _needs_foes(state: State, declaration: BattleDeclaration) -> bool:
    if declaration.action not in ("cast", "use_item"):
        return declaration.action == "attack" or declaration.move == "close"
    if declaration.targets or _is_gamble(state, declaration):
        return False
    spell_id, item_id = declaration.spell_id, declaration.item_id or ""
    modes = {}
    if declaration.action == "use_item":
        if item_id not in state.enchantments:
            return True  # a flask, to be thrown
        spell_id = spell_id or next(iter(state.enchantments[item_id].spells), None)
        modes = template(state, item_id).uses
    if spell := state.catalog.spells.get(spell_id or ""):
        modes = spell.form(declaration.reversed)
    power = modes.get(declaration.spell_mode or next(iter(modes), ""))
    return bool(power and power.hostile)


def _is_gamble(state: State, declaration: BattleDeclaration) -> bool:
    """Whether it uses an unidentified item that is carried. A check of that would tell what the item is."""
    enchantment = state.enchantments.get(declaration.item_id or "") if declaration.action == "use_item" else None
    if not enchantment or enchantment.identified:
        return False
    member = state.party.get(declaration.character_id)
    return bool(member and member.inventory.count(str(declaration.item_id)))


def _passes(state: State, declaration: BattleDeclaration) -> bool:
    try:
        check_declaration(state, declaration)
    except Refusal:
        return False
    return True


def _objections(state: State) -> tuple[Rejection, ...]:
    try:
        check_round(state, whole_round(state, declared_round(state))[0])
    except Refusal as refused:
        return refused.rejections
    return ()


@rules.member_options(cmd.Declare)
def declare_options(state: State, member: Member) -> Options:
    """The most warlike come first."""
    if not can_act(member):
        return
    says, groups = partial(cmd.Declare, member.id, round=state.fight.round + 1), groups_left(state)
    for group in groups:
        yield from _attack_options(state, member, group)
    for group in groups:
        if group.distance_feet > MELEE_FEET:
            yield Option(f"close with {group.label}", says("move", group.id, move="close"))
    yield Option("hold", says("hold"))
    if state.ruleset.shield_splinter:
        yield Option("hold, and give up the shield to stop a blow", says("hold", splinter=True))
        for group in groups:
            words = f"attack {group.label}, and give up the shield to stop a blow"
            yield Option(words, says("attack", group.id, splinter=True))
    for way in (*spell_choices(state, member), *item_choices(state, member)):
        using = says("use_item", item_id=way.item_id) if way.item_id else says("cast", reversed=way.reversed)
        yield Option(way.words, replace(using, spell_id=way.spell_id, spell_mode=way.mode, targets=way.targets))
    for group in groups:
        for item_id in _flasks(state, member):
            words = f"throw {item_name(state, item_id)} at {group.label}"
            yield Option(words, says("use_item", group.id, item_id=item_id))
    yield Option("turn the undead", says("turn_undead"))
    for sleeper in state.party.values():
        if sleeper.effects and has(sleeper, "asleep"):
            yield Option(f"wake {sleeper.name}", says("wake", targets=(sleeper.id,)))
    for item_id in member.inventory.pack if state.ruleset.readying_takes_action else ():
        yield Option(f"ready {item_name(state, item_id)}", says("ready_item", item_id=item_id))
    yield Option("withdraw, fighting", says("move", move="fighting_withdrawal"))
    yield Option("retreat", says("move", move="retreat"))


def _attack_options(state: State, member: Member, group: Group) -> Options:
    attack = partial(cmd.Declare, member.id, "attack", group.id, round=state.fight.round + 1)
    far = group.distance_feet > MELEE_FEET
    greatest = next(filter(is_leader, reversed(standing(state, group))), None)
    shots = [each for each in member.inventory.pack if _is_ammunition(state, each)]
    brand = {TORCH: state.catalog.equipment[TORCH]} if trait(member, "torch") else {}
    for weapon_id, weapon in (wielded_weapons(state, member) | brand).items():
        words = f"{group.label} with {item_name(state, weapon_id)}"
        yield Option(f"attack {words}", attack(weapon_id))
        if greatest:
            yield Option(f"attack the leader of {words}", attack(weapon_id, targets=(greatest.id,)))
        for shot_id in shots if weapon.shoots else ():
            yield Option(f"attack {words} and {item_name(state, shot_id)}", attack(weapon_id, item_id=shot_id))
        if "melee" not in weapon.qualities:
            continue
        if far and group.distance_feet - closing_feet(state, group) <= MELEE_FEET:
            yield Option(f"close and attack {words}", attack(weapon_id, move="close"))
        if rank_of(state, member).skills:
            yield Option(f"back-stab {words}", attack(weapon_id, move="close" if far else None, back_stab=True))
        if far and "brace" in weapon.qualities:
            yield Option(f"brace against {words}", attack(weapon_id, brace=True))
        if not far:
            yield Option(f"attack {words}, and withdraw", attack(weapon_id, move="fighting_withdrawal"))
    yield Option(f"attack {group.label} unarmed", attack(unarmed=True))


def _is_ammunition(state: State, item_id: str) -> bool:
    item = gear(state, item_id)
    return bool(item and item.kind == "ammunition" and is_special_ammunition(state, item_id))


def _flasks(state: State, member: Member) -> Iterator[str]:
    for item_id in dict.fromkeys((*member.inventory.pack, *member.inventory.in_slot("wielded"))):
        if item_id not in state.enchantments and (item := gear(state, item_id)) and "splash" in item.qualities:
            yield item_id


@rules.on(cmd.RetractDeclaration, ["battle"])
def retract_declaration(state: State, command: cmd.RetractDeclaration) -> Rule:
    require_round(state, command.round)
    member = named_member(state, command.character_id)
    is_pending = member.id in state.fight.declared and any(each.character_id == member.id for each in pending(state))
    require(is_pending, "battle.declaration.none_pending", character=member.id)
    play = yield
    play.emit(ev.DeclarationRetractedEvent(member.id))


@rules.member_options(cmd.RetractDeclaration)
def retract_declaration_options(state: State, member: Member) -> Options:
    yield Option("take back the declaration", cmd.RetractDeclaration(member.id, state.fight.round + 1))


def round_options(state: State) -> Options:
    """Those of `resolve_battle_round`, which speak for the whole party."""
    fight = partial(cmd.ResolveBattleRound, round=state.fight.round + 1)
    if silent(state, fight()):
        yield Option("Fight the round; whoever has not declared holds", fight(hold_rest=True))
        yield Option("Fight the round; whoever has not declared attacks", fight(absent="attack"))
        if any(each.move in ("retreat", "fighting_withdrawal") for each in pending(state)):
            yield Option("Fight the round; whoever has not declared follows", fight(absent="follow"))
    else:
        yield Option("Fight the round as declared", fight())
    for words, declaration in (
        ("Everyone withdraws, fighting", partial(BattleDeclaration, action="move", move="fighting_withdrawal")),
        ("Everyone retreats", partial(BattleDeclaration, action="move", move="retreat")),
        ("Everyone holds", partial(BattleDeclaration, action="hold")),
    ):
        if everyone := tuple(declaration(member.id) for member in declarers(state)):
            yield Option(words, fight(everyone))

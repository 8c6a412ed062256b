"""Generators of spells, turning and the use of magic items, in battle and out of it."""

from typing import get_args

from delvelog.domain import commands as cmd
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.rules.core.creatures import class_of, is_able, rank_of, tags
from delvelog.domain.rules.powers.aiming import missiles
from delvelog.domain.state import Group, Member
from delvelog.replay.fuzzing.drawing import SIDES, Draw, NoChance, generates


def _targets(draw: Draw, user: Member, power: Power) -> tuple[str, ...]:
    state = draw.state
    if draw.chance(0.1):
        things = (draw.one(state.catalog.equipment), draw.one(state.catalog.monsters), state.place("cell"), "stairs")
        return draw.some([*state.party, *state.foes, *SIDES, *things, *draw.holdings(user)[-2:]])
    if power.reach == "side":
        return (draw.one(SIDES),)
    pool = list(state.foes if state.foes and power.hostile != draw.chance(0.1) else state.party)
    count = {"one": 1, "place": 1, "each": missiles(user.level), "many": draw.randint(1, 4)}.get(power.reach, 0)
    form = (draw.one(state.catalog.monsters),) if power.does == "transform" else ()
    return (*draw.choices(pool, k=count), *form)


def _spell(draw: Draw, caster: Member) -> cmd.CastSpell:
    ready = draw.one(caster.memorized_spells)
    spell = srd().spells[ready.spell_id]
    reverse = ready.reversed or (spell.tradition == "divine" and bool(spell.reversed_modes) and draw.chance(0.4))
    mode, power = draw.one(spell.form(reverse).items())
    return cmd.CastSpell(caster.id, spell.id, mode, reverse, _targets(draw, caster, power))


def _magic(draw: Draw, member: Member) -> list[str]:
    return [item_id for item_id in draw.holdings(member) if item_id in draw.state.enchantments]


def _use(draw: Draw, member: Member) -> cmd.UseItem:
    item_id = draw.one(_magic(draw, member))
    enchantment = draw.state.enchantments[item_id]
    spell_id = draw.one(enchantment.spells) if enchantment.spells else None
    modes = srd().spells[spell_id].modes if spell_id else srd().magic_items[enchantment.template_id].uses
    mode, power = draw.one(modes.items()) if draw.chance(0.95) else (None, Power())
    targets = _targets(draw, member, power)
    if len(targets) == 1:
        return cmd.UseItem(member.id, item_id, targets[0], spell_id, mode)
    return cmd.UseItem(member.id, item_id, None, spell_id, mode, targets)


@generates(cmd.CastSpell, 4)
def _cast(draw: Draw) -> cmd.CastSpell:
    return _spell(draw, draw.member(lambda member: is_able(member) and member.memorized_spells))


@generates(cmd.UseItem, 8)
def _use_item(draw: Draw) -> cmd.UseItem:
    return _use(draw, draw.member())


@generates(cmd.IdentifyItem, 0.5)
def _identify(draw: Draw) -> cmd.IdentifyItem:
    member = draw.member()
    return cmd.IdentifyItem(member.id, draw.one(_magic(draw, member)))


@generates(cmd.PrepareSpells, 3)
def _prepare(draw: Draw) -> cmd.PrepareSpells:
    caster = draw.member(lambda member: member.slept and rank_of(draw.state, member).spells)
    tradition, wanted = class_of(draw.state, caster).magic or "arcane", []
    for level, slots in enumerate(rank_of(draw.state, caster).spells, 1):
        known = [
            each for each in srd().spell_list(tradition, level) if tradition == "divine" or each in caster.spell_book
        ]
        for spell_id in draw.choices(known, k=slots + draw.chance(0.02)) if known else ():
            reversible = tradition == "arcane" and srd().spells[spell_id].reversed_modes
            wanted.append(MemorizedSpell(spell_id, draw.chance(0.4 if reversible else 0.005)))
    if draw.chance(0.05):
        wanted.append(MemorizedSpell(draw.one([*srd().spells, "nothing"])))
    return cmd.PrepareSpells(caster.id, tuple(wanted))


@generates(cmd.LearnSpell, 0.7)
def _learn(draw: Draw) -> cmd.LearnSpell:
    caster = draw.member(lambda member: class_of(draw.state, member).magic == "arcane")
    level = draw.randint(1, max(1, len(rank_of(draw.state, caster).spells)))
    return cmd.LearnSpell(caster.id, draw.one(srd().spell_list("arcane", level) if draw.chance(0.9) else srd().spells))


@generates(cmd.PurchaseHealing, 2)
def _temple(draw: Draw) -> cmd.PurchaseHealing:
    patient = draw.member(lambda member: member.current_hp < member.max_hp or member.effects)
    return cmd.PurchaseHealing(patient.id, draw.one(get_args(cmd.Service)))


def _face_undead(draw: Draw) -> None:
    if not any("undead" in tags(draw.state, foe) for foe in draw.state.foes.values()) and draw.chance(0.95):
        raise NoChance


@generates(cmd.TurnUndead, 15)
def _turn(draw: Draw) -> cmd.TurnUndead:
    _face_undead(draw)
    return cmd.TurnUndead(draw.member(lambda member: member.class_id == "cleric").id)


def declare_turning(draw: Draw, member: Member, group: Group) -> cmd.BattleDeclaration:
    _face_undead(draw)
    return cmd.BattleDeclaration(member.id, "turn_undead")


def declare_spell(draw: Draw, member: Member, group: Group) -> cmd.BattleDeclaration:
    cast = _spell(draw, member)
    group_id = group.id if draw.chance(0.8) else None
    return cmd.BattleDeclaration(
        member.id, "cast", group_id, None, cast.spell_id, cast.mode, cast.reversed, cast.targets
    )


def declare_magic_item(draw: Draw, member: Member, group: Group) -> cmd.BattleDeclaration:
    use = _use(draw, member)
    targets = (use.target_id,) if use.target_id else use.targets
    return cmd.BattleDeclaration(
        member.id, "use_item", group.id, None, use.spell_id, use.mode, draw.chance(0.2), targets, item_id=use.item_id
    )

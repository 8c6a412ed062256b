"""Casters, and short ways to make them cast."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.scenes import GLOW, A, hero


def caster(*spell_ids, class_id="magic_user", level=9, hp=50, **more):
    """A spell id that starts with `-` is memorized reversed. One with no spell of light glows, to aim by."""
    if not any("light_" in each and "cure" not in each for each in spell_ids):
        more.setdefault("effects", [GLOW])
    memory = [{"spell_id": each.lstrip("-"), "reversed": each.startswith("-")} for each in spell_ids]
    return hero(class_id, level=level, hp=hp, memorized_spells=memory, **more)


def cleric(*spell_ids, **more):
    return caster(*spell_ids, class_id="cleric", **more)


def cast(spell_id, mode, *targets, by=A):
    return cmd.CastSpell(by, spell_id.lstrip("-"), mode, spell_id.startswith("-"), targets)


def declare(spell_id, mode, *targets, by=A, group="group-0001"):
    name, reverse = spell_id.lstrip("-"), spell_id.startswith("-")
    return cmd.BattleDeclaration(by, "cast", group, spell_id=name, spell_mode=mode, reversed=reverse, targets=targets)


def grant(scene, item_id, to=A, *, equip=False, **dice):
    instance = scene.when(cmd.GrantItem(to, item_id), **dice).of(ev.ItemAcquiredEvent)[0].goods.items[0].item_id
    if equip:
        scene.given(cmd.EquipItem(to, instance))
    return instance


def sheet(scene, member_id=A):
    return next(member for member in scene.player_view().party if member.id == member_id)


def damage(outcome):
    return [(each.target_id, each.amount) for each in outcome.of(ev.DamageDealtEvent)]


def gained(outcome):
    return [(each.target_id, each.condition) for each in outcome.of(ev.ConditionGainedEvent)]


def rounds(n):
    return cmd.AdvanceTime(n, "round")

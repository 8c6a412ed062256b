"""Monsters that hold, swallow or gaze, and what can be done to them and their victims."""

import pytest
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.magic.casters import caster, cleric, damage, declare, gained, grant
from tests.scenes import MONSTERS_FIRST, PARTY_FIRST, A, B, exploring, fight, fighting, hero, hold, meet

MONSTER = "monster-0001"
GRIPPERS = ["rock_python", "stirge", "leech_giant", "weasel_giant", "rhagodessa", "octopus_giant", "squid_giant"]
FIRST_HITS = [20] + [1] * 12


def in_single_file(monster, friend):
    return meet(exploring(party=[hero(hp=200), friend]).given(cmd.SetPartyColumns(1)), monster)


def seized(monster, friend):
    """The monster has hit A, who stands alone in front."""
    scene = in_single_file(monster, friend)
    return scene.given(fight(hold(), hold(B)), initiative=PARTY_FIRST, attack=FIRST_HITS)


def back(move="retreat"):
    return fight(*(cmd.BattleDeclaration(each, "move", move=move) for each in (A, B)))


def grips_ended(outcome):
    return [each.target_id for each in outcome.of(ev.EffectReleasedEvent)]


@pytest.mark.parametrize("monster", GRIPPERS)
def test_a_grip_hurts_only_while_its_monster_can_act(monster):
    scene = seized(monster, caster("hold_monster"))
    assert damage(scene.when(fight(hold(), hold(B)), attack=[1] * 12))
    spell = declare("hold_monster", "individual", MONSTER, by=B)
    assert damage(scene.when(fight(hold(), spell), initiative=PARTY_FIRST, save=[1])) == []


def test_a_monster_that_is_won_over_lets_go():
    scene = seized("rock_python", caster("charm_monster"))
    spell = declare("charm_monster", "individual", MONSTER, by=B)
    charmed = scene.when(fight(hold(), spell), initiative=PARTY_FIRST, save=[1])
    assert (damage(charmed), grips_ended(charmed)) == ([], [A])


@pytest.mark.parametrize("move", ["retreat", "fighting_withdrawal"])
@pytest.mark.parametrize("monster", GRIPPERS)
def test_one_who_is_in_a_grip_cannot_move_back(monster, move):
    seized(monster, hero()).when(back(move)).then_refused("battle.declaration.cannot_move")


def test_a_retreat_fails_if_a_member_is_seized_first():
    scene = fighting("rock_python", 1, [hero(hp=200), hero(hp=200)])
    outcome = scene.when(back(), initiative=MONSTERS_FIRST, attack=FIRST_HITS)
    assert not outcome.of(ev.GroupMovedEvent)
    assert not outcome.of(ev.BattleFledEvent)


def test_the_party_pulls_free_of_a_helpless_monster():
    scene = seized("rock_python", caster("hold_monster"))
    scene.given(fight(hold(), declare("hold_monster", "individual", MONSTER, by=B)), initiative=PARTY_FIRST, save=[1])
    assert grips_ended(scene.when(back("fighting_withdrawal"))) == [A]


@pytest.mark.parametrize("monster", ["medusa", "basilisk"])
@pytest.mark.parametrize(("lit", "stone"), [(True, [A, B]), (False, [B])])
def test_a_gaze_must_be_seen(monster, lit, stone):
    scene = fighting(monster, 1, [hero(), hero("dwarf"), hero()], lit=lit)
    outcome = scene.when(cmd.ResolveBattleRound((), hold_rest=True), save=[1] * 3, attack=[1] * 3)
    assert gained(outcome) == [(each, "petrified") for each in stone]


def test_the_swallowed_are_beyond_spells_potions_and_gifts():
    scene = seized("purple_worm", cleric("cure_light_wounds"))
    potion = grant(scene, "potion_of_healing", B)
    cure = declare("cure_light_wounds", "heal", A, by=B, group=None)
    drink, gift = (cmd.BattleDeclaration(B, each, item_id=potion, targets=(A,)) for each in ("use_item", "give_item"))
    for help_ in (cure, drink, gift):
        scene.when(fight(hold(), help_)).then_refused("magic.cast.target_swallowed")


def test_a_cure_misses_one_who_is_swallowed_before_it_is_cast():
    scene = in_single_file("purple_worm", cleric("cure_light_wounds"))
    cure = declare("cure_light_wounds", "heal", A, by=B, group=None)
    outcome = scene.when(fight(hold(), cure), initiative=MONSTERS_FIRST, attack=FIRST_HITS, save=[20])
    assert outcome.of(ev.SpellCastEvent)
    assert not outcome.of(ev.HealingAppliedEvent)


@pytest.mark.parametrize("targets", [(), (MONSTER,)])
def test_a_caster_must_look_at_a_gazer_to_pick_it_out(targets):
    scene = fighting("medusa", 1, [caster("magic_missile", level=1)], distance=100)
    missile = declare("magic_missile", "missiles", *targets)
    scene.when(fight(replace(missile, avert_eyes=True))).then_refused("magic.cast.eyes_averted")
    scene.when(fight(replace(missile, gaze_defense="avert_eyes"))).then_refused("magic.cast.eyes_averted")
    scene.given(cmd.GrantItem(A, "mirror"))
    assert damage(scene.when(fight(replace(missile, gaze_defense="mirror")), initiative=PARTY_FIRST))


def test_an_area_is_laid_on_a_gazer_without_looking():
    scene = fighting("medusa", 1, [caster("fire_ball")], distance=100)
    blast = replace(declare("fire_ball", "damage"), avert_eyes=True)
    assert damage(scene.when(fight(blast), initiative=PARTY_FIRST))

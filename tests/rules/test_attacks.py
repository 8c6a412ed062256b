"""A member's attack: its target, its weapon and ammunition, the light, and the back-stab."""

import pytest
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.magic.casters import damage, grant
from tests.scenes import (
    CALM,
    MONSTERS_FIRST,
    PARTY_FIRST,
    A,
    B,
    C,
    attack,
    by_torchlight,
    exploring,
    fight,
    fighting,
    hero,
    hold,
)

M1, M2 = "monster-0001", "monster-0002"
MISSES = [1] * 20
SHOT = attack(A, "short_bow")
STAB = replace(attack(), back_stab=True)


def spawn(monster="ogre", feet=5):
    return cmd.SpawnMonsters(template_id=monster, count_fixed=1, distance_feet=feet)


def own_attack(outcome, member_id=A):
    return next(each for each in outcome.then().of(ev.AttackEvent) if each.attacker_id == member_id)


def carried(scene, item_id):
    return sum(each.quantity for each in scene.view().party[0].inventory.items if each.item_id == item_id)


@pytest.mark.parametrize("weapon", ["short_bow", "sling", "crossbow", "javelin"])
def test_no_missile_in_melee(weapon):
    fighting(party=[hero(wields=[weapon])]).when(fight(attack(A, weapon))).then_refused(
        "combat.attack.missile_in_melee"
    )


def test_a_shot_is_lost_if_the_foe_closes_first():
    scene = fighting(party=[hero(wields=["short_bow"])], distance=30)
    scene.when(fight(SHOT), initiative=MONSTERS_FIRST, attack=MISSES).then(ev.AttackLostEvent(A, "in_melee"))


def test_the_rear_rank_is_not_in_melee_and_may_shoot():
    scene = fighting(party=[hero(), hero(), hero(wields=["short_bow"])], lit=True)
    assert own_attack(scene.when(fight(hold(A), hold(B), attack(C, "short_bow")), attack=MISSES), C).modifier == 1


@pytest.mark.parametrize(("targets", "struck"), [((M2,), M2), (("nobody", M2), M2), (("nobody",), M1), ((A,), M1)])
def test_an_attack_falls_on_the_first_of_its_targets_that_it_can(targets, struck):
    outcome = fighting(count=2).when(fight(replace(attack(), targets=targets)), attack=MISSES)
    assert own_attack(outcome).defender_id == struck


@pytest.mark.parametrize("spares", [0, 1])
def test_a_thrown_spear_is_gone_until_the_fight_is_over(spares):
    scene = fighting("green_slime", party=[hero(wields=["spear"], packs=["spear"] * spares)], distance=60)
    throw = fight(attack(A, "spear"))
    scene.given(*[throw] * (1 + spares), attack=MISSES).when(throw).then_refused("battle.declaration.weapon_thrown")
    assert scene.player_view().encounter.thrown == {A: ("spear",)}
    scene.given(cmd.EndEncounter(), spawn(), cmd.EngageBattle(), **CALM)
    assert own_attack(scene.when(fight(attack(A, "spear", "group-0002")), attack=MISSES)).attack_name == "Spear"


def test_a_braced_spear_doubles_its_damage_against_a_charge():
    scene = fighting("ogre", party=[hero(wields=["spear"])], distance=30)
    assert damage(scene.when(fight(replace(attack(A, "spear"), brace=True)), attack=[1, 20], damage=[3])) == [(M1, 6)]


@pytest.mark.parametrize("declared", ["mace", None])
def test_a_cursed_sword_compels_once_it_has_been_used(declared):
    scene = exploring(party=[hero(wields=["mace"])])
    sword = grant(scene, "sword_minus_1_cursed", equip=True)
    scene.given(spawn(), cmd.EngageBattle(), **CALM)
    names = [
        own_attack(scene.when(fight(attack(A, each)), attack=MISSES)).attack_name for each in ("mace", sword, declared)
    ]
    assert names == ["Mace", "Sword", "Sword"]
    scene.when(cmd.UnequipItem(A, sword)).then_refused("items.curse.stuck")


def test_a_silver_arrow_harms_a_wight_and_is_used_up():
    scene = fighting("wight", party=[hero(wields=["short_bow"], packs=["silver_tipped_arrow"])], distance=150)
    silver = fight(replace(SHOT, item_id="silver_tipped_arrow"))
    scene.when(fight(SHOT), attack=[20]).then("combat.damage.absorbed")
    assert damage(scene.when(silver, attack=[20], damage=[2])) == [(M1, 2)]
    scene.when(silver).then_refused("battle.declaration.item_unusable")


def test_a_sling_cannot_shoot_an_arrow():
    scene = fighting("wight", party=[hero(wields=["sling"], packs=["silver_tipped_arrow"])], distance=50)
    shot = replace(attack(A, "sling"), item_id="silver_tipped_arrow")
    scene.when(fight(shot)).then_refused("battle.declaration.item_unusable")


def test_arrows_are_counted_only_under_the_option():
    archer = [hero(wields=["short_bow", "sling"], packs=["arrows"])]
    assert carried(fighting(party=archer, distance=150).given(fight(SHOT), attack=MISSES), "arrows") == 1
    scene = fighting(party=archer, distance=150, ruleset={"count_ammunition": True}).given(fight(SHOT), attack=MISSES)
    scene.when(fight(SHOT)).then_refused("battle.declaration.no_ammunition")
    assert own_attack(scene.when(fight(attack(A, "sling")))).attack_name == "Sling"


@pytest.mark.parametrize(
    ("class_id", "lit", "modifier"), [("fighter", False, -4), ("fighter", True, 0), ("dwarf", False, 0)]
)
def test_who_cannot_see_attacks_at_minus_4(class_id, lit, modifier):
    scene = fighting(party=[hero(class_id, wields=["sword"])], lit=lit)
    assert own_attack(scene.when(fight(attack()), attack=MISSES)).modifier == modifier


@pytest.mark.parametrize(("monster", "modifier"), [("orc", 0), ("bandit", -4)])
def test_of_the_monsters_only_humans_need_light(monster, modifier):
    assert own_attack(fighting(monster).when(fight(hold()), attack=MISSES), M1).modifier == modifier


def test_weapons_and_shields_can_be_changed_in_a_fight_and_armour_cannot():
    scene = fighting(party=[hero(wields=["short_bow"], wears="leather", packs=["sword", "shield", "chainmail"])])
    scene.given(cmd.UnequipItem(A, "short_bow"), cmd.EquipItem(A, "sword"), cmd.EquipItem(A, "shield"))
    scene.when(cmd.EquipItem(A, "chainmail")).then_refused("items.equip.not_in_a_fight")
    scene.when(cmd.UnequipItem(A, "leather")).then_refused("items.equip.not_in_a_fight")
    assert own_attack(scene.when(fight(attack()), attack=MISSES)).attack_name == "Sword"


def sneaking(class_id, skill, roll, party=()):
    scene = by_torchlight(exploring(party=[hero(class_id, hp=99, wields=["sword"]), *party]))
    return scene.given(cmd.UseSkill(A, skill), detection=[roll]).given(
        spawn(), cmd.EngageBattle(), hit_points=[8] * 4, **CALM
    )


def blow(scene, declaration=STAB):
    outcome = scene.when(fight(declaration), initiative=PARTY_FIRST, attack=[20, 1], damage=[3])
    return own_attack(outcome).modifier, damage(outcome)[0][1]


@pytest.mark.parametrize("skill", ["hide", "move_silently"])
def test_an_unnoticed_thief_back_stabs_once_at_plus_4_for_double_damage(skill):
    scene = sneaking("thief", skill, 1)
    assert [blow(scene), blow(scene)] == [(4, 6), (0, 3)]


def test_a_thief_back_stabs_the_surprised():
    scene = exploring(party=[hero("thief", wields=["sword"])])
    scene.given(spawn(), cmd.EngageBattle(), surprise=[1, 6], reaction=[3, 4])
    assert blow(scene) == (4 - 4, 6)


@pytest.mark.parametrize(("class_id", "roll"), [("thief", 100), ("halfling", 1)])
def test_a_back_stab_by_the_noticed_or_by_another_class_is_an_ordinary_blow(class_id, roll):
    assert blow(sneaking(class_id, "hide", roll)) == (0, 3)


def test_monsters_pass_over_a_hidden_member_and_the_view_does_not_tell():
    hidden, seen = (sneaking("halfling", "hide", roll, [hero(hp=99)]) for roll in (1, 6))
    assert hidden.player_view() == seen.player_view()
    for scene, victim in ((hidden, B), (seen, A)):
        assert own_attack(scene.when(fight(hold(A), hold(B)), tactics=[1]), M1).defender_id == victim


def test_a_party_that_is_all_unnoticed_and_unlit_surprises_monsters():
    scene = exploring(party=[hero("thief")]).given(cmd.UseSkill(A, "move_silently"), detection=[1])
    assert scene.when(spawn(), **CALM).of(ev.EncounterStartedEvent)[0].monsters_surprised


@pytest.mark.parametrize(("roll", "modifier"), [(20, 4), (21, 0)])
def test_by_an_option_a_thief_who_hid_must_also_move_silently(roll, modifier):
    scene = by_torchlight(exploring(None, [hero("thief", wields=["sword"])], {"back_stab_needs_both_skills": True}))
    scene.given(cmd.UseSkill(A, "hide"), detection=[1]).given(spawn(), cmd.EngageBattle(), **CALM)
    assert own_attack(scene.when(fight(STAB), initiative=PARTY_FIRST, detection=[roll])).modifier == modifier

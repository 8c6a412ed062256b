"""The traits on monsters' pages, each with the SRD's value."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.magic.casters import cast, caster, cleric, damage, declare, gained, grant, rounds, sheet
from tests.scenes import (
    CALM,
    EAST,
    MONSTERS_FIRST,
    PARTY_FIRST,
    A,
    B,
    attack,
    corridor,
    exploring,
    fight,
    fighting,
    hero,
    hold,
    meet,
    room,
)  # fmt: skip

M1 = "monster-0001"
TOUGH = hero(level=4, hp=100, wields=["sword"])
FRIENDLY = {"surprise": [6, 6], "reaction": [6, 6]}


def spawn(monster, count=1, distance=5):
    return cmd.SpawnMonsters(template_id=monster, count_fixed=count, distance_feet=distance)


def modifiers(outcome, attacker=M1):
    rolls = outcome.of(ev.AttackHitEvent | ev.AttackMissedEvent)
    return [each.modifier for each in rolls if each.attacker_id == attacker]


def told(outcome):
    return " ".join(each.detail for each in outcome.of(ev.RulingNeededEvent))


def test_a_hellhound_rolls_its_save_against_a_fire_ball_and_a_red_dragon_need_not():
    def blast(monster, save):
        scene = fighting(monster, 1, [caster("fire_ball", level=5)], distance=100)
        return scene.when(fight(declare("fire_ball", "damage")), initiative=PARTY_FIRST, save=[save], damage=[2] * 5)

    assert damage(blast("hellhound_7", 1))[0] == (M1, 10)
    assert damage(blast("hellhound_7", 20))[0] == (M1, 5)
    assert damage(dragon := blast("red_dragon", 1))[0] == (M1, 5)
    assert M1 not in [each.target_id for each in dragon.of(ev.SaveEvent)]


@pytest.mark.parametrize(
    ("monster", "class_id", "mode"),
    [
        ("goblin", "dwarf", "battle"),
        ("goblin", "fighter", "encounter"),
        ("kobold", "dwarf", "encounter"),
        ("zombie", "fighter", "battle"),
        ("troglodyte", "fighter", "battle"),
        ("killer_bee", "elf", "battle"),
    ],
)
def test_a_monster_attacks_on_sight_those_whom_it_hates(monster, class_id, mode):
    scene = exploring(party=[hero(), hero(class_id)])
    assert scene.given(spawn(monster, distance=60), **FRIENDLY).view().mode == mode


def test_an_authors_stance_outweighs_a_hatred():
    goblins = {"monsters": [{"template_id": "goblin", "count_fixed": 2}], "stance": "friendly"}
    scene = exploring(corridor(areas=[room(1, encounter=goblins)]), [hero("dwarf")]).given(EAST, surprise=[6, 6])
    assert scene.view().encounter.stance == "friendly"


def test_goblins_who_only_now_see_a_dwarf_attack_at_their_next_reaction():
    scene = exploring(party=[hero(), hero("dwarf")]).given(cmd.SetCondition(B, "invisible"), spawn("goblin"), **CALM)
    assert scene.view().mode == "encounter"
    assert scene.given(cmd.ClearCondition(B, "invisible"), cmd.Parley(A), reaction=[6, 6]).view().mode == "battle"


@pytest.mark.parametrize(("wolves", "slain", "score"), [(3, 1, 6), (4, 1, 8), (4, 2, 8), (5, 3, 6)])
def test_a_pack_of_four_wolves_has_morale_8_until_it_is_under_half(wolves, slain, score):
    scene = fighting("normal_wolf", wolves, [TOUGH])
    scene.given(*(cmd.DealDamage(f"monster-000{number + 1}", 99) for number in range(slain)))
    assert scene.when(fight(hold())).of(ev.MoraleCheckedEvent)[0].score == score


def test_driver_ants_check_morale_at_7_and_never_in_melee():
    def checks(distance):
        scene = fighting("driver_ant", 3, [TOUGH], distance=distance).given(cmd.DealDamage(M1, 99))
        return [each.score for each in scene.when(fight(hold())).of(ev.MoraleCheckedEvent)]

    assert (checks(200), checks(5)) == ([7], [])


def test_a_shrew_wins_its_first_initiative_and_has_1_more_on_its_second():
    scene = fighting("shrew_giant", 1, [TOUGH])
    first, *later = (scene.when(fight(attack()), initiative=PARTY_FIRST, attack=[1] * 3) for _ in range(3))
    assert [each.attacker_id for each in first.of(ev.AttackEvent)] == [M1, M1, A]
    assert [each.of(ev.InitiativeRolledEvent)[0].entries[1].modifier for each in later] == [1, 0]


@pytest.mark.parametrize(("level", "conditions"), [(3, ("afraid",)), (4, ())])
def test_a_shrew_frightens_those_of_3_hit_dice_or_less(level, conditions):
    scene = fighting("shrew_giant", 1, [hero(level=level, hp=50), TOUGH])
    scene.given(fight(hold(), hold(B)), tactics=[1, 1], attack=[20, 1], save=[1])
    assert sheet(scene).conditions == conditions


def test_a_silenced_shrew_is_at_armour_class_8_and_4_less_to_hit():
    scene = fighting("shrew_giant", 1, [cleric("silence_15_radius"), TOUGH], distance=60, hit_points=[8], lit=True)
    scene.given(fight(declare("silence_15_radius", "creature"), hold(B)), save=[1])
    blows = scene.when(fight(hold(), attack(B)), attack=[2, 2, 2])
    assert set(modifiers(blows)) == {-4}
    assert [each.required for each in blows.of(ev.AttackMissedEvent) if each.attacker_id == B] == [17 - 8]


def test_pixies_always_surprise_and_are_then_attacked_at_2_less():
    scene = exploring(party=[TOUGH])
    assert scene.when(spawn("pixie"), **CALM).of(ev.EncounterStartedEvent)[0].party_surprised
    scene.given(cmd.EngageBattle()).when(fight(attack())).then_refused("battle.declaration.no_target")
    scene.given(fight(hold()))
    plain = modifiers(fighting("orc", 1, [TOUGH]).when(fight(attack()), attack=[1, 1]), A)[0]
    assert modifiers(scene.when(fight(attack()), attack=[1, 1]), A) == [plain - 2]


def test_a_berserker_has_2_more_to_hit_people():
    assert modifiers(fighting("berserker", 1, [TOUGH], lit=True).when(fight(hold()))) == [2]


def test_a_goblin_has_1_less_to_hit_in_daylight():
    scene = exploring(party=[cleric("continual_light_c")]).given(cast("continual_light_c", "illuminate", A))
    assert modifiers(meet(scene, "goblin").when(fight(hold()))) == [-1]


@pytest.mark.parametrize(("claws", "sting"), [([1, 1], 0), ([20, 1], 2)])
def test_a_scorpion_stings_at_2_more_once_a_claw_has_hit(claws, sting):
    outcome = fighting("scorpion_giant", 1, [TOUGH]).when(fight(hold()), attack=[*claws, 1])
    assert modifiers(outcome) == [0, 0, sting]


@pytest.mark.parametrize(("roll", "attacks"), [(75, [("trample", 4)]), (76, [("tusk", 0)] * 2)])
def test_an_elephant_tramples_in_three_rounds_of_four(roll, attacks):
    outcome = fighting("elephant", 1, [TOUGH]).when(fight(hold()), tactics=[roll], attack=[1, 1])
    assert [(each.attack_name, each.modifier) for each in outcome.of(ev.AttackMissedEvent)] == attacks


def test_a_cloud_giant_is_surprised_only_on_a_1():
    met = exploring(party=[TOUGH]).when(spawn("cloud_giant"), surprise=[2, 6], reaction=[3, 4])
    assert met.of(ev.SurpriseRolledEvent)[0] == ev.SurpriseRolledEvent("monsters", 1, 2, False)


def test_those_whom_a_basilisk_surprises_meet_its_gaze():
    scene = exploring(party=[hero("dwarf"), hero("dwarf")])
    met = scene.when(spawn("basilisk", distance=30), surprise=[6, 1], reaction=[6, 6], save=[1, 20])
    assert gained(met) == [(A, "petrified")]


@pytest.mark.parametrize(("monster", "chased"), [("panther", True), ("normal_wolf", False)])
def test_a_great_cat_chases_whoever_runs(monster, chased):
    scene = exploring(party=[TOUGH]).given(spawn(monster, distance=200), **CALM)
    assert bool(scene.when(cmd.Evade()).of(ev.PursuedEvent)) == chased


@pytest.mark.parametrize(("in_lair", "gp"), [(False, 400), (True, 0)])
def test_an_ogre_carries_a_sack_away_from_its_lair(in_lair, gp):
    ogre = {"monsters": [{"template_id": "ogre", "count_fixed": 1}], "hoard": in_lair}
    scene = exploring(corridor(areas=[room(1, encounter=ogre)]), [TOUGH]).given(EAST, **CALM)
    left = scene.when(cmd.DealDamage(M1, 99), treasure=[4]).of(ev.ItemsLeftBehindEvent)
    assert sum(each.goods.coins.gp for each in left) == gp


def with_a_torch_for_b():
    scene = exploring(party=[TOUGH, hero(hp=50, packs=["torch", "tinder_box"])])
    return scene.given(cmd.LightSource(B, "torch"), tinder=[1])


def slimed():
    """A slime of 8 hit points clings to A."""
    scene = meet(with_a_torch_for_b(), "green_slime", hit_points=[4, 4])
    return scene.given(fight(hold(), hold(B)), tactics=[1], attack=[20], effects=[4])


def test_green_slime_kills_in_6_rounds_and_1d4_more():
    scene = slimed().given(rounds(8))
    scene.when(rounds(1)).then(ev.DeathEvent(A, "green_slime"))


def test_fire_is_shared_between_green_slime_and_its_victim_until_it_is_burnt_off():
    scene = slimed()
    for _ in range(4):
        assert sheet(scene).conditions == ("diseased",)
        assert damage(scene.when(fight(hold(), attack(B, "torch")), damage=[4])) == [(M1, 2), (A, 2)]
    assert (sheet(scene.given(rounds(60))).current_hp, sheet(scene).conditions) == (92, ())


@pytest.mark.parametrize(("fire", "hp"), [(14, 0), (16, 92)])
def test_enough_fire_removes_green_slime_whoever_it_is_aimed_at(fire, hp):
    scene = slimed().given(cmd.DealDamage(A, fire, element="fire"), rounds(60))
    assert sheet(scene).current_hp == hp


def test_a_ring_of_fire_resistance_spares_the_victim_and_not_the_slime():
    scene = with_a_torch_for_b()
    grant(scene, "ring_of_fire_resistance", equip=True)
    meet(scene, "green_slime", hit_points=[4, 4]).given(fight(hold(), hold(B)), tactics=[1], attack=[20])
    assert damage(scene.when(fight(hold(), attack(B, "torch")), damage=[4])) == [(M1, 2)]


def test_the_referee_is_told_each_trait_at_its_moment():
    scene = exploring(party=[TOUGH])
    met = scene.when(spawn("normal_bat", distance=100), **CALM)
    assert "Attacks" in met.of(ev.MonsterIntroducedEvent)[0].background
    assert not told(met)
    assert "Flighty" in told(scene.when(cmd.EngageBattle()))
    assert not scene.given(cmd.EndEncounter()).when(spawn("normal_bat"), **CALM).of(ev.MonsterIntroducedEvent)


@pytest.mark.parametrize("monster", ["kobold", "goblin", "orc", "bandit", "gnome", "lizard_man"])
def test_background_asks_for_no_ruling(monster):
    assert not told(exploring(party=[TOUGH]).when(spawn(monster), **CALM).then())


def test_the_referee_is_told_what_the_slain_leave_and_what_their_victims_become():
    assert "glands" in told(fighting("fire_beetle").when(cmd.DealDamage(M1, 99)))
    scene = fighting("wight", 1, [hero(), TOUGH])
    assert "1d4 days" in told(scene.when(fight(hold(), hold(B)), initiative=MONSTERS_FIRST, tactics=[1], attack=[20]))


def test_a_party_runs_when_all_of_it_is_afraid():
    scene = fighting("shrew_giant", 1, [hero(hp=50)])
    scene.when(fight(hold()), attack=[20, 1], save=[1]).then(ev.BattleFledEvent())


def test_a_fire_ball_at_a_slimes_victim_frees_him():
    scene = fighting("green_slime", 1, [TOUGH, caster("fire_ball", level=5)], hit_points=[4, 4])
    scene.given(fight(hold(), hold(B)), tactics=[1], attack=[20], effects=[4])
    burnt = scene.when(fight(hold(), declare("fire_ball", "damage", A, by=B, group=None)), save=[1], damage=[4] * 5)
    assert damage(burnt) == [(M1, 10), (A, 10), (B, 6)]
    assert sheet(scene).conditions == ()

"""Charms that last: the charmed go about with the party until they save."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.projections.text.lines import Lines
from tests.magic.casters import cast, caster, cleric, declare, grant
from tests.scenes import CALM, PARTY_FIRST, A, B, exploring, fight, hold, meet

M1 = "monster-0001"


def charmed(monster="hobgoblin", spell=("charm_person", "charm")):
    scene = exploring(party=[caster(spell[0], "dispel_magic"), cleric("cure_light_wounds")])
    meet(scene, monster, distance=100, hit_points=[8] * 4)
    return scene.given(fight(declare(*spell), hold(B)), initiative=PARTY_FIRST, save=[1])


def spawn(monster):
    return cmd.SpawnMonsters(template_id=monster, count_fixed=1, distance_feet=100)


def followers(scene):
    return [each.id for each in scene.player_view().followers]


def test_a_charmed_monster_follows_the_party_to_town():
    scene = charmed()
    assert (scene.view().mode, followers(scene)) == ("exploring", [M1])
    assert followers(scene.given(cmd.TravelToTown())) == [M1]


def test_it_fights_in_the_next_battle_and_gives_its_xp_only_once():
    scene = meet(charmed(), "kobold", hit_points=[1])
    assert scene.view().encounter.allies == (M1,)
    won = scene.when(fight(hold(), hold(B)), initiative=PARTY_FIRST, attack=[20])
    assert [each.template_id for each in won.of(ev.MonsterDefeatedEvent)] == ["kobold"]
    assert followers(scene) == [M1]


@pytest.mark.parametrize(
    ("monster", "spell", "days"),
    [("hobgoblin", ("charm_person", "charm"), 7), ("normal_wolf", ("charm_monster", "group"), 30)],
)
def test_it_saves_again_each_week_or_month_by_its_wits(monster, spell, days):
    scene = charmed(monster, spell).given(cmd.TravelToTown())
    assert not scene.when(cmd.AdvanceTime(days - 1, "day")).of(ev.SaveEvent)
    assert followers(scene.given(cmd.AdvanceTime(1, "day"), save=[1])) == [M1]
    freed = scene.when(cmd.AdvanceTime(days, "day"), save=[20]).then(ev.FollowerLostEvent(M1))
    assert freed.of(ev.RulingNeededEvent)
    assert followers(scene) == []


@pytest.mark.parametrize(
    "ending",
    [
        cast("dispel_magic", "dispel", M1),
        cmd.ClearCondition(M1, "charmed"),
        cmd.DealDamage(M1, 99),
        cmd.DealDamage(A, 99),
        cmd.RemoveMember(A),
    ],
)
def test_it_leaves_with_the_charm_its_life_or_its_master(ending):
    charmed().when(ending).then(ev.FollowerLostEvent(M1))


def test_it_is_healed_by_spells_potions_and_rest():
    scene = charmed().given(cmd.DealDamage(M1, 8))
    scene.when(cast("cure_light_wounds", "heal", M1, by=B), healing=[1]).then(ev.HealingAppliedEvent(M1, 2))
    scene.when(cmd.UseItem(A, grant(scene, "potion_of_healing"), M1), healing=[1]).then(ev.HealingAppliedEvent(M1, 2))
    scene.when(cmd.Rest("day"), healing=[3]).then(ev.HealingAppliedEvent(M1, 3))
    assert [(each.id, each.current_hp) for each in scene.view().monsters] == [(M1, 8)]


def test_it_keeps_its_name_in_later_encounters():
    scene, line = exploring(party=[caster("charm_person")]), Lines()
    commands = [spawn("kobold"), cmd.EngageBattle(), fight(declare("charm_person", "charm")), spawn("orc")]
    for command in [*commands, cmd.EndEncounter()]:
        told = [line(each) for each in scene.when(command, initiative=PARTY_FIRST, save=[1], **CALM).events]
    assert "Kobold follows the party." in told


def test_it_turns_on_the_party_when_the_charm_ends_in_a_fight():
    scene = meet(charmed(), "orc", distance=200).given(cmd.ClearCondition(M1, "charmed"))
    assert [each.attacker_id for each in scene.when(fight(hold(), hold(B))).of(ev.AttackEvent)] == [M1]


def test_it_strikes_no_foe_that_is_out_of_reach():
    scene = meet(charmed(), "ogre", distance=200)
    assert not scene.when(fight(hold(), hold(B)), initiative=PARTY_FIRST).of(ev.AttackEvent)


def test_a_zombie_acts_last_on_the_partys_side_too():
    scene = meet(exploring(party=[caster("animate_dead")]), "bone_golem", 2).given(cmd.DealDamage(M1, 999))
    scene.given(fight(declare("animate_dead", "cast")), initiative=PARTY_FIRST, attack=[1] * 12)
    blows = scene.when(fight(hold()), initiative=PARTY_FIRST, attack=[1] * 12).of(ev.AttackEvent)
    assert [each.attacker_id for each in blows] == ["monster-0002", "monster-0002", "monster-0003"]


def test_it_counts_as_beaten_though_the_party_leaves_the_fight():
    scene = meet(exploring(party=[caster("charm_person")]), "hobgoblin", 2, distance=100, hit_points=[8] * 4)
    scene.given(fight(declare("charm_person", "charm")), initiative=[1, 6], save=[1])
    ended = scene.when(cmd.EndEncounter())
    assert [each.monster_id for each in ended.of(ev.MonsterDefeatedEvent)] == followers(scene) == [M1]

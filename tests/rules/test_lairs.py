"""A keyed room's monsters: fleeing from them, coming back to them, their hoard and their leaders."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.catalog import srd
from delvelog.testing import Scene
from tests.scenes import (
    CALM,
    EAST,
    ENTER,
    MONSTERS_FIRST,
    WEST,
    A,
    corridor,
    exploring,
    fight,
    fighting,
    hall,
    hero,
    hold,
    room,
)

CHEST = {"id": "chest", "kind": "treasure_cache", "coins": {"gp": 100}}
RETREAT = fight(cmd.BattleDeclaration(A, "move", move="retreat"))
M1, M2 = "monster-0001", "monster-0002"


def den(monster, count=1, stance="indifferent", x=1, **more):
    return room(x, encounter={"monsters": [{"template_id": monster, "count_fixed": count}], "stance": stance}, **more)


def outside(*areas, **more):
    return exploring(corridor(areas=list(areas), **more), [hero(hp=900)])


def where(scene):
    return scene.view().mode, scene.view().location.position


def test_who_evades_a_dragon_leaves_its_room_and_its_cache():
    scene = outside(den("red_dragon", features=[CHEST])).given(EAST, cmd.Evade(), **CALM)
    assert where(scene) == ("exploring", (0, 0))
    scene.when(cmd.TakeTreasure("chest")).then_refused("exploration.feature.unknown")
    assert scene.given(EAST).view().surroundings.calm_monsters
    scene.when(cmd.TakeTreasure("chest")).then_refused("exploration.feature.guarded")
    scene.when(cmd.Approach()).then("encounter.started")


def test_who_retreats_leaves_the_room_and_the_monsters_keep_their_wounds():
    scene = outside(den("zombie", stance="attacks")).given(EAST, cmd.DealDamage(M1, 5), hit_points=[8, 8], **CALM)
    assert where(scene.given(RETREAT)) == ("exploring", (0, 0))
    (zombie,) = scene.given(EAST).view().monsters
    assert (zombie.id, zombie.current_hp, zombie.max_hp) == (M1, 11, 16)


def test_who_escapes_a_pursuit_leaves_the_room():
    scene = outside(den("orc", stance="hostile")).given(EAST, cmd.Evade(), *[cmd.Wait()] * 29, **CALM)
    assert where(scene) == ("exploring", (0, 0))


def test_monsters_that_are_left_alone_heal_1d3_a_day():
    scene = outside(den("ogre")).given(EAST, cmd.DealDamage(M1, 10), cmd.Evade(), hit_points=[8] * 4, **CALM)
    scene.given(cmd.AdvanceTime(2, "day")).given(EAST, cmd.Approach(), healing=[1, 3])
    assert scene.view().monsters[0].current_hp == 33 - 10 + 4


@pytest.mark.parametrize("parting", [cmd.Evade(stay=True), cmd.EndEncounter()])
def test_a_party_that_stays_among_monsters_can_pass_through_but_not_loot(parting):
    scene = outside(den("ogre", features=[CHEST])).given(EAST, parting, **CALM)
    scene.when(cmd.TakeTreasure("chest")).then_refused("exploration.feature.guarded")
    assert where(scene.given(EAST)) == ("exploring", (2, 0))
    scene.given(WEST, cmd.Approach(), cmd.EndEncounter(defeated=True), cmd.TakeTreasure("chest"))


def test_only_peaceful_monsters_let_the_party_stay():
    scene = outside(den("ogre", stance="hostile")).given(EAST, **CALM)
    scene.when(cmd.Evade(stay=True)).then_refused("encounter.evade.not_at_peace")


def test_who_flees_from_the_first_room_leaves_the_dungeon():
    scene = Scene(hall(corridor(1, areas=[den("ogre", x=0)])), [hero()]).given(ENTER, cmd.Evade(), **CALM)
    assert scene.view().mode == "town"


def test_a_party_that_fell_into_a_closed_room_is_cornered():
    chute = {"kind": "chute", "position": [1, 0], "to_dungeon_id": "hall", "to_level_number": 2, "to_position": [0, 0]}
    pit = corridor(1, number=2, entrance=None, areas=[den("zombie", stance="hostile", x=0)])
    scene = Scene(hall(corridor(transitions=[chute | {"to_facing": "east"}]), pit), [hero()])
    scene.given(ENTER, EAST, cmd.UseStairs(), **CALM).when(cmd.Evade()).then_refused("encounter.evade.cornered")
    scene.given(cmd.EngageBattle()).when(RETREAT).then_refused("encounter.evade.cornered")


def test_a_room_has_only_its_own_monsters():
    scene, kills = outside(den("zombie", 4)), 0
    for visit in range(5):
        scene.given(EAST, *[cmd.Approach()] * bool(visit), **CALM).given(
            *[cmd.DealDamage(each.id, 99) for each in scene.view().monsters[1:]]
        )
        kills += len(scene.when(cmd.Evade()).then().of(ev.MonsterDefeatedEvent))
    assert kills == 3


def test_a_room_keeps_its_losses_after_it_wipes_out_the_party():
    scene = outside(den("zombie", 2)).given(EAST, cmd.DealDamage(M1, 99), cmd.DealDamage(A, 900), **CALM)
    scene.given(cmd.PlaceParty(cmd.Location("town")), {"command_type": "add_member", "character": hero()})
    assert [each.id for each in scene.given(ENTER, EAST, cmd.Approach()).view().monsters] == [M2]


def hoard_cp(monster, count, seed):
    scene = Scene(hall(corridor(areas=[den(monster, count)])), [hero()], seed=seed).given(ENTER, EAST, **CALM)
    outcome = scene.when(cmd.EndEncounter(defeated=True))
    return sum(event.hoard.coins.value_cp for event in outcome.events if hasattr(event, "hoard"))


@pytest.mark.parametrize("monster", ["bandit", "nomad", "buccaneer", "pirate"])
def test_those_who_hoard_in_the_wilds_or_on_ships_have_no_hoard_in_a_dungeon(monster):
    assert [hoard_cp(monster, 30, seed) for seed in range(10)] == [0] * 10


def test_a_small_lair_has_its_share_of_a_hoard():
    """Orcs lair in 1d6 x 10, which is 35 on average."""
    small, whole = (sum(hoard_cp("orc", count, seed) for seed in range(10)) for count in (7, 35))
    assert small == pytest.approx(whole / 5, rel=0.01)
    assert whole


def test_an_orc_leader_has_8_hit_points_and_adds_1_to_damage():
    scene = fighting("orc", 2, [hero(hp=99)], hit_points=[3, 3])
    assert [each.max_hp for each in scene.view().monsters] == [3, 8]
    outcome = scene.when(fight(hold()), initiative=MONSTERS_FIRST, attack=[20, 20], damage=[4, 4])
    assert [each.amount for each in outcome.of(ev.DamageDealtEvent)] == [4, 5]


@pytest.mark.parametrize(("slain", "score"), [(M1, 8), ("monster-0003", 6)])
def test_orcs_have_morale_8_while_their_leader_stands(slain, score):
    scene = fighting("orc", 3, [hero(hp=99)]).given(cmd.DealDamage(slain, 99))
    assert scene.when(fight(hold())).of(ev.MoraleCheckedEvent)[0].score == score


@pytest.mark.parametrize(("count", "leaders"), [(19, []), (20, [16])])
def test_twenty_gnolls_have_a_leader_of_16_hit_points(count, leaders):
    scene = fighting("gnoll", count, hit_points=[1] * 40)
    assert [each.max_hp for each in scene.view().monsters if each.max_hp > 2] == leaders


def test_a_goblin_king_lives_only_in_the_lair_and_is_worth_35_xp():
    assert (
        not exploring()
        .when(cmd.SpawnMonsters(template_id="goblin", count_fixed=20, distance_feet=30), **CALM)
        .of(ev.LeaderSeenEvent)
    )
    scene = outside(den("goblin", 20)).given(EAST, spawn=[1, 2], **CALM)
    beaten = scene.when(cmd.EndEncounter(defeated=True)).of(ev.MonsterDefeatedEvent)
    assert [each.xp for each in beaten] == [5] * 16 + [20] * 3 + [35]


@pytest.mark.parametrize("monster", [each.id for each in srd().monsters.values() if each.leaders])
def test_every_kind_of_leader_is_met_in_a_great_lair(monster):
    told = outside(den(monster, 100)).when(EAST, **CALM).of(ev.LeaderSeenEvent)
    assert {each.title for each in told} == {each.title for each in srd().monsters[monster].leaders}


def test_players_can_tell_a_leader_from_the_rest():
    assert [each.leader for each in fighting("orc", 2).player_view().encounter.groups[0].monsters] == [False, True]


def test_an_overloaded_party_cannot_evade_and_stay_among_the_monsters():
    scene = outside(den("red_dragon", stance="uncertain")).given(EAST, cmd.GrantCoins(A, cmd.Coins(gp=1_700)), **CALM)
    scene.when(cmd.Evade()).then_refused("exploration.move.cannot_move")
    assert where(scene.given(cmd.Evade("treasure"))) == ("exploring", (0, 0))


def test_a_party_that_drops_its_coins_and_is_still_overloaded_ends_up_outside():
    load = cmd.GrantCoins(A, cmd.Coins(gp=1)), cmd.GrantItem(A, "plate_mail", 4)
    level = corridor(areas=[den("red_dragon", stance="uncertain")])
    scene = exploring(level, [hero(hp=900)], {"encumbrance": "detailed"}).given(EAST, *load, **CALM)
    assert where(scene.given(cmd.Evade("treasure"))) == ("exploring", (0, 0))
    scene.when(EAST).then_refused("exploration.move.cannot_move")


def test_dropping_a_coin_does_not_carry_off_a_paralysed_member():
    scene = exploring(corridor(areas=[den("orc", stance="uncertain")]), [hero(gp=1), hero()])
    scene.given(EAST, cmd.SetCondition("character-0002", "paralysed"), **CALM)
    scene.when(cmd.Evade("treasure")).then_refused("exploration.move.cannot_move")


def test_a_trap_that_slides_the_party_across_a_room_does_not_get_it_past_the_monsters():
    to = {"to_dungeon_id": "hall", "to_level_number": 1, "to_position": [2, 0], "to_facing": "east"}
    slide = {"kind": "room", "trigger": "enter", "effect": {"transition": {"kind": "chute", "position": [1, 0]} | to}}
    scene = outside(den("orc", trap=slide) | {"cells": [[1, 0], [2, 0]]}).given(EAST, trap=[1, 6], **CALM)
    assert where(scene) == ("encounter", (2, 0))


def test_what_the_slain_carried_waits_for_a_party_that_left_the_fight():
    scene = outside(den("goblin", 2)).given(EAST, cmd.DealDamage(M1, 99), **CALM)
    left = scene.when(cmd.Evade(), treasure=[6, 6]).of(ev.ItemsLeftBehindEvent)
    assert [each.goods.coins.ep for each in left] == [12]


def test_a_monster_that_was_only_controlled_is_still_in_its_room():
    scene = outside(den("hobgoblin", 2)).given(EAST, cmd.SetCondition(M1, "charmed"), cmd.Evade(), **CALM)
    assert scene.given(EAST, cmd.Approach()).view().encounter.groups[0].count == 2

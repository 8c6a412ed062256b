"""Moving in a fight, and running from one."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.scenes import (
    CALM,
    EAST,
    MONSTERS_FIRST,
    PARTY_FIRST,
    A,
    B,
    C,
    D,
    attack,
    corridor,
    exploring,
    fight,
    fighting,
    hero,
    hold,
    room,
)

M1 = "monster-0001"
MISSES = [1] * 20
WITHDRAW = fight(cmd.BattleDeclaration(A, "move", move="fighting_withdrawal"))


def moving_attack(move, weapon_id="sword"):
    return fight(cmd.BattleDeclaration(A, "attack", "group-0001", weapon_id, move=move))


def attackers(outcome):
    return [each.attacker_id for each in outcome.then().of(ev.AttackEvent)]


def distance(scene):
    return scene.view().encounter.groups[0].distance_feet


def hostile(monster, feet, surprise=(6, 6), party=None):
    spawn = cmd.SpawnMonsters(template_id=monster, count_fixed=1, distance_feet=feet)
    return exploring(party=party).given(spawn, surprise=surprise, reaction=[2, 2])


def test_a_zombie_follows_a_withdrawal_and_strikes():
    scene = fighting("zombie", party=[hero(wears="plate_mail")])
    assert [attackers(scene.when(WITHDRAW, attack=MISSES)) for _ in range(20)] == [[M1]] * 20


def test_the_room_to_withdraw_runs_out_even_from_a_slower_foe():
    scene = fighting("ochre_jelly", party=[hero(hp=900)])
    assert [M1] in [attackers(scene.when(WITHDRAW, attack=MISSES)) for _ in range(20)]


@pytest.mark.parametrize(("feet", "struck"), [(45, [A, M1]), (46, [M1])])
def test_an_attack_closes_by_the_encounter_rate_first(feet, struck):
    scene = fighting(distance=feet)
    assert attackers(scene.when(moving_attack("close"), initiative=PARTY_FIRST, attack=MISSES)) == struck


def test_an_attack_comes_before_its_withdrawal_at_half_the_encounter_rate():
    scene = fighting()
    assert attackers(scene.when(moving_attack("fighting_withdrawal"), initiative=MONSTERS_FIRST, attack=MISSES)) == [
        M1,
        A,
    ]
    assert distance(scene) == 25


@pytest.mark.parametrize("move", ["close", "retreat"])
def test_an_attacks_move_that_cannot_apply_is_ignored(move):
    scene = fighting()
    assert attackers(scene.when(moving_attack(move), initiative=PARTY_FIRST, attack=MISSES)) == [A, M1]
    assert distance(scene) == 5


def test_stirges_close_and_chase_at_180_feet():
    assert distance(fighting("stirge", distance=100).given(fight(hold()))) == 40
    scene = hostile("stirge", 100)
    scene.when(cmd.Evade()).then(ev.PursuitRoundEvent(1, 40))
    scene.when(cmd.Wait()).then("encounter.pursuit.caught")


def test_surprised_monsters_lose_the_first_round_of_a_chase():
    hostile("stirge", 30, surprise=(1, 6)).when(cmd.Evade()).then(ev.PursuitRoundEvent(1, 150))


@pytest.mark.parametrize("condition", ["paralysed", "asleep"])
def test_others_step_up_past_a_helpless_front_rank(condition):
    scene = fighting(party=[hero(wields=["sword"])] * 4)
    scene.given(cmd.SetCondition(A, condition), cmd.SetCondition(B, condition))
    outcome = scene.when(fight(attack(C), attack(D)), initiative=PARTY_FIRST, attack=MISSES)
    assert attackers(outcome) == [C, D, M1]


def test_monsters_find_someone_behind_an_invisible_front_rank():
    scene = fighting(party=[hero()] * 3).given(cmd.SetCondition(A, "invisible"), cmd.SetCondition(B, "invisible"))
    assert [each.defender_id for each in scene.when(fight(hold(A), hold(B), hold(C))).of(ev.AttackEvent)] == [C]


def mixed(*monsters, **dice):
    lines = [{"template_id": each, "count_fixed": 1} for each in monsters]
    level = corridor(areas=[room(1, encounter={"monsters": lines, "stance": "attacks"})])
    scene = exploring(level, [hero(hp=99, wields=["sword"])])
    return scene, scene.when(EAST, distance=[1, 1], attack=MISSES, **CALM | dice)


@pytest.mark.parametrize(
    ("initiative", "order"), [(MONSTERS_FIRST, ["monster-0002", A, M1]), (PARTY_FIRST, [A, "monster-0002", M1])]
)
def test_zombies_act_last_beside_skeletons(initiative, order):
    scene, _ = mixed("zombie", "skeleton")
    scene.given(fight(hold()), attack=MISSES)
    assert attackers(scene.when(fight(attack()), initiative=initiative, attack=MISSES)) == order


def test_zombies_act_last_against_a_surprised_party_too():
    assert attackers(mixed("zombie", "skeleton", surprise=[6, 1])[1]) == ["monster-0002", M1]


def test_the_first_death_on_a_side_tests_the_morale_of_all_its_groups():
    scene, _ = mixed("goblin", "hobgoblin", "bugbear")
    checks = scene.given(cmd.DealDamage(M1, 99)).when(fight(hold()), morale=[1] * 4).of(ev.MoraleCheckedEvent)
    assert [(each.group_id, each.occasion) for each in checks] == [
        ("group-0002", "first_death"),
        ("group-0003", "first_death"),
    ]


def test_a_crawler_devours_the_paralysed_only_when_it_is_left_in_peace():
    scene = fighting("carcass_crawler", party=[hero(), hero()]).given(cmd.SetCondition(A, "paralysed"))
    assert not scene.when(fight(hold(B)), attack=[1] * 8).then().of(ev.DeathEvent)
    scene.given(cmd.SetCondition(B, "paralysed"))
    assert [each.cause for each in scene.when(fight()).then().of(ev.DeathEvent)] == ["devoured"]
    scene.when(fight()).then("combat.death.died", ev.BattleLostEvent(), ev.GameOverEvent())


@pytest.mark.parametrize(("monster", "rounds", "asked"), [("shrieker", None, 1), ("shrieker", 9, 0), ("orc", None, 0)])
def test_the_referee_is_asked_about_a_helpless_party_that_nothing_harms_or_frees(monster, rounds, asked):
    scene = fighting(monster, party=[hero(hp=50)]).given(cmd.SetCondition(A, "paralysed", rounds))
    assert len(scene.when(fight()).then().of(ev.RulingNeededEvent)) == asked

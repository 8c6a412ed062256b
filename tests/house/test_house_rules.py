"""Each house rule, with scripted dice."""

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.replay import verify
from delvelog.testing import Scene
from tests.scenes import EAST, ENTER, MONSTERS_FIRST, PARTY_FIRST, A, B, exploring, fighting, hall, hero


def health(scene, index=0):
    member = scene.player_view().party[index]
    return member.current_hp, member.conditions


def swing(**more):
    return cmd.Declare(A, "attack", **more)


def dealt(outcome):
    return [(each.target_id, each.amount) for each in outcome.of(ev.DamageDealtEvent)]


def test_a_member_is_unconscious_from_0_down_to_death_at():
    scene = exploring(party=[hero(hp=8), hero()], ruleset={"death_at": -10})
    assert health(scene.given(cmd.DealDamage(A, 8))) == (0, ("unconscious",))
    assert health(scene.given(cmd.DealDamage(A, 9), EAST)) == (-9, ("unconscious",))
    assert health(scene.given(cmd.Heal(A, 9))) == (0, ("unconscious",))
    assert health(scene.given(cmd.Heal(A, 3))) == (3, ())
    scene.when(cmd.DealDamage(A, 13)).then("combat.death.died")
    assert health(scene) == (0, ("dead",))


@pytest.mark.parametrize(("wound", "after"), [(8, (3, ())), (14, (-3, ("unconscious",)))])
def test_a_level_moves_the_hit_points_of_the_unconscious(wound, after):
    scene = Scene(hall(), [hero(hp=8), hero()], ruleset={"death_at": -10})
    scene.given(cmd.DealDamage(A, wound), cmd.AdjustXP(A, 2_000, "Owed."), advancement=[3])
    assert health(scene) == after and scene.view().party[0].max_hp == 11


def test_one_whose_most_is_1_hit_point_can_be_cured():
    scene = Scene(hall(), [hero(hp=1, gp=25)], {"death_at": -5}).given(cmd.DealDamage(A, 2))
    assert health(scene.given(cmd.PurchaseHealing(A, "cure_light_wounds"))) == (1, ())


def test_monsters_still_die_at_0():
    scene = fighting(ruleset={"death_at": -10, "death_save": True}, hit_points=[3])
    scene.when(cmd.DealDamage("monster-0001", 3), save=[20]).then("combat.death.died")


def test_a_death_save_leaves_a_member_unconscious_if_it_passes():
    scene = exploring(party=[hero(), hero()], ruleset={"death_save": True})
    assert health(scene.given(cmd.DealDamage(A, 50), save=[12])) == (0, ("unconscious",))
    assert health(scene.given(cmd.DealDamage(A, 1), save=[11])) == (0, ("dead",))


@pytest.mark.parametrize(
    ("rule", "roll", "damage"), [("none", 20, 4), ("max", 20, 9), ("double", 20, 8), ("max", 19, 4)]
)
def test_a_natural_20_is_critical(rule, roll, damage):
    scene = fighting(
        "ogre", party=[hero(wields=["sword"], str=13)], ruleset={"critical_hits": rule}, hit_points=[8] * 4
    )
    outcome = scene.when(swing(), initiative=PARTY_FIRST, attack=[roll, 1], damage=[3])
    assert dealt(outcome) == [("monster-0001", damage)]


def test_a_shield_stops_one_blow_and_is_gone():
    bearer = hero(packs=["shield", "shield"])
    scene = fighting("skeleton", count=2, party=[bearer], ruleset={"shield_splinter": True}).given(
        cmd.EquipItem(A, "shield")
    )
    scene.given(cmd.Declare(A, "hold", splinter=True), attack=[1, 1])
    assert scene.view().party[0].inventory.shield
    outcome = scene.when(
        cmd.Declare(A, "hold", splinter=True), initiative=MONSTERS_FIRST, attack=[20, 20], damage=[6, 2]
    )
    goods = scene.view().party[0].inventory
    assert (dealt(outcome), goods.shield, [each.quantity for each in goods.items]) == ([(A, 2)], None, [1])
    scene.when(cmd.Declare(A, "hold", splinter=True)).then_refused("battle.declaration.no_shield")


def test_slots_count_things_and_hundreds_of_coins():
    porter = hero(wields=["two_handed_sword"], wears="plate_mail", packs=["rope"] * 5, gp=100)
    scene = Scene(hall(), [porter, porter | {"scores": porter["scores"] | {"str": 13}}], {"encumbrance": "slots"})
    assert [(each.load, each.movement_rate) for each in scene.view().party] == [(10, 120), (10, 120)]
    scene.given(cmd.GrantCoins(A, {"cp": 1}), cmd.GrantItem(B, "torch", 6))
    assert [(each.load, each.movement_rate) for each in scene.view().party] == [(11, 90), (11, 120)]
    assert scene.given(cmd.GrantItem(A, "rope", 12)).view().party[0].movement_rate == 0


def test_own_dice_stand_for_the_engine_s():
    scene = fighting("ogre", ruleset={"own_dice": True}, hit_points=[8] * 4, lit=True)
    outcome = scene.when(swing(rolls={"attack": 17, "damage": 5}), initiative=PARTY_FIRST, attack=[1], damage=[1])
    outcome.then(ev.DiceGivenEvent(A, "attack", 17), "combat.attack.hit", ev.DiceGivenEvent(A, "damage", 5))
    assert dealt(outcome) == [("monster-0001", 5)]
    scene.when(swing(rolls={"damage": 9})).then_refused("battle.declaration.impossible_roll")
    scene.when(cmd.Declare(A, "hold", rolls={"attack": 9})).then_refused("battle.declaration.rolls_unused")
    assert scene.when(cmd.CheckAbility(A, "str", roll=10)).of(ev.AbilityCheckedEvent)[0].success
    scene.when(cmd.SavingThrow(A, "death", roll=11), save=[20]).then("combat.save.failed")


@pytest.mark.parametrize(
    "command",
    [
        swing(rolls={"attack": 20}),
        swing(splinter=True),
        cmd.CheckAbility(A, "str", roll=1),
        cmd.SavingThrow(A, "death", roll=20),
    ],
)
def test_a_house_rule_is_refused_where_it_is_not_in_force(command):
    fighting().when(command).then_refused("session.ruleset.not_in_force")


def test_the_ruleset_changes_in_play_and_verify_lists_the_dice_that_were_brought():
    with delvelog.open("memory://") as engine:
        session = engine.start("house", hall(), [hero(wears="plate_mail")])
        assert session.view().party[0].movement_rate == 60
        change = session.execute(cmd.SetRuleset({"own_dice": True, "encumbrance": "none"}))
        assert session.player().describe(change) == "The rules change: encumbrance is none, own_dice is true."
        assert session.view().party[0].movement_rate == 120
        brought = session.execute(cmd.CheckAbility(A, "str", roll=3))
        session.execute(cmd.CheckAbility(A, "str")), session.execute(cmd.Undo(0))
        assert (session.view().party[0].movement_rate, session.view().ruleset.own_dice) == (60, False)
        verdict = verify(session)
        assert (verdict.status, verdict.given_dice) == ("verified", (brought.seq,))
        for changes in ({"own_dise": True}, {"death_at": 3}, {"extensions": ["absent"]}):
            with pytest.raises(delvelog.InputError):
                session.execute(cmd.SetRuleset(changes))
    fighting().when(cmd.SetRuleset({"own_dice": True})).then_refused("session.command.wrong_mode")


@pytest.mark.parametrize(("first", "then"), [("on_return", "immediate"), ("immediate", "on_return")])
def test_treasure_earns_its_xp_once_though_the_timing_changes_on_the_trip(first, then):
    chest = {"id": "chest", "kind": "treasure_cache", "cell": [0, 0], "coins": {"gp": 100}}
    adventure = hall()
    adventure["dungeons"][0]["levels"][0]["features"] = [chest]
    scene = Scene(adventure, [hero()], {"xp_award_timing": first}).given(ENTER, cmd.TakeTreasure("chest"))
    assert scene.given(cmd.SetRuleset({"xp_award_timing": then}), cmd.TravelToTown()).view().party[0].xp == 100


def test_a_command_for_another_round_is_refused():
    scene = fighting()
    scene.when(cmd.Declare(A, "hold", round=2)).then_refused("battle.round.wrong_round")
    scene.given(cmd.Declare(A, "hold", round=1), attack=[1])
    scene.when(cmd.ResolveBattleRound(absent="hold", round=1)).then_refused("battle.round.wrong_round")


def test_a_round_is_closed_without_an_absent_player():
    scene = fighting("ogre", party=[hero(), hero(wields=["sword"])], hit_points=[8] * 4).given(cmd.Declare(A, "hold"))
    outcome = scene.when(cmd.ResolveBattleRound(absent="attack"), initiative=PARTY_FIRST, attack=[1, 1])
    assert next((each.attacker_id, each.attack_name) for each in outcome.of(ev.AttackEvent)) == (B, "Sword")
    scene.given(cmd.Declare(A, "move", move="retreat"))
    scene.when(cmd.ResolveBattleRound(absent="hold")).then_refused("battle.declaration.formation_split")
    scene.when(cmd.ResolveBattleRound(absent="follow"), initiative=PARTY_FIRST, attack=[1]).then("battle.ended.fled")

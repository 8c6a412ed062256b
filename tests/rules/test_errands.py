"""Declarations that osrlib has: hiding, handing over, trading places, and fighting by a mirror."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rights import Rights
from tests.scenes import PARTY_FIRST, A, B, C, fight, fighting, hero, hold

SWORDS = {"wields": ["sword"], "hp": 50}


def three(monster="orc"):
    """The thief stands behind the front rank."""
    return fighting(monster, party=[hero(**SWORDS, packs=["mirror"]), hero(**SWORDS), hero("thief", **SWORDS)])


def declared(character_id, action, **more):
    others = [hold(each) for each in (A, B, C) if each != character_id]
    return fight(cmd.BattleDeclaration(character_id, action, **more), *others)


@pytest.mark.parametrize(("roll", "code"), [(1, "battle.back_stab"), (100, "battle.attack.lost")])
def test_a_thief_hides_in_battle_for_a_back_stab(roll, code):
    scene = three()
    scene.when(declared(A, "hide")).then_refused("battle.declaration.hide_not_a_thief")
    scene.given(declared(C, "hide"), detection=[roll])
    scene.when(declared(C, "attack", target_group_id="group-0001", weapon_id="sword", back_stab=True)).then(code)


def test_an_item_is_handed_over_in_battle():
    scene = three()
    scene.when(declared(A, "give_item", item_id="mirror")).then_refused("battle.declaration.target_count")
    [given] = scene.when(declared(A, "give_item", item_id="mirror", targets=(B,))).of(ev.ItemsGivenEvent)
    assert (given.recipient_id, given.goods.items[0].item_id) == (B, "mirror")


def test_one_member_falls_back_and_another_steps_up():
    scene = three()
    outcome = scene.when(declared(A, "move", move="retreat", replacement_id=C)).then(ev.PartyReorderedEvent((C, B, A)))
    assert not outcome.of(ev.PartyManoeuvredEvent)
    scene.when(declared(C, "hide")).then_refused("battle.declaration.hide_in_front_rank")
    refused = scene.when(declared(A, "move", move="retreat", replacement_id=A))
    refused.then_refused("battle.declaration.replacement_unavailable")


@pytest.mark.parametrize(("defence", "penalty"), [("mirror", -1), ("avert_eyes", -4)])
def test_a_gaze_defence_costs_its_penalty(defence, penalty):
    def modifier(**more):
        attack = declared(A, "attack", target_group_id="group-0001", weapon_id="sword", **more)
        return three().when(attack, initiative=PARTY_FIRST).of(ev.AttackEvent)[0].modifier

    assert modifier(gaze_defense=defence) == modifier() + penalty


def test_a_mirror_must_be_carried():
    three().when(declared(B, "hold", gaze_defense="mirror")).then_refused("battle.declaration.no_mirror")


def test_a_seat_pushes_nobody_elses_member_to_the_front():
    trade = cmd.Declare(A, "move", move="retreat", replacement_id=C)
    assert not Rights(frozenset({A})).allow(three()._game.state, trade)
    assert Rights(frozenset({A, C})).allow(three()._game.state, trade)


def test_a_thrown_spear_cannot_be_handed_over():
    scene = fighting("yellow_mould", party=[hero(wields=["spear"]), hero(), hero()], distance=20)
    scene.given(declared(A, "attack", target_group_id="group-0001", weapon_id="spear"), attack=[1])
    scene.when(declared(A, "give_item", item_id="spear", targets=(B,))).then_refused("battle.declaration.weapon_thrown")

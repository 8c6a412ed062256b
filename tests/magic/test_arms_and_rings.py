"""Magic weapons against monsters' defences, and worn items that cover more than one or are worn twice."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.magic.casters import grant
from tests.scenes import PARTY_FIRST, A, B, C, D, attack, by_torchlight, exploring, fight, hero, hold, meet


def armed_with(item_id, party=1, **more):
    scene = by_torchlight(exploring(party=[hero(hp=200, **more)] * party))
    return scene, grant(scene, item_id, equip=True)


def damage_of(scene, declaration):
    dealt = scene.when(fight(declaration), initiative=PARTY_FIRST, attack=[20, 1, 1, 1, 1], damage=[6])
    return [each.amount for each in dealt.of(ev.DamageDealtEvent) if each.attacker_id == A]


@pytest.mark.parametrize("monster", ["fire_giant", "bone_golem", "flame_salamander"])
def test_a_flaming_sword_still_cuts_what_fire_cannot_harm(monster):
    scene, sword = armed_with("sword_plus_1_flaming")
    assert damage_of(meet(scene, monster), attack(A, sword)) == [7]


def test_a_silver_arrow_from_a_magic_bow_does_a_wraith_full_harm():
    scene, bow = armed_with("bow_plus_1", packs=["silver_tipped_arrow"])
    shot = cmd.BattleDeclaration(A, "attack", "group-0001", bow, item_id="silver_tipped_arrow")
    assert damage_of(meet(scene, "wraith", distance=30), shot) == [7]


def test_a_second_cloak_adds_nothing():
    scene, _ = armed_with("displacer_cloak")
    grant(scene, "displacer_cloak", equip=True)
    [blow] = meet(scene, "orc").when(fight(hold()), attack=[15]).of(ev.AttackEvent)
    assert blow.modifier == -2


def test_a_ring_that_comes_off_covers_no_neighbour():
    scene, ring = armed_with("ring_of_protection_5_radius", party=4)
    assert [each.armour_class for each in meet(scene, "orc").view().party] == [8, 8, 9, 9]
    scene.given(fight(cmd.BattleDeclaration(A, "give_item", item_id=ring, targets=(D,)), hold(B), hold(C), hold(D)))
    assert [each.armour_class for each in scene.view().party] == [9] * 4

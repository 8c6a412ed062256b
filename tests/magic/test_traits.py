"""The traits on monsters' pages, each with the SRD's value."""

from delvelog.domain import events as ev
from tests.magic.casters import caster, damage, declare
from tests.scenes import PARTY_FIRST, fight, fighting

M1 = "monster-0001"


def test_a_hellhound_rolls_its_save_against_a_fire_ball_and_a_red_dragon_need_not():
    def blast(monster, save):
        scene = fighting(monster, 1, [caster("fire_ball", level=5)], distance=100)
        return scene.when(fight(declare("fire_ball", "damage")), initiative=PARTY_FIRST, save=[save], damage=[2] * 5)

    assert damage(blast("hellhound_7", 1))[0] == (M1, 10)
    assert damage(blast("hellhound_7", 20))[0] == (M1, 5)
    assert damage(dragon := blast("red_dragon", 1))[0] == (M1, 5)
    assert M1 not in [each.target_id for each in dragon.of(ev.SaveEvent)]

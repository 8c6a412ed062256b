"""Treasure: who carries a find, what the loss of a named valuable does to XP, and its name in another session."""

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.testing import Scene
from tests.scenes import ENTER, A, corridor, hall, hero
from tests.wiring.parts import do, need

PEARL = do("grant_valuable", character_id=A, kind="gem", value_gp=100, id="pearl")
BOX = {
    "id": "box",
    "kind": "treasure_cache",
    "cell": [0, 0],
    "valuables": [{"id": "pearl", "kind": "gem", "value_gp": 1}],
}
TOLL = {"requires": {"condition": need("has_item", item_id="pearl", consumes=True)}}
TOLLED = hall(corridor(doors={1: TOLL}, features=[BOX]))


@pytest.mark.parametrize("loss", [cmd.OpenDoor("east"), cmd.TakeItem(A, "pearl")])
@pytest.mark.parametrize("steps", [(PEARL, ENTER), (ENTER, PEARL)], ids=["brought", "found"])
def test_a_valuable_that_is_given_up_earns_no_xp_and_costs_none(steps, loss):
    scene = Scene(TOLLED, [hero()])
    for command in (*steps, do("grant_coins", character_id=A, coins={"gp": 30}), loss, cmd.TravelToTown()):
        scene.given(command)
    assert scene.view().party[0].xp == 30


def test_a_valuable_keeps_its_name_in_another_session():
    with delvelog.open("memory://") as engine:
        first = engine.start("first", TOLLED, [hero()])
        first.execute(PEARL)
        second = engine.start("second", TOLLED, first.characters())
        assert second.execute(ENTER).accepted and second.execute(cmd.OpenDoor("east")).accepted


def test_with_no_encumbrance_a_find_still_goes_to_the_least_laden():
    level = corridor(features=[BOX | {"valuables": [], "item_ids": ["mace"]}])
    scene = Scene(hall(level), [hero(gp=90), hero(gp=5)], {"encumbrance": "none"}).given(ENTER, cmd.TakeTreasure("box"))
    assert [len(each.inventory.items) for each in scene.view().party] == [0, 1]

from delvelog.domain import commands as cmd
from tests.scenes import A, exploring, hero


def test_a_view_is_the_same_whether_or_not_an_earlier_one_was_taken():
    scene = exploring(party=[hero(packs=["rope", "pole"])])
    scene.view()
    scene.given(cmd.TakeItem(A, "rope"), cmd.GrantItem(A, "rope"))
    assert [item.item_id for item in scene.view().party[0].inventory.items] == ["pole", "rope"]


def test_a_character_may_have_any_id():
    scene = exploring(party=[hero(id="maps")]).given(cmd.MoveParty("east"))
    assert [len(level.cells) for level in scene.view().map] == [2]

"""A seat learns what an item is only by running the risk of trying it."""

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.content.catalog import srd
from delvelog.domain.rights import FULL_RIGHTS
from delvelog.mcp_server.legal import Survey
from tests.scenes import ENTER, A, B, fight, hall, hero

ITEM = "magic-item-0001"


def holding(template_id, *commands, class_id="magic_user", level=1):
    party = [hero(class_id, level=level, hp=50, packs=["torch", "tinder_box"]), hero(hp=50)]
    session = delvelog.open("memory://").start("game", hall(), party, seed=1)
    for command in (cmd.GrantItem(A, template_id), ENTER, *commands):
        assert session.execute(command).accepted
    return session


def test_dry_runs_and_legal_commands_are_the_same_for_all_items_that_look_alike():
    heard = {}
    for template_id in srd().magic_items:
        session = holding(template_id)
        seat, params = session.player(), {"character_id": A, "item_id": ITEM}
        answers = [seat.query(name, params).verdict for name in ("use_item", "equip_item")]
        assert answers == ["cannot-adjudicate"] * 2
        legal = session._read(None, lambda state: Survey(state, FULL_RIGHTS, ["use_item"]).result("use_item", None))
        assert heard.setdefault(seat.view().party[0].inventory.items[-1], legal) == legal, template_id
    assert len(heard) < len(srd().magic_items) / 3


def lit(session):
    while not session.view().surroundings.lit:
        session.execute(cmd.LightSource(A, "torch"))
    return session


def test_an_unknown_scroll_goes_off_whatever_spell_is_named():
    session = lit(holding("spell_scroll_2", class_id="thief", level=10))  # who needs no read magic
    receipt = session.player().execute(cmd.UseItem(A, ITEM, spell_id="x"))
    assert "items.scroll.read" in [each.code for each in receipt.events]


def test_a_round_that_fails_anyway_says_nothing_of_the_item():
    orc = cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=100)
    session = lit(holding("spell_scroll_2", class_id="fighter"))
    session.execute(orc), session.execute(cmd.EngageBattle())
    spoilt = fight(cmd.BattleDeclaration(A, "use_item", item_id=ITEM), cmd.BattleDeclaration(B, "move"))
    assert len(session.execute(spoilt).rejections) == 2
    assert [each.code for each in session.player().execute(spoilt).rejections] == ["battle.declaration.missing_move"]


def test_the_referee_sees_what_it_is():
    session = holding("wand_of_cold")
    assert session.view().magic_items[ITEM].template_id == "wand_of_cold"
    assert session.query("use_item", {"character_id": A, "item_id": ITEM}).verdict == "legal"
    assert "wand_of_cold" not in repr(session.player().view())

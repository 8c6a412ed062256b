import pytest

from delvelog.domain import commands as cmd
from delvelog.report import report
from tests.campaigns.games import HOME, level_of, module, play
from tests.report.figures import READ_PAGE, expected
from tests.scenes import EAST, ENTER, A, hero


@pytest.fixture
def campaign(engine):
    """Two adventures with the same ids. It walks further in the first, and comes back to it."""
    game = engine.start("friday", module("First"), [hero(name="Hild")], seed=1)
    play(game, ENTER, EAST, cmd.TakeTreasure("chest", A), cmd.OpenDoor("east"), EAST, HOME)
    play(game, cmd.SetFlag("campaign.oath", 1), cmd.SetFlag("only_first", 1))
    second = module("Second") | {"town": {"name": "Newtown"}, "description": "UNTOLD"}
    game.begin(second), play(game, ENTER, cmd.SetFlag("only_second", 1))
    level_of(second)["areas"][1]["name"] = "UNTOLD"
    game.amend(second), play(game, HOME, cmd.ResumeAdventure("First"), ENTER)
    return game


def seq_of(game, command_type):
    return next(each.seq for each in game.log() if each.command.command_type == command_type)


@pytest.mark.parametrize("player", [False, True])
def test_each_adventure_has_its_own_map_and_town(campaign, visit, player):
    begun, reader = seq_of(campaign, "begin_adventure"), campaign.player() if player else campaign
    page = visit(campaign, player=player, at=begun)
    assert page.inner_text("h1") == "First, and Second" and "Newtown" in page.inner_text("#town")
    for seq, cells, name in (begun + 1, "1", "Second: hall"), (campaign.seq, "3", "First: hall"):
        assert page.evaluate(READ_PAGE, seq) == expected(reader, seq)
        assert (page.get_attribute("#explored", "data-cells"), page.text_content("#place")) == (cells, name)
    assert page.locator("#level option").count() == 2


def test_the_referee_sees_the_flags_and_firings_of_the_adventure_in_play(campaign, visit):
    page = visit(campaign, at=seq_of(campaign, "amend_adventure"))
    page.get_by_role("tab", name="Referee").click()
    names = ("campaign.oath", "only_first", "only_second", "bell")
    assert [name for name in names if name in page.inner_text("#book")] == ["campaign.oath", "only_second"]
    page.keyboard.press("End")
    assert [name for name in names if name in page.inner_text("#book")] == ["campaign.oath", "only_first", "bell"]


def test_the_players_copy_holds_no_document(campaign):
    assert "UNTOLD" in report(campaign) and "UNTOLD" not in report(campaign, player=True)

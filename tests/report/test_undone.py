import pytest

from delvelog.domain import commands as cmd
from tests.report.figures import READ_PAGE, expected, shown
from tests.scenes import EAST, ENTER, A, hall, hero


@pytest.mark.parametrize("player", [False, True])
def test_an_undo_lists_what_it_took_back_and_nothing_else_counts_it(engine, visit, player):
    game = engine.start("friday", hall(), [hero(name="Hild")], seed=1)
    mistakes = [EAST, cmd.GrantCoins(A, cmd.Coins(gp=777)), cmd.RecordNote("hush")]
    for command in (ENTER, *mistakes, cmd.Undo(3), cmd.Undo(1), cmd.GrantCoins(A, cmd.Coins(gp=5))):
        assert game.execute(command).accepted
    page = visit(game, player=player, at=3)
    assert shown(page) == 6
    assert "Entry 3 was undone" in page.inner_text("#notice")
    undone = page.get_by_role("region", name="Undone").inner_text()
    assert "777 gp" in undone and ("hush" in undone) != player
    for seq in (1, 6, 7):
        assert page.evaluate(READ_PAGE, seq) == expected(game.player() if player else game, seq)

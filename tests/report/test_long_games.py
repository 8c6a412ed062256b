"""Games that the bot plays, in a real browser."""

import pytest

import delvelog
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from delvelog.report import report
from tests.report.figures import READ_PAGE, expected


@pytest.mark.soak
def test_the_demo_shows_the_figures_of_the_view_on_both_levels(engine, visit):
    game = engine.start("demo", demo_adventure(), roll_party(1), seed=1)
    autoplay(game, 400, seed=1)
    page = visit(game)
    for seq in range(0, game.seq, game.seq // 12):
        assert page.evaluate(READ_PAGE, seq) == expected(game, seq)
    page.keyboard.press("End")
    assert len(game.view().map) == 2
    for level in game.view().map:
        page.select_option("#level", index=level.level_number - 1)
        assert page.get_attribute("#explored", "data-cells") == str(len(level.cells))


@pytest.mark.soak
def test_ten_thousand_commands_make_a_page_under_ten_megabytes(engine, visit, corpus):
    caves = delvelog.load_adventure(corpus / "adventures" / "chaotic-caves.json")
    game = engine.start("caves", caves, roll_party(1), seed=1)
    assert autoplay(game, 10_000, seed=1) == 10_000
    assert len(report(game).encode()) < 10_000_000
    page = visit(game)
    for seq in range(0, game.seq, 997):
        assert page.evaluate(READ_PAGE, seq) == expected(game, seq)

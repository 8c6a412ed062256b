"""The second bundled adventure."""

import pytest

import delvelog
from delvelog.replay import bot


@pytest.mark.parametrize("seed", [1, 2])
def test_the_party_that_won_the_first_adventure_wins_it_with_no_referee(seed):
    with delvelog.open("memory://") as engine:
        session = engine.start("demo", bot.demo_adventure(), bot.roll_party(seed), seed=seed)
        bot.autoplay(session, 1_000, seed=seed, referee=False)
        assert session.begin(bot.demo_sequel()).accepted
        bot.autoplay(session, 1_000, seed=seed, referee=False)
        view = session.view()
        assert (view.mode, view.adventure.name) == ("victory", "The Weir at Upper Sallow")
        assert {"sluice-opened", "sword-found"} <= {each.trigger_id for each in session.project("triggers").firings}

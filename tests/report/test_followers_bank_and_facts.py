import pytest

from delvelog.domain import commands as cmd
from delvelog.report import report
from tests.campaigns.games import module, play
from tests.magic.casters import caster, declare
from tests.scenes import ENTER, A, fight, hall, hero

pytestmark = pytest.mark.parametrize("player", [False, True])


def charming(engine):
    """A game in which a charmed hobgoblin has begun to follow the party."""
    for seed in range(20):
        game = engine.start(f"game-{seed}", hall(), [caster("charm_person", name="Wyn")], seed=seed)
        play(game, ENTER, cmd.SpawnMonsters(template_id="hobgoblin", count_fixed=1, distance_feet=100))
        game.execute(cmd.EngageBattle())
        game.execute(fight(declare("charm_person", "charm")))
        if game.view().followers:
            return game
    pytest.fail("the hobgoblin always saved")


def test_a_follower_is_listed_under_the_party_while_it_follows(engine, visit, player):
    game = charming(engine)
    page = visit(game, player=player)
    followers = page.get_by_role("region", name="Followers")
    (status,) = game.view().monsters
    assert "Hobgoblin" in followers.inner_text() and "charmed" in followers.inner_text()
    assert (f"{status.current_hp}/{status.max_hp} hp" in followers.inner_text()) != player
    page.keyboard.press("Home")
    assert not followers.is_visible()


def test_a_card_says_what_is_in_the_bank(engine, visit, player):
    game = engine.start("friday", hall(), [hero(name="Hild", gp=100, packs=["torch"])], seed=1)
    play(game, cmd.GrantCoins(A, cmd.Coins(pp=1, ep=1, sp=1, cp=1)))
    play(game, cmd.Deposit(A, item_ids=("torch",), coins=cmd.Coins(pp=1, gp=60, ep=1, sp=1, cp=1)))
    assert game.project("treasure").balances_cp[f"bank:{A}"] == 6_561
    page = visit(game, player=player)
    assert page.inner_text(".banked") == "65.61 gp and 1 item in the bank"
    assert page.inner_text(".wealth") == "105.61 gp"
    page.click(".member summary")
    assert "Torch" in page.inner_text("dt:text('Banked') + dd")
    page.keyboard.press("Home")
    assert page.locator(".banked").count() == 0


def test_a_fact_is_shown_to_those_who_may_know_it(engine, visit, player):
    game = engine.start("friday", hall(), [hero()], seed=1)
    play(game, cmd.RecordFact("plot", {"traitor": "HUSH"}), cmd.RecordFact("whisper", {"text": "PSST"}, (A,)))
    play(game, cmd.RecordFact("weather", {"sky": "<b>hail</b>"}, "table"))
    page = visit(game, player=player)
    assert "<b>hail</b>" in page.inner_text("#entry .lines")
    assert [word in report(game, player=player) for word in ("HUSH", "PSST")] == [not player] * 2


def test_the_journal_names_the_adventure_of_each_line(engine, visit, player):
    game = engine.start("friday", module("First"), [hero()], seed=1)
    game.begin(module("The Second Hall"), adventure_id="b2")
    play(game, cmd.AddJournalEntry("We came."))
    assert "The Second Hall" in visit(game, player=player).text_content(".journal-line a")

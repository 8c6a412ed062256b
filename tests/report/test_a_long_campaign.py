"""What a table looks for after weeks of play."""

from datetime import UTC, datetime

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.content.goods import Coins
from tests.campaigns.games import play
from tests.report.figures import shown
from tests.scenes import EAST, ENTER, WEST, A, B, C, corridor, fight, hall, hero, hold, room

ORCS = cmd.SpawnMonsters(template_id="orc", count_fixed=2, distance_feet=60)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def results(page, query):
    page.fill("#query", query)
    return page.locator("#results a")


def in_battle(engine):
    game = engine.start("game", hall(name="The Long Gallery of the Drowned Kings"), [hero(hp=90)], seed=1)
    play(game, ENTER, ORCS)
    if game.view().mode != "battle":
        play(game, cmd.EngageBattle())
    play(game, fight(hold()))
    return game


@pytest.mark.parametrize("player", [False, True])
def test_an_award_adds_up_when_old_coins_move_and_loot_leaves(engine, visit, player):
    game = engine.start("game", hall(), [hero(gp=300), hero(), hero()], seed=1)
    play(game, ENTER, cmd.DropItems(A, coins=Coins(gp=200)), cmd.GrantCoins(B, Coins(gp=500, sp=5)))
    play(game, cmd.GrantCoins(C, Coins(gp=90)), cmd.TakeTreasure("pile", recipient_id=A), cmd.RemoveMember(C))
    play(game, cmd.TravelToTown())
    page = visit(game, player=player)
    assert page.text_content(".earned h2") == "What earned 500 XP"
    assert texts(page, ".earned .amount") == ["500 XP", "90 XP", "\N{MINUS SIGN}90 XP"]
    assert page.text_content(".earned .totals") == "3 lines: 590 XP gained, 90 XP lost"
    assert game.why("xp", B).reasons[-1].earned_in == (3, 4)


@pytest.mark.parametrize("player", [False, True])
def test_a_sitting_is_on_the_timeline_and_is_found_by_its_date(visit, player):
    now = [datetime(2026, 3, 6, 19, tzinfo=UTC)]
    game = delvelog.open("memory://", clock=lambda: now[0]).start("game", hall(), [hero()], seed=1)
    play(game, ENTER)
    now[0] = datetime(2026, 3, 20, 19, tzinfo=UTC)
    play(game, EAST, WEST)
    page = visit(game, player=player)
    assert texts(page, ".mark.sitting title") == ["Sitting 1: 6 March 2026", "Sitting 2: 20 March 2026"]
    for query in ("2 march", "20 march 2025", "2026-03-02", "202"):
        assert results(page, query).count() == 0
    for query in ("2026-03-20", "March 20th, 2026", "sitting 2", "20 march"):
        assert results(page, query).all_text_contents() == ["2Sitting 2: 20 March 2026"]
    page.click("#results a")
    assert shown(page) == 2
    assert "20 March 2026" in page.text_content(".provenance")


def test_what_was_undone_is_marked_and_searched(engine, visit):
    game = engine.start("game", hall(), [hero()], seed=1)
    play(game, cmd.AddJournalEntry("A basilisk!"), cmd.Undo(), ENTER)
    page = visit(game)
    assert page.locator(".mark.undo").count() == 1
    assert results(page, "basilisk").all_text_contents() == ["2Undone: Journal: A basilisk!"]


def test_the_ledger_tells_namesakes_apart_and_counts_a_members_gifts(engine, visit):
    party = [hero(name="Hild", gp=10), hero(name="Hild", gp=200), hero(name="Dagny", gp=50)]
    game = engine.start("game", hall(), party, seed=1)
    play(game, cmd.GiveItems(C, A, coins=Coins(gp=30)))
    page = visit(game)
    page.fill("#ledger-filter", "hild")
    assert texts(page, ".totals") == [
        "Hild no. 1: 2 lines: 40 gp in, 0 gp out",
        "Hild no. 2: 1 line: 200 gp in, 0 gp out",
    ]
    page.fill("#ledger-filter", "dagny")
    assert texts(page, ".totals") == ["2 lines: 50 gp in, 30 gp out"]
    assert texts(page, "#book .amount") == ["\N{MINUS SIGN}30 gp", "+50 gp"]


def test_a_round_shows_its_initiative_dice(engine, visit):
    game = in_battle(engine)
    (rolled,) = (each for entry in game.log() for each in entry.events if each.code == "combat.initiative.rolled")
    dice = ", ".join(f"{each.key} {each.roll}" for each in rolled.entries)
    assert f"Initiative goes to the {rolled.first} ({dice})." in texts(visit(game), ".lines li")


def test_a_shared_link_on_a_phone_shows_its_entry_and_nothing_overlaps(engine, visit):
    game = in_battle(engine)
    page = visit(game, at=game.seq, phone={"width": 360, "height": 640})
    heading, title, box = (page.locator(each).bounding_box() for each in ("#entry > h3", ".cartouche", "#encounter"))
    assert 0 <= heading["y"] <= 640 - heading["height"]
    assert title["x"] + title["width"] <= box["x"]
    lines_of_a_word = """heading => {
        const word = new Range();
        word.selectNode(heading.childNodes[1]);
        return word.getClientRects().length;
    }"""
    assert page.eval_on_selector("#encounter h3", lines_of_a_word) == 1


@pytest.mark.parametrize(("player", "name"), [(False, "Invisibility"), (True, "Potion (unidentified)")])
def test_the_ledger_lists_magic_items_and_says_as_of_when(engine, visit, player, name):
    game = engine.start("game", hall(), [hero(name="Dagny")], seed=1)
    play(game, cmd.GrantItem(A, "potion_of_invisibility"), ENTER)
    (potion,) = game.view().magic_items
    play(game, cmd.IdentifyItem(A, potion), cmd.DropItems(A, item_ids=(potion,)))
    page = visit(game, player=player, at=2)
    page.select_option("#ledger-list", "magic")
    (row,) = texts(page, ".holding summary")
    assert name in row and "with Dagny as of entry 2" in row
    page.click("#next")
    assert "Invisibility" in page.text_content(".holding summary")
    page.click("#next")
    assert "left in" in page.text_content(".holding summary")


def test_titles_and_tags_are_names_and_a_new_town_has_the_level_picker(engine, visit):
    cleric = hero("cleric", level=4, memorized_spells=[{"spell_id": "hold_person_c"}])
    game = engine.start("game", hall(corridor(areas=[room(1)])), [cleric], seed=1)
    play(game, ENTER, cmd.TravelToTown())
    assert game.begin(hall(name="The Weir"), adventure_id="weir").accepted
    page = visit(game)
    assert texts(page, ".tag.spell") == ["Hold Person"]
    page.select_option("#level", label="The Hall: hall, level 1")
    assert page.locator("#explored").get_attribute("data-cells") == "1"
    play(game, ENTER)
    assert visit(game).text_content("#place") == "The Weir: hall"

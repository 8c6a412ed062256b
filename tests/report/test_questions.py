"""What players and referees come to the page to find out."""

import re

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain.content.goods import Coins
from delvelog.report import readings, report
from tests.report.figures import shown
from tests.report.games import first
from tests.scenes import EAST, ENTER, WEST, A, B, corridor, hall, hero, room


def play(session, *commands):
    for command in commands:
        receipt = session.execute(command)
        assert receipt.accepted, (command, receipt.rejections)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


@pytest.fixture
def jewels(engine):
    """Two rooms are looted. The better of two jewels is handed on, and the other is sold."""

    def hoard(x, name, gp, jewel_gp):
        cache = {"id": f"box-{x}", "kind": "treasure_cache", "coins": {"gp": gp}}
        return room(x, name=name, features=[cache | {"valuables": [{"kind": "jewellery", "value_gp": jewel_gp}]}])

    level = corridor(areas=[hoard(1, "The crypt", 100, 900), hoard(2, "The well", 40, 300)])
    party = [hero(name="Aldith", wields=["sword"]), hero(name="Børk")]
    session = engine.start("jewels", hall(level), party, seed=1)
    play(session, ENTER, EAST, cmd.TakeTreasure("box-1", A), EAST, cmd.TakeTreasure("box-2", A))
    better, other = (each.instance_id for each in session.project("treasure").valuables)
    play(session, cmd.GiveItems(A, B, item_ids=(better,)), WEST, WEST, cmd.TravelToTown(), cmd.SellTreasure((other,)))
    return session


@pytest.mark.parametrize("player", [False, True])
def test_an_award_links_to_the_fights_and_hauls_that_earned_it(game, visit, player):
    award, haul = first(game, "session.xp.adventure_award").seq, first(game, "treasure.cache.emptied").seq
    page = visit(game, player=player, at=award)
    earned_in = next(each.earned_in for each in game.why("xp", A).reasons if each.earned_in)
    links = page.locator(".earned a")
    assert [link.get_attribute("href") for link in links.all()] == [f"#{seq}" for seq in earned_in]
    assert texts(page, ".earned .amount") == ["170 XP", "20 XP", "1,200 XP"]
    assert "The vault" in links.first.text_content()
    assert "Orc (2)" in links.nth(1).text_content()
    links.first.click()
    assert shown(page) == haul


def test_an_award_lists_its_own_trip_alone(jewels, visit):
    play(jewels, ENTER, cmd.GrantCoins(A, Coins(gp=70)), cmd.DropItems(A, coins=Coins(gp=20)), cmd.TravelToTown())
    page = visit(jewels)
    assert "50 for treasure" in page.text_content(".lines")
    assert texts(page, ".earned .amount") == ["70 XP", "\N{MINUS SIGN}20 XP"]


@pytest.mark.parametrize("player", [False, True])
def test_the_ledger_tells_the_largest_find_and_who_has_it_now(jewels, visit, player):
    page = visit(jewels, player=player)
    assert page.text_content(".totals") == "7 lines: 1,640 gp in, 300 gp out"
    page.select_option("#ledger-list", "Finds")
    assert texts(page, "summary .amount") == ["340 gp", "1,000 gp"]
    page.select_option("#ledger-order", "Largest")
    assert page.text_content(".totals") == "2 finds, worth 1,340 gp"
    assert texts(page, ".holding em") == ["The crypt (hall, level 1)", "The well (hall, level 1)"]
    page.click(".holding summary")
    assert re.search("Jewellery no. 1.*now with Børk", page.text_content(".holding[open]"))

    page.select_option("#ledger-list", "Valuables")
    assert texts(page, ".holding em") == ["Jewellery no. 1", "Jewellery no. 2"]
    page.locator("#ledger-filter").press_sequentially("crypt børk")
    assert page.text_content(".totals") == "1 valuable, worth 900 gp"
    page.fill("#ledger-filter", '"no. 2"')
    assert page.text_content(".totals") == "1 valuable, worth 300 gp"
    assert page.text_content(".holding summary small").endswith("sold")
    page.click(".holding summary")
    assert [each.split("Jewellery")[0] for each in texts(page, ".holding a")] == [
        "a cache → Aldith",
        "Aldith → the market",
    ]
    page.click(".holding a")
    assert page.text_content(".holding[open] summary small").endswith("with Aldith as of entry 5")


def test_a_chart_gives_the_true_peak(engine, visit):
    game = engine.start("peak", hall(), [hero(gp=5)])
    play(game, ENTER)
    # The coins are held for one entry, in a game with more entries than a chart has points.
    play(game, *[cmd.RecordNote("Quiet.")] * 3, cmd.GrantCoins(A, Coins(gp=900)), cmd.DropItems(A, coins=Coins(gp=900)))
    play(game, *[cmd.RecordNote("Quiet.")] * (2000 - game.seq))
    assert texts(visit(game), "figure > small")[2] == "at most 905 gp"


def test_each_member_of_a_large_party_has_a_colour(engine, visit):
    game = engine.start("host", hall(), [hero(name=f"Guard {number}") for number in range(100)])
    colours = visit(game).locator(".name").evaluate_all("all => all.map(each => getComputedStyle(each).color)")
    assert len(set(colours)) == 100


@pytest.mark.parametrize("player", [False, True])
def test_lines_give_names_and_not_ids(game, player):
    data = (readings.players_reading if player else readings.referees_reading)(game, None)
    lines = b"\n".join(bytes(data["pool"][number]) for moment in data["moments"] for number in moment.lines)
    assert b"Aldith" in lines
    assert not re.findall(rb"[a-z]+-\d{4}", lines)


def test_an_area_keeps_its_true_name_from_players(engine, visit):
    level = corridor(areas=[room(1, name="Trapped Hallway", player_name="A dusty hallway")])
    game = engine.start("hallway", hall(level), [hero()])
    play(game, ENTER, EAST)
    assert game.view().surroundings.area_name == "Trapped Hallway"
    assert game.player().view().surroundings.area_name == "A dusty hallway"
    assert "Trapped" not in report(game, player=True)
    for player, name in {True: "A dusty hallway", False: "Trapped Hallway"}.items():
        page = visit(game, player=player)
        for selector in ("#whereabouts", ".lines", ".label title"):
            assert name in page.text_content(selector)


def test_flags_are_read_from_events_and_listed_a_page_at_a_time(game, visit, monkeypatch):
    play(game, *[cmd.SetFlag(f"flag-{number}", number) for number in range(30)], cmd.SetFlag("flag-29", True))
    glances, glance_at = [], readings.referee_glance
    monkeypatch.setattr(readings, "referee_glance", lambda state: glances.append(glance_at(state)) or glances[-1])
    page = visit(game)
    # To copy every flag at every entry would take time in proportion to the square of the game's length.
    assert glances and "flag-0" not in repr(glances[-1])
    page.get_by_role("tab", name="Referee").click()
    page.click("#book .more")
    assert texts(page, ".pair code") == ["true", *map(str, range(28, -1, -1)), '"SECRET"']
    page.keyboard.press("ArrowLeft")
    assert page.text_content(".pair code") == "29"

from delvelog.domain import commands as cmd
from tests.journeys.coast import lost, play, start


def charted(page):
    return page.locator("#charted .hex").evaluate_all("all => all.map(each => each.dataset.hex)")


def strides(page):
    return page.locator("#strides").get_attribute("d").count("M")


def test_the_hexes_and_the_trail_grow_with_the_journey(visit, engine):
    session = start(engine)
    play(session, cmd.SetOut(), cmd.Travel("southeast"), cmd.Travel("southeast"), cmd.EnterDungeon("hall"))
    page = visit(session, player=True, at=0)
    assert (len(charted(page)), strides(page), page.locator("#region .hex").count()) == (8, 0, 0)
    assert page.locator("#whereabouts span").all_text_contents() == ["Hex 0101", "In Ashby"]
    assert sorted(page.locator("#spots text").all_text_contents()) == ["Ashby", "Gull Point", "Saltgate", "hall"]

    page.keyboard.press("End")
    assert (charted(page), strides(page), page.locator("#explored").get_attribute("data-cells")) == ([], 0, "1")
    page.select_option("#level", label="The Coast")
    assert (len(charted(page)), strides(page)) == (8, 2)
    assert page.locator("#place").text_content() == "The Coast"


def test_only_the_referees_copy_shows_that_the_party_is_lost(visit, engine):
    session = lost(engine)
    journey, referees, players = session.view().journey, visit(session), visit(session, player=True)

    assert referees.locator("#whereabouts span").first.text_content() == f"Hex {journey.hex}"
    assert "believes that it is at 0104" in referees.locator("#whereabouts").text_content()
    assert (referees.locator("#believed g").count(), referees.locator("#region .hex").count()) == (1, 80)
    assert players.locator("#whereabouts span").all_text_contents() == ["Hex 0104", "Desert"]
    assert (players.locator("#believed g").count(), strides(players)) == (0, 3)
    assert "0104" in charted(players) and journey.hex not in charted(players)

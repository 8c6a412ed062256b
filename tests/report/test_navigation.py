"""Getting about the page: the address, playing, searching and the keyboard."""

import re

import pytest

from delvelog.domain import commands as cmd
from tests.report.figures import shown
from tests.report.games import first


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def arrives_at(page, seq):
    page.wait_for_selector(f".seq:text-is('Entry {seq}')")


def has_focus(page, selector):
    return page.locator(selector).first.evaluate("each => each === document.activeElement")


def test_the_address_follows_the_moment_and_back_retraces_it(game, visit):
    page = visit(game)
    press(page, "Home", "ArrowRight", "ArrowRight", "ArrowRight")
    assert page.url.endswith("#3")
    page.reload()
    assert shown(page) == 3
    page.click(".mark.fight")
    for seq in (3, 0, game.seq):
        page.go_back()
        arrives_at(page, seq)
    page.go_forward()
    arrives_at(page, 0)


@pytest.mark.soak
def test_the_address_catches_up_after_more_steps_than_a_browser_allows(game, visit):
    page = visit(game, at=0)
    page.evaluate("""() => {
        for (let i = 0; i < 300; i++) for (const id of ["next", "previous"]) document.getElementById(id).click();
    }""")
    press(page, "Shift+ArrowRight")
    page.wait_for_url(re.compile("#10$"))


@pytest.mark.parametrize(("address", "message"), [("9999", "no entry 9999"), ("-1", "number"), ("abc", "number")])
def test_a_bad_address_says_so(game, visit, address, message):
    page = visit(game, at=address)
    assert message in page.inner_text("#notice")
    assert shown(page) == game.seq
    press(page, "ArrowLeft")
    assert page.is_hidden("#notice")


def test_an_entry_that_players_lack_says_so(game, visit):
    note = first(game, "session.note.recorded").seq
    assert f"no entry {note}" in visit(game, player=True, at=note).inner_text("#notice")
    assert visit(game, at=note).is_hidden("#notice")


def test_a_game_plays_from_the_start_at_the_pace_of_reading(game, visit):
    page = visit(game)
    assert page.text_content("#entry h2 span") == f"Entry {game.seq} of {game.seq}"
    assert "entries" not in page.text_content("header")
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.click("#from-start")
    words = len(" ".join(page.locator(".lines li:not(.routine, .secret)").all_text_contents()).split())
    # Nobody is asked to read over 300 words a minute.
    page.clock.run_for(200 * words)
    assert shown(page) == 0
    page.clock.run_for(600_000)
    assert shown(page) == game.seq


def test_the_next_entry_starts_at_the_top(game, visit):
    for _ in range(2):
        game.execute(cmd.RecordNote("A long line. " * 120))
    page = visit(game, at=game.seq - 1)
    assert page.locator("#entry").evaluate("panel => (panel.scrollTop = 300, panel.scrollTop)") == 300
    press(page, "ArrowRight")
    assert page.locator("#entry").evaluate("panel => panel.scrollTop") == 0


def test_search_puts_the_best_first_and_takes_phrases(game, visit):
    texts = ["A scared dragonfly.", "The dragon is red.", "A red dragon (old)."]
    for text in texts:
        game.execute(cmd.RecordNote(text))
    page = visit(game)
    for query, found in {
        "red dragon": texts[::-1],
        '"dragon is"': [texts[1]],
        "“is  red” dragon": [texts[1]],
        '"dragon (old': [texts[2]],
        '"dragon red"': [],
    }.items():
        page.fill("#query", query)
        assert page.locator("#results a span").all_text_contents() == [f"Note: {each}" for each in found]


def test_every_match_is_within_reach(game, visit):
    for _ in range(230):
        game.execute(cmd.RecordNote("Drip."))
    page = visit(game)
    page.fill("#query", "drip")
    page.click("#results .more")
    page.click("#results .more")
    assert page.locator("#results a").count() == 230
    press(page, "Enter")
    assert shown(page) == game.seq - 29


def test_the_focus_returns_when_something_closes_or_is_redrawn(game, visit):
    page = visit(game)
    page.focus("#zoom-in")
    page.keyboard.type("/cade")
    press(page, "ArrowDown", "Escape")
    assert page.is_hidden("#results")
    assert has_focus(page, "#zoom-in")

    page.focus(".member summary")
    press(page, "Enter", "Escape")
    assert page.locator(".member[open]").count() == 0
    press(page, "ArrowLeft")  # a member rejoins, so the cards are lined up again
    assert has_focus(page, ".member summary")

    page.focus("#book a")
    press(page, "Home")
    assert has_focus(page, "#book")

"""The page, in a real browser."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain.content.goods import Coins
from tests.report.figures import READ_PAGE, expected, shown
from tests.report.games import crypt, first
from tests.scenes import ENTER, B, hall, hero

HOSTILE = "</script><img src=x onerror=alert(1)>"


def test_every_entry_shows_the_figures_of_the_view(game, visit):
    page = visit(game)
    assert shown(page) == game.seq
    for seq in [*range(game.seq + 1), 7, 0]:
        assert page.evaluate(READ_PAGE, seq) == expected(game, seq)


def test_the_ledger_turns_back_to_its_first_posting(game, visit):
    for _ in range(45):
        game.execute(cmd.GrantCoins(B, Coins(cp=1)))
    page = visit(game)
    page.get_by_role("tab", name="Ledger").click()
    page.click(".more")
    page.click(".more")
    assert page.locator("#book .posting:has(.amount)").count() == len(game.project("treasure").postings)


def test_players_see_each_batch_as_it_ended(game, visit):
    page = visit(game, player=True)
    for entry in game.log():
        if entry.cause is None:
            assert page.evaluate(READ_PAGE, entry.seq) == expected(game.player(), entry.seq + entry.follow_ups)
    assert page.locator(".unexplored *, .lettered, .mark.trigger, .secret").count() == 0


@pytest.mark.parametrize("player", [False, True])
def test_users_text_is_shown_as_typed(engine, visit, player):
    title = "<!--<script> $data &amp; </title>"
    game = crypt(
        engine, leader=HOSTILE, actor=HOSTILE, secret=HOSTILE, title=title, vault=HOSTILE, vault_id="__proto__"
    )
    page = visit(game, player=player, at=first(game, "treasure.cache.emptied").seq)
    assert page.title() == page.text_content("h1") == title
    assert page.text_content(".member .name") == page.text_content(".actor") == HOSTILE
    assert HOSTILE in page.text_content("#whereabouts")
    for tab in page.get_by_role("tab").all():
        tab.click()
        assert (title if tab.text_content() == "Quests" else HOSTILE) in page.text_content("#book")
    page.fill("#query", "<img")
    assert HOSTILE in page.text_content("#results")
    assert page.locator("img").count() == 0


def test_the_policy_stops_markup_and_requests(game, visit):
    page = visit(game)
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")
    assert page.evaluate("fetch('data:,x').then(() => 'fetched', () => 'refused')") == "refused"
    assert visit.faults
    visit.faults.clear()


def test_keys_step_skip_and_play(game, visit):
    page = visit(game)
    first_mark = first(game, "session.quest.activated").seq
    steps = [("Home", 0), ("ArrowLeft", 0), ("ArrowRight", 1), ("Shift+ArrowRight", 11), ("ArrowLeft", 10)]
    for key, seq in [*steps, ("End", game.seq), ("Home", 0), ("]", first_mark), ("[", 0)]:
        page.keyboard.press(key)
        assert shown(page) == seq
    page.select_option("#speed", "Racing")
    page.keyboard.press("Space")
    page.wait_for_selector(f".seq:text-is('Entry {game.seq}')")
    assert page.get_attribute("#play", "aria-label") == "Play"


def test_the_timeline_is_dragged_and_its_marks_lead_to_their_entries(game, visit):
    page = visit(game)
    box = page.locator("#scrubber").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 4, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 10, steps=3)
    page.mouse.up()
    assert abs(shown(page) - game.seq / 2) <= 1
    for kind, code in {
        "fight": "battle.started",
        "death": "combat.death.died",
        "trigger": "session.trigger.fired",
        "treasure": "treasure.cache.emptied",
    }.items():
        page.click(f".mark.{kind}")
        assert shown(page) == first(game, code).seq


def test_a_follow_up_links_to_its_cause(game, visit):
    flagged = first(game, "session.flag.set")
    page = visit(game, at=flagged.seq)
    assert flagged.command.source in page.text_content(".provenance")
    page.click(".cause")
    assert shown(page) == flagged.cause
    assert page.text_content(".actor") == "discord:42"


def test_search_goes_to_what_it_finds_by_keyboard(game, visit):
    page = visit(game)
    page.keyboard.type("/CADE dies")
    page.keyboard.press("Enter")
    assert shown(page) == first(game, "combat.death.died").seq
    page.keyboard.press("ArrowLeft")
    assert shown(page) == first(game, "combat.death.died").seq - 1
    page.fill("#query", "no such thing")
    assert page.text_content("#results") == "Nothing found"


def test_a_sheet_shows_magic_as_the_party_knows_it(game, visit):
    (potion,) = (each for each in game.view().party[1].inventory.items if each.magical)
    assert game.execute(cmd.IdentifyItem(B, potion.item_id)).accepted
    page = visit(game, player=True)
    card = page.locator(f"[data-id={B}]")
    card.locator("summary").click()
    assert card.locator(".spell").inner_text() == "Sleep"
    assert card.locator(".back .magical").inner_text() == "Potion of Invisibility"
    assert page.text_content(".lines").startswith("Potion (unidentified) is known")
    page.keyboard.press("ArrowLeft")
    assert card.locator(".back .magical").inner_text() == "Potion (unidentified)"


def test_players_see_a_secret_door_only_while_it_is_known(game, visit):
    door = {"dungeon_id": "hall", "level_number": 1, "x": 3, "y": 0, "direction": "east"}
    for discovered in (True, False):
        assert game.execute(cmd.SetDoorState(**door, discovered=discovered)).accepted
    page = visit(game, player=True)
    for doors in (1, 2, 1):
        assert page.locator(".door").count() == doors
        page.keyboard.press("ArrowLeft")


def test_a_narrow_screen_needs_no_sideways_scrolling(engine, visit):
    game = crypt(engine, leader="W" * 256, actor="W" * 256, title="W" * 256, vault="W" * 256)
    page = visit(game, at=first(game, "treasure.cache.emptied").seq)
    for width in (320, 800):
        page.set_viewport_size({"width": width, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator("#map").bounding_box()["width"] > 0.9 * width


def test_a_game_of_one_entry_and_a_level_of_a_million_cells_are_shown(engine, visit):
    vast = {"number": 1, "width": 1000, "height": 1000, "entrance": [999, 999], "edges": {"1,0:west": {"kind": "open"}}}
    game = engine.start("new", hall(vast), [hero()])
    assert visit(game).evaluate(READ_PAGE, 0) == expected(game, 0)
    game.execute(ENTER)
    page = visit(game)
    token, sheet = (page.locator(each).bounding_box() for each in ("#token", "#sheet"))
    assert 0 < token["x"] - sheet["x"] < sheet["width"]
    assert 0 < token["y"] - sheet["y"] < sheet["height"]


def test_a_name_cannot_turn_its_line_around_and_torches_are_counted_by_the_piece(engine, visit):
    page = visit(engine.start("game", hall(), [hero(name="Ann\u202e", packs=["torch"])], seed=1))
    assert page.text_content(".member .name") == "Ann\\u202e"
    page.click(".member .name")
    assert "Torch" in page.text_content("body") and "Torches (6)" not in page.inner_text("body")

"""The page on a phone 320 pixels wide, and moving the map."""

import pytest

from tests.report.figures import shown
from tests.report.games import first

TOO_SMALL = """() => [...document.querySelectorAll("a, button, select, input, summary")]
    .filter(each => each.checkVisibility())
    .filter(each => Math.min(each.getBoundingClientRect().width, each.getBoundingClientRect().height) < 43.9)
    .map(each => each.outerHTML)"""


def middle(page, selector):
    box = page.locator(selector).first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(page, selector, *fingers):
    """Each finger is where it starts, from the middle of the element, and how far it goes: (x, y, across, down)."""
    page.locator(selector).first.evaluate("each => each.scrollIntoView({block: 'center'})")
    (left, top), screen = middle(page, selector), page.context.new_cdp_session(page)
    for step in range(11):
        points = [
            {"id": number, "x": left + x + across * step / 10, "y": top + y + down * step / 10}
            for number, (x, y, across, down) in enumerate(fingers)
        ]
        screen.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def camera(page):
    """The centre of what is in sight, and its width, in cells."""
    x, y, width, height = map(float, page.get_attribute("#ground", "viewBox").split())
    return round(x + width / 2, 4), round(y + height / 2, 4), width


def comes_into_view(page, selector):
    page.locator(selector).first.evaluate("""each => new Promise((seen, unseen) => {
        new IntersectionObserver(all => all.at(-1).intersectionRatio > 0.98 && seen(), {threshold: 0.99}).observe(each);
        setTimeout(unseen, 10000, "it stayed off the screen");
    })""")


@pytest.fixture
def below(game):
    return first(game, "combat.death.died").seq


def test_keys_zoom_the_map_in_place_and_move_it_both_ways(game, visit, below):
    page = visit(game, at=below)
    x, y, width = camera(page)
    page.keyboard.type("+++")
    assert camera(page)[:2] == (x, y)
    assert camera(page)[2] < width
    page.keyboard.press("a")
    page.keyboard.press("ArrowDown")
    moved = camera(page)
    assert moved[0] < x
    assert moved[1] > y
    page.keyboard.press("ArrowLeft")  # a step in which the party stands still
    page.set_viewport_size({"width": 1300, "height": 800})
    page.keyboard.press("-")
    assert camera(page)[:2] == moved[:2]
    page.focus("#sheet")
    page.keyboard.press("ArrowRight")
    assert camera(page)[0] > moved[0]
    assert shown(page) == below - 1


def test_fingers_pinch_the_map_and_move_it_both_ways(game, visit, below):
    page = visit(game, at=below, phone=True)
    width = camera(page)[2]
    swipe(page, "#sheet", (-30, 0, -40, 0), (30, 0, 40, 0))
    x, y, pinched = camera(page)
    assert pinched < width / 1.5
    swipe(page, "#sheet", (0, 0, -40, -50))
    assert camera(page)[0] > x
    assert camera(page)[1] > y
    assert shown(page) == below


@pytest.mark.parametrize("selector", [".plot", "#scrubber", "#sheet"])
def test_scrolling_only_scrolls(game, visit, below, selector):
    page = visit(game, at=below, phone=True)
    page.locator(selector).first.evaluate("each => each.scrollIntoView({block: 'center'})")
    before = page.evaluate("scrollY"), camera(page)
    swipe(page, selector, (-60, 0, 4, 90 if selector == ".plot" else -90))
    assert page.evaluate("scrollY") != before[0]
    assert (shown(page), camera(page)) == (below, before[1])


def test_a_sideways_drag_on_a_chart_seeks(game, visit):
    page = visit(game, phone=True)
    swipe(page, ".plot", (80, 0, -80, 0))
    assert abs(shown(page) - game.seq / 2) <= 1


def test_what_a_tap_opens_comes_into_view(game, visit):
    page = visit(game, phone=True)
    page.locator(".pin.treasure").evaluate("each => each.scrollIntoView({block: 'center'})")
    x, y = middle(page, ".pin.treasure")
    page.touchscreen.tap(x, y - 18)
    assert shown(page) == first(game, "treasure.cache.emptied").seq
    comes_into_view(page, "#entry")

    page.locator(".mark.trigger").evaluate("each => each.scrollIntoView({block: 'end'})")
    page.touchscreen.tap(*middle(page, ".mark.trigger"))
    comes_into_view(page, "#entry")

    page.locator(".member").first.evaluate("each => each.scrollIntoView({block: 'end'})")
    page.touchscreen.tap(*middle(page, ".member"))
    comes_into_view(page, ".member[open]")


def test_every_control_takes_a_finger_and_nothing_overflows(game, visit):
    page = visit(game, at=first(game, "session.xp.adventure_award").seq, phone=True)
    for tab in page.get_by_role("tab").all():
        tab.click()
        assert page.evaluate(TOO_SMALL) == []
        for selector in ("html", "#tabs", "#book", "#entry", "#timeline"):
            assert page.locator(selector).evaluate("each => each.scrollWidth <= Math.min(320, each.clientWidth)")
    page.fill("#query", "party")
    assert page.evaluate(TOO_SMALL) == []

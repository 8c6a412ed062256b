import os

import pytest
from playwright.sync_api import sync_playwright

import delvelog
from delvelog.report import report
from tests.report.chromium import find_chromium, has_firefox, launch
from tests.report.games import crypt

DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 320, "height": 568}, "is_mobile": True, "has_touch": True}


# Playwright keeps an event loop running, which must be gone before other tests start their own.
@pytest.fixture(scope="package", params=["chromium", "firefox"] if has_firefox() else ["chromium"])
def browser(request):
    if request.param == "chromium" and not find_chromium():
        give_up = pytest.fail if os.environ.get("DELVELOG_REQUIRE_CHROMIUM") else pytest.skip
        give_up("chromium is not on the PATH, and DELVELOG_CHROMIUM names no other")
    with sync_playwright() as playwright:
        yield launch(playwright) if request.param == "chromium" else playwright.firefox.launch()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a game's page from a file. The test fails on any console message, error, dialog or other request."""
    faults = []
    contexts = []

    def visit(source, *, player=False, at=None, phone=False):
        if phone and browser.browser_type.name == "firefox":
            pytest.skip("Playwright's Firefox can't act as a phone")
        device = (PHONE if phone is True else PHONE | {"viewport": phone}) if phone else DESKTOP
        context = browser.new_context(**device, timezone_id="UTC", offline=True)
        context.set_default_timeout(20_000)
        contexts.append(context)
        path = tmp_path / f"game-{len(contexts)}.html"
        path.write_bytes(report(source, player=player).encode())
        page = context.new_page()
        for event in ("console", "pageerror"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url))
        page.goto(path.as_uri() + ("" if at is None else f"#{at}"))
        return page

    visit.faults = faults
    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def engine():
    with delvelog.open("memory://") as engine:
        yield engine


@pytest.fixture
def game(engine):
    return crypt(engine)

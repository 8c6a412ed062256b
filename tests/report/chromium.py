"""The browsers. DELVELOG_CHROMIUM names another Chromium than the PATH's, and DELVELOG_FIREFOX a Firefox to add."""

import os
import shutil

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def find_chromium():
    """The headless shell is the same engine with no windows, and opens a page in half the time."""
    if named := os.environ.get("DELVELOG_CHROMIUM"):
        return shutil.which(named)
    return shutil.which("chromium-headless-shell") or shutil.which("chromium")


def launch_firefox(playwright):
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=shutil.which(os.environ["DELVELOG_FIREFOX"])
    )


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)

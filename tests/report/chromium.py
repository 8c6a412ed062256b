"""A headless Chromium: the one on the PATH, or the one that DELVELOG_CHROMIUM names."""

import os
import shutil
from pathlib import Path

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


def has_firefox():
    """Playwright drives only its own build, which `playwright install firefox` fetches."""
    return any(
        Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH", "~/.cache/ms-playwright")).expanduser().glob("firefox-*")
    )


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)

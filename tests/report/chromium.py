"""A headless Chromium: the one on the PATH, or the one that DELVELOG_CHROMIUM names."""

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
    return shutil.which(os.environ.get("DELVELOG_CHROMIUM", "chromium"))


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)

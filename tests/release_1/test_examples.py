"""The examples in release 1's manual are programs written against it, so they run on every later release."""

import subprocess

import pytest

from tests.docs.markdown import ROOT, blocks
from tests.docs.test_examples import run

COMMIT = "c767879"
PAGES = (
    "README.md",
    "docs/adventures.md",
    "docs/audit.md",
    "docs/command-line.md",
    "docs/embedding.md",
    "docs/log-format.md",
    "docs/magic.md",
    "docs/osrlib.md",
    "docs/replay.md",
    "docs/stores.md",
    "docs/table-policies.md",
    "docs/testing.md",
    "docs/viewer.md",
    "examples/service/README.md",
)
# This page's examples add a command to the package's own files, and then use it. Those files were never promised.
WALK_THROUGH = "docs/architecture.md"

pytestmark = pytest.mark.soak


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release-1")
    archive = subprocess.check_output(["git", "archive", COMMIT, "README.md", "docs", "examples"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def test_every_page_with_an_example_is_listed(manual):
    pages = {page.relative_to(manual).as_posix() for page in manual.rglob("*.md") if has_example(page)}
    assert pages == {*PAGES, WALK_THROUGH}


def has_example(page):
    return any(kind in ("python", "console") for kind, _ in blocks(page))


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_of_release_1_still_run(page, manual, tmp_path):
    assert run(manual / page, tmp_path) == 0

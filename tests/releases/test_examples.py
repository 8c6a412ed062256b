"""The examples in a release's manual are programs written against it, so they run on every later release."""

import subprocess
from functools import cache

import pytest

from tests.docs.markdown import ROOT
from tests.docs.test_examples import run
from tests.releases.known import RELEASES

# This page's examples add a command to the package's own files, and then use it. Those files were never promised.
WALK_THROUGH = "docs/architecture.md"

pytestmark = pytest.mark.soak


def pages_with_examples(release):
    """A shallow clone has no earlier release, and so none."""
    command = ["git", "grep", "-lE", "^```(python|console)", release.commit, "--", "README.md", "docs", "examples"]
    found = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    return [page for line in found.splitlines() if (page := line.partition(":")[2]) != WALK_THROUGH]


def pytest_generate_tests(metafunc):
    if "page" in metafunc.fixturenames:
        pages = [(release, page) for release in RELEASES for page in pages_with_examples(release)]
        metafunc.parametrize(("release", "page"), pages, ids=str)


@pytest.fixture(scope="module")
def manual_of(tmp_path_factory):
    @cache
    def unpacked(commit):
        folder = tmp_path_factory.mktemp(commit)
        archive = subprocess.check_output(["git", "archive", commit, "README.md", "docs", "examples"], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        return folder

    return unpacked


def test_each_manual_is_found(release):
    assert {"README.md", "docs/embedding.md", "examples/service/README.md"} <= set(pages_with_examples(release))


def test_the_examples_of_a_release_still_run(release, page, manual_of, tmp_path):
    assert run(manual_of(release.commit) / page, tmp_path) == 0

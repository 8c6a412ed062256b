"""The manual's steps by which release 1 verifies its own stretch of a log that was played on since."""

import os
import re
import subprocess
import sys

import pytest

import delvelog
from delvelog.replay.bot import autoplay
from tests.docs.markdown import ROOT, blocks
from tests.logs.games import entries_in, forge
from tests.releases.known import RELEASES

pytestmark = pytest.mark.soak

COMMIT, OLD_LOG = RELEASES[0].commit, RELEASES[0].log("mid-battle")
[STEPS] = [text.splitlines() for kind, text in blocks(ROOT / "docs/replay/audit-trail.md") if kind == "sh"]


@pytest.fixture(scope="module")
def release_1(tmp_path_factory):
    """A folder to import it from, laid out as installing it would."""
    folder = tmp_path_factory.mktemp("release-1")
    for part in ("app", "domain", "projections", "stores", "replay"):
        prefix = "delvelog/" if part == "app" else f"delvelog/{part}/"
        archive = subprocess.check_output(["git", "archive", f"--prefix={prefix}", f"{COMMIT}:{part}"], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def follow_the_steps(old_log, folder, release_1):
    """What today's release says of the mixed log, and what release 1 says of its stretch."""

    def run(step):
        program, *arguments = step.split()
        environment = os.environ | ({"PYTHONPATH": str(release_1)} if program.startswith("release-1/") else {})
        done = subprocess.run(
            [sys.executable, "-m", "delvelog", *arguments], cwd=folder, env=environment, capture_output=True, text=True
        )
        assert not done.stderr
        return done.stdout

    with delvelog.open("memory://") as engine:
        session = engine.import_log(old_log, "campaign").session
        session.player().execute({"command_type": "stir_dice", "nonce": "unknown to release 1"})
        autoplay(session, 50)
        session.export(folder / "campaign.jsonl")
    verifying, importing, exporting, installing, verifying_old = STEPS
    assert COMMIT in installing
    today = run(verifying)
    last = re.search(r"entries 0 to (\d+): played under rules 1, which delvelog 1\.0\.0 can verify", today)[1]
    run(importing), run(re.sub(r"--until \d+", f"--until {last}", exporting))
    assert (folder / "old.jsonl").read_bytes().splitlines()[:-1] == old_log.read_bytes().splitlines()[:-1]
    return today, run(verifying_old)


def test_release_1_verifies_its_stretch(tmp_path, release_1):
    today, then = follow_the_steps(OLD_LOG, tmp_path, release_1)
    assert "altered" not in today and then.startswith("old.jsonl: verified")


def test_only_release_1_can_tell_that_its_stretch_was_forged(tmp_path, release_1):
    entries = entries_in(OLD_LOG)
    next(event for entry in entries for event in entry.get("events", ()) if "required" in event)["roll"] += 1
    today, then = follow_the_steps(forge(tmp_path / "forged.jsonl", entries), tmp_path, release_1)
    assert today.startswith("campaign.jsonl: other_rules") and then.startswith("old.jsonl: altered")

"""A process that is killed within an erasure leaves all of it done, or none."""

import subprocess
import sys
import time
from random import Random

import pytest

import delvelog
from delvelog.replay import verify
from tests.erasure.games import ANN, start
from tests.sessions.games import ROLL

ENTRIES = 150
ERASER = """
import sys, delvelog
engine = delvelog.open(sys.argv[1])
session = engine.session(sys.argv[2])
session.view()
print("ready", flush=True)
session.erase(actor=sys.argv[3])
print("done", flush=True)
input()
"""


def erase(store, name, kill_after=None):
    """Returns how long the process lived after it began to erase."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ERASER, store, name, ANN], **pipes) as process:
        assert process.stdout.readline() == b"ready\n"
        began = time.perf_counter()
        if kill_after is None:
            assert process.stdout.readline() == b"done\n"
        else:
            time.sleep(kill_after)
        process.kill()
        return time.perf_counter() - began


def is_erased(session):
    """Erases again first, which waits for a write that the server may still be finishing for the dead process."""
    left = len(session.erase(actor=ANN))
    assert left in (0, ENTRIES) and verify(session).ok and not list(session.log(actor=ANN))
    assert not list(session.refusals())
    assert session.execute(ROLL, actor=ANN, request_id="0").seq > ENTRIES
    return left == 0


@pytest.mark.parametrize("kills", [1, pytest.param(60, marks=pytest.mark.soak)])
def test_a_kill_leaves_all_of_an_erasure_or_none(durable_store, kills):
    random, outcomes = Random(1), []
    with delvelog.open("memory://") as memory, delvelog.open(durable_store, record_refusals=True) as engine:
        original = start(memory)
        for number in range(ENTRIES):
            original.execute(ROLL, actor=ANN, request_id=str(number))
        sessions = [engine.import_log(original, str(number)).session for number in range(kills + 1)]
        for session in sessions:
            assert not session.player(ANN).execute(ROLL).accepted
        seconds = erase(durable_store, "0")
        assert is_erased(sessions[0])
        for session in sessions[1:]:
            erase(durable_store, session.name, random.uniform(0, 1.5 * seconds))
            outcomes.append(is_erased(session))
    print(f"{sum(outcomes)} of {kills} erasures were done when the kill came")

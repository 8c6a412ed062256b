import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest

import delvelog
from delvelog.replay import verify
from delvelog.stores.stream import Stream
from tests.scenes import EAST, ENTER, WEST
from tests.sessions.games import BATCH, ROLL, award, ring, start, xp


@pytest.fixture
def workers(durable_store):
    """One session, as two engines hold it. Their clocks agree, so the same command makes the same bytes."""
    clock = lambda: datetime(2026, 1, 1)  # noqa: E731
    with delvelog.open(durable_store, clock=clock) as one, delvelog.open(durable_store, clock=clock) as other:
        yield start(one), other.session("friday")


def interrupt(monkeypatch, rival):
    """Has `rival` run just before the next append."""
    append = Stream.append

    def late(*arguments, **options):
        monkeypatch.setattr(Stream, "append", append)
        rival()
        append(*arguments, **options)

    monkeypatch.setattr(Stream, "append", late)


def test_workers_take_turns_with_commands_that_depend_on_each_other(workers):
    assert not workers[1].execute(EAST).accepted
    for turn, command in enumerate([ENTER, EAST, WEST, EAST, EAST, WEST, WEST]):
        assert workers[turn % 2].execute(command).accepted
        assert workers[0].view() == workers[1].view()
    assert not workers[1].execute(WEST).accepted


def test_the_loser_of_a_race_decides_again(workers, monkeypatch):
    one, other = workers
    interrupt(monkeypatch, lambda: other.execute(award(1)))
    assert (one.execute(award(1)).seq, xp(one)) == (2, 2)
    interrupt(monkeypatch, lambda: other.execute(ENTER))
    assert not one.execute(ENTER).accepted
    assert one.view() == other.view() and verify(one).ok


def test_the_loser_of_a_race_with_its_own_retry_gets_that_receipt(workers, monkeypatch):
    one, other = workers
    interrupt(monkeypatch, lambda: other.execute(ring(), request_id="msg-1"))
    assert (one.execute(ring(), request_id="msg-1").seq, one.seq) == (1, BATCH)


def test_expected_seq_raises_in_place_of_deciding_again(workers, monkeypatch):
    one, other = workers
    last = one.execute(ring(), expected_seq=0).last_seq
    interrupt(monkeypatch, lambda: other.execute(ROLL, expected_seq=last))
    with pytest.raises(delvelog.ConflictError, match=f"at entry {last + 1}, not {last}"):
        one.execute(award(100), expected_seq=last)
    with pytest.raises(delvelog.InputError, match="expected_seq"):
        one.execute(award(100), expected_seq=str(last + 1))
    assert xp(one) == 1


def test_a_store_that_only_ever_reports_conflicts_is_an_error_and_not_a_hang(monkeypatch):
    def refuse(*_, **__):
        raise delvelog.ConflictError

    session = start(delvelog.open("memory://"))
    monkeypatch.setattr(Stream, "append", refuse)
    with pytest.raises(delvelog.StoreError, match="shows no rival"):
        session.execute(ROLL)


def test_threads_share_an_engine_that_holds_fewer_sessions_than_they_use(durable_store):
    def work(worker):
        for turn in range(12):
            session = engine.session("abc"[(worker + turn) % 3])
            assert session.execute(ring()).last_seq <= session.view().seq

    with delvelog.open(durable_store, cached_sessions=1) as engine, ThreadPoolExecutor(4) as pool:
        sessions = [start(engine, name) for name in "abc"]
        list(pool.map(work, range(4)))
        assert [(xp(session), verify(session).ok) for session in sessions] == [(16, True)] * 3


FORKING = """
import os, sys, time, delvelog
engine = delvelog.open(sys.argv[1])
session = engine.session("friday")
session.view()
children = []
for _ in range(2):
    if not (child := os.fork()):
        for _ in range(20):
            session.execute({"command_type": "roll_dice", "expression": "1d6"})
            time.sleep(0.002)
        sys.exit()
    children.append(child)
while session.seq < 10:
    session.execute({"command_type": "record_note", "text": "from the parent"})
    time.sleep(0.002)
engine.close()
sys.exit(any([os.waitpid(child, 0)[1] for child in children]))
"""


def test_an_open_engine_survives_a_fork(durable_store):
    with delvelog.open(durable_store) as engine:
        start(engine)
    subprocess.run([sys.executable, "-c", FORKING, durable_store], check=True, timeout=60)
    with delvelog.open(durable_store) as engine:
        assert [entry.command.command_type for entry in engine.session("friday").log()].count("roll_dice") == 40


FORKING_MID_COMMAND = """
import datetime, os, signal, sys, threading, delvelog
deciding, forked = threading.Event(), threading.Event()

def clock():
    if threading.current_thread().name == "busy":
        deciding.set()
        forked.wait()
    return datetime.datetime.now()

roll = {"command_type": "roll_dice", "expression": "1d6"}
session = delvelog.open(sys.argv[1], clock=clock).session("friday")
threading.Thread(target=session.execute, args=[roll], name="busy").start()
deciding.wait()
if not (child := os.fork()):
    signal.alarm(20)
    os._exit(session.execute(roll).seq != 1)
status = os.waitpid(child, 0)[1]
forked.set()
sys.exit(status != 0)
"""


def test_a_child_works_although_another_thread_was_in_a_command_at_the_fork(durable_store):
    with delvelog.open(durable_store) as engine:
        session = start(engine)
        subprocess.run([sys.executable, "-c", FORKING_MID_COMMAND, durable_store], check=True, timeout=60)
        assert session.seq == 2 and verify(session).ok


def test_the_feed_gives_every_sessions_entries_in_commit_order(durable_store):
    with delvelog.open(durable_store) as engine:
        friday, monday = start(engine), start(engine, "monday")
        friday.execute(ring(), request_id="msg-1")
        before = list(engine.feed())
        monday.execute(ROLL)
        order = [("friday", 0), ("monday", 0), ("friday", 1), ("friday", 2), ("friday", 3)]
        assert [(item.session, item.entry.seq) for item in before] == order
        assert [item.entry for item in engine.feed(after=before[-1].position)] == list(monday.log(after=0))
        with pytest.raises(delvelog.InputError, match="position"):
            engine.feed(after="5")


def test_log_follow_prints_another_workers_entries_as_they_come(workers, durable_store):
    command = [Path(sys.executable).with_name("delvelog"), "log", "friday", "--follow", "--json", "--after", "0"]
    workers[0].execute(ROLL)
    environment = os.environ | {"DELVELOG_STORE": durable_store}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as follower:
        try:
            assert json.loads(follower.stdout.readline())["seq"] == 1
            workers[0].execute(ring())
            assert [json.loads(follower.stdout.readline())["seq"] for _ in range(BATCH)] == [2, 3, 4]
        finally:
            follower.kill()


FORKING_WITH_AIO = """
import asyncio, os, signal, sys
from delvelog import aio

async def begin():
    return await (await aio.open(sys.argv[1])).session("friday")

session = asyncio.run(begin())
if not (child := os.fork()):
    signal.alarm(20)
    os._exit(asyncio.run(session.execute({"command_type": "roll_dice", "expression": "1d6"})).seq != 1)
sys.exit(os.waitpid(child, 0)[1] != 0)
"""


def test_an_async_engine_works_in_the_child_of_a_fork(tmp_path):
    with delvelog.open(store := tmp_path / "games.db") as engine:
        session = start(engine)
        subprocess.run([sys.executable, "-c", FORKING_WITH_AIO, store], check=True, timeout=60)
        assert session.seq == 1


def test_a_stuck_session_that_leaves_the_cache_holds_up_no_other():
    def clock():
        if threading.current_thread().name == "stuck":
            is_stuck.set()
            assert may_go_on.wait(20)
        return datetime(2000, 1, 1)

    is_stuck, may_go_on = threading.Event(), threading.Event()
    with delvelog.open("memory://", clock=clock, cached_sessions=1) as engine:
        start(engine, "monday")
        stuck = threading.Thread(target=start(engine).execute, args=[ROLL], name="stuck")
        stuck.start(), is_stuck.wait()
        assert engine.session("monday").execute(ROLL).accepted and stuck.is_alive()
        may_go_on.set(), stuck.join()
        assert engine.session("friday").seq == 1

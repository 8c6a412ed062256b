"""Each test has a quick size, and a full one for `make soak`."""

import hashlib
import itertools
import random
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import rebuild, verify
from delvelog.sessions import snapshots
from delvelog.stores.urls import open_store
from tests.scenes import EAST, ENTER, WEST
from tests.sessions.games import BATCH, ROLL, award, ring, start, xp
from tests.stores.relay import Relay


def sizes(names, quick, full):
    return pytest.mark.parametrize(names, [quick, pytest.param(full, marks=pytest.mark.soak)])


@contextmanager
def writers(store, actors, count, command):
    """Processes that all begin at the same moment."""
    script = Path(__file__).with_name("writer.py")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, script, store, a, str(count), command], **pipes) for a in actors]
    try:
        assert [process.stdout.readline() for process in processes] == ["ready\n"] * len(processes)
        for process in processes:
            print(file=process.stdin, flush=True)
        yield processes
    finally:
        for process in processes:
            with process:
                process.kill()


def check_rings(store, acknowledged):
    """Every acknowledged command is where its receipt said, once, and with its follow-ups."""
    with delvelog.open(store) as engine:
        session = engine.session("friday")
        stored = [f"{entry.actor} {entry.request_id} {entry.seq}\n" for entry in session.log(0) if entry.cause is None]
        assert set(acknowledged) <= set(stored)
        assert len({line.rpartition(" ")[0] for line in stored}) == len(stored) == xp(session)
        assert session.seq == BATCH * len(stored) and verify(session).ok
        return len(stored)


@pytest.fixture
def started(durable_store):
    with delvelog.open(durable_store) as engine:
        start(engine)
    return durable_store


@sizes("size", (3, 25), (8, 500))
def test_processes_that_send_everything_twice_add_each_command_once(started, size):
    processes, count = size
    with writers(started, "abcdefgh"[:processes], count, "roll") as running:
        receipts = [line for process in running for line in process.stdout]
        assert [process.wait() for process in running] == [0] * processes
    with delvelog.open(started) as engine:
        session = engine.session("friday")
        assert session.seq == processes * count and verify(session).ok
        assert sorted(receipts) == sorted(f"{each.actor} {each.request_id} {each.seq}\n" for each in session.log(0))


@sizes("kills", 2, 120)
def test_a_killed_writer_loses_nothing_that_it_acknowledged(started, kills):
    pauses, acknowledged = random.Random(1), []
    for kill in range(kills):
        with writers(started, [f"writer-{kill}"], 10**6, "ring") as [writer]:
            acknowledged.append(writer.stdout.readline())
            time.sleep(pauses.uniform(0, 0.03))
            writer.kill()
            acknowledged += writer.stdout
            assert writer.wait() == -9
    check_rings(started, acknowledged)


@sizes("size", (1, 15), (10, 1_000))
def test_a_crash_of_postgres_under_load_loses_and_doubles_nothing(postgres, postgres_url, size):
    restarts, count = size
    with delvelog.open(postgres_url) as engine:
        start(engine)
    with delvelog.open(postgres_url) as engine, writers(postgres_url, "ab", count, "ring") as running:
        session = engine.session("friday")
        for _ in range(restarts):
            # Both are writing again before each crash. Crashes back to back would be one long outage.
            seen = session.seq
            for actor, process in zip("ab", running, strict=True):
                while process.poll() is None and not next(session.log(seen, actor=actor), None):
                    time.sleep(0.001)
            postgres.stop()
            postgres.start()
        acknowledged = [line for process in running for line in process.stdout]
        assert [process.wait() for process in running] == [0, 0]
    assert check_rings(postgres_url, acknowledged) == len(acknowledged) == 2 * count


@sizes("drops", 2, 120)
def test_a_dropped_commit_or_reply_loses_and_doubles_nothing(postgres, drops):
    schema = f"test_{uuid.uuid4().hex}"
    with closing(Relay(postgres.port)) as relay, delvelog.open(relay.url(postgres, schema)) as engine:
        session = start(engine)
        for drop in range(drops):
            relay.replies_to_drop, relay.commits_to_drop = (0, 1) if drop % 3 == 1 else (1, 0)
            assert session.execute(ring()).seq == 1 + BATCH * drop  # with no request id to fall back on
            assert relay.replies_to_drop == relay.commits_to_drop == 0
        assert (xp(session), verify(session).ok) == (drops, True)


class Failing:
    """A store's records, whose Nth call fails: before it has any effect, or after."""

    def __init__(self, records, afterwards):
        self.records, self.afterwards, self.countdown = records, afterwards, None

    def __getattr__(self, name):
        def call(*arguments):
            if self.countdown != 0:
                self.countdown = self.countdown and self.countdown - 1
                return method(*arguments)
            self.countdown = None
            if self.afterwards:
                method(*arguments)
            raise delvelog.StoreError("the planned failure")

        method = getattr(self.records, name)
        return call if callable(method) else method


SCRIPT = [ring(), WEST, award(100), ENTER, EAST, ROLL, ring(2), WEST, cmd.RecordNote("the end")]


@pytest.mark.parametrize("afterwards", [False, True])
@sizes("script", SCRIPT[:3], SCRIPT * 3)
def test_whichever_store_call_fails_memory_equals_the_store(durable_store, monkeypatch, script, afterwards):
    monkeypatch.setattr(snapshots, "CLOSEST", 2)
    monkeypatch.setattr(snapshots, "BYTES_AN_ENTRY", 10**6)
    untroubled = start(delvelog.open("memory://"))
    receipts = [untroubled.execute(command) for command in script]
    store = open_store(durable_store)
    store._records = records = Failing(store._records, afterwards)
    monkeypatch.setattr("delvelog.sessions.engine.open_store", lambda *_: store)
    with delvelog.open(record_refusals=True) as engine:
        for calls in itertools.count():
            session = start(engine, str(calls))
            records.countdown = calls
            for number, command in enumerate(script):
                try:
                    receipt = session.execute(command, request_id=str(number))
                except delvelog.StoreError:
                    assert session.view() == rebuild(session).view()
                    receipt = session.execute(command, request_id=str(number))
                assert receipt == receipts[number]
            if records.countdown is not None:
                records.countdown = None  # the script has no more calls to fail
                break
            assert session.view() == rebuild(session).view()
            assert (session.seq, xp(session)) == (untroubled.seq, xp(untroubled))
    assert calls > 2 * len(script)


@sizes("rings", 10, 20_000)
def test_a_session_moves_between_stores_byte_for_byte(tmp_path, postgres_url, rings):
    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    with delvelog.open(tmp_path / "campaign.db") as engine:
        session = start(engine)
        session.execute(cmd.RecordNote('é \u2028 🎲 \\ " \r\n \0'), actor="señor")
        for number in range(rings):
            session.execute(ring(number), request_id=str(number))
        session.export(first)
    with delvelog.open(postgres_url) as engine:
        engine.import_log(first, "moved").session.export(second)
    assert first.read_bytes() == second.read_bytes()
    assert first.read_bytes().count(b"\n") == 3 + BATCH * rings


def test_a_failed_import_or_export_leaves_nothing_half_made(started, tmp_path):
    folder = tmp_path / "logs"
    folder.mkdir()
    with delvelog.open(started) as engine:
        session = engine.session("friday")
        session.execute(ring())
        session.export(folder / "whole.jsonl")
        whole = (folder / "whole.jsonl").read_bytes()
        (tmp_path / "cut.jsonl").write_bytes(whole[:-200])
        with pytest.raises(delvelog.DamagedLogError):
            engine.import_log(tmp_path / "cut.jsonl", "cut")
        with pytest.raises(delvelog.SessionExistsError):
            engine.import_log(folder / "whole.jsonl", "friday")
        assert engine.sessions() == ["friday"]
    with pytest.raises(delvelog.StoreError, match="closed"):
        session.export(folder / "whole.jsonl")
    assert [file.read_bytes() for file in folder.iterdir()] == [whole]


def test_a_session_that_a_later_release_wrote_to_is_refused_by_name(started):
    with delvelog.open(started) as engine, closing(open_store(started)) as store:
        session = engine.session("friday")
        rest = b'"seq":1,"format":99,"what":"a secret"}'
        digest = hashlib.sha256(session.head.encode() + rest).hexdigest().encode()
        store.stream("friday").append(1, [b'{"hash":"%b",%b' % (digest, rest)], None)
        for use in (session.view, lambda: session.execute(ROLL), lambda: list(engine.feed())):
            with pytest.raises(delvelog.NewerLogError, match="entry 1 is in log format 99"):
                use()
        assert store.stream("friday").length() == 2

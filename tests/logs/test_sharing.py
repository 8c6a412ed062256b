"""A long log is verified by several processes, which must say just what one would."""

import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import nullcontext
from itertools import cycle
from pathlib import Path

import pytest

import delvelog
from delvelog import audit
from delvelog.domain import commands as cmd
from delvelog.replay import pool, verify, verify_all
from delvelog.replay.verifier import shares, verification
from tests.campaigns.games import HOME, module, play
from tests.logs.games import entries_in, forge
from tests.scenes import EAST, ENTER, hero

# Two of them fill a page, so that a short game can be cut at many places.
PADDING = cmd.RecordNote("x" * 17_000)
RELEASE_1 = sorted((Path(__file__).parents[1] / "goldens" / "rules-1").glob("game-1??.jsonl"))


def padded(session, *commands):
    for command in commands:
        play(session, command, PADDING, PADDING)


@pytest.fixture
def long_log(engine, tmp_path):
    """It has follow-ups, undos that reach over many pages, two adventures, a stir, an amendment and a new seed."""

    def write(erasable=False):
        first = engine.start("first", module(), [hero()], seed=7, erasable=erasable, actor="ann")
        padded(first, ENTER, EAST, cmd.TakeTreasure("chest"), cmd.Undo(3), EAST, HOME, cmd.StirDice("pepper"))
        assert first.begin(module("The Barrow", bonus=2)).accepted
        padded(first, ENTER, cmd.RollDice("3d6"))
        assert first.amend(module("The Barrow", bonus=2, key_cost=3)).accepted
        padded(first, EAST)
        second = engine.fork("first", "second", seed=8)
        padded(second, cmd.RollDice("3d6"), cmd.Undo(), cmd.TakeTreasure("chest"))
        if erasable:
            second.erase(actor="ann")
        padded(second, HOME)
        second.export(path := tmp_path / "long.jsonl")
        return second, path

    return write


@pytest.fixture(autouse=True)
def every_log_is_long(monkeypatch):
    monkeypatch.setattr(verification, "BYTES_A_PROCESS", 1)
    monkeypatch.setattr(shares, "SHARE_BYTES", 100_000)


@pytest.fixture
def shared(monkeypatch):
    """For each log that was shared, whether the workers' findings were used."""
    used, findings = [], shares.Dealer.findings

    def watched(dealer):
        found = findings(dealer)
        used.append(found is not None)
        return found

    monkeypatch.setattr(shares.Dealer, "findings", watched)
    return used


class Instant(Executor):
    """Workers that take no time, and so are given every page that can travel."""

    def __init__(self):
        self.shares = []

    def submit(self, play, share):
        self.shares.append(share)
        (future := Future()).set_result(play(pickle.loads(pickle.dumps(share))))
        return future


@pytest.fixture
def in_this_process(monkeypatch):
    workers = Instant()
    monkeypatch.setattr(verification, "pool_of", lambda count: nullcontext(workers))
    return workers


def same_verdict(path, counts, **options):
    alone = verify(path, jobs=1, **options)
    for jobs in counts:
        assert verify(path, jobs=jobs, **options) == alone
    return alone


@pytest.mark.parametrize("erasable", [False, True])
def test_real_workers_give_the_same_verdict(long_log, shared, erasable):
    session, path = long_log(erasable)
    private, public = audit.generate_key("example.org/table")
    notes = [session.checkpoint(private, 2), session.checkpoint(private)]
    verdict = same_verdict(path, [3], head=session.head, checkpoints=notes, key=public)
    assert verdict.ok and shared == [True]
    assert all((verdict.undos, verdict.stirs, verdict.amendments, verdict.reseeds))
    assert bool(verdict.erasures) == erasable


@pytest.mark.parametrize("erasable", [False, True])
def test_a_log_can_be_cut_at_any_page(long_log, shared, in_this_process, erasable, monkeypatch):
    session, path = long_log(erasable)
    for size in (1, 100_000, 10**9):
        monkeypatch.setattr(shares, "SHARE_BYTES", size)
        verdict = same_verdict(path, [2], head=session.fingerprint)
    assert any(share.earlier for share in in_this_process.shares)
    assert [each.detail for each in verdict.differences] == ["the dice were reseeded after the expected head"]
    assert shared == [True] * 3


def test_a_forgery_anywhere_is_found_as_by_one_process(long_log, in_this_process):
    path = long_log()[1]
    entries = entries_in(path)
    commands = [entry for entry in entries[1:] if entry["command"]["command_type"] != "record_note"]
    changes = cycle([{"draws": {"adjudication": 99}}, {"events": [{"code": "session.clock.moved", "rounds": 9}]}])
    for chosen, change in zip(commands[::3], changes, strict=False):
        forged = [entry | change if entry is chosen else entry for entry in entries]
        assert not same_verdict(forge(path, forged, (",", ":")), [4]).ok


@pytest.mark.parametrize("erasable", [False, True])
def test_the_first_damage_wins_wherever_it_lies(long_log, in_this_process, erasable):
    path = long_log(erasable)[1]
    lines = path.read_bytes().splitlines(keepends=True)
    for index, line in list(enumerate(lines[:-3]))[::7]:
        altered = line.replace(b'"at":"2', b'"at":"1') if b'"at":"2' in line else b""
        path.write_bytes(b"".join([*lines[:index], altered, *lines[index + 1 : -2]]))
        verdict = same_verdict(path, [3])
        assert verdict.status == "altered" and (erasable or verdict.entries <= index)


def test_each_hash_near_a_cut_is_checked_by_some_process(long_log, in_this_process):
    path = long_log()[1]
    lines = path.read_bytes().splitlines(keepends=True)[:16]
    for index in range(4, 12):
        altered = [*lines[:index], lines[index].replace(b'"at":"2', b'"at":"1'), *lines[index + 1 :]]
        path.write_bytes(b"".join(altered))
        assert "hash chain breaks" in same_verdict(path, [2, 4]).differences[0].detail


@pytest.mark.parametrize("path", RELEASE_1, ids=lambda path: path.name)
def test_a_log_of_other_rules(path, in_this_process, shared, monkeypatch):
    monkeypatch.setattr("delvelog.replay.verifier.verdicts.MOST_LISTED", 5)
    verdict = same_verdict(path, [3])
    assert verdict.status == "other_rules" and shared == [True]


def test_a_session_and_a_compressed_file_are_shared_too(long_log, shared, tmp_path):
    session, _ = long_log(erasable=True)
    play(session, cmd.ResumeAdventure(session.view().adventures[0].id), PADDING, PADDING, ENTER)
    session.export(packed := tmp_path / "long.jsonl.zst")
    assert same_verdict(session, [2]).ok and same_verdict(packed, [2]).ok and shared == [True, True]


def test_an_entry_of_a_later_release_is_the_same_error(long_log):
    path = long_log()[1]
    entries = entries_in(path)
    entries[-1]["mood"] = "grim"
    with pytest.raises(delvelog.NewerLogError, match=f"entry {len(entries) - 1} has a field"):
        verify(forge(path, entries), jobs=2)


def test_the_caller_plays_on_if_a_worker_dies(long_log, shared, monkeypatch):
    monkeypatch.setattr(shares, "play_share", lambda share: os._exit(1))
    assert same_verdict(long_log()[1], [2]).ok and shared == [False]


def test_no_worker_outlives_an_interruption(long_log):
    started = []

    def interrupt(seq):
        started[:] = multiprocessing.active_children()
        if started:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        verify(long_log()[1], jobs=3, progress=interrupt)
    assert len(started) == 2 and not any(each.is_alive() for each in started)


def test_a_script_with_no_main_guard_runs_once(long_log, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from delvelog.replay import verify\nfrom delvelog.replay.verifier import verification\n"
        "verification.BYTES_A_PROCESS, told = 1, []\n"
        "open('runs', 'a').write('ran')\n"
        f"verdict = verify({long_log()[1].name!r}, jobs=2, progress=told.append)\n"
        "print(verdict.status, told == sorted(set(told)))\n"
    )
    run = subprocess.run([sys.executable, "-W", "error::DeprecationWarning", script], cwd=tmp_path, capture_output=True)
    assert (run.stdout.split(), run.stderr, (tmp_path / "runs").read_text()) == ([b"verified", b"True"], b"", "ran")


def test_a_thread_may_share_a_log(long_log, shared):
    with ThreadPoolExecutor() as threads:
        assert threads.submit(verify, long_log()[1], jobs=2).result().ok and shared == [True]


def test_only_a_long_log_that_has_the_cores_to_itself_is_shared(long_log, in_this_process, shared, monkeypatch):
    _, path = long_log()
    monkeypatch.setattr(pool, "cores", lambda: 2)
    with ThreadPoolExecutor() as threads:
        assert all(each.ok for each in verify_all([path, path], executor=threads) + verify_all([path], jobs=1))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/usr/bin/uwsgi")
        assert verify(path).ok
    with monkeypatch.context() as patch:
        patch.setattr(verification, "BYTES_A_PROCESS", os.path.getsize(path) // 2 + 1)
        assert verify(path).ok
    assert shared == []
    assert verify(path).ok and verify_all([path])[0].ok and shared == [True, True]


def test_a_pools_worker_leaves_the_other_cores_to_its_fellows():
    with pool.pool_of(1) as workers:
        assert workers.submit(pool.processes_for, None).result() == 1


@pytest.mark.parametrize("jobs", [0, -1, True, "2"])
def test_jobs_is_a_number_of_processes(log, jobs):
    with pytest.raises(delvelog.InputError, match="`jobs`"):
        verify(log, jobs=jobs)


def test_the_caller_plays_on_from_where_a_worker_left_the_game(engine, tmp_path, in_this_process, monkeypatch):
    session, travels = engine.start("game", module(), [hero()], seed=7), cycle([True, True, False])
    padded(session, ENTER, *[cmd.RollDice("3d6")] * 6)
    session.export(path := tmp_path / "game.jsonl")
    monkeypatch.setattr(shares.Dealer, "_can_travel", lambda dealer, page: next(travels))
    assert same_verdict(path, [2]).ok
    assert in_this_process.shares

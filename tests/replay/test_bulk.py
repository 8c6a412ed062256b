import multiprocessing
import operator
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import delvelog
from delvelog.replay import Failure, simulate, verify, verify_all
from delvelog.replay.bulk import run_all
from tests.scenes import EAST, ENTER, hall, hero


@pytest.fixture
def logs(tmp_path):
    """A sound log, an altered one, a missing one, and another that is sound."""
    paths = [tmp_path / f"{name}.jsonl" for name in ("first", "altered", "missing", "last")]
    with delvelog.open("memory://") as engine:
        session = engine.start("game", hall(), [hero()], seed=1)
        session.export(paths[0])
        session.execute(ENTER)
        session.execute(EAST)
        session.export(paths[3])
    paths[1].write_bytes(paths[3].read_bytes().replace(b'"direction":"east"', b'"direction":"west"'))
    return paths


def outcomes(results):
    return [each.error if isinstance(each, Failure) else each.status for each in results]


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_order_and_a_failure_stops_nothing(jobs):
    first, failure, last = run_all(int, ["1", "x", "3"], jobs=jobs)
    assert (first, failure.error, last) == (1, "ValueError", 3)
    assert "Traceback" in failure.traceback


def test_more_items_than_are_sent_ahead():
    with ThreadPoolExecutor(2) as threads:
        assert list(run_all(abs, range(0, -3000, -1), threads)) == list(range(3000))


def test_a_daemonic_worker_does_the_work_itself(logs):
    with multiprocessing.Pool(1) as pool:
        assert pool.apply(simulate, [hall()], {"games": 2, "commands": 5, "jobs": 2}).games == 2
        assert outcomes(pool.apply(verify_all, [logs[::3]], {"jobs": 2})) == outcomes(map(verify, logs[::3]))


def test_so_does_a_platform_that_has_no_pools(monkeypatch):
    def no_semaphores(workers):
        raise OSError(38, "Function not implemented")

    monkeypatch.setattr("loky.ProcessPoolExecutor", no_semaphores)
    assert list(run_all(abs, [-1, -2], jobs=2)) == [1, 2]


def test_a_simulation_of_which_no_game_ran_is_an_error():
    with ThreadPoolExecutor(1) as closed:
        pass
    with pytest.raises(delvelog.DelvelogError, match="no game could be played: RuntimeError"):
        simulate(hall(), games=2, executor=closed)


def test_the_default_is_other_processes():
    pids = set(run_all(operator.call, [os.getpid] * 2, jobs=2))
    assert all(type(pid) is int and pid != os.getpid() for pid in pids)


@pytest.mark.parametrize("jobs", [None, 100])
def test_windows_is_asked_for_no_more_workers_than_it_allows(monkeypatch, jobs):
    monkeypatch.setattr("delvelog.replay.pool.sys", SimpleNamespace(platform="win32", modules={}, executable="python"))
    monkeypatch.setattr("delvelog.replay.pool.cores", lambda: 128)
    monkeypatch.setattr("delvelog.replay.bulk._on_own_pool", lambda workers, *_: workers)
    assert run_all(abs, range(200), jobs=jobs) == 61


def test_a_worker_that_dies_fails_its_own_item_alone():
    harmless, deadly = signal.SIGCONT, signal.SIGKILL
    results = run_all(signal.raise_signal, [harmless, harmless, deadly, harmless], jobs=2)
    assert [each and each.error for each in results] == [None, None, "BrokenProcessPool", None]


def test_an_item_that_cannot_travel_fails_alone():
    results = list(run_all(bool, [1, (each for each in ()), 0], jobs=2))
    assert (results[0], results[1].error, results[2]) == (True, "PicklingError", False)


@pytest.mark.parametrize("jobs", [0, -1, 1.5, True])
def test_jobs_is_a_count(jobs):
    with pytest.raises(delvelog.InputError, match="jobs"):
        run_all(abs, [1], jobs=jobs)


def test_verdicts_do_not_depend_on_the_workers(logs):
    alone = verify_all(logs, jobs=1)
    assert outcomes(alone) == ["verified", "altered", "InputError", "verified"]
    assert [each.ok for each in alone] == [True, False, False, True]
    assert verify_all(logs, jobs=2) == alone


def test_sessions_are_verified_among_files(logs):
    with delvelog.open("memory://") as engine:
        session = engine.import_log(logs[3], "game").session
        assert verify_all([logs[0], session, logs[1]], jobs=2) == [verify(logs[0]), verify(logs[3]), verify(logs[1])]


@pytest.mark.soak
def test_a_dask_cluster_gives_the_same_verdicts(logs, tmp_path):
    from distributed import Client, LocalCluster

    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **loopback) as cluster,
        Client(cluster) as client,
    ):
        assert verify_all(logs, executor=client.get_executor(pure=False)) == verify_all(logs, jobs=1)

"""SQLite's index keeps no copy of a discarded key, and no writer pays for that."""

import sqlite3
import threading
from contextlib import closing

import pytest

import delvelog
from delvelog.stores.backends.sqlite import upkeep
from delvelog.stores.backends.sqlite.access import FileAccess
from tests.erasure.games import ANN, dumped, play, request_trace, start
from tests.sessions.games import ROLL
from tests.stores.test_mishaps import until

STRAY = request_trace("ann-request")


@pytest.fixture
def store(tmp_path):
    """With a key where a balancing of pages may leave one."""
    with delvelog.open(path := tmp_path / "campaign.db") as engine:
        play(engine), start(engine, "monday")
    with closing(sqlite3.connect(path)) as db:
        [(root,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE type='index'")
    data, gap = bytearray(path.read_bytes()), (root - 1) * 4096 + 400
    assert not any(data[gap : gap + len(STRAY)])
    data[gap : gap + len(STRAY)] = STRAY
    path.write_bytes(data)
    return str(path)


def is_clear(store):
    return STRAY not in dumped(store, None)


@pytest.mark.parametrize("discard", [lambda engine: engine.erase(actor=ANN), lambda engine: engine.delete("friday")])
def test_it_is_gone_when_the_engine_closes(store, discard):
    with delvelog.open(store) as engine:
        discard(engine)
    assert is_clear(store)


def test_an_engine_that_stays_open_clears_it(store, monkeypatch):
    monkeypatch.setattr(upkeep, "_INDEX_DELAY", 0.01)
    with delvelog.open(store) as engine:
        engine.delete("friday")
        until(lambda: is_clear(store))


def test_the_next_writer_finishes_what_a_dead_one_owed(store, monkeypatch):
    with monkeypatch.context() as dying, delvelog.open(store) as engine:
        dying.setattr(upkeep.Upkeep, "finish", lambda self: None)
        engine.delete("friday")
    assert not is_clear(store)
    with delvelog.open(store) as engine:
        engine.session("monday").execute(ROLL)
    assert is_clear(store)


@pytest.mark.parametrize("is_same_engine", [True, False])
def test_a_rebuild_that_would_never_end_gives_way_to_a_writer_and_comes_back(store, monkeypatch, is_same_engine):
    has_begun, is_wanted = threading.Event(), FileAccess.is_wanted

    def hang_until_wanted(file):
        if not has_begun.is_set():
            has_begun.set()
            until(lambda: is_wanted(file))
            return True
        return is_wanted(file)

    monkeypatch.setattr(FileAccess, "is_wanted", hang_until_wanted)
    for name, value in {"_INDEX_DELAY": 0.01, "_INDEX_PATIENCE": 0, "_INDEX_RETRY": 0.2, "_STRIDE": 10}.items():
        monkeypatch.setattr(upkeep, name, value)
    with delvelog.open(store) as engine, delvelog.open(store) as other:
        session = (engine if is_same_engine else other).session("monday")
        session.execute(ROLL)
        engine.delete("friday")
        assert has_begun.wait(10)
        assert session.execute(ROLL).accepted
        until(lambda: is_clear(store))

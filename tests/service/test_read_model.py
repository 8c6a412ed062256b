import importlib
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import delvelog
from delvelog.domain.commands import AwardXP
from tests.scenes import A, hall, hero
from tests.service.conftest import EXAMPLE

EARNED = [("friday", "Ann", 50), ("monday", "Bo", 5)]


@pytest.fixture
def read_model(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    module = importlib.import_module("read_model")
    monkeypatch.setattr(module, "BATCH", 3)
    return module


@pytest.fixture
def engine(tmp_path):
    with delvelog.open(tmp_path / "campaign.db") as engine:
        friday = engine.start("friday", hall(), [hero(name="Ann")])
        monday = engine.start("monday", hall(), [hero(name="Bo")])
        for _ in range(5):
            friday.execute(AwardXP(A, 10))
            monday.execute(AwardXP(A, 1))
        yield engine


def follow(read_model, engine, path):
    with closing(sqlite3.connect(path)) as board:
        read_model.catch_up(engine, board)
        return board.execute("SELECT session, name, xp FROM heroes ORDER BY session").fetchall()


def test_a_failure_after_any_entry_counts_none_twice_and_skips_none(read_model, engine, tmp_path, monkeypatch):
    apply = read_model.apply
    for number, fatal in enumerate(engine.feed()):

        def failing(board, session, entry, fatal=fatal):
            apply(board, session, entry)
            if entry == fatal.entry:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(read_model, "apply", failing)
            follow(read_model, engine, tmp_path / f"{number}.db")
        assert follow(read_model, engine, tmp_path / f"{number}.db") == EARNED


def test_followers_that_run_at_once_count_each_entry_once(read_model, engine, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        boards = list(pool.map(lambda _: follow(read_model, engine, tmp_path / "board.db"), range(4)))
    assert boards == [EARNED] * 4


def test_the_script_reads_on_from_its_checkpoint(read_model, engine, tmp_path):
    follow(read_model, engine, tmp_path / "board.db")
    engine.session("monday").execute(AwardXP(A, 1000))
    command = [sys.executable, EXAMPLE / "read_model.py", tmp_path / "board.db"]
    printed = subprocess.check_output(command, env=os.environ | {"DELVELOG_STORE": str(tmp_path / "campaign.db")})
    assert printed.decode().splitlines() == ["    1,005 XP  'Bo' in 'monday'", "       50 XP  'Ann' in 'friday'"]

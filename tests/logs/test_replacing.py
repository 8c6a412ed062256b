"""No file is replaced unless its successor holds all that it held, or the caller insists."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from click.testing import CliRunner

import delvelog
from delvelog.cli import app
from delvelog.replay import scrub, verify
from delvelog.stores.files import writing
from tests.sessions.games import ROLL, start


@pytest.fixture
def engine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with delvelog.open("delvelog.db") as engine:
        for name in ("friday", "monday"):
            start(engine, name).execute(ROLL)
        yield engine


def test_a_log_replaces_an_earlier_copy_of_itself_even_one_that_is_cut_off(engine, tmp_path):
    session, path = engine.session("friday"), tmp_path / "game.jsonl"
    session.export(path)
    session.execute(ROLL)
    session.export(path)
    path.write_bytes(path.read_bytes()[:-150].replace(b"\n", b"\r\n"))
    session.export(path)
    assert verify(path, head=session.head).ok


@pytest.mark.parametrize(
    "write",
    [
        lambda engine, **how: engine.session("monday").export("game.jsonl", **how),
        lambda engine, **how: engine.session("friday").export("game.jsonl", until=0, **how),
        lambda engine, **how: engine.session("fork").export("game.jsonl", **how),
        lambda engine, **how: engine.archive("monday", "game.jsonl", **how),
        lambda engine, **how: scrub(engine.session("friday"), "game.jsonl", {"a": "a"}, **how),
    ],
    ids=["another", "shorter", "fork", "archive", "scrubbed"],
)
def test_no_other_log_takes_its_place_unless_asked(engine, tmp_path, write):
    engine.fork("friday", "fork")
    engine.session("friday").export(path := tmp_path / "game.jsonl")
    kept = path.read_bytes()
    with pytest.raises(delvelog.InputError, match="--force"):
        write(engine)
    assert (path.read_bytes(), engine.deleted(), list(tmp_path.glob("*.part"))) == (kept, [], [])
    write(engine, replace=True)
    assert path.read_bytes() != kept


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("export monday x.jsonl", "x.jsonl"),
        ("archive monday x.jsonl", "x.jsonl"),
        ("scrub monday -o x.jsonl --replace zzz=y", "x.jsonl"),
        ("report monday -o x.html", "x.html"),
        ("golden record . monday", "monday.jsonl"),
        ("simulate demo --games 1 --seed 1 --commands 5 --jobs 1 --out .", "game-1.jsonl"),
    ],
)
def test_each_verb_needs_force(engine, tmp_path, words, name):
    (path := tmp_path / name).write_text("my notes")
    assert CliRunner().invoke(app, words).exit_code and path.read_text() == "my notes"
    assert not CliRunner().invoke(app, f"{words} --force").exit_code and path.read_text() != "my notes"


@pytest.mark.parametrize("name", ["delvelog.db", "delvelog.db-wal", "delvelog.db-shm", "closed.jsonl", "."])
def test_not_even_force_replaces_a_store_or_a_folder(engine, name):
    delvelog.open("closed.jsonl").close()
    with pytest.raises(delvelog.InputError):
        engine.session("friday").export(name, replace=True)


@pytest.mark.parametrize("before", ["absent", "empty", "no links"])
def test_of_writers_that_race_for_a_path_one_wins(tmp_path, monkeypatch, before):
    path, together = tmp_path / "file", Barrier(4)
    if before == "empty":
        path.touch()
    if before == "no links":
        monkeypatch.setattr(os, "link", lambda *_: os.stat(tmp_path / "unsupported"))

    def write(number):
        try:
            with writing(path) as file:
                file.write(b"%d" % number)
                together.wait()
        except delvelog.InputError:
            return None
        return b"%d" % number

    with ThreadPoolExecutor(4) as pool:
        assert list(filter(None, pool.map(write, range(4)))) == [path.read_bytes()]


def test_a_private_file_stays_private(engine, tmp_path):
    (path := tmp_path / "game.jsonl").touch(mode=0o600)
    engine.session("friday").export(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600

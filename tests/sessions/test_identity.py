"""What an engine remembers of a session goes with the history that it came from."""

import sqlite3
from contextlib import closing

import pytest

import delvelog
from delvelog import audit
from delvelog.domain import commands as cmd
from delvelog.replay import verify
from tests.scenes import ENTER, hall, hero
from tests.sessions.games import ROLL, start

KEY, _ = audit.generate_key("tests")
READINGS = {
    "view": lambda session: session.view(),
    "past": lambda session: session.view(at=0),
    "party": lambda session: session.project("party"),
    "why": lambda session: session.why("hp"),
    "checkpoint": lambda session: session.checkpoint(KEY),
    "command": lambda session: session.execute(ENTER).accepted and verify(session).ok,
}


def copy(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def fail_a_write(session, path):
    with closing(sqlite3.connect(path)) as outage, pytest.raises(delvelog.StoreError):
        outage.execute("BEGIN IMMEDIATE")
        session.execute(ROLL)


def drop_the_game(session, path):
    assert not session.execute_all([ROLL, cmd.MoveParty("east")]).accepted


def play_alone(session, path):
    for _ in range(40):
        session.execute(ROLL)


@pytest.mark.parametrize("before", [fail_a_write, drop_the_game, play_alone])
@pytest.mark.parametrize("reading", READINGS)
def test_a_name_that_is_started_again_after_a_restore_is_read_afresh(tmp_path, before, reading):
    path, backup = tmp_path / "campaign.db", tmp_path / "backup.db"
    with delvelog.open(path, settings={"lock_timeout": "0.01"}) as engine:
        copy(path, backup)
        stale = start(engine)
        for read in list(READINGS.values())[:-1]:
            read(stale)
        before(stale, path)
        copy(backup, path)
        with delvelog.open(path) as other:
            truth = other.start("friday", hall(name="Another"), [hero(name="Bo", hp=3)], seed=1)
            for _ in range(50):
                truth.execute(ROLL)
            found = READINGS[reading](stale)
            assert found == (True if reading == "command" else READINGS[reading](truth))


@pytest.mark.parametrize("command", [ENTER, cmd.MoveParty("east"), cmd.Undo()], ids=["refused", "accepted", "undo"])
def test_a_writer_that_was_long_alone_still_decides_on_what_another_has_stored(durable_store, command):
    with delvelog.open(durable_store) as engine, delvelog.open(durable_store) as other:
        session, twin = start(engine), start(engine, "twin")
        for each in (session, twin):
            play_alone(each, None)
        other.session("friday").execute(ENTER), twin.execute(ENTER)
        twin.view()
        assert session.execute(command) == twin.execute(command) and verify(session).ok

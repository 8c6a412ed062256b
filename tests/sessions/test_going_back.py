"""A store that loses its latest entries under an open engine, as after a restored backup or a failover."""

import json
import sqlite3
from contextlib import closing

import jsonpatch
import msgspec
import pytest

import delvelog
from delvelog.replay import verify
from delvelog.stores.stream import Stream
from tests.sessions.games import ROLL, award, start, xp


class SQLiteBackup:
    def __init__(self, path, url):
        self.path, self.url, self.copy = path, url, sqlite3.connect(":memory:")

    def take(self):
        with closing(sqlite3.connect(self.path)) as live:
            live.backup(self.copy)

    def restore(self):
        with closing(sqlite3.connect(self.path)) as live:
            self.copy.backup(live)


class PostgresBackup:
    def __init__(self, postgres):
        self.postgres, self.url = postgres, postgres.url()
        self.table = f"{self.url.rpartition('=')[2]}.delvelog_events"

    def take(self):
        [(self.position,)] = self.postgres.execute(f"SELECT max(notification_id) FROM {self.table}")
        self.postgres.execute(
            f"DROP TABLE IF EXISTS {self.table}_copy; CREATE TABLE {self.table}_copy AS TABLE {self.table}"
        )

    def restore(self):
        self.postgres.execute(f"""
            DELETE FROM {self.table}; INSERT INTO {self.table} TABLE {self.table}_copy;
            SELECT setval('{self.table}_notification_id_seq', {self.position})""")


@pytest.fixture(params=["sqlite", "postgres", "sqlalchemy"])
def backup(request, tmp_path):
    if request.param == "postgres":
        return PostgresBackup(request.getfixturevalue("postgres"))
    path = tmp_path / "campaign.db"
    module = f"eventsourcing://eventsourcing_sqlalchemy?SQLALCHEMY_URL=sqlite:///{path}"
    return SQLiteBackup(path, path if request.param == "sqlite" else module)


@pytest.fixture
def session(backup):
    """It has played 10 commands that are backed up, and 2 that are not."""
    with delvelog.open(backup.url) as engine:
        session = start(engine)
        for _ in range(10):
            session.execute(award(1))
        backup.take()
        for number in range(2):
            session.execute(award(1000), request_id=str(number))
        yield session


def refill(backup, count):
    backup.restore()
    with delvelog.open(backup.url) as other:
        for _ in range(count):
            other.session("friday").execute(award(10))


@pytest.mark.parametrize("refilled", [0, 1, 2, 3])
@pytest.mark.parametrize("when", ["between commands", "within a command"])
def test_play_goes_on_from_what_the_store_holds(backup, session, monkeypatch, when, refilled):
    append = Stream.append

    def late(*arguments, **options):
        monkeypatch.setattr(Stream, "append", append)
        refill(backup, refilled)
        append(*arguments, **options)

    if when == "within a command":
        monkeypatch.setattr(Stream, "append", late)
    else:
        refill(backup, refilled)
    assert [session.execute(award(1)).seq for _ in range(5)] == list(range(11 + refilled, 16 + refilled))
    with delvelog.open(backup.url) as fresh:
        assert xp(session) == xp(fresh.session("friday")) == 15 + 10 * refilled
        assert verify(fresh.session("friday")).ok


def test_a_view_and_a_retry_go_back_too(backup, session):
    backup.restore()
    assert (session.seq, xp(session)) == (10, 10)
    assert session.execute(award(1000), request_id="1").seq == 11


def test_a_patch_mends_a_view_that_the_store_has_lost(backup, session):
    seat = session.player("ann")
    held = json.loads(msgspec.json.encode(seat.view()))
    backup.restore()
    for _ in range(3):
        session.execute(ROLL)
    assert jsonpatch.apply_patch(held, seat.patch(held["seq"])) == json.loads(msgspec.json.encode(seat.view()))

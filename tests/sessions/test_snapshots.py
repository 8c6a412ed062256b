import gc
import sqlite3
from contextlib import closing

import pytest

import delvelog
from delvelog.domain.state import State
from delvelog.replay import rebuild
from delvelog.sessions import snapshots
from delvelog.stores.stream import Stream
from tests.scenes import hall, hero
from tests.sessions.games import BATCH, ring, start, xp

GAP = 20
SNAPSHOTS = "topic = 'delvelog.snapshot'"


@pytest.fixture(autouse=True)
def frequent(monkeypatch):
    monkeypatch.setattr(snapshots, "CLOSEST", GAP)
    monkeypatch.setattr(snapshots, "BYTES_AN_ENTRY", 10**6)


@pytest.fixture
def lines_read(monkeypatch):
    lines, read = [], Stream.read

    def counting(*arguments):
        for page in read(*arguments):
            lines.extend(page)
            yield page

    monkeypatch.setattr(Stream, "read", counting)
    return lines


@pytest.fixture
def path(tmp_path):
    with delvelog.open(tmp_path / "campaign.db") as engine:
        session = start(engine)
        for _ in range(100):
            session.execute(ring())
    return tmp_path / "campaign.db"


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_opening_and_looking_back_read_only_the_entries_since_a_snapshot(path, lines_read):
    with delvelog.open(path) as engine:
        for at in (None, 0, 1, 20, 21, 22, 151, 300):
            lines_read.clear()
            view = engine.session("friday").view(at)
            assert len(lines_read) < 2 * GAP
            assert view == rebuild(engine.session("friday"), at).view()


def test_an_id_that_ends_in_a_very_long_number_stops_no_snapshot(path, lines_read):
    account = "account-108234567890123456789"
    with delvelog.open(path) as engine:
        session = engine.start("long", hall(), [hero(id=account)], seed=1)
        for _ in range(5 * GAP):
            session.execute({"command_type": "roll_dice", "expression": "1d6"})
    lines_read.clear()
    with delvelog.open(path) as engine:
        assert [member.id for member in engine.session("long").view().party] == [account]
    assert len(lines_read) < 2 * GAP


def test_an_imported_session_opens_from_a_snapshot(path, tmp_path, lines_read):
    with delvelog.open(path) as engine, delvelog.open(tmp_path / "other.db") as other:
        other.import_log(engine.session("friday"), "copy")
    lines_read.clear()
    with delvelog.open(tmp_path / "other.db") as other:
        assert xp(other.session("copy")) == 100
    assert len(lines_read) < GAP


@pytest.mark.parametrize(
    "harm",
    [
        f"DELETE FROM stored_events WHERE {SNAPSHOTS}",
        f"UPDATE stored_events SET state = x'00' WHERE {SNAPSHOTS}",
        f"UPDATE stored_events SET state = (SELECT min(state) FROM stored_events WHERE {SNAPSHOTS}) WHERE {SNAPSHOTS}",
        f"UPDATE stored_events SET originator_version = originator_version + 1000 WHERE {SNAPSHOTS}",
    ],
)
def test_snapshots_are_disposable(path, harm):
    sql(path, harm)
    with delvelog.open(path) as engine:
        session = engine.session("friday")
        assert (session.execute(ring()).last_seq, xp(session), xp(session, 150)) == (101 * BATCH, 101, 50)


def test_a_damaged_snapshot_gives_way_to_the_one_before(path, lines_read):
    sql(path, f"UPDATE stored_events SET state = x'00' WHERE {SNAPSHOTS} AND originator_version > {300 - 2 * GAP}")
    with delvelog.open(path) as engine:
        assert xp(engine.session("friday")) == 100
    assert len(lines_read) < 4 * GAP


def test_another_builds_snapshots_are_not_used(path, monkeypatch, lines_read):
    monkeypatch.setattr(snapshots, "build", lambda: "the next release")
    with delvelog.open(path) as engine:
        assert xp(engine.session("friday")) == 100
    assert len(lines_read) > 100 * BATCH


def test_workers_share_their_snapshots(path):
    [(before,)] = sql(path, f"SELECT count(*) FROM stored_events WHERE {SNAPSHOTS}")
    engines = [delvelog.open(path) for _ in range(4)]
    for turn in range(100):
        engines[turn % 4].session("friday").execute(ring())
    for engine in engines:
        engine.close()
    assert sql(path, f"SELECT count(*) FROM stored_events WHERE {SNAPSHOTS}")[0][0] <= 2 * before + 1


def test_an_engine_holds_a_bounded_number_of_sessions():
    def states():
        gc.collect()
        return sum(type(each) is State for each in gc.get_objects())

    engine, before = delvelog.open("memory://", cached_sessions=2), states()
    sessions = [start(engine, "0")]
    for name in range(1, 30):
        sessions[-1].execute(ring())
        sessions.append(start(engine, str(name)))
    assert states() - before <= 2 * 2  # each keeps its opening state too
    assert sessions[0].execute(ring()).accepted and xp(engine.session("0")) == 2

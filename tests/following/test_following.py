import sqlite3
import threading
import time
from contextlib import closing
from itertools import islice

import pytest

import delvelog
from delvelog.sessions import poller
from delvelog.stores.positions import row_of
from tests.following.listeners import Listener
from tests.postgres import table_at
from tests.scenes import EAST, ENTER
from tests.sessions.games import BATCH, ROLL, award, ring, start
from tests.sessions.test_going_back import SQLiteBackup

NOTE = {"command_type": "record_note", "text": "SECRET"}


@pytest.fixture
def engine(any_store):
    with delvelog.open(any_store) as engine:
        yield engine


def test_each_follower_gives_its_log_and_then_what_comes(engine):
    session, other = start(engine), start(engine, "monday")
    seat = session.player("ann")
    session.execute(ring())
    listeners = [Listener(each.follow()) for each in (engine, session, seat)]
    for listener in listeners:
        listener.first(2)
    for command in (NOTE, ENTER, ring(), NOTE, EAST):
        other.execute(ROLL)
        session.execute(command, request_id=str(session.seq))
    logs = [list(engine.feed()), list(session.log()), list(seat.log())]
    assert [listener.first(len(log)) for listener, log in zip(listeners, logs, strict=True)] == logs
    assert "SECRET" in str(listeners[1].heard) and "SECRET" not in str(listeners[2].heard)
    engine.close()
    assert [listener.ending() for listener in listeners] == [None] * 3


def test_a_follower_resumes_after_any_item_as_its_log_does(engine):
    session = start(engine)
    for command in (ring(), ENTER, ring(), EAST):
        session.execute(command)
    for reader in (session, session.player()):
        for after in range(-1, session.seq):
            log = list(reader.log(after))
            assert list(islice(reader.follow(after), len(log))) == log
    feed = list(engine.feed())
    assert [next(engine.follow(item.position)) for item in feed[:-1]] == feed[1:]


def test_a_bad_starting_point_is_refused_at_once(engine):
    session = start(engine)
    for reader in (engine, session, session.player()):
        with pytest.raises(delvelog.InputError, match="`after`"):
            reader.follow("3")
    with pytest.raises(delvelog.StoreError, match="went back, or it is another"):
        next(engine.follow(10**6))


def test_a_slow_follower_holds_up_nobody_keeps_little_and_misses_nothing(monkeypatch):
    monkeypatch.setattr(poller, "_MOST_PARCELS", 2)
    with delvelog.open("memory://") as engine:
        session = start(engine)
        slow, quick = [engine.follow(), session.follow()], Listener(session.follow())
        for each in slow:
            next(each)
        for count in range(1, 9):
            session.execute(ring())
            quick.first(1 + count * BATCH)
        assert max(len(inbox.parcels) for group in engine._poller._inboxes.values() for inbox in group) <= 2
        assert list(islice(slow[0], 8 * BATCH)) == list(engine.feed())[1:]
        assert list(islice(slow[1], 8 * BATCH)) == list(session.log(0))


def test_the_poller_stops_with_its_last_follower_and_starts_with_the_next():
    with delvelog.open("memory://") as engine:
        session = start(engine)
        for seq in range(2):
            others = set(threading.enumerate())
            with closing(session.follow(seq - 1)) as entries:
                assert next(entries).seq == seq
                [thread] = set(threading.enumerate()) - others
                session.execute(ROLL)
                assert next(entries).seq == seq + 1
            thread.join(30)
            assert not thread.is_alive()


def test_followers_share_one_connection_and_ride_out_a_restart(postgres, postgres_url):
    connections = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'followers'"
    with delvelog.open(postgres_url) as writer, delvelog.open(f"{postgres_url}&application_name=followers") as engine:
        written, session = start(writer), engine.session("friday")
        listeners = [Listener(each.follow()) for each in [engine, session, session.player()] * 10]
        for count in (2, 3):
            written.execute(award(1))
            assert {len(listener.first(count)) for listener in listeners} == {count}
            assert postgres.execute(connections) == [(1,)]
            postgres.stop()
            postgres.start()


def test_followers_outlast_an_outage_that_is_too_long_for_a_command(postgres, postgres_url, monkeypatch):
    with delvelog.open(postgres_url) as engine:
        session = start(engine)
        early = Listener(session.follow())
        early.first(1)
        with monkeypatch.context() as patch:
            patch.setattr("delvelog.stores.backends.postgres.server.PATIENCE", 0.02)
            postgres.stop()
            try:
                late = Listener(engine.follow())
                with pytest.raises(delvelog.StoreError, match="can't be reached"):
                    session.execute(ROLL)
                time.sleep(0.3)
            finally:
                postgres.start()
        session.execute(ROLL)
        assert len(early.first(2)) == len(late.first(2)) == 2


def test_a_deletion_ends_the_sessions_followers_and_the_feed_goes_on(durable_store):
    with delvelog.open(durable_store) as engine, delvelog.open(durable_store) as other:
        session, monday = start(engine), start(engine, "monday")
        feed, *own = (Listener(each.follow()) for each in (engine, session, session.player()))
        for listener in (feed, *own):
            listener.first(1)
        other.delete("friday")
        assert [type(each.ending()) for each in own] == [delvelog.SessionNotFoundError] * 2
        monday.execute(ROLL)
        assert [item.session for item in feed.first(3)] == ["friday", "monday", "monday"]


def test_a_follower_is_told_when_the_store_goes_back(tmp_path):
    backup = SQLiteBackup(tmp_path / "campaign.db", None)
    with delvelog.open(backup.path) as engine:
        session = start(engine)
        backup.take()
        session.execute(ROLL)
        listeners = [Listener(each.follow()) for each in (engine, session)]
        for listener in listeners:
            listener.first(2)
        backup.restore()
        assert ["went back" in str(each.ending()) for each in listeners] == [True, True]


def test_a_follower_never_goes_on_into_another_history(postgres, postgres_url):
    """The lost entry is replaced at a later position, so the feed itself never gets shorter."""
    with delvelog.open(postgres_url) as engine:
        session, monday = start(engine), start(engine, "monday")
        listener = Listener(session.follow())
        session.execute(award(1))
        lost = row_of(list(engine.feed())[-1].position)
        monday.execute(ROLL)
        listener.first(2)
        time.sleep(4 * poller.POLL_SECONDS)
        postgres.execute(f"DELETE FROM {table_at(postgres_url)} WHERE notification_id = {lost}")
        assert [session.execute(award(2)).seq for _ in range(2)] == [1, 2]
        assert "went back" in str(listener.ending()) and len(listener.heard) == 2


@pytest.mark.parametrize(
    "damage", [lambda line: line.replace(b"500", b"900"), lambda line: line[:120]], ids=["edited", "cut short"]
)
@pytest.mark.parametrize("read", ["feed", "follow"])
def test_a_damaged_row_is_named_and_a_reader_can_go_past_it(durable_store, request, damage, read):
    with delvelog.open(durable_store) as engine:
        friday, monday = start(engine), start(engine, "monday")
        friday.execute(award(500))
        monday.execute(ROLL)
        *before, damaged, last = engine.feed()
        line = next(friday._stream.read(1))[0]
        if durable_store.startswith("postgres"):
            request.getfixturevalue("postgres").execute(f"""
                UPDATE {table_at(durable_store)} SET state = '\\x{damage(line).hex()}'
                WHERE notification_id = {row_of(damaged.position)}""")
        else:
            with closing(sqlite3.connect(durable_store)) as connection, connection:
                connection.execute(
                    "UPDATE stored_events SET state=? WHERE rowid=?", (damage(line), row_of(damaged.position))
                )

        listener = Listener(getattr(engine, read)())
        error = listener.ending()
        assert listener.heard == before and isinstance(error, delvelog.DamagedLogError)
        assert (error.session, error.seq, error.position) == ("friday", 1, damaged.position)
        assert next(getattr(engine, read)(error.position)) == last


def test_a_row_that_has_lost_its_hash_is_reported_with_the_next_which_cannot_be_checked(tmp_path):
    with delvelog.open(tmp_path / "campaign.db") as engine:
        session = start(engine)
        for _ in range(3):
            session.execute(ROLL)
        first, cut, unchecked, last = engine.feed()
        with closing(sqlite3.connect(tmp_path / "campaign.db")) as connection, connection:
            connection.execute(
                "UPDATE stored_events SET state=substr(state, 1, 20) WHERE rowid=?", [row_of(cut.position)]
            )

        for before, item in [(first, cut), (cut, unchecked)]:
            with pytest.raises(delvelog.DamagedLogError) as raised:
                next(engine.feed(before.position))
            assert (raised.value.seq, raised.value.position) == (item.entry.seq, item.position)
        assert list(engine.feed(unchecked.position)) == [last]


@pytest.mark.parametrize("damage", ["state=NULL", "originator_version='x'"])
def test_a_row_with_a_value_of_the_wrong_type_is_named_too(tmp_path, damage):
    with delvelog.open(tmp_path / "campaign.db") as engine:
        start(engine).execute(ROLL), start(engine, "monday")
        first, damaged, last = engine.feed()
        with closing(sqlite3.connect(tmp_path / "campaign.db")) as connection, connection:
            connection.execute(f"UPDATE stored_events SET {damage} WHERE rowid=?", [row_of(damaged.position)])
        feed = engine.feed()
        assert next(feed) == first
        with pytest.raises(delvelog.DamagedLogError) as raised:
            next(feed)
        assert (raised.value.session, [item.entry for item in engine.feed(raised.value.position)]) == (
            "friday",
            [last.entry],
        )


def test_a_sessions_follower_is_told_of_a_restore_after_which_the_feed_has_grown(postgres, postgres_url):
    with delvelog.open(postgres_url) as engine:
        session, monday = start(engine), start(engine, "monday")
        listener = Listener(session.follow())
        session.execute(award(1)), session.execute(award(1)), monday.execute(ROLL)
        listener.first(3)
        time.sleep(4 * poller.POLL_SECONDS)
        lost = [row_of(item.position) for item in engine.feed() if item.session == "friday"][1:]
        postgres.execute(f"DELETE FROM {table_at(postgres_url)} WHERE notification_id IN {tuple(lost)}")
        assert session.execute(award(2)).seq == 1
        assert "went back" in str(listener.ending())

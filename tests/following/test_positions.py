"""A reader that resumes from a saved position is exact, or is told that the store went back."""

import asyncio
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from threading import Semaphore
from types import SimpleNamespace

import pytest

import delvelog
from delvelog import aio
from delvelog.sessions import poller
from delvelog.stores.positions import row_of
from tests.following.listeners import Listener
from tests.postgres import table_at
from tests.sessions.games import ADVENTURE, ROLL, award, hero, start
from tests.sessions.test_going_back import SQLiteBackup, backup  # noqa: F401


def last_position(engine):
    return list(engine.feed())[-1].position


def told(read):
    with pytest.raises(delvelog.StoreWentBackError):
        next(read)


@pytest.mark.parametrize("refilled", [0, 1, 2, 5])
def test_a_saved_position_that_a_restore_took_is_refused(backup, refilled):  # noqa: F811
    with delvelog.open(backup.url) as engine:
        session = start(engine)
        kept = last_position(engine)
        backup.take()
        session.execute(award(1)), session.execute(award(2))
        lost = last_position(engine)
        backup.restore()
        for _ in range(refilled):
            session.execute(ROLL)
        told(engine.feed(lost)), told(engine.follow(lost))
        assert len(list(engine.feed(kept))) == refilled


def test_so_is_one_whose_own_entry_came_back_byte_for_byte(backup):  # noqa: F811
    with delvelog.open(backup.url, clock=lambda: datetime(2000, 1, 1, tzinfo=UTC)) as engine:
        friday, monday = start(engine), start(engine, "monday")
        backup.take()
        monday.execute(award(1)), friday.execute(award(1))
        *_, saved = engine.feed()
        backup.restore()
        monday.execute(award(2)), friday.execute(award(1))
        assert list(engine.feed())[-1].entry == saved.entry
        told(engine.feed(saved.position))


def test_so_is_one_that_outlived_an_earlier_row_in_a_failover(postgres, postgres_url):
    with delvelog.open(postgres_url) as engine:
        start(engine).execute(ROLL), start(engine, "monday")
        _, lost, saved = engine.feed()
        postgres.execute(f"DELETE FROM {table_at(postgres_url)} WHERE notification_id = {row_of(lost.position)}")
        told(engine.feed(saved.position))


def test_a_position_outlives_its_sessions_deletion_and_still_tells_of_a_restore(tmp_path):
    with delvelog.open(tmp_path / "a.db") as engine, delvelog.open(tmp_path / "b.db") as other:
        for amount, each in enumerate([engine, other], 1):
            start(each).execute(award(amount))
        saved = last_position(engine)
        for each in (engine, other):
            each.delete("friday"), start(each, "monday")
        assert [item.session for item in engine.feed(saved)] == ["monday"]
        told(other.feed(saved))


@pytest.mark.parametrize("backup", ["sqlite", "postgres"], indirect=True)
def test_a_reader_that_passed_over_a_session_is_told_when_a_restore_brings_it_back(backup):  # noqa: F811
    with delvelog.open(backup.url) as engine:
        start(engine), start(engine, "monday").execute(ROLL)
        backup.take()
        engine.delete("friday")
        first, last = (item.position for item in engine.feed())
        follower = engine.follow(first)
        assert not list(engine.feed(last))
        backup.restore()
        told(engine.feed(last)), told(follower)
        assert last_position(engine) == last and not list(engine.feed(last))


@pytest.mark.parametrize("backup", ["sqlite", "postgres"], indirect=True)
def test_one_deletion_does_not_pass_for_another(backup):  # noqa: F811
    with delvelog.open(backup.url) as engine:
        start(engine), start(engine, "monday")
        backup.take()
        engine.delete("friday")
        reader = engine._store.feed_reader()
        while reader.next_page(reader.last_row()):
            pass
        backup.restore()
        engine.delete("monday")
        told(engine.feed(reader.position))


def test_a_poll_that_found_nothing_is_not_trusted_once_the_store_changes(backup):  # noqa: F811
    with delvelog.open(backup.url) as engine:
        session = start(engine)
        backup.take()
        first = last_position(engine)
        assert not list(engine.feed(first))
        session.execute(award(1))
        [item] = engine.feed(first)
        assert not list(engine.feed(item.position))
        backup.restore()
        session.execute(award(2))
        told(engine.feed(item.position))


def test_positions_rise_below_two_to_the_53_and_a_bare_row_number_still_resumes(any_store):
    with delvelog.open(any_store) as engine:
        session = start(engine)
        for number in range(200):
            session.execute(ROLL, request_id=str(number))
        feed = list(engine.feed())
        positions = [item.position for item in feed]
        assert positions == sorted(set(positions)) and positions[-1] < 2**53
        for index in (0, 63, 64, 65, 199, 200):
            assert (
                list(engine.feed(positions[index])) == list(engine.feed(row_of(positions[index]))) == feed[index + 1 :]
            )
            assert list(engine.feed(positions[index] - 1)) == feed[index:]
        told(engine.feed(row_of(positions[-1]) + 5))


def test_a_follower_goes_on_when_only_snapshots_have_gone(tmp_path):
    with delvelog.open(tmp_path / "campaign.db") as engine:
        session = start(engine)
        engine._store.stream("friday").save_snapshot("build", 0, b"state")
        listener = Listener(engine.follow())
        listener.first(1)
        with closing(sqlite3.connect(tmp_path / "campaign.db")) as connection, connection:
            connection.execute("DELETE FROM stored_events WHERE rowid > (SELECT max(rowid) - 2 FROM stored_events)")
        session.execute(ROLL)
        assert listener.first(2) == list(engine.feed())


def test_quiet_followers_are_told_of_a_restore_that_leaves_as_many_rows(backup):  # noqa: F811
    with delvelog.open(backup.url) as engine:
        session = start(engine)
        backup.take()
        session.execute(award(1))
        followers = [engine.follow(), session.follow(), session.player().follow()]
        for each in followers:
            next(each), next(each)
        backup.restore()
        session.execute(award(2))
        assert {type(Listener(each).ending()) for each in followers} == {delvelog.StoreWentBackError}


def test_a_follower_that_read_ahead_of_the_poller_is_told_too(tmp_path, monkeypatch):
    backup, polls = SQLiteBackup(tmp_path / "campaign.db", None), Semaphore(0)  # noqa: F811
    monkeypatch.setattr(poller, "time", SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: polls.acquire()))
    with delvelog.open(backup.path) as engine:
        session = start(engine)
        backup.take()
        first = Listener(session.follow())
        first.first(1)
        time.sleep(0.1)  # the poller has begun, and now sleeps
        session.execute(ROLL)
        listeners = [Listener(each.follow()) for each in (engine, session)]
        for listener in listeners:
            listener.first(2)
        time.sleep(0.1)
        backup.restore()
        polls.release(1000)
        assert {type(each.ending()) for each in listeners} == {delvelog.StoreWentBackError}


def test_a_sessions_follower_that_resumes_past_the_end_is_told():
    with delvelog.open("memory://") as engine:
        told(start(engine).follow(after=3))


@pytest.mark.parametrize("read", ["feed", "follow", "session"])
@pytest.mark.parametrize("eraser", ["this process", "another"])
def test_a_page_that_was_read_before_an_erasure_gives_none_of_its_text(durable_store, monkeypatch, read, eraser):
    with delvelog.open(durable_store) as engine, delvelog.open(durable_store) as other:
        session = engine.start("friday", ADVENTURE, [hero()], erasable=True)
        for _ in range(3):
            session.execute(ROLL, actor="ann")
        items = session.follow() if read == "session" else (item.entry for item in getattr(engine, read)())
        assert [next(items).actor for _ in range(2)] == [None, "ann"]
        if eraser == "another":
            monkeypatch.setattr("delvelog.stores.backends.records.note_blanking", lambda _: None)
        other.erase(actor="ann")
        time.sleep(0 if eraser == "this process" else 0.1 if read == "feed" else 1.05)
        assert [(entry.seq, entry.actor) for entry in (next(items), next(items))] == [(2, "[erased]"), (3, "[erased]")]


def test_nor_does_a_page_of_the_async_feed():
    async def main():
        async with aio.open("memory://") as engine:
            session = await engine.start("friday", ADVENTURE, [hero()], erasable=True)
            await session.execute(ROLL, actor="ann")
            items = engine.feed()
            await anext(items)
            await session.erase(actor="ann")
            return [item.entry.actor async for item in items]

    assert asyncio.run(main()) == ["[erased]"]


def test_a_page_that_was_read_before_a_deletion_gives_no_more_of_that_session():
    with delvelog.open("memory://") as engine:
        start(engine).execute(ROLL), start(engine, "monday")
        readers = [engine.feed(), engine.follow()]
        assert {next(each).session for each in readers} == {"friday"}
        engine.delete("friday")
        assert {next(each).session for each in readers} == {"monday"}


def test_the_entries_that_a_fork_copied_are_marked(any_store):
    with delvelog.open(any_store) as engine:
        start(engine).execute(ROLL, metadata={"command": {"command_type": "fork_session"}})
        engine.fork("friday", "child").execute(ROLL)
        engine.fork("child", "grandchild")
        engine.import_log(engine.session("friday"), "moved")
        feed = list(engine.feed())
        marks = {name: [item.copied for item in feed if item.session == name] for name in engine.sessions()}
        assert marks == {
            "friday": [False] * 2,
            "child": [True] * 2 + [False] * 2,
            "grandchild": [True] * 4 + [False],
            "moved": [False] * 2,
        }
        assert [next(engine.feed(item.position)) for item in feed[:-1]] == feed[1:]


def test_a_zeroed_page_is_reported_with_a_position_from_which_the_feed_goes_on(tmp_path):
    path = tmp_path / "campaign.db"
    with delvelog.open(path) as engine:
        session = start(engine)
        for _ in range(100):
            session.execute(ROLL)
    data = path.read_bytes()
    at = data.index(b'"seq":50,') // 4096 * 4096
    path.write_bytes(data[:at] + bytes(4096) + data[at + 4096 :])
    seqs, after, errors = [], None, 0
    with delvelog.open(path) as engine:
        while 100 not in seqs:
            try:
                for item in engine.feed(after):
                    seqs.append(item.entry.seq)
            except delvelog.DamagedLogError as error:
                after, errors = error.position, errors + 1
    assert errors == 2 and seqs == sorted(set(seqs)) and 50 not in seqs and len(seqs) > 80

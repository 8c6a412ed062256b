"""On PostgreSQL a write takes its positions before it commits, and yet no follower may miss it."""

import asyncio
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

import delvelog
from delvelog import aio
from delvelog.stores.backends.postgres import PostgresRecords
from tests.following.listeners import Listener
from tests.postgres import table_at
from tests.sessions.games import ROLL, award, ring, start
from tests.sessions.test_durability import sizes, writers

WRITERS = 16
# It runs as a transaction commits. It holds some open, and rolls others back with an error that is worth a retry.
# The commit of the actor `late` waits for a lock that the test holds.
TROUBLE = """
    CREATE FUNCTION {table}_trouble() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF NEW.state LIKE '%"actor":"late"%' THEN
            SET LOCAL lock_timeout = 0;
            PERFORM pg_advisory_xact_lock(1);
            RETURN NULL;
        END IF;
        IF random() < 0.3 THEN PERFORM pg_sleep(random() * 0.1); END IF;
        IF random() < 0.1 THEN RAISE serialization_failure; END IF;
        RETURN NULL;
    END $$;
    CREATE CONSTRAINT TRIGGER trouble AFTER INSERT ON {table} DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
        WHEN (NEW.topic LIKE '%#%') EXECUTE FUNCTION {table}_trouble()"""  # the first record of each write
CUT_OFF = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'delvelog' AND random() < .5"
WAITING = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objid = 1 AND NOT granted"


@pytest.fixture(autouse=True)
def patient_calls(monkeypatch):
    """On a busy machine, a restart with a run of rollbacks after it outlasts the time for which a call tries."""
    monkeypatch.setattr("delvelog.stores.backends.postgres.server.PATIENCE", 120)


def in_asyncio(url, stop):
    """The async feed, as a plain iterator."""
    with asyncio.Runner() as runner:

        async def opened():
            return await aio.open(url)

        async def following(items):
            return await anext(items)

        engine = runner.run(opened())
        items = engine.follow()
        while (item := runner.run(following(items))).session != stop:
            yield item
        runner.run(engine.close())
        yield item


def has_heard(listener, seq):
    return [(item.session, item.entry.seq) for item in listener.heard[-1:]] == [("friday", seq)]


def polling(engine):
    checkpoint = None
    while True:
        for item in engine.feed(checkpoint):
            checkpoint = item.position
            yield item
        time.sleep(0.01)


@contextmanager
def late_commit(postgres, pool, session):
    """A command has its position when the block begins, and commits when it ends."""
    with postgres.connect() as holder:
        holder.execute("SELECT pg_advisory_lock(1)")
        late = pool.submit(session.execute, ROLL, actor="late")
        while not late.done() and not holder.execute(WAITING).fetchall():
            time.sleep(0.01)
        yield
    assert late.result().accepted


def misled_by_a_storm(postgres, rounds, imported, patience=0.5):
    """The followers that did not hear every entry once and in order. Each round has a kill and a restart.

    Chance may spare a follower, so at the end each gets `patience` seconds in which to overtake one more late commit.
    """
    url, calm, pauses = postgres.url(), Event(), random.Random(1)
    long = start(delvelog.open("memory://"))
    for _ in range(imported // 500):
        long.execute_all([ROLL] * 500)

    def write(session):
        while not calm.is_set():
            session.execute(ring(), request_id=str(session.seq))
            time.sleep(0.02)

    with delvelog.open(url) as engine, delvelog.open(url) as hearing, ThreadPoolExecutor(WRITERS + 1) as pool:
        sessions = [start(engine), *(start(engine, str(number)) for number in range(1, WRITERS))]
        postgres.execute(TROUBLE.format(table=table_at(url)))
        friday = hearing.session("friday")
        feeds = {"follow": hearing.follow(), "aio": in_asyncio(url, "last"), "polling": polling(hearing)}
        listeners = {name: Listener(items) for name, items in feeds.items()}
        own, seat = Listener(friday.follow()), Listener(friday.player().follow())
        work = [pool.submit(write, session) for session in sessions]
        try:
            for number in range(rounds):
                with writers(url, [f"killed {number}"], 10**6, "ring") as [doomed]:
                    doomed.stdout.readline()
                    work.append(pool.submit(engine.import_log, long, f"import {number}"))
                    time.sleep(pauses.uniform(0.1, 0.3))
                    listeners[f"joined in round {number}"] = Listener(hearing.follow())
                postgres.execute(CUT_OFF)
                time.sleep(pauses.uniform(0.1, 0.3))
                postgres.stop()
                postgres.start()
                work[-1].result()
        finally:
            calm.set()
        for each in work:
            each.result()
        with late_commit(postgres, pool, sessions[1]):
            final, deadline = friday.execute(award(1)).seq, time.monotonic() + patience
            while time.monotonic() < deadline and not all(has_heard(listeners[name], final) for name in feeds):
                time.sleep(0.01)
        start(engine, "last")

        feed = list(engine.feed())
        assert len(feed) == sum(engine.session(name).seq + 1 for name in engine.sessions())
        heard = {
            name: listener.until(lambda heard: heard and heard[-1].session == "last") == feed
            for name, listener in listeners.items()
        }
        for name, listener, reader in [("session", own, friday), ("seat", seat, friday.player())]:
            heard[name] = listener.until(lambda heard: heard and heard[-1].seq == final) == list(reader.log())
        return {name for name, is_right in heard.items() if not is_right}


@sizes("size", (1, 1_500), (8, 20_000))
def test_followers_see_every_entry_once_and_in_order(postgres, size):
    assert misled_by_a_storm(postgres, *size) == set()


def test_without_the_guard_a_reader_passes_a_late_commit_and_is_then_told(postgres, postgres_url, monkeypatch):
    monkeypatch.setattr(PostgresRecords, "writers", lambda _: set())
    with delvelog.open(postgres_url) as engine, ThreadPoolExecutor(1) as pool:
        friday, monday = start(engine), start(engine, "monday")
        postgres.execute(TROUBLE.format(table=table_at(postgres_url)))
        with late_commit(postgres, pool, monday):
            friday.execute(ROLL)
            *_, passed = engine.feed()
        assert (passed.session, passed.entry.seq) == ("friday", 1)
        with pytest.raises(delvelog.StoreWentBackError):
            next(engine.feed(passed.position))


@pytest.mark.parametrize("ending", ["commit", "rollback"])
def test_the_feed_stops_short_of_a_write_that_outlasts_its_patience(postgres, postgres_url, ending):
    table = table_at(postgres_url)
    with delvelog.open(f"{postgres_url}&lock_timeout=0.05") as engine, postgres.connect() as slow:
        session = start(engine)
        listener = Listener(engine.follow())
        slow.execute(f"BEGIN; INSERT INTO {table} VALUES (gen_random_uuid(), 0, 'another', '')")
        session.execute(ROLL)
        assert len(list(engine.feed())) == len(listener.first(1)) == 1
        slow.execute(ending)
        assert len(list(engine.feed())) == len(listener.first(2)) == 2

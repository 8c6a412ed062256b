"""A host's statements commit with a command, or neither does."""

import asyncio
import random
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import psycopg
import pytest

import delvelog
from delvelog import aio
from delvelog.replay import verify
from tests.postgres import table_at
from tests.scenes import EAST, ENTER
from tests.sessions import buyer
from tests.sessions.games import ROLL, award, ring, start, xp
from tests.stores.relay import Relay


class Host:
    def __init__(self, store):
        self.store, self.is_postgres = store, store.startswith("postgres")
        self.prefix = table_at(store).removesuffix("delvelog_events") if self.is_postgres else ""
        delvelog.open(store).close()
        self.sql(f"CREATE TABLE {self.prefix}wallets (id INTEGER PRIMARY KEY, gp INTEGER CHECK (gp >= 0))")
        self.sql(f"CREATE TABLE {self.prefix}debits (number BIGINT, seq INTEGER)")
        self.sql(f"INSERT INTO {self.prefix}wallets VALUES (9, 10)")

    def sql(self, text):
        if self.is_postgres:
            db = psycopg.connect(self.store.partition("?")[0], autocommit=True, prepare_threshold=None)
        else:
            db = sqlite3.connect(self.store, isolation_level=None)
        with closing(db):
            found = db.execute(text)
            return found.fetchall() if found.description else None

    def pay(self, gp, then=lambda db: None):
        return lambda db, _: (db.execute(f"UPDATE {self.prefix}wallets SET gp = gp - {gp} WHERE id = 9"), then(db))

    @property
    def gp(self):
        return self.sql(f"SELECT gp FROM {self.prefix}wallets WHERE id = 9")[0][0]


@pytest.fixture(params=["sqlite", "postgres", "pgbouncer"])
def host(request, tmp_path):
    if request.param == "sqlite":
        return Host(str(tmp_path / "campaign.db"))
    port = request.getfixturevalue("pgbouncer") if request.param == "pgbouncer" else None
    return Host(request.getfixturevalue("postgres").url(port=port))


@pytest.fixture
def engine(host):
    with delvelog.open(host.store) as engine:
        yield engine


def throw(error):
    raise error


def test_it_runs_once_for_what_is_stored_and_is_given_the_receipt(host, engine):
    session, seen = start(engine), []

    def pay(db, receipt):
        seen.append(receipt)
        host.pay(1)(db, receipt)

    receipts = [
        session.execute(ring(), request_id="m", before_commit=pay),
        session.execute_all([ROLL, award(1)], before_commit=pay),
        session.player("ann").execute(ENTER, before_commit=pay),
    ]
    assert session.execute(ring(), request_id="m", before_commit=pay) == receipts[0]
    assert not session.execute_all([EAST, ENTER], before_commit=pay).accepted
    assert (seen, host.gp) == (receipts, 7)


def test_whatever_it_raises_reaches_the_caller_and_nothing_is_stored(host, engine):
    session, twin = start(engine), start(engine, "twin")
    errors = [ValueError(), delvelog.ConflictError("mine"), psycopg.OperationalError(), KeyboardInterrupt()]
    for error in errors:
        with pytest.raises(type(error)) as caught:
            session.execute(award(5), request_id="m", before_commit=host.pay(1, lambda _, error=error: throw(error)))
        assert caught.value is error
    with pytest.raises((sqlite3.IntegrityError, psycopg.errors.CheckViolation)):
        session.execute(award(5), before_commit=host.pay(11))
    assert (session.seq, xp(session), host.gp) == (0, 0, 10)
    assert session.execute(ROLL, request_id="m", before_commit=host.pay(1)) == twin.execute(ROLL)


@pytest.mark.parametrize("slip", ["commit", "rollback", "close", "view", "execute", "async", "COMMIT", "ROLLBACK"])
def test_a_slip_within_it_stores_no_half(host, engine, slip):
    session = start(engine)

    async def later(db, receipt):
        pass

    slips = {"view": lambda _: session.view(), "execute": lambda _: session.execute(ROLL)}
    slips |= {word: lambda db, word=word: (db.execute(word), db.execute("nonsense")) for word in ("COMMIT", "ROLLBACK")}
    callback = later if slip == "async" else host.pay(1, slips.get(slip, lambda db: getattr(db, slip)()))
    with pytest.raises((delvelog.DelvelogError, sqlite3.Error, psycopg.Error)):
        session.execute(award(5), before_commit=callback)
    assert (session.seq, host.gp) == (0, 10)
    assert session.execute(award(5), before_commit=host.pay(1)).seq == 1 and host.gp == 9


def test_an_error_that_it_swallows_stores_both_or_neither(host, engine):
    def overdraw(db):
        with suppress(sqlite3.Error, psycopg.Error):
            db.execute(f"UPDATE {'' if host.is_postgres else 'OR ROLLBACK'} {host.prefix}wallets SET gp = -1")

    session = start(engine)
    with pytest.raises(delvelog.StoreError):
        session.execute(award(5), before_commit=host.pay(1, overdraw))
    with pytest.raises((delvelog.StoreError, psycopg.errors.InFailedSqlTransaction)):
        session.execute(award(5), before_commit=lambda db, receipt: (overdraw(db), host.pay(1)(db, receipt)))
    assert (session.seq, host.gp) == (0, 10)


def test_a_cursor_that_it_leaves_half_read_stops_no_later_write(host, engine):
    session, kept = start(engine), []
    table = f"{host.prefix}wallets, (SELECT 1 UNION SELECT 2 UNION SELECT 3) AS more"
    session.execute(ROLL, before_commit=lambda db, _: kept.append(db.execute(f"SELECT * FROM {table}")))
    host.sql(f"UPDATE {host.prefix}wallets SET gp = 9")
    assert session.execute(ROLL).seq == 2


def test_what_it_does_to_a_postgres_connection_ends_with_it(postgres_url):
    def look(db, _):
        seen.extend(db.execute("SELECT current_setting('synchronous_commit'), current_setting('search_path')"))

    def stream(db, _):
        next(rows := db.cursor().stream("SELECT generate_series(1, 10)"))
        raise ValueError(rows)

    seen, once = [], ["SELECT 1", "DEALLOCATE ALL"]
    with delvelog.open(postgres_url) as engine:
        session = start(engine)
        session.execute(ROLL, before_commit=look)
        session.execute(
            ROLL, before_commit=lambda db, _: db.execute("SET synchronous_commit = off; SET search_path = x")
        )
        session.execute(ROLL, before_commit=look)
        assert seen[0] == seen[1] and seen[0][0] != "off"
        session.execute(ROLL, before_commit=lambda db, _: db.execute(once.pop()))
        with pytest.raises(ValueError, match="generator"):
            session.execute(ROLL, before_commit=stream)
        assert session.execute(ROLL).seq == 5


def test_a_frozen_one_holds_up_no_reader_of_another_session(host, engine):
    friday, monday = start(engine), start(engine, "monday")
    inside, thaw = threading.Event(), threading.Event()
    monday.execute(ROLL)
    with ThreadPoolExecutor(1) as pool:
        frozen = pool.submit(friday.execute, ROLL, before_commit=lambda *_: (inside.set(), thaw.wait(60)))
        inside.wait(60)
        if host.is_postgres:  # SQLite has one writer at a time
            monday.execute(ROLL)
        last = monday.view().seq
        with closing(monday.follow(last - 1)) as follower:
            assert next(follower).seq == last == list(engine.feed())[-1].entry.seq and not frozen.done()
        thaw.set()
        assert frozen.result().seq == 1


def test_an_async_handle_takes_either_kind_of_function(host):
    async def main():
        async with aio.open(host.store) as engine:
            session, loop = await start(engine), asyncio.get_running_loop()

            async def pay(db, receipt, then=None):
                await asyncio.sleep(0)
                assert asyncio.get_running_loop() is loop
                host.pay(2)(db, receipt)
                if then:
                    await then()

            await session.execute(ROLL, before_commit=host.pay(1))
            await session.player().execute_all([ENTER], before_commit=pay)
            with pytest.raises(delvelog.InputError, match="its own session"):
                await session.execute(ROLL, before_commit=lambda *given: pay(*given, session.view))
            assert (await session.seq, host.gp) == (2, 7)

    asyncio.run(asyncio.wait_for(main(), 60))


@pytest.mark.parametrize("store", ["memory://", "eventsourcing://eventsourcing.popo"])
def test_a_store_that_has_no_connection_refuses_by_name(store):
    with delvelog.open(store) as engine, pytest.raises(delvelog.StoreError, match=r"(memory|popo).*before_commit"):
        start(engine).execute(ROLL, before_commit=print)


@pytest.mark.parametrize(("writers", "kills"), [(2, 1), pytest.param(16, 48, marks=pytest.mark.soak)])
def test_debits_match_purchases_through_kills_and_cut_commits(host, engine, writers, kills):
    sessions = [start(engine, f"s{number}") for number in range(3)]
    host.sql(f"INSERT INTO {host.prefix}wallets VALUES {', '.join(f'({each}, 1000000)' for each in range(4))}")
    chance, store, acknowledged, relay = random.Random(writers), host.store, set(), None
    with ExitStack() as stack:
        if host.is_postgres:
            port = int(store.rpartition(":")[2].partition("/")[0])
            relay = stack.enter_context(closing(Relay(port)))
            store = store.replace(f":{port}/", f":{relay.port}/") + "&sslmode=disable"

        def hire(number):
            words = [sys.executable, buyer.__file__, store, host.prefix, str(number * 100_000)]
            worker = stack.enter_context(subprocess.Popen(words, stdout=subprocess.PIPE))
            stack.callback(worker.kill)
            return worker

        workers = [hire(number) for number in range(writers)]
        for number in range(kills + writers):
            worker = workers.pop(chance.randrange(len(workers)))
            for _ in range(3):
                acknowledged.add(int(worker.stdout.readline()))
                if relay:
                    relay.commits_to_drop, relay.replies_to_drop = chance.randrange(2), chance.randrange(2)
            worker.kill()
            acknowledged.update(map(int, worker.stdout.read().split()))
            if number < kills:
                workers.append(hire(writers + number))
    for each in sessions:
        each.execute(ROLL)  # it waits for any commit of a killed worker
    bought = sorted((int(entry.request_id), entry.seq) for each in sessions for entry in each.log() if entry.request_id)
    assert sorted(host.sql(f"SELECT * FROM {host.prefix}debits")) == bought
    assert host.sql(f"SELECT sum(1000000 - gp) FROM {host.prefix}wallets WHERE id < 4") == [(len(bought),)]
    assert acknowledged <= {number for number, _ in bought} and all(verify(each).ok for each in sessions)

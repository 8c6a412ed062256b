"""Failovers, upgrades, outages and frozen workers, on real servers with their default settings."""

import asyncio
import logging
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import delvelog
from delvelog import aio
from delvelog.stores.backends.postgres import server
from delvelog.stores.urls import open_store
from tests.following.listeners import Listener
from tests.postgres import Postgres, table_at, url_of_both
from tests.read_models.models import Copy
from tests.sessions.games import ADVENTURE, ROLL, hero, start
from tests.stores.relay import Relay

WAITS_FOR_STANDBY = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


@pytest.fixture
def pair(postgres):
    with Postgres(postgres.binaries) as primary, Postgres(postgres.binaries, primary) as standby:
        yield primary, standby


def test_a_failover_to_a_standby_that_lagged_is_told_and_a_demoted_server_is_left(pair, caplog):
    primary, standby = pair
    with delvelog.open(url_of_both(primary, standby)) as engine:
        friday, monday = start(engine), start(engine, "monday")
        standby.wait_for(primary)

        with delvelog.open(standby.url("games")) as reader, caplog.at_level(logging.WARNING, "delvelog.following"):
            on_standby = Listener(reader.session("monday").follow())
            for count in (2, 3, 4):
                monday.execute(ROLL)
                on_standby.first(count)
            with pytest.raises(delvelog.StoreError, match="is a standby"):
                reader.session("monday").execute(ROLL)
        assert [record.name for record in caplog.records].count("delvelog.following") == 1

        standby.stop()
        friday.execute(ROLL)
        *_, saved = engine.feed()
        listeners = [Listener(engine.follow()), Listener(friday.follow())]
        listeners[0].first(6), listeners[1].first(2)
        primary.stop(), standby.start(), standby.promote(), primary.demote()
        assert monday.execute(ROLL).seq == 4 and friday.seq == 0
        assert {type(each.ending()) for each in listeners} == {delvelog.StoreWentBackError}
        with pytest.raises(delvelog.StoreWentBackError):
            next(engine.feed(saved.position))


def test_no_receipt_is_given_until_the_synchronous_standby_has_the_entry(pair):
    primary, standby = pair
    with delvelog.open(primary.url("games")) as engine, delvelog.open(primary.url("games")) as other:
        sessions = [start(engine, name) for name in ("cut", "cancelled")]
        primary.execute("ALTER SYSTEM SET synchronous_standby_names = '*'"), primary.execute("SELECT pg_reload_conf()")
        until(lambda: primary.execute("SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'"))
        standby.stop()
        with ThreadPoolExecutor() as pool:
            calls = []
            for session, end in zip(sessions, ("terminate", "cancel"), strict=True):
                before = set(primary.execute(WAITS_FOR_STANDBY))
                calls.append(pool.submit(session.execute, ROLL, request_id="m-1"))
                [(pid,)] = until(lambda before=before: set(primary.execute(WAITS_FOR_STANDBY)) - before)
                primary.execute(f"SELECT pg_{end}_backend({pid})")
                until(lambda session=session: other.session(session.name).seq == 1)
                until(lambda: len(primary.execute(WAITS_FOR_STANDBY)) == len(calls))
            calls.append(pool.submit(other.session("cut").execute, ROLL, request_id="m-1"))
            until(lambda: len(primary.execute(WAITS_FOR_STANDBY)) == 3)
            assert not any(call.done() for call in calls)
            standby.start()
            assert [call.result().seq for call in calls] == [1, 1, 1]


@pytest.mark.parametrize("restarted_at", [1, 40], ids=["among the rows", "in an old gap"])
def test_a_sequence_that_is_behind_its_table_is_moved_on_by_any_worker(postgres, postgres_url, restarted_at):
    table = table_at(postgres_url)
    schema, sequence = table.partition(".")[0], f"{table}_notification_id_seq"
    with delvelog.open(postgres_url) as engine:
        session = start(engine)
        postgres.execute(f"SELECT setval('{sequence}', 100)")
        session.execute(ROLL)
        *_, saved = engine.feed()
    postgres.execute(f"""
        CREATE ROLE {schema} LOGIN PASSWORD 'x'; GRANT USAGE ON SCHEMA {schema} TO {schema};
        GRANT USAGE ON {sequence} TO {schema}; GRANT SELECT, INSERT ON {table} TO {schema}""")
    with delvelog.open(postgres.url(schema, user=schema, password="x")) as engine:
        postgres.execute(f"ALTER SEQUENCE {sequence} RESTART {restarted_at}")
        assert [engine.session("friday").execute(ROLL).seq for _ in range(2)] == [2, 3]
        assert [item.entry.seq for item in engine.feed(saved.position)] == [2, 3]


@pytest.mark.parametrize("route", ["direct", "pgbouncer"])
def test_a_sequence_that_gives_twenty_positions_at_a_time_loses_a_reader_nothing(postgres, request, route):
    url = postgres.url(port=request.getfixturevalue(route) if route == "pgbouncer" else None)
    with delvelog.open(url) as one, delvelog.open(url) as two:
        postgres.execute(f"ALTER SEQUENCE {table_at(url)}_notification_id_seq CACHE 20")
        sessions, position = [start(one), start(two, "monday")], None
        for session in sessions * 4:
            seq = session.execute(ROLL).seq
            *_, item = one.feed(position)
            assert (item.session, item.entry.seq) == (session.name, seq)
            position = item.position


def attempts_while_down(monkeypatch):
    """Counts the times that a call runs out its patience."""
    gave_up, of = [], server.Setback.of
    monkeypatch.setattr(server, "PATIENCE", 1.0)
    monkeypatch.setattr(server, "Setback", type("Counted", (), {"of": lambda error: gave_up.append(1) or of(error)}))
    return gave_up


def test_callers_that_queue_behind_an_outage_do_not_each_wait_it_out(postgres, postgres_url, monkeypatch):
    async def call_at_once(count):
        async with aio.open(postgres_url) as engine:
            session = await engine.start("friday", ADVENTURE, [hero()])
            await session.view()
            postgres.stop()
            try:
                errors = await asyncio.gather(*(session.view() for _ in range(count)), return_exceptions=True)
            finally:
                postgres.start()
            assert (await session.execute(ROLL)).seq == 1
            return errors

    gave_up = attempts_while_down(monkeypatch)
    assert all("can't be reached" in str(error) for error in asyncio.run(call_at_once(12)))
    assert len(gave_up) <= 3


def test_a_server_that_stops_answering_is_given_up(postgres, postgres_url, monkeypatch):
    monkeypatch.setattr(server, "PATIENCE", 0.1)
    with delvelog.open(f"{postgres_url}&lock_timeout=0.1&application_name=unheard") as engine:
        session = start(engine)
        [(pid,)] = postgres.execute("SELECT pid FROM pg_stat_activity WHERE application_name = 'unheard'")
        subprocess.run(["kill", "-STOP", str(pid)], check=True)
        try:
            with pytest.raises(delvelog.StoreError, match="no answer"):
                session.execute(ROLL)
        finally:
            subprocess.run(["kill", "-CONT", str(pid)], check=True)
        assert session.execute(ROLL).seq == 1


@pytest.mark.soak
def test_a_restart_behind_pgbouncer_is_ridden_out_and_a_longer_outage_is_an_error(postgres, pgbouncer):
    with delvelog.open(postgres.url(port=pgbouncer)) as engine, ThreadPoolExecutor() as pool:
        session = start(engine)
        postgres.stop()
        call = pool.submit(session.execute, ROLL)
        time.sleep(1)
        postgres.start()
        assert call.result().seq == 1
        postgres.stop()
        try:
            assert "can't be reached" in str(pool.submit(session.execute, ROLL).exception(timeout=30))
        finally:
            postgres.start()


@pytest.mark.parametrize("loss", ["commits_to_drop", "replies_to_drop"])
def test_making_a_store_rides_out_a_cut_commit(postgres, relay, loss):
    setattr(relay, loss, 1)
    with delvelog.open(relay.url(postgres, f"cut_{loss}")) as engine:
        assert getattr(relay, loss) == 0 and start(engine).execute(ROLL).seq == 1


FROZEN_IMPORTER = """
import os, signal, sys
from delvelog.stores.backends.records import Write
from delvelog.stores.layout import Record
from delvelog.stores.urls import open_store

def records():
    for version in range(1, 3000):
        if version == 2500:
            print(flush=True)
            os.kill(os.getpid(), signal.SIGSTOP)
        yield Record("0" * 32, version, "other", b"x" * 100)

open_store(sys.argv[1])._records.write(Write([Record("0" * 32, 0, "other", b"")], bulk=records))
"""


def test_an_importer_that_freezes_holds_up_no_reader(postgres_url):
    with delvelog.open(postgres_url) as engine:
        session = start(engine)
        with subprocess.Popen(
            [sys.executable, "-c", FROZEN_IMPORTER, postgres_url], stdout=subprocess.PIPE
        ) as importer:
            importer.stdout.readline()
            try:
                session.execute(ROLL)
                assert not engine._store._records.writers() and len(list(engine.feed())) == 2
            finally:
                until(lambda: importer.send_signal(signal.SIGCONT) or importer.poll() is not None)
        assert importer.returncode == 0


def test_a_role_that_may_make_no_temporary_table_can_still_import(postgres):
    (
        postgres.execute("CREATE ROLE importer LOGIN PASSWORD 'x'"),
        postgres.execute("CREATE DATABASE strict OWNER importer"),
    )
    postgres.execute("REVOKE TEMPORARY ON DATABASE strict FROM PUBLIC, importer")
    with closing(open_store(postgres.url(user="importer", password="x", database="strict"))) as store:
        assert store.create("friday", [([b"line"] * 2500, {})]).length() == 2500


def test_a_long_write_holds_up_the_feed_but_no_sessions_follower(postgres, postgres_url):
    with delvelog.open(postgres_url) as engine, postgres.connect() as slow:
        session = start(engine)
        early = Listener(session.follow())
        early.first(1)
        slow.execute(f"BEGIN; INSERT INTO {table_at(postgres_url)} VALUES (gen_random_uuid(), 0, 'another', '')")
        for count in (2, 3):
            session.execute(ROLL)
            early.first(count)


def test_a_write_that_never_ends_is_logged_once_and_fails_an_update_by_name(postgres, postgres_url, caplog):
    with delvelog.open(f"{postgres_url}&lock_timeout=0.1") as engine, postgres.connect() as slow:
        session = start(engine)
        Listener(engine.follow()).first(1)
        slow.execute(f"BEGIN; INSERT INTO {table_at(postgres_url)} VALUES (gen_random_uuid(), 0, 'another', '')")
        session.execute(ROLL)
        with pytest.raises(delvelog.StoreError, match="held up by a write"):
            engine.update(Copy(postgres_url))
        until(lambda: caplog.records)
        assert ["held up by a write" in each.message for each in caplog.records] == [True]


def test_a_writer_that_stalls_in_the_middle_of_its_packet_is_ended(postgres, relay, monkeypatch):
    monkeypatch.setattr(server.Settings, "idle_timeout", 0.5)
    schema = f"stalled_{relay.port}"
    with delvelog.open(relay.url(postgres, schema)) as far, delvelog.open(postgres.url(schema)) as near:
        stalling, monday = start(far), start(near, "monday")
        stalling.execute(ROLL)
        listener = Listener(near.follow())
        with ThreadPoolExecutor() as pool:
            relay.tails_to_hold = 1
            call = pool.submit(stalling.execute, ROLL)
            until(near._store._records.writers)
            monday.execute(ROLL)
            assert {(item.session, item.entry.seq) for item in listener.first(5)[3:]} == {("monday", 1), ("friday", 2)}
            assert call.result().seq == 2


def test_a_page_of_many_erasable_sessions_takes_a_few_round_trips(postgres):
    with closing(Relay(postgres.port)) as relay, delvelog.open(relay.url(postgres, None)) as engine:
        for number in range(30):
            engine.start(str(number), ADVENTURE, [hero()], erasable=True).execute(ROLL, actor="ann")
        before = relay.round_trips
        assert [item.entry.actor for item in list(engine.feed())].count("ann") == 30
        assert relay.round_trips - before <= 10

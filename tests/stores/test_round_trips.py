"""What matters when PostgreSQL is far away, counted and not timed. Each holds behind PgBouncer too."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

import delvelog
from delvelog.replay import verify
from tests.postgres import table_at
from tests.scenes import WEST
from tests.sessions.games import ROLL, ring, start
from tests.stores.relay import Relay


@pytest.fixture(params=["direct", "pgbouncer"])
def port(request, postgres):
    return postgres.port if request.param == "direct" else request.getfixturevalue("pgbouncer")


def test_a_command_takes_two_round_trips_and_a_read_takes_one(postgres, port):
    with closing(Relay(port)) as relay, delvelog.open(relay.url(postgres, None)) as engine:
        session = start(engine)

        def trips(call):
            counts = []
            for number in range(8):
                before = relay.round_trips
                call(str(number))
                counts.append(relay.round_trips - before)
            return sorted(counts)[4]  # the first use of a statement prepares it

        assert trips(lambda key: session.execute(ROLL, request_id=key)) == 2
        assert trips(lambda key: engine.session("friday").execute(ring(), actor="dm", request_id=key)) == 2
        assert trips(lambda _: session.execute(ROLL)) == 2
        assert trips(lambda _: session.execute(WEST)) == 1  # refused
        assert trips(lambda _: session.player().view()) == 1


def test_a_commit_that_is_held_open_stops_only_its_own_session(postgres, port):
    url = postgres.url(port=port)
    with delvelog.open(url) as engine, postgres.connect() as holder, ThreadPoolExecutor(1) as pool:
        friday, monday = start(engine), start(engine, "monday")
        gate = f"{table_at(url)}_gate"
        holder.execute(f"""
            CREATE FUNCTION {gate}() RETURNS trigger AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END'
                LANGUAGE plpgsql;
            CREATE TRIGGER gate AFTER INSERT ON {table_at(url)} FOR EACH ROW
                WHEN (position('"held"' IN NEW.state) > 0) EXECUTE FUNCTION {gate}();
            SELECT pg_advisory_lock(1)""")
        held = pool.submit(friday.execute, ROLL, actor="held")
        while not holder.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount:
            assert not held.done()
        assert monday.execute(ROLL).accepted and start(engine, "sunday").execute(ROLL).accepted
        assert not held.done()
        holder.execute("SELECT pg_advisory_unlock(1)")
        assert held.result().seq == 1


def test_engines_race_behind_pgbouncer_and_leave_nothing_on_its_connections(postgres, pgbouncer):
    url = postgres.url(port=pgbouncer)

    def play(actor):
        with delvelog.open(url) as engine:
            return [engine.session("friday").execute(ROLL, actor=actor, request_id=str(n)).seq for n in range(15)]

    with delvelog.open(url) as engine, ThreadPoolExecutor(6) as pool:
        session = start(engine)
        followed = engine.follow()
        assert sorted(seq for seqs in pool.map(play, "abcdef") for seq in seqs) == list(range(1, 91))
        assert [next(followed).entry.seq for _ in range(91)] == list(range(91))
        assert verify(session).ok
    left = """SELECT current_setting('lock_timeout'), current_setting('enable_seqscan'),
        (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')"""
    with psycopg.connect(url.partition("?")[0], autocommit=True, prepare_threshold=None) as host:
        assert {host.execute(left).fetchone() for _ in range(6)} == {("0", "on", 0, 0)}

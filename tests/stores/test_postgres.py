import subprocess
import sys
import time
import tomllib
import traceback
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest
from packaging.requirements import Requirement

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores.urls import open_store
from tests.postgres import PASSWORD, free_port

FIRST = [([b"0"], {})]


def lines(stream):
    return [line for page in stream.read(0) for line in page]


def refusal(url):
    with pytest.raises(StoreError) as caught:
        open_store(url)
    return "".join(traceback.format_exception(caught.value))


@pytest.fixture
def schema():
    return f"test_{uuid.uuid4().hex}"


def test_a_socket_reaches_the_same_store_as_a_password_does(postgres, schema):
    with closing(open_store(postgres.url(schema))) as store:
        store.create("friday", FIRST)
    url = f"postgres://dm@/postgres?host={postgres.folder}&port={postgres.port}"
    with closing(open_store(url, {"schema": schema})) as store:
        assert store.names() == ["friday"]
    with closing(open_store(f"{url}&options=-csearch_path%3D{schema}")) as store:
        assert store.names() == ["friday"]


def test_schemas_are_separate_stores(postgres, schema):
    with closing(open_store(postgres.url())) as store, closing(open_store(postgres.url(schema))) as other:
        store.create("friday", FIRST)
        assert (store.names(), other.names()) == (["friday"], [])


def test_sslmode_is_kept(postgres, schema):
    url = postgres.url(schema) + "&sslmode=require&application_name=tls"
    assert "SSL" in refusal(url)
    key, certificate = postgres.data / "server.key", postgres.data / "server.crt"
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=127.0.0.1"
    postgres.run(*request.split(), "-keyout", key, "-out", certificate)
    postgres.execute("ALTER SYSTEM SET ssl = on")
    postgres.stop()
    postgres.start()
    with closing(open_store(f"{url}&sslmode=verify-full&sslrootcert={certificate}")) as store:
        store.create("friday", FIRST)
        query = "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'tls'"
        assert postgres.execute(query) == [(True,)]


def test_a_role_needs_no_right_to_create_or_delete(postgres, schema):
    open_store(postgres.url(schema)).close()
    password = "p@ss/w?rd%#"
    postgres.execute(f"""
        CREATE ROLE {schema} LOGIN PASSWORD '{password}';
        GRANT USAGE ON SCHEMA {schema} TO {schema};
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA {schema} TO {schema};
        GRANT SELECT, INSERT, UPDATE ON {schema}.delvelog_events TO {schema}""")
    with closing(open_store(postgres.url(schema, user=schema, password=quote(password, safe="")))) as store:
        store.create("friday", FIRST).append(1, [b"1"], "key")
        assert lines(store.stream("friday")) == [b"0", b"1"]


def test_workers_can_all_start_at_once(postgres_url):
    def start(worker):
        with closing(open_store(postgres_url)) as store:
            store.create(str(worker), FIRST)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(start, range(8)))
    with closing(open_store(postgres_url)) as store:
        assert sorted(store.names()) == list("01234567")


def test_a_failed_open_names_the_cause_and_no_password(postgres):
    guess = "hunter" + "2"
    for url, cause in [
        (postgres.url(password=guess), "password authentication failed"),
        (postgres.url().replace("/postgres?", "/nowhere?"), 'database "nowhere" does not exist'),
        (postgres.url(port=free_port()), "Connection refused"),
        (postgres.url() + "&colour=red", "URL can't be read"),
        (postgres.url(password=f"{guess}%zz"), "percent-encode"),
        (postgres.url(password=f"a@{guess}"), "percent-encode"),
        (postgres.url(password=f"{guess}/{guess}"), "percent-encode"),
        (postgres.url(password=f"12/{guess}"), "percent-encode"),
        (postgres.url("s" * 64), "at most 63"),
        (postgres.url("Friday"), "small letters"),
    ]:
        message = refusal(url)
        assert cause in message
        assert guess not in message and PASSWORD not in message


def test_a_locked_table_is_an_error_and_not_a_hang(postgres, schema):
    with closing(open_store(postgres.url(schema) + "&lock_timeout=0.1")) as store, postgres.connect() as other:
        stream = store.create("friday", FIRST)
        with other.transaction():
            other.execute(f"LOCK TABLE {schema}.delvelog_events IN EXCLUSIVE MODE")
            timeouts = (postgres.folder / "log").read_text().count("due to lock timeout")
            with pytest.raises(StoreError, match="lock timeout"):
                stream.append(1, [b"1"], None)
            assert (postgres.folder / "log").read_text().count("due to lock timeout") == timeouts + 1  # it waits once
        stream.append(1, [b"1"], None)


def test_a_restart_is_ridden_out_with_a_large_pool_of_dead_connections(postgres, schema):
    with closing(open_store(postgres.url(schema) + "&pool_size=12")) as store, ThreadPoolExecutor(12) as pool:
        streams = [store.create(str(number), FIRST) for number in range(12)]
        with postgres.connect() as other, other.transaction():
            other.execute(f"LOCK TABLE {schema}.delvelog_events IN EXCLUSIVE MODE")
            written = pool.map(lambda stream: stream.append(1, [b"1"], None), streams)
            while len(postgres.execute("SELECT pid FROM pg_locks WHERE NOT granted")) < 12:
                time.sleep(0.01)
        list(written)
        postgres.stop()
        postgres.start()
        streams[0].append(2, [b"2"], None)
        assert [stream.length() for stream in streams] == [3] + [2] * 11


@pytest.mark.parametrize("route", ["direct", "pgbouncer"])
@pytest.mark.parametrize(
    ("servers", "hosts", "used"), [("off", "", "on"), ("off", "off", "off"), ("remote_apply", "", "remote_apply")]
)
def test_a_commit_is_durable_unless_the_host_opts_out(postgres, schema, request, route, servers, hosts, used):
    open_store(postgres.url(schema)).close()
    postgres.execute(f"""
        ALTER TABLE {schema}.delvelog_events ADD synced text DEFAULT current_setting('synchronous_commit');
        ALTER DATABASE postgres SET synchronous_commit = {servers}""")
    try:
        url = postgres.url(schema, port=request.getfixturevalue(route) if route == "pgbouncer" else None)
        with closing(open_store(url, {"synchronous_commit": hosts} if hosts else {})) as store:
            store.create("friday", FIRST).append(1, [b"1"], "key")
    finally:
        postgres.execute("ALTER DATABASE postgres RESET synchronous_commit")
    assert postgres.execute(f"SELECT DISTINCT synced FROM {schema}.delvelog_events") == [(used,)]


@pytest.mark.parametrize(("encoding", "name"), [("SQL_ASCII", "games"), ("LATIN1", "games"), ("UTF8", "user")])
def test_any_encoding_works_and_so_does_a_schema_named_by_a_keyword(postgres, schema, encoding, name):
    postgres.execute(f"CREATE DATABASE {schema} ENCODING '{encoding}' TEMPLATE template0")
    with closing(open_store(postgres.url(name, database=schema))) as store:
        store.create("é 🎲", FIRST).append(1, ["é 🎲".encode()], "é 🎲")
        fed = store.feed_reader().next_page(100).lines
        assert [(each.session, each.line.decode()) for each in fed] == [("é 🎲", "0"), ("é 🎲", "é 🎲")]
        store.delete("é 🎲", "today", None, lambda _: ["é 🎲"])
        assert store.names() == []


def test_the_extra_asks_for_a_pool_that_the_recorder_can_import():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    extra = {each.name: each.specifier for each in map(Requirement, project["optional-dependencies"]["postgres"])}
    assert "3.2.8" not in extra["psycopg-pool"] and "3.3.0" in extra["psycopg-pool"]


@pytest.mark.soak
def test_an_open_store_reports_a_server_that_is_down_and_then_recovers(postgres, postgres_url):
    with closing(open_store(postgres_url)) as store:
        stream = store.create("friday", FIRST)
        postgres.stop()
        try:
            with pytest.raises(StoreError, match="can't be reached"):
                lines(stream)
            with pytest.raises(StoreError, match="unknown"):
                stream.append(1, [b"1"], None)
            time.sleep(20)  # long enough for a pool to back off
        finally:
            postgres.start()
        stream.append(1, [b"1"], None)


@pytest.mark.parametrize("lost", ["replies_to_drop", "commits_to_drop"])
def test_a_lost_commit_or_reply_stores_the_write_once(postgres, relay, schema, lost):
    with closing(open_store(relay.url(postgres, schema))) as store:
        setattr(relay, lost, 1)
        stream = store.create("friday", FIRST)
        assert getattr(relay, lost) == 0
        setattr(relay, lost, 1)
        stream.append(1, [b"1", b"2"], "key")
        assert getattr(relay, lost) == 0
        assert (lines(stream), store.names()) == ([b"0", b"1", b"2"], ["friday"])


def test_a_lost_reply_does_not_fail_a_long_import(postgres, relay, schema):
    with closing(open_store(relay.url(postgres, schema))) as store:
        relay.replies_to_drop = 1
        assert store.create("friday", [([b"line"] * 3000, {})]).length() == 3000
        assert relay.replies_to_drop == 0


def test_a_rival_with_the_same_bytes_is_not_taken_for_a_lost_reply(postgres, relay, schema):
    with closing(open_store(relay.url(postgres, schema))) as store, closing(open_store(postgres.url(schema))) as rival:
        stream = store.create("friday", FIRST)
        relay.commits_to_drop = 1
        relay.on_drop = lambda: rival.stream("friday").append(1, [b"same"], None)
        with pytest.raises(ConflictError):
            stream.append(1, [b"same"], None)


def test_a_program_can_end_without_closing_its_store(postgres_url):
    code = "import sys, delvelog; engine = delvelog.open(sys.argv[1]); engine.sessions()"
    done = subprocess.run([sys.executable, "-c", code, postgres_url], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_hosts_loggers_are_left_alone():
    code = "import logging, delvelog.stores.backends.postgres; assert logging.getLogger('psycopg.pool').level == 0"
    subprocess.run([sys.executable, "-c", code], check=True)

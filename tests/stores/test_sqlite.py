import os
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import delvelog
from delvelog.domain.base.errors import StoreError
from delvelog.stores.backends.sqlite import connections
from delvelog.stores.backends.sqlite.connections import LONGEST_WAL
from delvelog.stores.backends.sqlite.queue import queued
from delvelog.stores.urls import open_store
from tests.sessions.games import ROLL, start

FIRST = [([b"0"], {})]
PREAMBLE = """
import os, resource, sys, tempfile
import delvelog.stores.backends.sqlite
from delvelog.domain.base.errors import StoreError
from delvelog.stores.urls import open_store

def attempt(call):
    try:
        call()
    except StoreError as error:
        print(error)
"""


def run(script, path):
    done = subprocess.run([sys.executable, "-c", PREAMBLE + script, path], capture_output=True, text=True)
    assert not done.stderr
    return done.stdout.splitlines()


@pytest.fixture
def path(tmp_path):
    with closing(open_store(tmp_path / "campaign.db")) as store:
        store.create("friday", FIRST)
    return tmp_path / "campaign.db"


@pytest.mark.parametrize("name", ["what?.db", "#1.db", "a:memory:.db", "100%25.db", "café night.db", "file:x"])
def test_a_path_is_only_a_path(tmp_path, name):
    with closing(open_store(str(tmp_path / name))) as store:
        store.create("friday", FIRST)
    assert os.listdir(tmp_path) == [name]


def test_workers_can_all_start_at_once(tmp_path):
    def start(worker):
        with closing(open_store(tmp_path / f"{worker // 8}.db")) as store:
            return store.create(str(worker), FIRST).length()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(start, range(80))) == [1] * 80


def test_a_foreign_file_is_refused_and_untouched(tmp_path):
    (tmp_path / "notes.txt").write_text("The ogre is called Dave.\n" * 50)
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.execute("CREATE TABLE stored_events (id)")
    for name, cause in [("notes.txt", "not a database"), ("shop.db", "another program's database")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=f"{name}.*{cause}"):
            open_store(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
    assert sorted(os.listdir(tmp_path)) == ["notes.txt", "shop.db"]


def test_a_folder_or_a_missing_folder_is_named(tmp_path):
    with pytest.raises(StoreError, match="is a folder"):
        open_store(tmp_path)
    with pytest.raises(StoreError, match="there is no folder"):
        open_store(tmp_path / "nowhere" / "campaign.db")


def test_a_later_layout_is_refused_by_name(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version=2")
    with pytest.raises(StoreError, match="layout 2, from a later release"):
        open_store(path)


def test_a_locked_file_can_be_read_and_a_write_gives_up(path):
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with closing(open_store(path, {"lock_timeout": "0.05"})) as store:
            stream = store.stream("friday")
            with pytest.raises(StoreError, match="locked by another program"):
                stream.append(1, [b"1"], None)
            other.rollback()
            stream.append(1, [b"1"], None)


def test_writers_that_wait_go_in_the_order_of_their_coming(path):
    def waiting():
        return sum(thread.name == "delvelog-queue" for thread in threading.enumerate())

    def create(name):
        with closing(open_store(path)) as store:
            store.create(name, FIRST)

    with closing(sqlite3.connect(path)) as other, ThreadPoolExecutor(5) as pool:
        other.execute("BEGIN IMMEDIATE")
        with queued(f"{path}-wal", 5) as is_first:
            assert is_first
            while waiting():
                time.sleep(0.001)
            for number in range(5):
                created = pool.submit(create, str(number))
                while waiting() <= number and not created.done():
                    time.sleep(0.001)
                time.sleep(0.05)  # from its thread's start to its place in the kernel's queue
            other.rollback()
    with closing(open_store(path)) as store:
        assert store.names() == ["friday", *"01234"]


def test_a_frozen_writer_at_the_head_of_the_queue_is_passed(path):
    with closing(sqlite3.connect(path, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        with closing(open_store(path, {"lock_timeout": "0.5"})) as store, ThreadPoolExecutor(1) as pool:
            with queued(f"{path}-wal", 5) as is_first, queued(f"{path}-wal", 5) as is_still_first:
                assert is_first and is_still_first
                threading.Timer(0.05, other.rollback).start()
                pool.submit(store.stream("friday").append, 1, [b"1"], None).result()
            assert store.stream("friday").length() == 2


def test_commits_reach_the_disk_itself_and_no_checkpoint_is_left_to_chance(path):
    with closing(open_store(path)) as store:
        pragmas = ("synchronous", "fullfsync", "wal_autocheckpoint")
        assert [store._records._file.fetch(f"PRAGMA {each}") for each in pragmas] == [[(2,)], [(1,)], [(0,)]]
        stream, sizes = store.stream("friday"), []
        for seq in range(1, 40):
            stream.append(seq, [b"x" * (LONGEST_WAL // 8)], None)
            sizes.append(os.path.getsize(f"{path}-wal"))
        assert max(sizes) < 1.5 * LONGEST_WAL


def test_no_writer_can_commit_during_a_checkpoint(path, monkeypatch):
    """That race is SQLite's WAL-reset bug."""
    connect, outcomes = connections.connect, []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(path, timeout=0)) as rival:
                try:
                    outcomes.append(rival.execute("BEGIN IMMEDIATE"))
                except sqlite3.OperationalError as error:
                    outcomes.append(str(error))

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(try_to_write)
        return connection

    monkeypatch.setattr(connections, "connect", traced)
    with closing(open_store(path)) as store:
        store.stream("friday").append(1, [b"x" * LONGEST_WAL], None)
    assert outcomes == ["database is locked"]


def test_salvage_gives_the_entries_before_zeroed_pages(tmp_path):
    played = start(delvelog.open("memory://"))
    for number in range(2_600):
        played.execute(ROLL, actor=f"<{number + 1}>")
    with delvelog.open(path := tmp_path / "campaign.db") as engine:
        engine.import_log(played, "friday")
    whole = bytearray(path.read_bytes())
    page = whole.rindex(b"<2300>") // 4096 * 4096
    whole[page : page + 10 * 4096] = bytes(10 * 4096)
    path.write_bytes(whole)
    with delvelog.open(path) as engine:
        with pytest.raises(delvelog.DamagedLogError, match="can't be read"):
            list(engine.session("friday").log())
        saved = delvelog.open("memory://").import_log(engine.session("friday"), "saved", salvage=True)
    assert 2_200 < saved.session.seq < 2_300 and "is damaged" in saved.left[0]
    assert list(saved.session.log()) == list(played.log())[: saved.session.seq + 1]


@pytest.mark.parametrize("folder_mode", [0o777, 0o555])
def test_a_read_only_file_says_so(path, folder_mode):
    script = """
if os.geteuid() == 0:
    os.setuid(65534)
attempt(lambda: open_store(sys.argv[1]).stream("friday").append(1, [b"1"], None))
"""
    with tempfile.TemporaryDirectory() as folder:  # where any user can look
        copy = Path(folder, "archive.db")
        copy.write_bytes(path.read_bytes())
        copy.chmod(0o444)
        Path(folder).chmod(folder_mode)
        [message] = run(script, copy)
    assert "archive.db" in message and "read-only" in message


def test_a_full_disk_fails_the_write_and_loses_nothing(path):
    script = """
store = open_store(sys.argv[1])
stream = store.stream("friday")
_, most = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, most))
attempt(lambda: stream.append(1, [b"x" * 60_000] * 3, "key"))
attempt(lambda: store.create("long", [([os.urandom(10_000_000)], {})]))
resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
stream.append(1, [b"1"], "key")
print(list(stream.read(0)), store.names())
"""
    append, create, after = run(script, path)
    assert "disk" in append and "temporary folder" in create
    assert after == "[[b'0', b'1']] ['friday']"


def test_an_import_killed_within_its_transaction_leaves_nothing(path):
    script = """
from delvelog.stores.store import Stream
page_records = Stream.page_records
def then_die(self, seq, *page):
    yield from page_records(self, seq, *page)
    if seq == 4000:
        print("written", flush=True)
        os.kill(os.getpid(), 9)
Stream.page_records = then_die
open_store(sys.argv[1]).create("long", [([b"x" * 1000] * 1000, {})] * 5)
"""
    assert run(script, path) == ["written"]
    with closing(open_store(path)) as store:
        assert (store.names(), len(store.feed_reader().next_page(100).lines)) == (["friday"], 1)
        store.create("long", FIRST)


def test_an_import_does_not_hold_the_log_in_memory(durable_store):
    with closing(open_store(durable_store)) as store:
        tracemalloc.start()
        store.create("long", (([os.urandom(4000) for _ in range(100)], {}) for _ in range(100)))
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 25_000_000  # of 40 MB

"""What hosts, backups and disks do to a SQLite file."""

import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

import delvelog
from delvelog.replay import verify
from delvelog.stores.urls import open_store
from tests.read_models.models import Copy
from tests.sessions.games import ADVENTURE, ROLL, hero, start


@pytest.fixture
def path(tmp_path):
    return tmp_path / "campaign.db"


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def back_up(path):
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(f"{path}.bak")) as copy:
        source.backup(copy)
    return f"{path}.bak"


def on_disk(path):
    return subprocess.run(["cat", path, f"{path}-wal"], capture_output=True).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has locks that belong to a descriptor")
def test_a_copy_of_the_files_leaves_them_locked(path, tmp_path_factory):
    """Whoever gets these locks clears the write-ahead log away."""
    script = """
import fcntl, sys
for suffix, length, start in [("", 510, 0x40000002), ("-shm", 1, 128)]:
    try:
        fcntl.lockf(open(sys.argv[1] + suffix, "r+b"), fcntl.LOCK_EX | fcntl.LOCK_NB, length, start)
    except BlockingIOError:
        print("held")
"""
    with delvelog.open(path) as engine:
        start(engine)
        delvelog.open(path).close()
        shutil.copytree(path.parent, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True)
        assert subprocess.run([sys.executable, "-c", script, path], capture_output=True).stdout.split() == [b"held"] * 2
    assert os.listdir(path.parent) == [path.name]


def test_engines_that_come_and_go_leave_no_descriptors(path):
    def after(engines):
        for _ in range(engines):
            delvelog.open(path).close()
        return len(os.listdir("/dev/fd"))

    with delvelog.open(path):
        assert after(3) >= after(20)


def test_no_receipt_is_given_once_a_backup_is_copied_over_the_file(path):
    with delvelog.open(path) as engine:
        session = start(engine)
        backup = back_up(path)
        session.execute_all([ROLL] * 300)
        sql(path, "PRAGMA wal_checkpoint(TRUNCATE)"), session.execute(ROLL)
        subprocess.run(["cp", backup, path], check=True)
        with pytest.raises(delvelog.StoreError):
            session.execute(ROLL)


def test_an_engine_whose_shared_memory_was_removed_overwrites_no_others_entries(path):
    roll = {"command_type": "roll_dice", "expression": "1d6"}
    script = f"import delvelog, sys; delvelog.open(sys.argv[1]).session('friday').execute({roll}, actor='bo')"
    with delvelog.open(path) as engine:
        session = start(engine)
        os.remove(f"{path}-shm")
        subprocess.run([sys.executable, "-c", script, path], check=True)
        with pytest.raises(delvelog.StoreError, match="-shm"):
            session.execute(ROLL)
    with delvelog.open(path) as engine:
        assert [each.actor for each in engine.session("friday").log(0)] == ["bo"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has locks that belong to a descriptor")
@pytest.mark.parametrize("rename", [os.link, os.rename])
def test_a_file_in_use_is_not_opened_under_a_second_name(path, rename):
    with delvelog.open(path) as engine:
        start(engine).execute(ROLL)
        rename(path, other := path.with_name("other.db"))
        with pytest.raises(delvelog.StoreError, match="another name"):
            delvelog.open(other)
    with delvelog.open(other) as engine:
        assert engine.session("friday").seq == 1


def test_no_archive_is_written_where_sqlite_would_remove_it(path):
    with delvelog.open(path) as engine:
        start(engine)
        with pytest.raises(delvelog.InputError, match="SQLite database"):
            engine.archive("friday", f"{path}-journal")
        assert engine.sessions() == ["friday"]


@pytest.mark.parametrize("record", ["x''", "x'71'", "CAST('2' AS BLOB)"])
def test_a_damaged_record_of_a_request_gives_no_other_entrys_receipt(path, record):
    with delvelog.open(path) as engine:
        session = start(engine)
        session.execute(ROLL, request_id="m"), session.execute(ROLL)
        sql(path, f"UPDATE stored_events SET state = {record} WHERE topic = 'delvelog.request'")
        with pytest.raises(delvelog.DamagedLogError):
            session.execute(ROLL, request_id="m")


def test_a_restore_during_a_long_reading_is_told(path):
    with delvelog.open(path) as engine:
        session = start(engine)
        backup = back_up(path)
        session.execute_all([ROLL] * 1_000)
        next(entries := session.log())
        with closing(sqlite3.connect(backup)) as source, closing(sqlite3.connect(path)) as live:
            source.backup(live)
        with pytest.raises(delvelog.StoreWentBackError):
            list(entries)


def test_a_store_in_use_is_not_read_as_a_document(path):
    with delvelog.open(path):
        for read in (verify, delvelog.load_adventure):
            with pytest.raises(delvelog.InputError, match="SQLite store"):
                read(path)


def test_play_goes_on_in_a_backup_that_took_the_files_place(path):
    with delvelog.open(path) as engine:
        session = start(engine)
        backup = back_up(path)
        session.execute(ROLL)
        os.replace(backup, path)
        for suffix in ("-wal", "-shm"):
            os.remove(f"{path}{suffix}")
        assert (session.seq, session.execute(ROLL, actor="after").seq) == (0, 1)
    with delvelog.open(path) as engine:
        assert [entry.actor for entry in engine.session("friday").log()] == [None, "after"]


@pytest.mark.parametrize("is_used", [True, False])
def test_a_moved_file_takes_its_commits_with_it_and_leaves_none_to_its_successor(path, is_used):
    with delvelog.open(path) as engine:
        session = start(engine)
        backup = back_up(path)
        session.execute(ROLL)
        os.replace(path, moved := f"{path}.old")
        os.replace(backup, path)
        if is_used:
            with pytest.raises(delvelog.StoreError, match="moved or replaced"):
                session.execute(ROLL)
    for each, seq in [(path, 0), (moved, 1)]:
        with delvelog.open(each) as engine:
            assert engine.session("friday").seq == seq


@pytest.mark.parametrize("suffixes", [["-wal"], ["", "-wal", "-shm"]])
def test_a_removed_file_gives_no_receipt(path, suffixes):
    with delvelog.open(path) as engine:
        session = start(engine)
        for suffix in suffixes:
            os.remove(f"{path}{suffix}")
        with pytest.raises(delvelog.StoreError, match="removed while in use"):
            session.execute(ROLL)


@pytest.mark.parametrize("sessions", [[], ["friday"]])
def test_a_store_restored_from_a_dump_opens(path, sessions):
    with delvelog.open(path) as engine:
        for name in sessions:
            start(engine, name)
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(f"{path}.new")) as copy:
        copy.executescript("\n".join([*source.iterdump(), "CREATE TABLE wallets (gp);"]))
    with delvelog.open(f"{path}.new") as engine:
        assert engine.sessions() == sessions and start(engine, "monday").execute(ROLL).accepted


def test_an_erasure_waits_for_no_reader_and_clears_the_log_once_it_is_gone(path):
    with delvelog.open(path, settings={"lock_timeout": "600"}) as engine, closing(sqlite3.connect(path)) as reader:
        session = start(engine, erasable=True)
        session.execute({"command_type": "record_note", "text": "Ann lives in Leeds"}, actor="ann")
        reader.executescript("BEGIN; SELECT count(*) FROM stored_events")
        assert session.erase(actor="ann") == (1,) and session.execute(ROLL).accepted
        assert b"Leeds" in on_disk(path)
        reader.rollback()
        give_up = time.monotonic() + 30
        while b"Leeds" in on_disk(path):
            assert time.monotonic() < give_up
            time.sleep(0.05)


def test_what_a_reader_kept_from_an_engine_that_closed_is_cleared_by_another(path, caplog):
    with delvelog.open(path) as engine:
        start(engine), start(engine, "monday").execute({"command_type": "record_note", "text": "SECRET"})
    with delvelog.open(path) as service:
        with closing(sqlite3.connect(path, isolation_level=None)) as reader:
            reader.execute("BEGIN"), reader.execute("SELECT count(*) FROM stored_events").fetchall()
            with delvelog.open(path) as engine:
                engine.delete("monday")
        assert b"SECRET" in on_disk(path) and "is being read" in caplog.text
        with delvelog.open(path) as engine:
            engine.session("friday").execute(ROLL)
        assert b"SECRET" not in on_disk(path) and service.session("friday").seq == 1


def test_a_read_models_table_leaves_no_erased_text_in_the_files(path):
    with delvelog.open(path) as engine:
        session, model = engine.start("friday", ADVENTURE, [hero()], erasable=True), Copy(path)
        session.execute({"command_type": "record_note", "text": "SECRET"}, actor="ann")
        engine.update(model), session.erase(actor="ann")
        assert b"SECRET" in on_disk(path)
        engine.update(model)
        assert b"SECRET" not in on_disk(path)


def test_deleted_space_is_used_again_and_no_neighbour_leaves_a_copy(path):
    chance, written, alive = random.Random(1), 0, []
    with closing(open_store(path)) as store:
        for number in range(24):
            alive.append(store.create(f"s{number}", [([b"0"], {})]))
            for _ in range(25):
                stream = chance.choice(alive)
                lines = [b"." * 80 + b"<%b>" % stream.name.encode() * chance.randrange(5, 100) for _ in range(4)]
                stream.append(stream.length(), lines, None)
                written += sum(map(len, lines))
            if len(alive) > 3:
                store.delete(alive.pop(chance.randrange(2)).name, "today", None, lambda _: [])
                assert {each.decode() for each in re.findall(rb"<(s\d+)>", on_disk(path))} <= set(store.names())
        assert all(line.count(b"\0") == 0 for each in alive for page in each.read(0) for line in page)
    assert os.path.getsize(path) < 0.7 * written and sql(path, "PRAGMA integrity_check") == [("ok",)]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    with delvelog.open(path := tmp_path_factory.mktemp("whole") / "campaign.db") as engine:
        played = start(delvelog.open("memory://"), erasable=True)
        for _ in range(120):
            played.execute(ROLL, actor="ann")
        session = engine.import_log(played, "friday").session
        for _ in range(60):
            session.execute(ROLL, actor="ann")
        entries = list(session.log())
    return path.read_bytes(), entries


@pytest.mark.parametrize("state", ["x''", "CAST('fridaz' AS BLOB)"])
@pytest.mark.parametrize("topic", ["name", "label", "session"])
def test_a_damaged_name_hides_no_session_from_an_erasure(path, whole, topic, state):
    path.write_bytes(whole[0])
    sql(path, f"UPDATE stored_events SET state={state} WHERE topic='delvelog.{topic}' AND originator_version=0")
    with delvelog.open(path) as engine:
        assert list(engine.erase(actor="ann").erased) == ["friday"]


def test_a_name_that_is_lost_altogether_is_reported(path, whole):
    path.write_bytes(whole[0])
    sql(path, "UPDATE stored_events SET state=x'' WHERE topic IN ('delvelog.name', 'delvelog.label')")
    with delvelog.open(path) as engine, pytest.raises(delvelog.DamagedLogError, match="lost a name"):
        engine.erase(actor="ann")


@pytest.mark.parametrize("seq", [0, -1])
@pytest.mark.parametrize("offset", [-10, 4], ids=["stream", "topic"])
def test_the_feed_reports_an_entry_whose_row_is_garbled(path, whole, seq, offset):
    at = whole[0].index(b'delvelog.entry{"hash":"%b"' % whole[1][seq].hash.encode()) + offset
    path.write_bytes(whole[0][:at] + b"x" + whole[0][at + 1 :])
    with delvelog.open(path) as engine, pytest.raises(delvelog.DamagedLogError, match="lost its name"):
        list(engine.feed())


@pytest.mark.parametrize("flips", [60, pytest.param(3_000, marks=pytest.mark.soak)])
def test_a_flipped_bit_gives_one_of_our_errors_or_true_entries(tmp_path, whole, flips):
    chance = random.Random(flips)
    # Rows' headers and keys lie just before their topics.
    entries = [found.start() for found in re.finditer(rb"delvelog\.(entry|values)", whole[0])]
    others = [found.start() for found in re.finditer(rb"delvelog\.(?!entry|values)", whole[0])]
    readings = [
        lambda engine: [item.entry for item in engine.feed()],
        lambda engine: list(engine.session("friday").log()),
        lambda engine: [engine.find(), engine.sessions(), engine.deleted()][:0],
        lambda engine: [engine.session("friday").execute(ROLL, request_id="r")][:0],
    ]
    for _ in range(flips):
        data = bytearray(whole[0])
        data[chance.choice(chance.choice([entries, others])) + chance.randrange(-45, 25)] ^= 1 << chance.randrange(8)
        (path := tmp_path / "flipped.db").write_bytes(data)
        with delvelog.open(path) as engine:
            for read in readings:
                try:
                    hashes = [entry.hash for entry in read(engine)]
                except delvelog.DelvelogError:
                    continue
                assert hashes == [entry.hash for entry in whole[1][: len(hashes)]]


@pytest.mark.parametrize("lost", [100, 4096, 4096 * 3 + 7, 4096 * 9])
def test_a_file_cut_short_is_salvaged(path, whole, lost):
    path.write_bytes(whole[0][:-lost])
    with delvelog.open(path) as engine:
        saved = delvelog.open("memory://").import_log(engine.session("friday"), "saved", salvage=True)
        if lost >= 4096:  # SQLite fills a part of a page with zeros
            with pytest.raises(delvelog.DamagedLogError):
                start(engine, "monday")
    entries = list(saved.session.log())
    assert len(entries) > 120 and entries == whole[1][: len(entries)] and (saved.left or entries == whole[1])


@pytest.mark.parametrize("is_log_gone", [False, True])
def test_a_reader_that_looks_between_the_steps_of_a_restore_goes_on_in_the_backup(tmp_path, monkeypatch, is_log_gone):
    path, backup = tmp_path / "campaign.db", tmp_path / "backup.db"
    with delvelog.open(backup) as other:
        start(other, "monday")

    def remove_log(_):
        for suffix in ("-wal", "-shm"):
            path.with_name(path.name + suffix).unlink(missing_ok=True)

    with delvelog.open(path) as engine:
        start(engine)
        backup.replace(path)
        if is_log_gone:
            os.remove(f"{path}-wal")
        monkeypatch.setattr("time.sleep", remove_log)
        assert engine.sessions() == ["monday"]

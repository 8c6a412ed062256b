import subprocess
import sys
from contextlib import closing, suppress

import pytest
from eventsourcing.persistence import IntegrityError, OperationalError
from eventsourcing.popo import POPOApplicationRecorder

from delvelog.domain.base.errors import StoreError
from delvelog.stores.urls import open_store

POPO = "eventsourcing://eventsourcing.popo"
ALCHEMY = "eventsourcing://eventsourcing_sqlalchemy"
insert = POPOApplicationRecorder.insert_events


def one_at_a_time(recorder, events):
    for event in events:
        insert(recorder, [event])


def one_stream_only(recorder, events):
    if len({event.originator_id for event in events}) > 1:
        raise NotImplementedError("one stream at a time")
    insert(recorder, events)


@pytest.mark.parametrize(
    ("method", "flaw", "cause"),
    [
        ("insert_events", one_at_a_time, "all or nothing"),
        ("insert_events", one_stream_only, "one stream at a time"),
        ("insert_events", lambda *_: None, "exactly one record"),
        ("_assert_uniqueness", lambda *_: None, "two writers take the same place"),
        ("select_notifications", lambda *_: [], "the feed"),
    ],
)
def test_a_module_that_cannot_keep_a_promise_says_so_at_open(monkeypatch, method, flaw, cause):
    monkeypatch.setattr(POPOApplicationRecorder, method, flaw)
    with pytest.raises(StoreError, match=cause):
        open_store(POPO)


def test_a_write_that_is_stored_and_then_reported_failed_has_succeeded(monkeypatch):
    def lose_the_reply(recorder, events):
        with suppress(IntegrityError):
            insert(recorder, events)
        raise OperationalError("connection lost")

    stream = open_store(POPO).create("friday", [([b"0"], {})])
    monkeypatch.setattr(POPOApplicationRecorder, "insert_events", lose_the_reply)
    stream.append(1, [b"1"], None)
    with pytest.raises(StoreError, match="connection lost"):
        stream.append(1, [b"1"], None)


def test_an_error_holds_no_password_and_no_entry(monkeypatch):
    def fail(*_):
        raise OperationalError("no way into db://dm:mellon@host with xyzzy\n[parameters: the trap is in the chest]")

    monkeypatch.setattr(POPOApplicationRecorder, "insert_events", fail)
    with pytest.raises(StoreError, match=r"no way into db://dm:\*\*\*@host with \*\*\*\. This module[^:]*$"):
        open_store(POPO, {"MY_URL": "db://dm:mellon@host", "MY_PASSWORD": "xyzzy"})


def test_the_hosts_environment_is_ignored(monkeypatch, tmp_path):
    monkeypatch.setenv("PERSISTENCE_MODULE", "eventsourcing.postgres")
    monkeypatch.setenv("DELVELOG_SQLITE_DBNAME", str(tmp_path / "host.db"))
    with closing(open_store("eventsourcing://eventsourcing.sqlite", {"SQLITE_DBNAME": str(tmp_path / "ours.db")})):
        assert not (tmp_path / "host.db").exists()


@pytest.mark.parametrize(
    ("target", "settings", "cause"),
    [
        ("eventsourcing://no_such_module", {}, "no_such_module"),
        ("eventsourcing://", {}, "name a persistence module"),
        (ALCHEMY, {}, "with these settings"),
        (POPO, {"CIPHER_KEY": "key"}, "don't encrypt"),
        (ALCHEMY, {"SQLALCHEMY_URL": "mysql+pymysql://dm:mellon@/db"}, "no order of commits on mysql[^@]*$"),
        ("mysql://dm:mellon@localhost/db", {}, r"^mysql:// is no kind of store[^@]*$"),
        ("memory://", {"schema": "x"}, "no setting 'schema'"),
        ("campaign.db", {"lock_timeout": "soon"}, "lock_timeout must be a number"),
        ("", {}, "no path"),
    ],
)
def test_an_unusable_target_names_the_cause(target, settings, cause):
    with pytest.raises(StoreError, match=cause):
        open_store(target, settings)


def test_no_backend_is_imported_until_it_is_opened():
    code = "import sys, delvelog.stores.urls; assert not {'eventsourcing', 'psycopg', 'sqlite3'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

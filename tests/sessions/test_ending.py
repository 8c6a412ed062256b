"""Deleting and archiving."""

import json
import random
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

import delvelog
from delvelog.cli import app
from delvelog.replay import rebuild, verify
from delvelog.sessions import snapshots
from delvelog.stores import files
from tests.postgres import table_at
from tests.scenes import WEST, hero
from tests.sessions.games import ADVENTURE, BATCH, ROLL, ring, start, xp
from tests.sessions.test_durability import sizes
from tests.stores.relay import Relay


def names(found):
    return [each.name for each in found]


def test_only_a_tombstone_is_left_and_the_other_sessions_play_on(any_store):
    with delvelog.open(any_store) as engine:
        friday, monday = start(engine), start(engine, "monday")
        friday.execute(ring(), request_id="m-1")
        fork, head, feed = engine.fork(friday, "fork"), friday.head, list(engine.feed())
        tombstone = engine.delete("friday")
        assert (engine.deleted(), tombstone.name, tombstone.head, tombstone.seq) == ([tombstone], "friday", head, BATCH)
        assert engine.sessions() == names(engine.find()) == ["monday", "fork"]
        assert list(engine.feed()) == [item for item in feed if item.session != "friday"]
        monday.execute(ROLL)
        assert [item.session for item in engine.feed(feed[-1].position)] == ["monday"]
        assert (xp(fork), verify(fork).ok) == (1, True)
        for reuse in (lambda: start(engine), lambda: engine.fork(monday, "friday")):
            with pytest.raises(delvelog.SessionExistsError, match="never uses a name again"):
                reuse()


USES = {
    "execute": lambda session: session.execute(ROLL),
    "retry": lambda session: session.execute(ring(), request_id="m-1"),
    "refusal": lambda session: session.player().execute(ROLL),
    "view": lambda session: session.view(),
    "view at": lambda session: session.view(1),
    "seq": lambda session: session.seq,
    "log": lambda session: list(session.log()),
    "log after": lambda session: list(session.log(1)),
    "log after the end": lambda session: list(session.log(BATCH + 5)),
    "seat's log": lambda session: list(session.player().log(BATCH)),
    "project": lambda session: session.project("party"),
    "why": lambda session: session.why("entry", 1),
    "options": lambda session: session.options(),
    "refusals": lambda session: list(session.refusals()),
    "follow": lambda session: next(session.follow(BATCH)),
    "verify": verify,
}


def test_every_handle_of_another_worker_raises(durable_store):
    with delvelog.open(durable_store) as engine, delvelog.open(durable_store, record_refusals=True) as other:
        unaware = []
        for name, use in USES.items():
            start(engine, name).execute(ring(), request_id="m-1")
            session = other.session(name)
            session.project("party"), session.why("entry", 1)
            engine.delete(name)
            with suppress(delvelog.SessionNotFoundError):
                use(session)
                unaware.append(name)
        assert unaware == []
        for again in (
            engine.session,
            other.session,
            engine.delete,
            other.delete,
            lambda name: engine.fork(name, "fork"),
        ):
            with pytest.raises(delvelog.SessionNotFoundError, match="was deleted"):
                again("view")


def test_nothing_that_a_session_held_stays_in_the_store(durable_store, request, monkeypatch):
    def stored():
        if durable_store.startswith("postgres"):
            rows = request.getfixturevalue("postgres").execute(f"SELECT state FROM {table_at(durable_store)}")
            return b"".join(state for (state,) in rows)
        return b"".join(file.read_bytes() for file in Path(durable_store).parent.iterdir())

    monkeypatch.setattr(snapshots, "CLOSEST", 2)
    monkeypatch.setattr(snapshots, "BYTES_AN_ENTRY", 10**6)
    with delvelog.open(durable_store, record_refusals=True) as engine:
        for erasable in (False, True):
            marks = {"labels": {"guild": "GONE"}, "campaign_id": "GONE", "erasable": erasable}
            session = engine.start(str(erasable), ADVENTURE, [hero(name="GONE")], **marks)
            neighbour = start(engine, f"beside {erasable}")
            for number in range(40):
                session.execute({"command_type": "add_journal_entry", "text": "GONE"}, request_id=f"GONE {number}")
                session.execute(WEST, actor="GONE")
                neighbour.execute(ROLL, actor="KEPT")
            assert b"GONE" in stored()
            engine.delete(session.name)
            assert b"GONE" not in stored() and b"KEPT" in stored()


def test_an_archive_is_the_whole_session(any_store, tmp_path):
    with delvelog.open(any_store) as engine:
        session, file = start(engine), tmp_path / "friday.jsonl"
        session.export(file)  # an earlier export may be replaced
        session.execute(ring())
        view = session.view()
        tombstone = engine.archive("friday", file)
        assert verify(file, head=tombstone.head).ok and engine.sessions() == []
        assert engine.import_log(file, "restored").session.view() == view


def test_an_archive_that_fails_deletes_nothing(durable_store, tmp_path, monkeypatch):
    file = tmp_path / "friday.jsonl"
    with delvelog.open(durable_store) as engine:
        session = start(engine)
        start(engine, "monday").export(others := tmp_path / "monday.jsonl")
        with pytest.raises(delvelog.InputError, match="would be lost"):
            engine.archive("friday", others)
        with pytest.raises(delvelog.DelvelogError, match="nowhere"):
            engine.archive("friday", tmp_path / "nowhere" / "friday.jsonl")

        monkeypatch.setattr(files, "_sync_folder", lambda _: session.execute(ROLL))
        with pytest.raises(delvelog.ConflictError, match="has moved on"):
            engine.archive("friday", file)
        monkeypatch.setattr(files, "_sync_folder", lambda _: file.write_bytes(file.read_bytes()[:-150]))
        with pytest.raises(delvelog.DamagedLogError):
            engine.archive("friday", file)
        assert (engine.deleted(), session.seq, rebuild(others).head) == ([], 1, engine.session("monday").head)


def test_a_module_that_cannot_overwrite_refuses_before_it_writes_a_file(tmp_path):
    with delvelog.open("eventsourcing://eventsourcing.popo") as engine:
        start(engine)
        for end in (lambda: engine.delete("friday"), lambda: engine.archive("friday", tmp_path / "friday.jsonl")):
            with pytest.raises(delvelog.StoreError, match="can't overwrite"):
                end()
        assert (engine.sessions(), list(tmp_path.iterdir())) == (["friday"], [])


def test_a_damaged_session_can_be_deleted(any_store):
    with delvelog.open(any_store) as engine:
        start(engine)._stream.append(1, [b"no entry"], None)
        assert engine.delete("friday").seq == 1
        assert list(engine.feed()) == []


@sizes("rounds", 3, 100)
def test_a_deletion_that_races_writers_comes_after_every_receipt(durable_store, rounds):
    def play(name):
        last = 0
        with delvelog.open(durable_store) as own, suppress(delvelog.SessionNotFoundError):
            while True:
                last = own.session(name).execute(ring(), request_id=str(random.random())).last_seq
        return last

    with delvelog.open(durable_store) as engine, ThreadPoolExecutor(3) as pool:
        for name in map(str, range(rounds)):
            session, lasts = start(engine, name), pool.map(play, [name] * 3)
            while session.seq < 10 * BATCH:
                time.sleep(0.001)
            assert engine.delete(name).seq == max(lasts)
        assert list(engine.feed()) == []


DELETER = """
import sys, delvelog
engine = delvelog.open(sys.argv[1])
for name in engine.sessions():
    print(engine.delete(name).name, flush=True)
"""


@sizes("kills", 2, 60)
def test_a_killed_deletion_is_whole_or_never_was(durable_store, kills):
    pauses, acknowledged = random.Random(1), set()
    with delvelog.open(durable_store) as engine:
        model = start(delvelog.open("memory://"))
        for number in range(10):
            model.execute(ring(), request_id=str(number))
        for kill in range(kills):
            for number in range(10 - len(engine.sessions())):
                engine.import_log(model, f"{kill}.{number}", labels={"guild": "42"})
            before = {*engine.sessions(), *names(engine.deleted())}
            with subprocess.Popen([sys.executable, "-c", DELETER, durable_store], stdout=subprocess.PIPE) as deleter:
                acknowledged.add(deleter.stdout.readline().decode().strip())
                time.sleep(pauses.uniform(0, 0.02))
                deleter.kill()
                acknowledged.update(deleter.stdout.read().decode().split())
            time.sleep(0.1)  # a commit that was sent may still be on its way
            kept, deleted = engine.sessions(), names(engine.deleted())
            assert sorted(kept + deleted) == sorted(before) and acknowledged <= set(deleted)
            assert names(engine.find({"guild": "42"})) == kept
            assert len(list(engine.feed())) == len(kept) * (model.seq + 1)
            assert all(engine.session(name).execute(ring(), request_id="0").seq == 1 for name in kept)


@sizes("drops", 2, 60)
def test_a_deletion_whose_commit_or_reply_is_dropped_happens_once(postgres, drops):
    with closing(Relay(postgres.port)) as relay, delvelog.open(relay.url(postgres, None)) as engine:
        tombstones = []
        for drop in range(drops):
            start(engine, str(drop)).execute(ring(), request_id="m-1")
            relay.replies_to_drop, relay.commits_to_drop = (0, 1) if drop % 2 else (1, 0)
            tombstones.append(engine.delete(str(drop)))
            assert relay.replies_to_drop == relay.commits_to_drop == 0
        assert (engine.deleted(), list(engine.feed())) == (tombstones, [])


def test_the_verbs(tmp_path):
    def run(*words):
        result = CliRunner().invoke(app, [*words, "--store", str(tmp_path / "campaign.db")], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    with delvelog.open(tmp_path / "campaign.db") as engine:
        for name, guild in [("friday", "42"), ("monday", "42"), ("sunday", "7")]:
            engine.start(name, ADVENTURE, [hero()], labels={"guild": guild})
    assert [line.split()[0] for line in run("find", "--label", "guild=42").splitlines()] == ["friday", "monday"]
    head = json.loads(run("archive", "friday", str(tmp_path / "friday.jsonl"), "--json"))["head"]
    assert rebuild(tmp_path / "friday.jsonl").head == head
    assert run("delete", "monday").startswith("Deleted monday")
    assert [each["name"] for each in json.loads(run("deleted", "--json"))] == ["friday", "monday"]
    assert [each["labels"] for each in json.loads(run("find", "--json"))] == [{"guild": "7"}]
    assert json.loads(run("upgrade", "--json")) == {"indexed": 0}
    run("import", str(tmp_path / "friday.jsonl"), "copy", "--label", "guild=8")
    run("fork", "sunday", "fork", "--label", "guild=8")
    assert [each["name"] for each in json.loads(run("find", "--label", "guild=8", "--json"))] == ["copy", "fork"]


def test_a_forks_archive_does_not_replace_its_parents(tmp_path):
    with delvelog.open("memory://") as engine:
        engine.fork(start(engine), "fork")
        engine.archive("friday", file := tmp_path / "friday.jsonl")
        with pytest.raises(delvelog.InputError, match="would be lost"):
            engine.archive("fork", file)


def test_a_damaged_card_hides_no_session_and_a_damaged_tombstone_is_named(tmp_path):
    def cut(topic):
        with closing(sqlite3.connect(path)) as connection, connection:
            first = "SELECT min(rowid) FROM stored_events WHERE topic=? AND length(state)>5"
            connection.execute(f"UPDATE stored_events SET state=substr(state, 1, 5) WHERE rowid=({first})", [topic])

    with delvelog.open(path := tmp_path / "games.db") as engine:
        start(engine), start(engine, "monday"), cut("delvelog.card")
        assert names(engine.find()) == ["friday", "monday"]
        engine.delete("friday"), cut("delvelog.deleted")
        assert names(engine.find()) == ["monday"]
        with pytest.raises(delvelog.StoreError, match="tombstone 0"):
            engine.deleted()


def test_an_archive_keeps_labels_and_refusals_beside_it(tmp_path):
    with delvelog.open("memory://", record_refusals=True) as engine:
        start(engine, labels={"guild": "7"}).player("ann").execute(ROLL), start(engine, "monday")
        for name in engine.sessions():
            engine.archive(name, tmp_path / f"{name}.jsonl")
    [beside] = tmp_path.glob("*.json")
    kept = json.loads(beside.read_text())
    assert (beside.name, kept["labels"]) == ("friday.jsonl.beside.json", {"guild": "7"})
    assert [(each["actor"], each["command"]["command_type"]) for each in kept["refusals"]] == [("ann", "roll_dice")]

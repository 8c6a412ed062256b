import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import checkpoints, diff, rebuild
from delvelog.replay.history import PLAYERS_PROJECTIONS, latest
from delvelog.replay.notebooks import PROJECTIONS
from delvelog.stores.log import chain
from delvelog.stores.stream import Stream
from tests.scenes import A, hall, hero


def readings(game, at=None):
    return [
        game.view(at),
        *(game.project(name, at) for name in PROJECTIONS),
        *(game.player().project(name, at) for name in PLAYERS_PROJECTIONS),
        *(game.why(subject, at=at) for subject in ("xp", "coins", "hp")),
        game.why("item", "torch", at=at),
    ]


@pytest.fixture
def decoded(monkeypatch):
    """The `seq` of each entry that is read from a file or a store."""
    seqs, check = [], chain._sound_page
    monkeypatch.setattr(
        chain,
        "_sound_page",
        lambda lines, seq, *rest: seqs.extend(range(seq, seq + len(lines))) or check(lines, seq, *rest),
    )
    return seqs


def test_a_past_moment_reads_as_the_log_that_ended_there(log, tmp_path, request):
    last = rebuild(log).seq
    expected = {at: readings(rebuild(log, at)) for at in (*range(3, last, 17), last)}
    request.getfixturevalue("short_stretches")
    with delvelog.open(tmp_path / "store.db") as engine:
        readings(engine.import_log(log, "game").session)
    with delvelog.open(tmp_path / "store.db") as engine:
        for game in (rebuild(log), rebuild(log, notes=True), engine.session("game")):
            for at in reversed(expected):
                assert readings(game, at) == expected[at], at


def test_a_fresh_process_reads_little_of_a_long_log(tmp_path, decoded):
    with delvelog.open(tmp_path / "store.db") as engine:
        game = engine.start("game", hall(), [hero()], seed=1)
        for _ in range(31):
            game.execute_all([cmd.AwardXP(A, 1)] * 100)
        game.view(), game.why("xp")
    decoded.clear()
    with delvelog.open(tmp_path / "store.db") as engine:
        game = engine.session("game")
        assert len(game.project("party").members[0].xp_changes) == game.why("xp").total == 3_100
        assert "Fighter earns" in game.why("entry", 1_500).reasons[0].text
        assert [each.seq for each in latest(game.log, game.seq, 2)] == [3_099, 3_100]
        assert len(decoded) < 1_600  # each reading goes on from its nearest snapshot
        fork = engine.fork(game, "fork", at=3_050)
        decoded.clear()
        assert diff(game, fork).seq == 3_051
        assert len(decoded) < 200


def test_stored_notes_hold_no_personal_value(tmp_path, short_stretches):
    with delvelog.open(tmp_path / "store.db") as engine:
        game = engine.start("game", hall(), [hero()], seed=1, erasable=True)
        for _ in range(15):
            game.execute(cmd.AddJournalEntry("Ann's secret"), actor="ann-7")
            game.execute(cmd.AwardXP(A, 1), actor="ann-7")
        assert "Ann's secret" in str(readings(game)) and "ann-7" in str(readings(game))
        game.erase(actor="ann-7")
        assert "Ann's secret" not in str(readings(game)) and "ann-7" not in str(readings(game, 9))
    with closing(sqlite3.connect(tmp_path / "store.db")) as db:
        dump = "".join(db.iterdump()).upper()
    assert b'"journal"'[1:-1].hex().upper() in dump
    assert b"Ann's secret".hex().upper() not in dump and b"ann-7".hex().upper() not in dump


def test_damaged_notes_are_passed_over(log, tmp_path, short_stretches, monkeypatch):
    with delvelog.open(tmp_path / "store.db") as engine:
        expected = readings(engine.import_log(log, "game").session)

    stored = Stream.snapshots
    monkeypatch.setattr(
        Stream,
        "snapshots",
        lambda *given: [(seq, data.replace(b"1", b"2") if seq > 50 else data) for seq, data in stored(*given)],
    )
    with delvelog.open(tmp_path / "store.db") as engine:
        assert readings(engine.session("game")) == expected


def test_a_file_that_is_replaced_is_not_mixed_with_the_old(log, tmp_path):
    (path := tmp_path / "game.jsonl").write_bytes(log.read_bytes())
    game = rebuild(path)
    with delvelog.open("memory://") as engine:
        engine.fork(log, "fork", at=100, seed=9).export(path, replace=True)
    for _ in range(2):
        with pytest.raises(delvelog.LogError, match="replaced"):
            game.view(50)


def test_checkpoints_thin_out_evenly(log, short_stretches, monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST_STATES", 4)
    state, kept = rebuild(log)._read(None, lambda state: state), checkpoints.StateCheckpoints()
    for seq in range(100):
        if kept.wants(seq):
            kept.keep(replace(state, seq=seq))
    assert {kept.latest(seq).seq for seq in range(100)} == {0, 28, 56, 84}

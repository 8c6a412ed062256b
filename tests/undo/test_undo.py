"""Undo and redo, in a session and in everything that reads its log."""

import json
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.rules.table import undo as undo_rule
from delvelog.replay import diff, rebuild, timeline, verify
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from delvelog.sessions import snapshots
from delvelog.testing import check_golden, record_golden, update_golden
from tests.logs.games import entries_in, forge
from tests.scenes import EAST, ENTER, A, corridor, exploring, hall, hero, room

BELL = {
    "id": "bell",
    "when": {"pattern_type": "area_entered", "dungeon_id": "hall", "level_number": 1, "area_id": "room-2"},
    "consequences": [{"command_type": "award_xp", "character_id": "@party", "amount": 100}],
}


@pytest.fixture
def engine():
    with delvelog.open("memory://") as engine:
        yield engine


@pytest.fixture
def session(engine):
    return engine.start("friday", hall(corridor(areas=[room(2)]), triggers=[BELL]), [hero()], seed=1)


def send(session, *commands):
    for command in commands:
        receipt = session.execute(command)
        assert receipt.accepted, receipt.rejections
    return receipt


def refusal(session, to_seq=None):
    return [each.code for each in session.execute(cmd.Undo(to_seq)).rejections]


def readings(game, at=None):
    views = [replace(each.view(at), seq=0) for each in (game, game.player())]
    projections = [game.project(name, at) for name in ("party", "journal", "treasure", "triggers", "rulings")]
    seats = [game.player().project(name, at) for name in ("party", "journal", "treasure")]
    return [*views, *projections, *seats, *(game.why(subject, at=at) for subject in ("xp", "coins", "hp"))]


def test_repeated_undos_walk_back_a_batch_at_a_time(session):
    send(session, ENTER, EAST, EAST)
    assert session.view().party[0].xp == 100
    assert [send(session, cmd.Undo()).events[0].to_seq for _ in range(3)] == [2, 1, 0]
    assert (session.view().mode, session.view().party[0].xp) == ("town", 0)
    assert refusal(session) == ["session.undo.nothing_to_undo"]
    assert [each.seq for each in session.log(in_force=True)] == [0]
    assert len(list(session.log())) == 9


def test_an_undone_entry_can_be_gone_back_to(session):
    last = send(session, ENTER, EAST, EAST).last_seq
    before = readings(session)
    send(session, cmd.Undo(1), cmd.GrantCoins(A, cmd.Coins(gp=5)), cmd.Undo(last))
    assert readings(session) == before
    assert [each.seq for each in session.player().log(in_force=True)] == [0, 1, 2, 3]
    assert [each.events[0].code for each in session.player().log(after=last)][::2] == ["session.undone"] * 2


def test_what_an_undo_may_not_do(engine, session, monkeypatch):
    send(session, ENTER, EAST, EAST)
    assert refusal(session, 3) == ["session.undo.within_a_batch"]
    assert refusal(session, session.seq) == refusal(session, 99) == ["session.undo.not_earlier"]
    assert session.player().execute(cmd.Undo()).rejections[0].code == "session.command.not_permitted"
    fork = engine.fork(session, "fork")
    assert refusal(fork) == refusal(fork, 1) == ["session.undo.crosses_a_start"]
    send(fork, EAST, cmd.Undo())
    send(session, *[cmd.TurnParty("north")] * 1_000)
    assert refusal(session, session.seq - 1_001) == ["session.undo.too_far"]
    assert refusal(session, session.seq - 1_000) == []


def test_dice_and_ids_only_move_forward(engine, session):
    roll, sword, friend = (
        cmd.RollDice("20d1000"),
        cmd.GrantItem(A, "sword_plus_1"),
        {"command_type": "add_member", "character": hero()},
    )
    first = send(session, roll).events
    send(session, sword, friend, cmd.Undo(0), sword, friend)
    assert list(session.view().magic_items) == ["magic-item-0002"]
    assert [each.id for each in session.view().party] == [A, "character-0003"]
    twin = engine.start("twin", hall(), [hero()], seed=1)
    assert first == send(twin, roll).events != send(session, roll).events == send(twin, roll).events


def test_a_stir_and_a_fact_are_passed_over_and_stay_in_force(engine, session):
    send(session, ENTER, cmd.StirDice("salt"), cmd.RecordFact("chat.said"), cmd.Undo())
    assert session.view().mode == "town"
    assert [each.seq for each in session.log(in_force=True)] == [0, 2, 3]
    twin = engine.start("twin", hall(), [hero()], seed=1)
    assert (
        send(session, cmd.RollDice("9d1000")).events == send(twin, cmd.StirDice("salt"), cmd.RollDice("9d1000")).events
    )


def test_a_retried_request_that_was_undone_does_not_run_again(session):
    first = session.execute(ENTER, request_id="m-1")
    send(session, cmd.Undo())
    assert session.execute(ENTER, request_id="m-1") == replace(first, undone=True)
    assert session.view().mode == "town"


def test_a_hosts_projection_gets_only_the_entries_in_force(session):
    class Seqs(list):
        def apply(self, entry):
            self.append(entry.seq)

        def result(self):
            return list(self)

    send(session, ENTER, EAST, cmd.Undo(), cmd.TurnParty("south"))
    assert session.project(Seqs()) == session.player().project(Seqs()) == [0, 1, 4]
    assert session.project(Seqs(), at=2) == [0, 1, 2]
    assert "after entry 1" in session.why("entry", 3).reasons[0].text
    assert "moves" in session.why("entry", 2).reasons[0].text


@pytest.mark.parametrize("seed", range(3))
def test_after_any_undo_every_reader_agrees_with_how_the_game_stood(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "CLOSEST", 20)
    monkeypatch.setattr(snapshots, "BYTES_AN_ENTRY", 10**9)
    monkeypatch.setattr(timeline, "FURTHEST_UNDO", 30)  # so that readers must also go back to their source
    random, store, log = Random(seed), tmp_path / "campaign.db", tmp_path / "game.jsonl"
    with delvelog.open(store) as engine, delvelog.open(store) as other:
        session, stood = engine.start("friday", demo_adventure(), roll_party(seed), seed=seed), {}
        for turn in range(8):
            autoplay(session, commands=random.randint(1, 40), seed=turn)
            stood[session.seq] = readings(session)
            if earlier := [each for each in stood if each < session.seq]:
                to_seq = random.choice(earlier)
                send(session, cmd.Undo(to_seq))
                stood[session.seq] = stood[to_seq]
                assert readings(session) == readings(other.session("friday")) == stood[to_seq]
        session.export(log)
        copies = [engine.fork(log, "fork"), engine.import_log(log, "copy").session]
        for game in (rebuild(log), *copies):
            assert readings(game) == readings(session)
        for at in random.sample(list(stood), 3):
            assert readings(session, at) == readings(rebuild(log, at)) == stood[at]
        verdict = verify(log)
        assert verdict.ok and list(verdict.undos) == [each.seq for each in session.log(code="session.undone")]
        record_golden(session, tmp_path / "golden.jsonl")
        assert check_golden(tmp_path / "golden.jsonl") is None


def test_a_reader_follows_an_undo_deeper_than_the_rule_allows_and_verify_objects(session, tmp_path, monkeypatch):
    send(session, ENTER, *[cmd.TurnParty("north")] * 2_500)
    with monkeypatch.context() as patch:
        patch.setattr(undo_rule, "FURTHEST_UNDO", 10_000)
        send(session, cmd.Undo(0))
    session.export(log := tmp_path / "game.jsonl")
    assert rebuild(log).view().mode == "town"
    assert "too_far" in verify(log).differences[0].detail


@pytest.mark.parametrize("to_seq", [-1, 2, 99])
def test_a_forged_undo_to_nowhere_is_damage(session, tmp_path, to_seq):
    send(session, ENTER, cmd.Undo())
    session.export(log := tmp_path / "game.jsonl")
    entries = entries_in(log)
    entries[2]["events"][0]["to_seq"] = to_seq
    forge(log, entries)
    with pytest.raises(delvelog.DamagedLogError, match="entry 2"):
        rebuild(log)
    assert verify(log).status == "altered"


def test_diff_sees_past_the_numbers_that_a_fork_shifts(engine, session):
    fork = engine.fork(session, "fork")
    for game in (session, fork):
        send(game, ENTER, EAST, cmd.Undo())
    assert diff(session, fork).same
    send(session, cmd.Undo()), send(fork, EAST)
    assert not diff(session, fork).same


def test_an_updated_golden_keeps_its_undos_aimed(session, tmp_path):
    send(session, cmd.RecordNote("dropped"), ENTER, EAST, cmd.Undo(2))
    session.export(log := tmp_path / "game.jsonl")
    entries = entries_in(log)
    entries[1]["command"] = json.loads(msgspec.json.encode(EAST))
    forge(log, entries)
    assert update_golden(log).dropped == (1,)
    assert rebuild(log).view().location.position == (0, 0)


def test_a_scene_can_be_undone():
    scene = exploring().given(EAST, EAST, cmd.Undo())
    assert scene.view().location.position == (1, 0)


def test_a_projection_reads_only_what_it_lacks(session, monkeypatch):
    send(session, ENTER, *[cmd.TurnParty("north")] * 50)
    readings(session), session.why("entry", session.seq)
    last = send(session, EAST, EAST).last_seq
    starts, pages = [], session._pages
    monkeypatch.setattr(session, "_pages", lambda start, stop: starts.append(start) or pages(start, stop))
    caught_up = [*readings(session), session.why("entry", last)]
    assert min(starts) == 51
    assert caught_up == [*readings(fresh := rebuild(session)), fresh.why("entry", last)]

import asyncio
import shutil
from pathlib import Path

import msgspec
import pytest

import delvelog
from delvelog import aio
from delvelog.domain import commands as cmd
from delvelog.replay import diff, rebuild, verify
from delvelog.sessions import snapshots
from tests.campaigns.games import HOME, carried, level_of, module, play, refusal
from tests.logs.games import entries_in, forge
from tests.scenes import EAST, ENTER, WEST, A, hall, hero

LOOT, OPEN = cmd.TakeTreasure("chest", A), cmd.OpenDoor("east")


def test_the_same_adventure_begun_twice_shares_no_flag_key_mark_or_quest(session):
    play(session, ENTER, EAST, LOOT, cmd.SetFlag("campaign.oath", 1), cmd.CompleteObjective("reach", "end"), HOME)
    left = session.view()
    assert session.begin(module("A"), adventure_id="again").accepted
    view = session.view()
    assert (view.adventure.id, view.flags, view.fired_triggers, view.map) == ("again", {"campaign.oath": 1}, (), ())
    assert [each.complete for each in view.quests[0].objectives] == [False]
    assert "session.trigger.fired" in [each.code for each in play(session, ENTER, EAST).events]
    assert refusal(session.execute(OPEN)) == "exploration.door.gate_refused"
    play(session, cmd.SetFlag("campaign.oath", 2), cmd.SetFlag("rung", "again"), HOME, cmd.ResumeAdventure("A"))
    back = session.view()
    assert back.flags == {"rung": True, "campaign.oath": 2}
    assert (back.fired_triggers, back.quests, back.map) == (left.fired_triggers, left.quests, left.map)
    play(session, ENTER, EAST, OPEN)
    assert not session.view().surroundings.caches
    assert [each.id for each in back.adventures] == ["A", "again"]


def test_a_victory_goes_home_with_its_xp_and_wakes_no_trigger_of_the_next(session):
    play(session, ENTER, EAST, LOOT, OPEN, EAST, EAST)
    greeting = module("B") | {"triggers": [{"id": "welcome", "when": {"pattern_type": "town_entered"}}]}
    assert session.view().mode == "victory" and session.begin(greeting).accepted
    view = session.view()
    assert (view.mode, view.fired_triggers, [each.xp for each in view.party]) == ("town", (), [25, 25])
    assert [(each.id, each.won) for each in view.adventures] == [("A", True), ("B", False)]


def test_what_is_refused(session):
    assert refusal(session.begin(module("A"))) == "session.adventure.duplicate_id"
    assert refusal(session.execute(cmd.ResumeAdventure("A"))) == "session.adventure.already_in_play"
    assert refusal(session.execute(cmd.ResumeAdventure("Z"))) == "session.adventure.unknown"
    assert refusal(session.player().execute(cmd.BeginAdventure(module("B")))) == "session.command.not_permitted"
    with pytest.raises(delvelog.InputError, match="dungeons"):
        session.execute({"command_type": "begin_adventure", "adventure": {"name": "B", "town": {"name": "T"}}})
    play(session, ENTER)
    assert refusal(session.begin(module("B"))) == "session.command.wrong_mode"
    assert session.seq == 1


def test_a_seat_learns_only_the_name_town_and_hooks(session):
    document = module("B") | {"description": "SECRET"}
    session.begin(document)
    level_of(document)["areas"][0]["description"] = "SECRET"
    session.amend(document)
    seat = session.player("ann")
    told = msgspec.json.encode([list(seat.log(0)), seat.view()]).decode()
    assert "Something stirs in B." in told
    assert [word for word in ("SECRET", "Shrine", "fang", "chest", "bell", "warden") if word in told] == []


def test_projections_say_in_which_adventure(session):
    play(session, ENTER, EAST, LOOT, HOME), session.begin(module("B")), play(session, ENTER, EAST, LOOT, HOME)
    session.begin(module("C"))
    for reader in session, session.player():
        assert [each.adventure_id for each in reader.project("journal").entries] == ["A", "B"]
        assert [each.adventure_id for each in reader.view().journal] == ["A", "B"]
        assert [each.adventure_id for each in reader.project("treasure").postings] == ["A", "B"]
    triggers = session.project("triggers")
    assert (triggers.fired, [each.adventure_id for each in triggers.firings]) == ((), ["A", "B"])
    assert session.why("flag", "rung").reasons == ()
    play(session, cmd.ResumeAdventure("B"))
    assert [each.adventure_id for each in session.why("flag", "rung").reasons] == ["B"]


def test_where_a_sword_came_from_three_modules_later(session):
    found = play(session, ENTER, EAST, LOOT).seq
    play(session, HOME)
    for name in "BCD":
        session.begin(module(name))
    play(session, ENTER, EAST, LOOT)
    for name in "magic-item-0001", "A/fang", "A/key":
        why = session.why("item", name)
        assert ([(each.seq, each.adventure_id, each.change) for each in why.reasons], why.total) == (
            [(found, "A", 1)],
            1,
        )
    assert [each.adventure_id for each in session.why("item", "fang").reasons] == ["D"]


def test_an_old_entry_is_told_with_its_own_adventures_names(session):
    entered = play(session, ENTER, EAST)
    play(session, HOME), session.begin(module("B"))
    assert "Shrine of A" in session.player().describe(entered)
    assert "Shrine of B" in session.player().describe(play(session, ENTER, EAST))


def test_undo_and_redo_cross_adventures(session):
    play(session, ENTER, EAST, LOOT, HOME)
    first = session.view()
    session.begin(module("B")), session.amend(module("B", key_cost=9)), play(session, ENTER)
    second = session.view()
    play(session, cmd.Undo(first.seq))
    assert msgspec.structs.replace(session.view(), seq=first.seq) == first
    assert session.begin(hall(name="B")).accepted
    play(session, cmd.Undo(second.seq))
    assert msgspec.structs.replace(session.view(), seq=second.seq) == second
    assert "Shrine of B" in session.describe(play(session, EAST))
    assert [each.id for each in session.project("party").members] == [each.id for each in second.party]


def test_a_fork_goes_its_own_way_and_diff_finds_where(engine, session):
    session.begin(module("B"))
    fork = engine.fork("friday", "what-if")
    assert diff(session, fork).same
    play(fork, cmd.ResumeAdventure("A")), session.begin(module("C"))
    assert ("adventure.id", "C", "A") in [(each.path, each.a, each.b) for each in diff(session, fork).state]


def test_a_snapshot_opens_in_the_right_adventure_and_finds_the_others(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "CLOSEST", 1)
    monkeypatch.setattr(snapshots, "BYTES_AN_ENTRY", 10**9)
    with delvelog.open(tmp_path / "db") as engine:
        session = engine.start("friday", module("A"), [hero()], seed=1)
        session.amend(module("A", key_cost=5)), play(session, ENTER, EAST, LOOT, HOME)
        session.begin(module("B")), session.amend(module("B, mended")), play(session, ENTER, HOME)
        live = session.view()
    with delvelog.open(tmp_path / "db") as engine:
        session = engine.session("friday")
        assert session._writer.memory._restore(None)[0].seq == live.seq and session.view() == live
        assert session.view(at=2).adventure.id == "A"
        play(session, cmd.ResumeAdventure("A"), ENTER, EAST, OPEN, WEST)
        assert session._read(None, lambda state: state.catalog.equipment["key"].cost_gp) == 5
        assert verify(session).ok and rebuild(session).view() == session.view()


def test_a_retry_gets_its_first_receipt(session):
    envelope = {"kind": "adventure", "schema_version": 4, "payload": module("B")}
    begin = {"command_type": "begin_adventure", "adventure": envelope}
    begun, amended = session.execute(begin, request_id="b"), session.amend(module("B", bonus=3), request_id="a")
    assert (session.execute(begin, request_id="b"), session.amend(module("B", bonus=3), request_id="a")) == (
        begun,
        amended,
    )
    with pytest.raises(delvelog.InputError, match="already used"):
        session.amend(module("B", bonus=2), request_id="a")
    with pytest.raises(delvelog.ConflictError):
        session.begin(module("C"), expected_seq=0)


def test_a_command_over_its_budget_is_taken_back_to_the_right_adventure(session):
    document = module("B")
    volleys = {"kind": "room", "trigger": "enter", "effect": {"damage_dice": "1000d1000", "volley_dice": "1000"}}
    level_of(document)["areas"][0]["trap"] = volleys
    level_of(document)["areas"][0]["trap"]["affects"] = "party"
    session.begin(document), play(session, ENTER)
    for _ in range(40):
        before = session.view()
        if not session.execute(EAST).accepted:
            break
        play(session, WEST)
    assert session.view() == before and before.adventure.id == "B"


def test_a_victory_of_release_1_goes_on(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "release_1/stored/won.jsonl", tmp_path)
    with delvelog.open("memory://") as engine:
        session = engine.import_log(tmp_path / "won.jsonl", "won").session
        first = session.view()
        assert first.mode == "victory" and session.begin(module("B")).accepted
        play(session, ENTER, EAST, HOME, cmd.ResumeAdventure(first.adventure.name))
        assert (session.view().quests, session.view().flags) == (first.quests, first.flags)
        assert {each.rules for each in verify(session).differences} <= {1}


def test_it_is_all_awaited_too():
    async def campaign():
        async with aio.open("memory://") as engine:
            session = await engine.start("friday", module("A"), [hero()])
            receipts = await session.begin(module("B")), await session.amend(module("B", bonus=2))
            return [each.accepted for each in receipts], len(await session.characters())

    assert asyncio.run(campaign()) == ([True, True], 1)


def test_a_key_works_only_at_home_wherever_it_was_left(session):
    play(session, ENTER, EAST, LOOT, HOME), session.begin(hall(name="Plain"))
    assert carried(session)["key"] == "Key of A"
    play(session, ENTER, cmd.DropItems(A, ("key",)), HOME), session.begin(module("B"))
    play(session, ENTER, EAST, LOOT, HOME, cmd.ResumeAdventure("Plain"), ENTER, cmd.TakeTreasure("pile", A), HOME)
    assert (carried(session)["key"], carried(session)["B/key"]) == ("Key of A", "Key of B")
    told = play(session, cmd.ResumeAdventure("B")).events
    renames = {(each.old_id, each.new_id) for each in told if each.code == "session.homebrew.known_as"}
    assert renames == {("key", "A/key"), ("B/key", "key")}
    lines = {session.player().describe(each) for each in told if each.code == "session.homebrew.known_as"}
    assert lines == {f"The item Key of {home} has a new id on the party's sheets." for home in "AB"}
    assert (carried(session)["key"], carried(session)["A/key"]) == ("Key of B", "Key of A")


def test_a_document_of_a_later_release_or_a_patch_that_fits_nothing_is_reported(session, tmp_path):
    session.begin(module("B")), session.amend(module("B", bonus=2))
    session.export(log := tmp_path / "friday.jsonl")
    entries = entries_in(log)
    entries[2]["command"]["changes"][0]["path"] = "/nothing/here"
    forge(log, entries)
    with pytest.raises(delvelog.DamagedLogError, match="entry 2"):
        rebuild(log)
    entries[1]["command"]["adventure"]["weather"] = "rain"
    forge(log, entries)
    with pytest.raises(delvelog.NewerLogError, match="entry 1"):
        rebuild(log)


def test_an_adventure_on_the_shelf_does_not_grow_with_what_the_party_hoards(session):
    for number in range(12):
        play(session, cmd.GrantItem(A, "key"), cmd.GrantItem(A, "fang")), session.begin(module(f"M{number}"))
    sizes = session._read(None, lambda state: {len(each.progress) for each in state.shelf.values()})
    assert len(sizes) == 1 and len(carried(session)) == 24

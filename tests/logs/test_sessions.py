import re
import time
from pathlib import Path

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.commands import REJECTION_LINES
from delvelog.domain.content.goods import Coins
from delvelog.domain.events import EVENTS
from delvelog.replay import rebuild
from tests.logs.games import ADVENTURE, COMMANDS, LAST, PARTY
from tests.scenes import EAST, ENTER, A, B, hero


def test_a_receipt_covers_its_whole_batch(engine):
    receipt = engine.start("s", ADVENTURE, PARTY).execute({"command_type": "set_flag", "key": "pulled", "value": 1})
    assert (receipt.accepted, receipt.seq, receipt.last_seq, len(receipt.events)) == (True, 1, 4, 4)


def test_a_refusal_is_a_result_and_stores_nothing(session):
    receipt = session.execute(EAST)
    assert (receipt.accepted, receipt.seq, session.seq) == (False, None, LAST)
    assert delvelog.describe(receipt.rejections[0]) == "move_party can't be done in the mode town."


def test_the_past_is_as_it_was_seen_then(engine, log):
    session = engine.start("again", ADVENTURE, PARTY, seed=7)
    seen = {session.execute(command).last_seq: session.view() for command in COMMANDS}
    for seq, view in seen.items():
        assert session.view(at=seq) == rebuild(log, at=seq).view() == rebuild(log).view(at=seq) == view


@pytest.mark.parametrize("at", [-1, LAST + 1, "3", True])
def test_there_is_no_view_outside_the_log(session, log, at):
    for read in (session.view, rebuild(log).view, lambda at: rebuild(log, at), lambda at: session.project("party", at)):
        with pytest.raises(delvelog.InputError, match="no entry"):
            read(at)


def test_no_rule_reads_a_source_and_it_is_kept_as_said(engine, session):
    twin = engine.start("twin", ADVENTURE, PARTY, seed=7)
    for command in COMMANDS:
        twin.execute(msgspec.structs.replace(command, source="quest:fake"))
    assert twin.view() == session.view()
    assert [(each.command.source, each.cause) for each in twin.log(after=0, until=1)] == [("quest:fake", None)]


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ({"command_type": "move_party", "direction": "up"}, "$.direction"),
        ({"command_type": "move_party", "direction": "east", "speed": 2}, "speed"),
        ({"command_type": "start_session"}, "start_session"),
        ({"direction": "east"}, "command_type"),
        ("move_party", "command_type"),
        (cmd.AwardXP(A, True), "$.amount"),
        (cmd.AwardXP(A, 10**9 + 1), "$.amount"),
        (cmd.RecordNote(""), "$.text"),
        (cmd.RecordNote("x" * 20_001), "20000"),
        (cmd.RecordNote("\ud800"), "surrogate"),
        (cmd.RecordNote("x", source=""), "$.source"),
        (cmd.GrantItem(A, "rope", 10_001), "10000"),
        (cmd.ReorderParty((A,) * 1_001), "1000"),
        (cmd.SetFlag("k", float("nan")), "$.value"),
        (cmd.RecordNote("x", source=float("inf")), "finite number - at `$.source`"),
        (cmd.RecordNote(b"hello"), "bytes - at `$.text`"),
        ({"command_type": "reorder_party", "order": [A, bytearray(b"B")]}, "bytes - at `$.order[1]`"),
        ({"command_type": "grant_coins", "character_id": A, "coins": {"gp": 10**9 + 1}}, "limit"),
        ({"command_type": "advance_time", "n": 4_000, "unit": "day"}, "10 years"),
        ({"command_type": "roll_dice", "expression": "9999999d6"}, "dice expression"),
        ({"command_type": "spawn_monsters", "template_id": "orc", "count_dice": "99d99", "distance_feet": 5}, "1,000"),
        ({"command_type": "add_member", "character": hero() | {"class_id": "bard"}}, "$.character.class_id"),
        ({"command_type": "record_note", "text": object()}, "JSON"),
    ],
)
def test_malformed_input_names_its_fault_and_changes_nothing(session, command, named):
    before = session.view()
    with pytest.raises(delvelog.InputError, match=re.escape(named)):
        session.execute(command)
    assert session.view() == before


@pytest.mark.parametrize("bad", [{"seed": -1}, {"seed": 2**128}, {"seed": "7"}, {"ruleset": {"encumbrence": "none"}}])
def test_a_session_does_not_start_on_bad_settings(engine, bad):
    with pytest.raises(delvelog.InputError):
        engine.start("s", ADVENTURE, PARTY, **bad)
    assert engine.sessions() == []


@pytest.mark.parametrize("clock", [time.time, "noon"])
def test_a_clock_must_give_datetimes(clock):
    with pytest.raises(delvelog.InputError, match="datetime"):
        delvelog.open("memory://", clock=clock).start("s", ADVENTURE, PARTY)


def test_only_events_and_rejections_are_described():
    with pytest.raises(delvelog.InputError, match="got dict"):
        delvelog.describe({"code": "session.note.recorded"})


def test_a_reopened_session_still_runs_its_triggers(tmp_path):
    with delvelog.open(tmp_path / "game.db") as engine:
        engine.start("s", ADVENTURE, PARTY)
    with delvelog.open(tmp_path / "game.db") as engine:
        assert engine.session("s").execute(cmd.SetFlag("pulled", 1)).last_seq == 4


def test_the_ledger_shows_prices_small_change_and_where_a_gem_went(session):
    treasure = msgspec.to_builtins(session.project("treasure"))
    postings = [(each["seq"], each["from"], each["to"], each["value_cp"]) for each in treasure["postings"]]
    assert {(1, A, "town:shop", 1_000), (10, "outside:referee", B, 99)} <= set(postings)
    assert sum(treasure["balances_cp"].values()) == 0
    assert [treasure["balances_cp"][each] for each in (A, B)] == [11_000, 5_099]
    (gem,) = treasure["valuables"]
    assert (gem["found_at"], gem["found_seq"], gem["sold_seq"]) == ("cache:hall:1:chest", 4, LAST)


def test_the_party_projection_keeps_the_departed_and_every_xp_change(session):
    session.execute(cmd.RemoveMember(A))
    _, gone = session.project("party").members
    assert (gone.name, gone.joined_seq, gone.departed_seq) == ("Åse", 0, LAST + 1)
    assert [(each.seq, each.amount) for each in gone.xp_changes] == [(7, 500), (12, 75)]


def test_the_journal_and_triggers_name_their_entries(session):
    session.execute(cmd.MarkTriggerFired("lever"))
    assert msgspec.to_builtins(session.project("journal").entries) == (
        {"text": "Something shifts.", "rounds": 120, "seq": 8, "source": "trigger:lever", "adventure_id": "The Hall"},
    )
    triggers = session.project("triggers")
    assert (triggers.fired, [(each.seq, each.cause) for each in triggers.firings]) == (("lever",), [(6, 5), (14, None)])


def test_a_users_own_projection_is_folded_like_the_others(session, log):
    class Seqs(list):
        def apply(self, entry):
            self.append(entry.seq)

        def result(self):
            return self

    assert session.project(Seqs(), at=3) == rebuild(log).project(Seqs(), at=3) == [0, 1, 2, 3]


def test_a_seat_sends_only_what_it_may(session):
    seat = session.player("discord:42", members=[B])
    for command in (cmd.GrantCoins(B, Coins(gp=1)), cmd.EnterDungeon("hall", source="x"), cmd.EquipItem(A, "sword")):
        assert [each.code for each in seat.execute(command).rejections] == ["session.command.not_permitted"]
    assert seat.execute(cmd.PurchaseEquipment(B, ("dagger",))).accepted and seat.execute(ENTER).accepted
    assert not seat.execute(cmd.TakeTreasure("chest", A)).accepted


def test_a_seat_is_told_one_item_a_batch_and_no_wiring(session, log):
    seat = session.player()
    told = {each.seq: each for each in seat.log()}
    assert sorted(told) == [0, 1, 2, 3, 4, 5, 10, 11, 12, 13]
    assert (told[3].actor, told[3].command, told[5].actor, told[5].command) == ("dm", EAST, None, None)
    assert [each.code for each in told[5].events] == ["session.xp.awarded", "session.journal.entry_added"]
    assert [each.seq for each in seat.log(after=5)] == [10, 11, 12, 13]
    assert list(rebuild(log).player().log()) == list(told.values())
    everything = msgspec.json.encode(
        [seat.view(), list(told.values()), *map(seat.project, ("party", "journal", "treasure"))]
    )
    assert not re.search(b"lever|pulled|seed|draws|cause|" + session.head.encode(), everything)
    with pytest.raises(delvelog.InputError):
        seat.project("triggers")


def test_every_event_and_rejection_has_its_english_line():
    for code, kind in EVENTS.items():
        worded = {"course", "scene", "quarry", "hours", "obstacle", "weather"} if code.startswith("travel.") else ()
        assert set(re.findall(r"{(\w+)", kind.line)) <= {*kind.__struct_fields__, "time", "location", *worded}, code
    source = "".join(path.read_text() for path in Path(delvelog.__file__).parent.glob("domain/rules/**/*.py"))
    dotted = set(re.findall(r'"([a-z]+\.[a-z_]+\.?[a-z_]*)"', source))
    elsewhere = {f"session.command.{each}" for each in ("not_permitted", "wrong_mode", "extension_off")}
    assert dotted | elsewhere == REJECTION_LINES.keys()

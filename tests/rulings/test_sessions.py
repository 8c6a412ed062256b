import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.rulings import export_manifest, import_manifest
from delvelog.domain.state import clone
from delvelog.replay import rebuild, verify
from tests.rulings.policies import manifest, policy
from tests.scenes import EAST, ENTER, WEST, A, B, corridor, exploring, hall, hero

SPAWN = cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=30)


def recording(*args, **changes):
    return {"command_type": "record_ruling", "policy": policy(*args, **changes)}


def decided(receipt):
    return receipt.table_decision and receipt.table_decision.policy_id


def codes(receipt):
    return [each.code for each in receipt.rejections]


def test_a_query_answers_differently_before_and_after_a_reversal(session):
    recorded = session.execute(recording()).seq
    undone = session.execute(cmd.ReverseRuling("p")).seq
    before, after = session.query("attempt", at=recorded), session.query("attempt", at=undone)
    assert (decided(before), before.data["suggested_next_action"]) == ("p", "apply-table-decision")
    assert (decided(after), after.data["suggested_next_action"]) == (None, "resolve-table-ruling")
    assert before.rule_result == after.rule_result
    assert session.query("attempt") == after


def test_the_projection_is_the_manifest_at_any_entry(session):
    for command in recording("a"), recording("b"), cmd.ReverseRuling("a"), cmd.RemoveRuling("b"):
        session.execute(command)
    a, b, undone = policy("a"), policy("b"), policy("a", enabled=False)
    for at, held in enumerate([[], [a], [a, b], [undone, b], [undone]]):
        assert session.project("rulings", at=at) == import_manifest(manifest(*held))


def test_a_manifest_is_recorded_whole_in_one_entry_or_not_at_all(session):
    document = manifest(policy("a", visibility="dm-only"), policy("b", enabled=False), table="Friday")
    assert session.record_manifest(document).last_seq == 1
    assert codes(session.record_manifest(manifest(policy("c"), policy("a")))) == ["session.ruling.duplicate_id"]
    assert export_manifest(session.project("rulings")) == export_manifest(document)


def test_the_thousand_and_first_ruling_is_refused_until_one_is_removed(session):
    session.record_manifest(manifest(*(policy(str(n)) for n in range(1_000))))
    session.execute(cmd.ReverseRuling("7"))
    assert codes(session.execute(recording())) == ["session.ruling.too_many"]
    session.execute(cmd.RemoveRuling("7"))
    assert session.execute(recording()).accepted


def test_a_campaigns_ruling_is_refused_where_there_is_no_campaign_id():
    scene = exploring()
    scene.when(recording(scope="campaign")).then_refused("session.ruling.no_campaign")
    scene.when(cmd.RecordManifest(import_manifest(manifest(policy())))).then_refused("session.ruling.no_campaign")


def test_only_a_ruling_in_force_can_be_reversed():
    scene = exploring().given(recording(scope="session"), cmd.ReverseRuling("p"))
    scene.when(cmd.ReverseRuling("p")).then_refused("session.ruling.already_reversed")
    scene.when(cmd.RemoveRuling("q")).then_refused("session.ruling.unknown")


@pytest.mark.parametrize("undo", [cmd.ReverseRuling("p"), cmd.RemoveRuling("p")])
@pytest.mark.parametrize(
    ("scope", "scope_id", "binds"),
    [
        ("once", "msg-1", True),
        ("session", "session-1", True),
        ("session", "last-week", False),
        ("campaign", "campaign-1", True),
        ("campaign", "another", False),
        ("encounter", "encounter-0002", True),
        ("encounter", "the-ambush", False),
    ],
)
def test_an_irreversible_ruling_binds_while_its_scope_can_match(session, undo, scope, scope_id, binds):
    session.execute(recording(scope=scope, scope_id=scope_id, reversible=False))
    assert codes(session.execute(undo)) == ["session.ruling.irreversible"] * binds


def test_an_encounters_ruling_ends_with_it(session):
    session.execute(ENTER)
    session.execute(SPAWN)
    session.execute(recording(scope="encounter", scope_id=session.view().encounter.id, reversible=False))
    assert decided(session.query("attempt")) == "p"
    assert codes(session.execute(cmd.RemoveRuling("p"))) == ["session.ruling.irreversible"]
    while session.view().encounter:
        session.execute(cmd.EngageBattle())
        holds = (
            [cmd.BattleDeclaration(each, "hold") for each in session.view().encounter.declarers]
            if session.view().encounter
            else []
        )
        session.execute(cmd.ResolveBattleRound(tuple(holds)))
    assert decided(session.query("attempt")) is None
    assert session.execute(cmd.RemoveRuling("p")).accepted


def test_rulings_hold_in_a_log_stored_under_another_name(engine, session, tmp_path):
    session.execute(recording(scope="session", match={"/n": 10**30}))
    session.export(tmp_path / "log.jsonl")
    assert verify(tmp_path / "log.jsonl").ok
    assert rebuild(tmp_path / "log.jsonl").project("rulings") == session.project("rulings")
    copy = engine.import_log(tmp_path / "log.jsonl", "another").session
    assert decided(copy.query("attempt", {"n": 10**30})) == "p"


def test_a_fork_keeps_the_rulings_made_before_it(engine, session):
    recorded = session.execute(recording(scope="session")).seq
    session.execute(cmd.RemoveRuling("p"))
    assert decided(engine.fork(session, "what-if", at=recorded).query("attempt")) == "p"


def test_a_snapshot_holds_any_json_that_a_policy_matches(session):
    session.execute(recording(match={"/n": [10**30, 1.5, None]}))
    assert session._read(None, clone).rulings.policies == {"p": session.project("rulings").policies[0]}


def test_a_match_too_deep_to_export_is_refused(session):
    deep = 1
    for _ in range(95):
        deep = [deep]
    with pytest.raises(delvelog.InputError, match="nested"):
        session.execute(recording(match={"/n": deep}))


def test_a_ruling_is_told_with_a_command_and_changes_nothing_that_it_does(engine):
    plain, ruled = (engine.start(name, hall(), [hero()], seed=1, campaign_id="campaign-1") for name in "ab")
    ruled.execute(recording(type="move_party"))
    for command in ENTER, EAST, WEST, WEST:
        theirs, ours = plain.execute(command), ruled.execute(command)
        assert (ours.events, ours.rejections) == (theirs.events, theirs.rejections)
        assert decided(ours) == (None if command is ENTER else "p")
    assert ours.table_decision.lineage.affected_rule_ids == ("command.move_party", *codes(ours))
    assert [entry.ruling for entry in ruled.log()] == [None, None, None, "p", "p"]


def test_a_command_runs_though_two_rulings_conflict_and_a_retry_says_the_same(session):
    session.record_manifest(manifest(policy("b", "enter_dungeon"), policy("a", "enter_dungeon")))
    asked = session.query("enter_dungeon", {"dungeon_id": "hall"})
    assert (asked.exit_code, asked.data["conflicting_policies"]) == (2, ("a", "b"))
    receipt = session.execute(ENTER, request_id="msg-1")
    assert (receipt.accepted, receipt.table_decision, receipt.conflicting_policies) == (True, None, ("a", "b"))
    session.execute(cmd.RemoveRuling("a"))
    assert session.execute(ENTER, request_id="msg-1") == receipt


def test_a_ruling_for_once_matches_its_request_alone(session):
    session.execute(recording(type="roll_dice", scope="once", scope_id="msg-1"))
    assert decided(session.query("roll_dice", {"expression": "1d6"}, request_id="msg-1")) == "p"
    assert decided(session.execute(cmd.RollDice("1d6"), request_id="msg-2")) is None
    assert decided(session.execute(cmd.RollDice("1d6"), request_id="msg-1")) == "p"


@pytest.mark.parametrize("match", [{"/coins": {"gp": 5}}, {"/coins/sp": 0}])
def test_a_policy_on_a_command_may_leave_out_defaults_or_name_them(session, match):
    session.execute(recording(type="grant_coins", match=match))
    assert decided(session.execute({"command_type": "grant_coins", "character_id": A, "coins": {"gp": 5}})) == "p"


def test_a_dry_run_gives_the_commands_rejections_and_writes_nothing(session):
    session.execute(ENTER)
    before = session.view(), session.head
    blocked, free = (
        session.query("move_party", {"direction": "east"}),
        session.query("roll_dice", {"expression": "1d6"}),
    )
    assert (blocked.verdict, free.verdict) == ("illegal", "legal")
    assert (session.view(), session.head) == before
    assert blocked.data["rejections"] == session.execute(EAST).rejections
    assert session.query("move_party", {"direction": "up"}).data["reason_code"] == "invalid-input"


def test_a_session_answers_by_its_own_ruleset_and_ids(engine):
    session = engine.start("s", hall(corridor()), [hero()], ruleset={"encumbrance": "detailed"})
    assert session.query("movement.rate", {"load": 500}).data["feet_per_turn"] == 90
    assert "session_id" in session.query("attempt", policy_context={"session_id": "another"}).why


def test_for_a_seat_a_dm_only_ruling_does_not_exist(session):
    session.execute(recording("open", "enter_dungeon"))
    for name, scope in ("MARKER-1", "campaign"), ("MARKER-2", "session"), ("MARKER-3", "once"), ("MARKER-4", "once"):
        session.execute(recording(name, "enter_dungeon", scope=scope, visibility="dm-only"))
    session.execute(cmd.ReverseRuling("MARKER-3"))
    session.execute(cmd.RemoveRuling("MARKER-4"))
    seat = session.player("ann")
    assert decided(session.query("enter_dungeon", {"dungeon_id": "hall"})) == "MARKER-2"
    receipts = [
        seat.query("enter_dungeon", {"dungeon_id": "hall"}),
        seat.execute(ENTER, request_id="m"),
        seat.execute(ENTER, request_id="m"),
    ]
    assert [decided(each) for each in receipts] == ["open"] * 3
    assert [each.id for each in seat.project("rulings").policies] == ["open"]
    assert b"MARKER" not in msgspec.json.encode([receipts, seat.view(), list(seat.log()), seat.project("rulings")])


def test_a_seat_learns_nothing_by_asking_about_what_it_may_not_send(session):
    session.execute(recording(visibility="dm-only"))
    seat = session.player("ann", members=[A])
    for query_type, params in [
        ("reverse_ruling", {"policy_id": "p"}),
        ("reverse_ruling", {"policy_id": "unheard-of"}),
        ("equip_item", {"character_id": B, "item_id": "sword"}),
    ]:
        assert seat.query(query_type, params).rule_ids[1:] == ("session.command.not_permitted",)
    assert codes(seat.execute(recording("mine"))) == ["session.command.not_permitted"]

from hashlib import sha256

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.rules import arithmetic
from delvelog.replay import rebuild, verify
from tests.logs.games import ADVENTURE, COMMANDS, LAST, PARTY, entries_in, forge


def found(verdict):
    return [(each.seq, each.kind) for each in verdict.differences]


def test_an_honest_log_verifies_from_a_file_or_a_store(session, log):
    assert verify(log) == verify(session) == verify(rebuild(log))
    assert (verify(log).status, verify(log).entries, verify(log).head) == ("verified", LAST + 1, session.head)
    assert verify(forge(log, entries_in(log))).ok


def test_one_forged_event_is_named_and_spoils_no_other_entry(log):
    entries = entries_in(log)
    entries[7]["events"][0]["xp_after"] = 900
    for event in entries[12]["events"]:
        if event["code"] == "session.xp.awarded" and event["character_id"] == "character-0001":
            event["xp_after"] += 400
    verdict = verify(forge(log, entries))
    assert (verdict.status, found(verdict)) == ("altered", [(7, "events")])


@pytest.mark.parametrize(
    ("seq", "change", "kind"),
    [
        (9, {"draws": {"adjudication": 9}}, "draws"),
        (5, {"events": [{"code": "session.flag.set", "key": "pulled", "value": 1}]}, "events"),
        (3, {"command": {"command_type": "move_party", "direction": "north"}}, "refused"),
        (9, {"command": {"command_type": "import_state", "engine": "x"}}, "chain"),
        (9, {"command": {"command_type": "fork_session", "parent_head": "x"}}, "chain"),
    ],
)
def test_each_kind_of_forgery_is_told_apart(log, seq, change, kind):
    entries = entries_in(log)
    entries[seq] |= change
    assert found(verify(forge(log, entries))) == [(seq, kind)]


@pytest.mark.parametrize("kept", [0, 1, 2])
@pytest.mark.parametrize("at_the_end", [False, True])
def test_removed_follow_ups_are_missed(log, kept, at_the_end):
    entries = entries_in(log)
    entries[5]["follow_ups"] = kept
    verdict = verify(forge(log, entries[: 6 + kept] + ([] if at_the_end else entries[9:11])))
    assert (verdict.status, found(verdict)) == ("altered", [(5, "follow_ups")])


def test_an_invented_follow_up_is_reported(log):
    entries = entries_in(log)
    entries[9]["follow_ups"] = 1
    entries[10]["cause"] = 9
    assert found(verify(forge(log, entries))) == [(10, "follow_ups")]


def test_follow_ups_passed_off_as_someones_commands_are_reported(log):
    entries = entries_in(log)
    for entry in entries[5:9]:
        entry.pop("cause", None), entry.pop("follow_ups", None)
    assert found(verify(forge(log, entries))) == [(5, "follow_ups")]


def test_a_kept_head_shows_a_cut_that_the_chain_cannot(session, log):
    earlier = next(session.log(after=3)).hash
    assert verify(log, head=session.head).ok and verify(log, head=earlier).ok
    log.write_bytes(
        b"".join(log.read_bytes().splitlines(keepends=True)[:5])
        + b'{"seal":{"entries":5,"head":"%b"}}' % earlier.encode()
    )
    assert verify(log).ok
    assert found(verify(log, head=session.head)) == [(4, "head")]


def test_a_log_outlives_the_rules_that_wrote_it(engine, session, log, monkeypatch):
    entries = entries_in(log)
    entries[0]["rules"] = 99
    forge(log, entries)
    monkeypatch.setattr(arithmetic, "xp_percent", lambda kind, scores: 10)
    assert rebuild(log).view() == session.view()
    verdict = verify(log)
    assert (verdict.status, verdict.ok, found(verdict)) == ("other_rules", False, [(7, "events"), (12, "events")])

    resumed = engine.import_log(log, "resumed").session
    resumed.execute(cmd.RecordNote("one")), resumed.execute(cmd.RecordNote("two"))
    assert [(each.format, each.rules) for each in resumed.log(after=LAST)] == [(1, 3), (None, None)]


def test_events_that_fit_no_game_are_damage_and_no_crash(log):
    entries = entries_in(log)
    entries[7]["events"][0]["character_id"] = "nobody"
    assert verify(forge(log, entries)).status == "altered"
    with pytest.raises(delvelog.DamagedLogError, match="entry 7"):
        rebuild(log)


def test_a_second_hash_in_a_line_cannot_pass_for_the_kept_head(engine, session, log):
    entries = entries_in(log)[:3]
    *kept, last, _ = forge(log, entries).read_text().splitlines()
    rest = f'{last[75:-1]},"hash":"{session.head}"}}'
    head = sha256((kept[-1][9:73] + rest).encode()).hexdigest()
    log.write_text("\n".join([*kept, f'{{"hash":"{head}",{rest}', f'{{"seal":{{"entries":3,"head":"{head}"}}}}']))
    assert found(verify(log, session.head)) == [(1, "head"), (2, "chain")]
    for read in (rebuild, lambda path: engine.import_log(path, "copy")):
        with pytest.raises(delvelog.DamagedLogError, match="entry 2 is altered: it has a second hash"):
            read(log)


@pytest.fixture
def paged_log(engine, tmp_path):
    """The short game, with a page of plain entries before each command. It has an undo some pages before its end."""
    session = engine.start("paged", ADVENTURE, PARTY, seed=7)
    for command in (*COMMANDS[:3], cmd.Undo(), *COMMANDS[3:]):
        session.execute_all([cmd.RecordNote("x" * 300)] * 60 + [command] + [cmd.RecordNote("x" * 300)] * 60)
    session.export(path := tmp_path / "paged.jsonl")
    assert verify(path).ok
    return path


@pytest.mark.parametrize(
    ("command_type", "change", "kind"),
    [
        ("roll_dice", {"draws": {"adjudication": 9}}, "draws"),
        ("set_flag", {"events": [{"code": "session.flag.set", "key": "pulled", "value": 1}]}, "events"),
        ("grant_coins", {"events": []}, "events"),
        ("move_party", {"command": {"command_type": "move_party", "direction": "north"}}, "refused"),
        ("award_xp", {"cause": 1}, "follow_ups"),
    ],
)
def test_a_forgery_among_plain_pages_is_named(paged_log, command_type, change, kind):
    entries = entries_in(paged_log)
    forged = next(each for each in entries if each["command"]["command_type"] == command_type)
    forged |= change
    assert found(verify(forge(paged_log, entries, (",", ":"))))[0] == (forged["seq"], kind)


def test_a_log_that_is_spaced_otherwise_still_verifies(paged_log):
    assert verify(forge(paged_log, entries_in(paged_log), (", ", ": "))).ok


def test_an_unknown_event_among_plain_pages_is_a_later_releases(paged_log):
    entries = entries_in(paged_log)
    entries[900]["events"] = [{"code": "session.tea.poured"}]
    with pytest.raises(delvelog.NewerLogError, match="entry 900"):
        verify(forge(paged_log, entries, (",", ":")))

import json
import os
import subprocess
import sys

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import rebuild, verify
from delvelog.testing import check_golden, record_golden, update_golden
from tests.fuzzing.mutants import run
from tests.logs.games import entries_in, forge, play_short_game
from tests.saves import made

ROLL = 9


@pytest.fixture
def golden(tmp_path):
    (tmp_path / "goldens").mkdir()
    with delvelog.open(tmp_path / "delvelog.db") as engine:
        record_golden(play_short_game(engine), path := tmp_path / "goldens" / "friday.jsonl")
    return path


def rewrite(path, change):
    """Make it the log of an engine that played otherwise."""
    entries = entries_in(path)
    change(entries)
    return forge(path, entries)


def other_total(entries):
    entries[ROLL]["events"][0]["total"] = 99


def test_a_golden_holds_whoever_sent_its_commands_and_when(golden):
    rewrite(golden, lambda entries: entries[2].update(at="1999-01-01T00:00:00.000Z", actor="other", rules=7))
    before = golden.read_bytes()
    assert check_golden(golden) is None
    assert not update_golden(golden).changed
    assert golden.read_bytes() == before


def test_a_drift_shows_the_entry_its_command_and_the_fields_side_by_side(golden):
    total = entries_in(golden)[ROLL]["events"][0]["total"]
    heading, columns, row = check_golden(rewrite(golden, other_total)).lines()
    assert heading == f'entry {ROLL} differs: {{"command_type":"roll_dice","expression":"2d6"}}'
    assert (columns.split(), row.split()) == (["field", "golden", "now"], ["events[0].total", "99", str(total)])


def test_an_update_gives_the_log_that_today_would_write(golden):
    original = golden.read_bytes()
    assert update_golden(rewrite(golden, other_total)).changed
    assert golden.read_bytes() == original


def test_a_follow_up_that_is_new_is_a_drift_and_an_update_adds_it(golden):
    def without_the_last(entries):
        entries[5]["follow_ups"] -= 1
        del entries[8]

    original = golden.read_bytes()
    drift = check_golden(rewrite(golden, without_the_last))
    assert (drift.seq, drift.fields[0].path, drift.fields[0].a) == (8, "follow_up", None)
    update_golden(golden)
    assert golden.read_bytes() == original


def test_an_update_names_the_commands_that_it_leaves_out(golden):
    rewrite(golden, lambda entries: entries[ROLL].update(command={"command_type": "use_stairs"}))
    assert check_golden(golden).fields[0].b == ["exploration.stairs.none"]
    assert update_golden(golden).dropped == (ROLL,)
    assert verify(golden).ok


def test_an_update_keeps_imports_and_forks_sound(tmp_path):
    engine = delvelog.open("memory://")
    engine.import_save(made.save(), "saved", seed=1).session.execute(cmd.RollDice("2d6"))
    record_golden(engine.fork("saved", "forked", seed=2), path := tmp_path / "forked.jsonl")
    assert update_golden(rewrite(path, lambda entries: entries[2]["events"][0].update(total=99))).changed
    assert (verify(path).ok, rebuild(path).seq) == (True, 3)


def test_a_log_that_does_not_verify_is_not_recorded(golden, tmp_path):
    with pytest.raises(delvelog.InputError, match=f"entry {ROLL}"):
        record_golden(rewrite(golden, other_total), tmp_path / "new.jsonl")
    assert not (tmp_path / "new.jsonl").exists()


def test_the_verbs_work_through_a_folder_past_a_bad_log(golden, tmp_path):
    def verb(*arguments):
        done = run(os.environ | {"DELVELOG_STORE": "delvelog.db"}, "golden", *arguments, cwd=tmp_path)
        return done.returncode, done.stdout + done.stderr

    assert verb("record", "kept")[0] == 0
    assert verb("record", "kept", "goldens/friday.jsonl")[0] == 2
    rewrite(tmp_path / "kept" / "friday.jsonl", other_total)
    (tmp_path / "kept" / "cut.jsonl").write_bytes(golden.read_bytes()[:-200])
    status, printed = verb("check", "kept")
    assert (status, "cut.jsonl: entry" in printed, "events[0].total" in printed) == (1, True, True)
    assert "friday.jsonl: updated" in verb("update", "kept")[1]
    assert json.loads(verb("check", "kept/friday.jsonl", "--json")[1])["ok"]


def test_pytest_collects_the_logs_in_a_folder_of_goldens_and_no_other_file(golden, tmp_path):
    for copy in ("goldens/drifted.jsonl", "elsewhere.jsonl"):
        (tmp_path / copy).write_bytes(golden.read_bytes())
    rewrite(tmp_path / "goldens" / "drifted.jsonl", other_total)
    (tmp_path / "goldens" / "prompts.jsonl").write_text('{"prompt": "hello"}\n')
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed" in done.stdout
    assert "events[0].total" in done.stdout


def test_pytest_fails_a_golden_that_is_damaged_from_its_first_byte(golden, tmp_path):
    log = golden.read_bytes()
    for name, damaged in {"empty": b"", "wide": log.decode().encode("utf-16"), "spoilt": b'{"hush' + log[6:]}.items():
        golden.with_stem(name).write_bytes(damaged)
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "3 failed, 1 passed" in done.stdout

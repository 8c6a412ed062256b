import json
import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from random import Random

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.events import ItemsGivenEvent
from delvelog.domain.rulebook import STANDARD
from delvelog.replay import rebuild
from delvelog.replay.fuzz import fuzzer
from delvelog.replay.fuzz.generators import GENERATORS, random_adventure
from delvelog.testing import fuzz
from tests.exploring.dungeons import corridor
from tests.fuzzing.mutants import MUTANTS, PACKAGE, planted, run
from tests.scenes import hall, hero


def test_every_command_type_has_options_or_a_generator():
    assert [
        name for name, kind in cmd.COMMANDS.items() if kind not in GENERATORS and not STANDARD.rules[kind].options
    ] == []


def test_a_seed_gives_the_same_adventure():
    assert random_adventure(Random(5)) == random_adventure(Random(5)) != random_adventure(Random(6))


def test_generated_games_hold_and_most_of_their_commands_are_accepted():
    report = fuzz(seed=1, games=4, jobs=1)
    assert report.ok, report.fault
    assert report.games == 4
    assert report.accepted >= 0.4 * report.sent
    assert sorted([*report.commands.reached, *report.commands.missed]) == sorted(cmd.COMMANDS)
    assert len(report.events.reached) > len(report.events.missed)


def test_a_report_does_not_depend_on_who_plays_the_games(monkeypatch):
    monkeypatch.setattr("delvelog.replay.fuzz.plan.GAME_LENGTH", 40)
    alone = fuzz(hall(), seed=2, games=3, jobs=1)
    monkeypatch.setattr(fuzzer, "GAMES_A_JOB", 2)
    with ThreadPoolExecutor(2) as executor:
        assert fuzz(hall(), seed=2, games=3, executor=executor) == alone
    assert alone.sent == 120


def nobody_writes(session):
    assert not session.view().journal


def test_a_hosts_invariant_is_shrunk_to_the_command_that_breaks_it():
    fault = fuzz(hall(), party=[hero()], seed=1, games=5, jobs=1, invariants=[nobody_writes]).fault
    assert fault.promise == "nobody_writes"
    assert [type(each) for each in fault.commands] == [cmd.AddJournalEntry]


@pytest.mark.parametrize("limits", [{"seconds": 0}, {"seconds": float("nan")}, {"games": 0}, {"seed": -1}, {"jobs": 0}])
def test_senseless_limits_are_refused(limits):
    with pytest.raises(delvelog.InputError):
        fuzz(**limits)


def test_the_verb_reports_what_it_reached_when_its_time_is_up(tmp_path):
    (tmp_path / "hall.json").write_bytes(msgspec.json.encode(hall()))
    done = run(os.environ, "fuzz", "hall.json", "--seconds", 0.01, "--seed", 3, "--jobs", 1, cwd=tmp_path)
    assert done.returncode == 0, done
    assert "Games: 1." in done.stdout
    assert "use_stairs" in done.stdout.partition("Missed:")[2]
    assert done.stdout.count("more, which --json lists") == 2


def test_the_verb_begins_and_ends_with_what_an_author_needs(tmp_path):
    (tmp_path / "locks.json").write_bytes(msgspec.json.encode(corridor(2, misplaced=0)))
    done = run(os.environ, "fuzz", "locks.json", "--as", "player", "--games", 1, "--seed", 1, cwd=tmp_path)
    lines = done.stdout.splitlines()
    assert lines[0] == "Objectives never completed: goal/o0"
    assert lines[-1].endswith("of the adventure's parts went unreached.")
    assert "Missed:" not in done.stdout


def test_a_planted_fault_leaves_a_short_log_and_the_command_that_repeats_it(tmp_path):
    promise, edit = MUTANTS["a gift is not booked"]
    environment = planted(tmp_path, edit)
    first = run(environment, "fuzz", "--games", 3, "--seed", 1, "--jobs", 1, cwd=tmp_path)
    assert first.returncode == 1, first
    repeat = shlex.split(first.stdout.rpartition("To repeat it: ")[2])
    again = json.loads(run(environment, *repeat[1:], "--json", cwd=tmp_path).stdout)
    assert again["fault"]["promise"] == promise
    assert again["fault"]["detail"] in first.stdout
    assert len(again["fault"]["commands"]) <= 3
    assert ItemsGivenEvent in map(type, list(rebuild(tmp_path / again["log"]).log())[-1].events)


@pytest.mark.parametrize("name", MUTANTS)
def test_each_mutant_can_still_be_planted(name):
    edit = MUTANTS[name][-1]
    assert edit.sound in (PACKAGE / edit.file).read_text("utf-8")


@pytest.mark.soak
def test_a_million_commands_find_no_fault_and_reach_nearly_everything(corpus):
    published = sorted((corpus / "adventures").iterdir())
    reports = [
        fuzz(*published, seed=1, games=250),
        fuzz(seed=1, games=700),
        fuzz(*published, seed=2, games=70, player=True),
        fuzz(seed=2, games=60, player=True),
    ]
    for each in reports:
        print(f"{each.sent:,} sent, {each.accepted:,} accepted; missed {each.commands.missed} {each.events.missed}")
    assert [each.fault for each in reports] == [None] * len(reports)
    assert sum(each.sent for each in reports) >= 1_000_000
    assert all(each.accepted >= 0.4 * each.sent for each in reports)
    assert not reports[1].commands.missed
    assert len(reports[1].events.reached) >= 9 * len(reports[1].events.missed)

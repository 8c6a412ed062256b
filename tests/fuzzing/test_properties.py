"""An author's `always` and `sometimes`, and the corpus."""

import json
import os
import pickle
import shlex
import subprocess
import sys
from functools import partial
from itertools import count

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.events import TriggerFiredEvent
from delvelog.extend import Extension, PlayerCommand, PublicEvent
from delvelog.replay.fuzz.properties import properties_in
from delvelog.replay.fuzz.report import report_lines
from delvelog.testing import always, fuzz, sometimes
from tests.exploring.dungeons import corridor
from tests.fuzzing.mutants import run
from tests.scenes import hall, hero

a_game = partial(fuzz, party=[hero()], player=True, seed=1, games=1, jobs=1)


@pytest.fixture(autouse=True)
def short_games(monkeypatch):
    monkeypatch.setattr("delvelog.replay.fuzz.plan.GAME_LENGTH", 150)


@always
def nobody_wins(step):
    assert step.after.mode != "victory"


@sometimes
def someone_wins(step):
    return step.after.mode == "victory"


def test_a_step_has_the_command_its_whole_receipt_and_the_views_on_each_side():
    seen = []

    @always
    def watch(step):
        if step.receipt.accepted:
            assert (step.before.seq, step.after.seq) == (step.receipt.seq - 1, step.receipt.last_seq)
            assert next(step.session.log(step.before.seq)).command == step.command
        else:
            assert step.before == step.after
        assert step.after == step.session.view()
        seen.extend(map(type, step.receipt.events))

    report = a_game(corridor(2), invariants=[watch])
    assert report.ok, report.fault
    assert TriggerFiredEvent in seen  # a secret one


def test_an_always_that_returns_false_is_broken_and_shrunk():
    @always
    def stays_in_town(step):
        return (step.before.mode, step.after.mode) != ("town", "exploring")

    fault = a_game(hall(), invariants=[stays_in_town]).fault
    assert (fault.promise, [type(each) for each in fault.commands]) == ("stays_in_town", [cmd.EnterDungeon])


@pytest.mark.parametrize("outcome", [0, "", []], ids=repr)
def test_an_always_is_broken_by_anything_false_but_none(outcome):
    assert a_game(hall(), invariants=[always(lambda step: outcome)]).fault.detail == f"it returned {outcome!r}"


def test_a_failed_assert_is_told_with_its_values_and_only_the_authors_frames(tmp_path):
    (tmp_path / "checks.py").write_text(PROPERTIES.replace(', "they left"', " and (step.missing if 0 else 1)"))
    fault = a_game(hall(), invariants=properties_in(tmp_path / "checks.py")).fault
    assert fault.detail.startswith("`step.after.mode == 'town' and ")
    assert "is false, since `step.after.mode` is 'exploring'" in fault.detail
    assert fault.traceback.count('File "') == fault.traceback.count("checks.py") == 1


def test_a_failure_of_pytests_is_a_fault_like_any_other():
    @always
    def stays_in_town(step):
        if step.after.mode != "town":
            pytest.fail("they left")

    fault = a_game(hall(), invariants=[stays_in_town]).fault
    assert (fault.detail, [type(each) for each in fault.commands]) == ("Failed: they left", [cmd.EnterDungeon])


@pytest.mark.parametrize("ending", [KeyboardInterrupt, SystemExit, pytest.skip.Exception])
def test_an_interrupt_an_exit_and_a_skip_pass_through_a_property(ending):
    def ends(session):
        raise ending

    with pytest.raises(ending):
        a_game(hall(), invariants=[ends])


@pytest.mark.parametrize("fails", [lambda calls: calls >= 9, lambda calls: calls == 9], ids=["from then on", "once"])
def test_a_property_that_keeps_state_is_not_shrunk_to_commands_that_are_sound(fails):
    calls = count(1)
    fault = a_game(hall(), invariants=[always(lambda step: not fails(next(calls)))]).fault
    assert len(fault.commands) == 9
    assert fault.detail.endswith("does it keep state?)")


@pytest.mark.parametrize(
    "more",
    [
        "def forgot(session): assert False",
        "@always\ndef stays_in_town(step): pass",
        "@always\ndef lazy(step): yield",
        "@sometimes\nasync def lazy(step): return False",
    ],
)
def test_a_property_that_would_never_run_is_refused(more, tmp_path):
    (tmp_path / "checks.py").write_text(PROPERTIES + more)
    with pytest.raises(delvelog.InputError, match=r"never be checked|check nothing"):
        a_game(hall(), invariants=properties_in(tmp_path / "checks.py"))


def test_the_report_names_the_properties_and_no_helper(tmp_path):
    helpers = "def mode(view): return view.mode\ndef _spare(view): pass\ndef test_it(delvelog_fuzz): pass\n"
    hope = "@sometimes\ndef goes_in(step): return mode(step.after) == 'exploring'"
    (tmp_path / "checks.py").write_text(PROPERTIES.replace("==", "!= 1 !=") + helpers + hope)
    lines = list(report_lines(a_game(hall(), invariants=properties_in(tmp_path / "checks.py"))))
    assert {"Held after every command: stays_in_town", "Came true: goes_in"} <= set(lines)


def test_a_sometimes_that_no_game_makes_true_is_a_fault():
    assert list(a_game(corridor(1), invariants=[someone_wins]).sometimes.reached) == ["someone_wins"]
    report = a_game(corridor(1, misplaced=0), invariants=[someone_wins])
    assert (report.ok, report.fault.promise, report.sometimes.missed) == (False, "someone_wins", ("someone_wins",))


def test_properties_go_to_any_executor(tmp_path):
    (tmp_path / "checks.py").write_text(PROPERTIES)
    assert pickle.loads(pickle.dumps(found := properties_in(tmp_path / "checks.py"))) == found
    assert pickle.loads(pickle.dumps(nobody_wins)) is nobody_wins


@pytest.mark.parametrize("invariants", [nobody_wins, [3], [someone_wins, someone_wins]])
def test_senseless_invariants_are_refused(invariants):
    with pytest.raises(delvelog.InputError):
        a_game(hall(), invariants=invariants)


def test_a_kept_fault_is_played_first_until_it_is_mended(tmp_path):
    first = a_game(corridor(3), invariants=[nobody_wins], corpus=tmp_path)
    again = a_game(corridor(3), invariants=[nobody_wins], corpus=tmp_path, seed=2)
    assert (again.games, again.replayed, again.fault.commands) == (0, 1, first.fault.commands)
    assert list(report_lines(again))[-1] == "The corpus had kept this fault, so no other game was played."
    assert a_game(corridor(3, misplaced=0), invariants=[nobody_wins], corpus=tmp_path).ok


def test_kept_games_count_and_are_not_kept_twice(tmp_path, monkeypatch):
    a_game(corridor(3), invariants=[someone_wins], corpus=tmp_path)
    kept = sorted((tmp_path / "games").iterdir())
    monkeypatch.setattr("delvelog.replay.fuzz.plan.GAME_LENGTH", 0)
    again = a_game(corridor(3), invariants=[someone_wins], corpus=tmp_path, games=2)
    assert (again.ok, again.replayed, again.areas.missed) == (True, len(kept), ())
    assert sorted((tmp_path / "games").iterdir()) == kept
    assert a_game(corridor(3), invariants=[nobody_wins], corpus=tmp_path).fault.game is None


def test_a_corpus_gives_only_what_the_run_could_have_played(tmp_path, caplog):
    a_game(hall(), player=False, corpus=tmp_path, invariants=[someone_wins])
    (tmp_path / "games" / "torn.json").write_text('{"adventure": ')
    assert a_game(hall(), corpus=tmp_path, invariants=[someone_wins]).replayed == 0
    assert a_game(hall() | {"name": "Another"}, player=False, corpus=tmp_path, invariants=[someone_wins]).replayed == 0
    assert "torn.json" in caplog.text


PROPERTIES = """
from delvelog.testing import always, sometimes

@always
def stays_in_town(step):
    assert step.after.mode == "town", "they left"
"""


def test_the_verb_reads_properties_and_repeats_a_fault_from_its_corpus(tmp_path):
    (tmp_path / "hall.json").write_bytes(msgspec.json.encode(hall()))
    (tmp_path / "checks.py").write_text(PROPERTIES)
    given = ["hall.json", "--properties", "checks.py", "--corpus", ".delvelog", "--games", 1, "--out", "new/logs"]
    first = run(os.environ, "fuzz", *given, "--seed", 1, cwd=tmp_path)
    assert first.returncode == 1
    assert first.stdout.startswith('Game 0 breaks the promise that "stays_in_town": AssertionError: they left')
    repeat = shlex.split(first.stdout.rpartition("To repeat it: ")[2])
    again = json.loads(run(os.environ, *repeat[1:], "--json", cwd=tmp_path).stdout)
    assert (again["games"], again["fault"]["promise"]) == (0, "stays_in_town")
    assert list(tmp_path.rglob("*.jsonl")) == [tmp_path / again["log"]]
    assert again["log"].startswith("new/logs/")


def test_the_fixture_fails_a_test_with_the_fault_and_keeps_it(tmp_path):
    (tmp_path / "hall.json").write_bytes(msgspec.json.encode(hall()))
    test = "def test_hall(delvelog_fuzz):\n    delvelog_fuzz('hall.json', games=1, invariants=[stays_in_town])"
    (tmp_path / "test_hall.py").write_text(PROPERTIES + test)
    for game in ("Game 0", "A game of the corpus"):
        done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
        assert f'{game} breaks the promise that "stays_in_town"' in done.stdout


class Toast(PlayerCommand, tag="inn.toast"):
    pass


class Toasted(PublicEvent, tag="inn.toasted"):
    mugs: int
    line = "{mugs} mugs are raised."


def inn(count_the_mugs):
    extension = Extension("inn")

    @extension.rule(Toast, events=[Toasted])
    def toast(game, command):
        play = yield
        play.emit(Toasted(count_the_mugs(play)))

    extension.options(Toast)(lambda game: [("Toast", Toast())])
    return extension


def test_an_extensions_commands_are_fuzzed_and_its_own_dice_are_found():
    report = a_game(hall(), extensions=[inn(lambda play: play.roll("mugs", "1d6"))])
    assert report.ok, report.fault
    assert report.commands.reached["inn.toast"] == report.events.reached["inn.toasted"] > 0
    fault = a_game(hall(), extensions=[inn(lambda play: int.from_bytes(os.urandom(3)))]).fault
    assert (fault.promise, fault.commands) == ("the log verifies", (Toast(),))

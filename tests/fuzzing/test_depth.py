import json
import os
from contextlib import closing
from functools import partial

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay.fuzz import shrinker
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.report import report_lines
from delvelog.replay.fuzz.trial import Trial
from delvelog.testing import fuzz
from delvelog.testing.rig import MemoryRig
from tests.exploring.dungeons import adventure, cache, corridor, entered, gated, goal, has, key, level, way
from tests.fuzzing.mutants import run
from tests.scenes import hero

fuzz_a_game = partial(fuzz, player=True, seed=1, games=1, jobs=1)


@pytest.fixture(autouse=True)
def short_games(monkeypatch):
    monkeypatch.setattr("delvelog.replay.fuzz.plan.GAME_LENGTH", 400)


@pytest.mark.parametrize("shape", [{}, {"hub": True}, {"consumes": True}], ids=str)
def test_players_commands_reach_the_far_end_of_twelve_locks(shape):
    report = fuzz_a_game(corridor(12, **shape))
    assert report.ok, report.fault
    assert "d/1/end" in report.areas.reached
    assert (report.areas.missed, report.triggers.missed, list(report.objectives.reached)) == ((), (), ["goal/o0"])
    sendable = {name for name, kind in cmd.COMMANDS.items() if issubclass(kind, cmd.PlayerCommand)}
    assert {*report.commands.reached, *report.commands.missed} == sendable


def test_what_lies_past_a_key_behind_its_own_door_is_reported_as_missed():
    report = fuzz_a_game(corridor(4, misplaced=2))
    assert report.areas.missed == ("d/1/end", "d/1/side-6")
    assert (list(report.triggers.reached), report.triggers.missed) == (["pull-1"], ("pull-3",))
    assert report.objectives.missed == ("goal/o0",)


def test_a_game_goes_back_from_a_dead_end():
    """Each of three doors uses up the one key."""
    edges = dict.fromkeys(("1,1:west", "2,1:west", "1,1:north"), gated(has("red", consumes=True)))
    rooms = [{"id": name, "cells": [cell]} for name, cell in {"a": [0, 1], "b": [2, 1], "c": [1, 0]}.items()]
    rooms.append({"id": "hall", "cells": [[1, 1]], "features": [cache("box", "red")]})
    floor = level(1, 3, 2, entrance=[1, 1], edges=edges, areas=rooms)
    report = fuzz_a_game(adventure(floor, items=[key("red")]), party=[hero()])
    assert report.ok, report.fault
    assert len(report.areas.reached) > 2  # no one line of play enters more than the hall and one room


def test_the_guide_finds_secret_doors_forces_stuck_ones_and_takes_stairs():
    doors = {"1,0:west": {"kind": "secret"}, "2,0:west": {"stuck": True}}
    edges = {edge: {"kind": "door", "door": door} for edge, door in doors.items()}
    upper = level(1, 3, 1, entrance=[0, 0], edges=edges, transitions=[way("stairs_down", (2, 0), (0, 0), 2)])
    lower = level(2, 1, 1, areas=[{"id": "end", "cells": [[0, 0]]}])
    party = [hero("elf", gp=10, str=18)] * 4  # each has one try at a wall, and the guide must buy them a light
    assert fuzz_a_game(adventure(upper, lower, quests=[goal(entered("end", 2))]), party=party).objectives.missed == ()


def test_after_going_back_the_commands_still_give_the_log():
    plan = Plan(1, (delvelog.load_adventure(corridor(2)),), player=True)
    with (
        closing(Trial(MemoryRig(plan.setup(0)), stride=50)) as trial,
        closing(Trial(MemoryRig(plan.setup(0)))) as again,
    ):
        for command in plan.commands(0, trial):
            trial.send(command)
        assert trial.branches and len(trial.commands) < trial.reach.sent
        for command in trial.commands:
            again.send_lightly(command)
        assert again.session.head == trial.session.head
        assert all(entry.seat for entry in trial.session.log(0) if entry.cause is None)


def not_at_the_end(session):
    assert session.view().location.position != (9, 0)


def test_a_hosts_invariant_is_tried_at_the_far_end_and_shrunk(monkeypatch):
    monkeypatch.setattr(shrinker, "PATIENCE_SECONDS", 600)
    fault = fuzz_a_game(corridor(4), party=[hero()], invariants=[not_at_the_end]).fault
    assert fault.promise == "not_at_the_end"
    assert len(fault.commands) <= 40  # the shortest way takes 30
    with delvelog.open("memory://") as engine:
        session = engine.start("again", corridor(4), [hero()], seed=1)
        assert all(session.player().execute(command).accepted for command in fault.commands)
        assert session.view().mode == "victory"


def test_a_trigger_that_the_referee_marks_by_hand_is_not_reached():
    with closing(Trial(MemoryRig(Plan(1, (delvelog.load_adventure(corridor(2)),)).setup(0)))) as trial:
        assert trial.send(cmd.MarkTriggerFired("pull-1")).accepted
        assert not trial.reach.parts


@pytest.mark.parametrize("player", [False, True])
def test_a_report_says_when_the_referee_may_have_helped(player):
    report = fuzz_a_game(corridor(1), party=[hero()], player=player, invariants=[bool])
    assert report.objectives.reached and ("The referee may have" in "".join(report_lines(report))) != player


def test_the_parts_of_several_adventures_are_told_apart():
    report = fuzz_a_game(corridor(1), corridor(1, misplaced=0) | {"name": "Broken"}, games=2)
    assert ("Test: d/1/end" in report.areas.reached, "Broken: d/1/end" in report.areas.missed) == (True, True)


def test_the_verb_plays_as_a_player(tmp_path):
    (tmp_path / "locks.json").write_bytes(msgspec.json.encode(corridor(2)))
    done = run(os.environ, "fuzz", "locks.json", "--as", "player", "--games", 1, "--seed", 1, "--json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert report["areas"]["missed"] == []
    assert "set_flag" not in report["commands"]["reached"]

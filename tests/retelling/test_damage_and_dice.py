# ruff: noqa: F811 (`run` is a fixture)
import csv
import json
from collections import Counter
from pathlib import Path

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.projections.rows import ROW_KINDS
from delvelog.replay import rebuild
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from tests.campaigns.games import play
from tests.docs.markdown import ROOT
from tests.retelling.test_rows import table
from tests.scenes import hall, hero
from tests.test_command_line import run  # noqa: F401


@pytest.fixture(scope="module")
def game():
    game = delvelog.open("memory://").start("friday", demo_adventure(), roll_party(2, 5), seed=2)
    autoplay(game, 150)
    return game


def test_every_wound_has_a_row_with_its_dealer_spells_included(game):
    wounds = [each for entry in game.log() for each in entry.events if isinstance(each, ev.DamageDealtEvent)]
    rows = table("damage", game)
    assert [(row["defender_id"], row["damage"]) for row in rows] == [(each.target_id, each.amount) for each in wounds]
    by_blows = sum(row["damage"] for row in rows if row["means"] == "attack")
    assert by_blows == sum(row["damage"] for row in table("attacks", game))
    by_spells = [row for row in rows if row["means"] == "spell"]
    assert by_spells and all(row["attacker_side"] == "party" and row["weapon"] for row in by_spells)


def test_every_die_has_a_row_with_its_sides_and_purpose(game):
    drawn = {stream: count for entry in game.log() for stream, count in (entry.draws or {}).items()}
    rows = table("rolls", game)
    assert Counter(row["purpose"] for row in rows) == drawn
    assert all(1 <= row["face"] <= row["sides"] for row in rows)
    assert {(row["sides"], row["face"] - row["roll"]) for row in rows if row["kind"] == "attack"} == {(20, 0)}


def test_dice_after_an_undo_are_those_that_were_rolled(engine):
    game = engine.start("friday", hall(), [hero()], seed=1)
    play(game, cmd.RollDice("2d8"), cmd.Undo())
    (event,) = game.execute(cmd.RollDice("3d12")).events
    assert [(row["sides"], row["face"]) for row in table("rolls", game)] == [(12, each) for each in event.rolls]


def test_a_log_of_older_rules_still_has_a_row_for_each_die():
    game = rebuild(ROOT / "tests/goldens/rules-1/game-229.jsonl")
    drawn = {stream: count for entry in game.log() for stream, count in (entry.draws or {}).items()}
    assert Counter(row["purpose"] for row in table("rolls", game)) == drawn


def test_rows_all_writes_what_each_kind_prints_and_replaces_nothing_else(game, run):
    game.export("game.jsonl")
    run("rows", "all", "game.jsonl", "game.jsonl", "--out", "tables")
    for kind in ROW_KINDS:
        written = Path("tables", f"{kind}.csv").read_text("utf-8")
        assert written.splitlines() == run("rows", kind, "game.jsonl", "game.jsonl").splitlines()
    events = list(csv.DictReader(Path("tables/events.csv").read_text("utf-8-sig").splitlines()))
    codes = [event.code for entry in game.log() for event in entry.events]
    assert [json.loads(row["data"])["code"] for row in events] == codes * 2
    assert "--force" in run("rows", "all", "game.jsonl", "--out", "tables", status=2)
    assert "--out" in run("rows", "all", "game.jsonl", status=2)

# ruff: noqa: F811 (`run` is a fixture)
import csv
import io
import json
from collections import Counter, defaultdict

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.projections.rows import ROW_KINDS, columns
from delvelog.replay import rebuild
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from delvelog.replay.tables import rows
from tests.campaigns.games import play
from tests.docs.markdown import ROOT
from tests.retelling.games import RECORDED, slay_orcs
from tests.scenes import ENTER, A, B, corridor, hall, hero, room
from tests.test_command_line import run  # noqa: F401


def table(kind, game):
    return [dict(zip(columns(kind), row, strict=True)) for _, row in rows(game, [kind])]


def check_sums(game):
    tables = defaultdict(list)
    for kind, row in rows(game, ["deaths", "attacks", "encounters", "xp", "treasure", "rolls"]):
        tables[kind].append(dict(zip(columns(kind), row, strict=True)))
    events = [event for entry in game.log(in_force=True) for event in entry.events]
    for kind, event_type in {
        "deaths": ev.DeathEvent,
        "attacks": ev.AttackEvent,
        "encounters": ev.EncounterStartedEvent,
    }.items():
        assert len(tables[kind]) == sum(isinstance(each, event_type) for each in events), kind

    xp = Counter()
    for row in tables["xp"]:
        xp[row["character_id"]] += row["change"]
    assert xp == Counter({each.id: each.xp for each in game.project("party").members})

    rows_cp, ledger_cp = Counter(), Counter()
    for row in tables["treasure"]:
        rows_cp[row["how"]] += abs(round((row["value_gp"] or 0) * 100))
    for posting in game.project("treasure").postings:
        if how := {"treasure": "found", "grant": "granted", "dropped": "dropped"}.get(posting.why):
            ledger_cp[how] += posting.value_cp
    assert rows_cp == ledger_cp

    rolled = [row["roll"] for row in tables["attacks"] if row["roll"]]
    assert rolled == [row["roll"] for row in tables["rolls"] if row["kind"] == "attack"]


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_rows_of_a_recorded_log_add_up_to_its_projections(path):
    check_sums(rebuild(path))


def test_a_death_in_battle_is_the_row_of_the_attack_that_killed(engine):
    game = engine.start("friday", demo_adventure(), roll_party(1), seed=1)
    autoplay(game, 150)
    check_sums(game)
    blows = [(row["seq"], row["attacker"], row["defender"]) for row in table("attacks", game) if row["killed"]]
    assert len(blows) > 5
    assert blows == [(row["seq"], row["killer"], row["victim"]) for row in table("deaths", game)]


def test_12_deaths_give_12_rows_and_one_that_was_undone_gives_none(engine):
    game = engine.start("friday", hall(), [hero(level=9, hp=90), hero()], seed=1)
    play(game, ENTER, cmd.DealDamage(B, 99), cmd.Undo(1)), slay_orcs(game, 12)
    assert [row["victim"] for row in table("deaths", game)] == [f"Orc {number}" for number in range(1, 13)]
    (met,) = table("encounters", game)
    assert (met["monsters"], met["count"], met["monster_deaths"], met["xp"]) == ("Orc", 12, 12, 120)


def test_a_trap_is_blamed_for_its_victim_and_not_for_the_next_death(engine):
    trap = {"kind": "room", "trigger": "enter", "effect": {"damage_dice": "20d6"}}
    level = corridor(areas=[room(1, name="Pit", trap=trap)])
    for seed in range(30):
        game = engine.start(f"game-{seed}", hall(level), [hero(), hero(), hero()], seed=seed)
        play(game, ENTER, cmd.MoveParty("east"), cmd.DealDamage(B, 99))
        if len(deaths := table("deaths", game)) == 2:
            break
    assert [(row["victim_id"], row["area"], row["killer"]) for row in deaths] == [
        (A, "Pit", "a trap"),
        (B, "Pit", None),
    ]


def test_many_logs_share_one_header_and_json_has_the_same_rows(run):
    run("export", "friday", "friday.jsonl")
    sheet = list(csv.DictReader(io.StringIO(run("rows", "xp", "friday", "friday.jsonl").removeprefix("\ufeff"))))
    lines = [json.loads(line) for line in run("rows", "xp", "friday", "friday.jsonl", "--json").splitlines()]
    assert sheet == [{name: "" if value is None else str(value) for name, value in row.items()} for row in lines]
    assert [row["log"] for row in sheet] == ["friday"] * 3 + ["friday.jsonl"] * 3
    assert "missing.jsonl" in run("rows", "xp", "friday", "missing.jsonl", status=2)


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", ' =HYPERLINK("x")'])
def test_a_name_is_never_a_formula(run, engine, name):
    game = engine.start("friday", hall(), [hero(name=name)], seed=1)
    play(game, cmd.AwardXP(A, 10), cmd.AdjustXP(A, -4, "a slip")), game.export("named.jsonl")
    stored = game.view().party[0].name
    sheet = list(csv.DictReader(io.StringIO(run("rows", "xp", "named.jsonl"))))
    assert [(row["character"], row["change"]) for row in sheet] == [(f"'{stored}", "10"), (f"'{stored}", "-4")]
    assert json.loads(run("rows", "xp", "named.jsonl", "--json").splitlines()[0])["character"] == stored


@pytest.mark.parametrize("name", ["Hild;=1+1;", "\uff1d1+1", 'a;"=1+1";', "a; @A1;-2", "a,=1+1", "a\t=1+1"])
@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whatever_a_spreadsheet_splits_on(run, engine, name, separator):
    game = engine.start("friday", hall(), [hero(name=name)], seed=1)
    play(game, cmd.AwardXP(A, 10)), game.export("named.jsonl")
    rows = csv.reader(io.StringIO(run("rows", "xp", "named.jsonl")), delimiter=separator)
    assert [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@\uff1d"))] == []


def test_the_manual_names_every_column():
    manual = (ROOT / "docs/replay/recap-and-rows.md").read_text("utf-8")
    assert [name for kind in ROW_KINDS for name in columns(kind) if f"`{name}`" not in manual] == []

# ruff: noqa: F811 (`run` is a fixture)
"""What someone asks of a log on the command line."""

import re
from pathlib import Path

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import rebuild
from tests.campaigns.games import play
from tests.scenes import ENTER, A, B, hall, hero
from tests.test_command_line import run  # noqa: F401


@pytest.fixture
def game(run):
    """Two Hilds, of whom the first has left, and Osric."""
    party = [hero(name="Hild", gp=30), hero(name="Hild", level=2, gp=50, packs=["rope"]), hero(name="Osric")]
    with delvelog.open("delvelog.db") as engine:
        game = engine.start("s", hall(), party, seed=1)
        play(game, cmd.GrantItem(B, "ring_of_controlling_plants"), cmd.RemoveMember(A))
        play(game, cmd.GiveItems(B, "character-0003", ("magic-item-0001", "rope"), cmd.Coins(gp=5)))
        yield game


def test_an_unidentified_item_answers_to_its_true_name_and_its_looks(game):
    for name in "Ring of Controlling Plants", "Ring (unidentified)", "ring_of_controlling_plants", "magic-item-0001":
        assert (game.why("item", name).total, game.why("item", name, at=0).total) == (1, 0)


def test_an_item_that_nobody_had_is_0_and_one_that_does_not_exist_is_an_error(game):
    assert [game.why("item", name).total for name in ("lance", "Lance", "mule")] == [0, 0, 0]
    with pytest.raises(delvelog.InputError, match="no item has the id or name 'Lanse'; did you mean"):
        game.why("item", "Lanse")


def test_a_thing_that_changes_hands_is_told_once_and_alone(game, run):
    assert [each.change for each in game.why("item", "magic-item-0001").reasons] == [1, -1, 1]
    told = run("why", "s", "item", "magic-item-0001")
    assert (told.count("give_items"), told.count("moved")) == (1, 1) and "Rope" not in told and "gp" not in told


@pytest.mark.parametrize("verb", [("why", "s", "xp"), ("log", "s", "--character")])
def test_every_verb_takes_a_shared_name_for_the_member_who_is_left_and_says_so(game, run, verb):
    assert f"mean {B} (fighter 2, since entry 0), and not {A} (fighter 1, entries 0 to 2)" in run(*verb, "hild")
    assert "did you mean 'Osric'" in run(*verb, "Osrik", status=2)
    play(game, cmd.RemoveMember(B))
    assert f"{A} (fighter 1, entries 0 to 2) and {B} (fighter 2, entries 0 to 4) answer" in run(*verb, "Hild", status=2)


def test_the_ledger_ends_with_where_the_gold_went(game, run):
    balances, sums = run("show", "s", "treasure").partition("Balances")[2].split("The party's coins")
    assert " 0 gp" not in balances
    assert [re.split(r"\s{2,}", line.strip()) for line in sums.splitlines() if "gp" in line] == [
        ["came with members", "80 gp", "0 gp", "80 gp"],
        ["left with members", "0 gp", "30 gp", "-30 gp"],
        ["in all", "80 gp", "30 gp", "50 gp"],
    ]


def test_a_log_file_is_compressed_or_cut_with_no_store(game, run):
    game.export("s.jsonl")
    game.export("cut.jsonl", 1)
    run("export", "s.jsonl", "s.jsonl.zst", "--store", "none.db")
    run("export", "s.jsonl.zst", "part.jsonl", "--until", 1)
    assert rebuild("s.jsonl.zst").head == game.head and not Path("none.db").exists()
    assert Path("part.jsonl").read_bytes() == Path("cut.jsonl").read_bytes()
    assert "no entry 99" in run("export", "s.jsonl", "more.jsonl", "--until", 99, status=2)
    assert "--force" in run("export", "s.jsonl", "s.jsonl", "--until", 1, status=2)


def test_when_refuses_a_field_that_no_view_has_but_takes_a_users_key(game, run):
    assert "no part of the view has a field 'lvl'; did you mean 'level'" in run("when", "s", "party[?!lvl]", status=2)
    assert "never" in run("when", "s", "flags.anything", status=1)
    assert run("when", "s", "party[].{own: level} | [?own > `1`]").strip() == "0"
    assert run("when", "s", "party[?scores.str == `10`]").strip() == "0"


@pytest.mark.parametrize("role", ["referee", "player"])
def test_the_recap_numbers_the_trips_and_tells_any_one_of_them(game, run, role):
    play(game, ENTER, cmd.TravelToTown(), ENTER, cmd.AwardXP(B, 22), cmd.TravelToTown(), ENTER, cmd.AwardXP(B, 33))
    trips = ["Trip 1, entries 4 to 5", "Trip 2, entries 6 to 8", "Trip 3, from entry 9"]
    assert re.findall(r"Trip [^.]+", run("recap", "s", "--as", role)) == trips
    second = run("recap", "s", "--after", 5, "--until", 8, "--as", role)
    assert re.findall(r"Trip [^.]+|awarded \d+", second) == [trips[1], "awarded 22"]
    assert "later entry" in run("recap", "s", "--after", 5, "--until", 5, status=2)


def test_diff_says_when_each_game_ends(game, run):
    run("fork", "s", "other")
    play(game, cmd.AdvanceTime(2, "day"))
    assert "s ends on day 3, turn 0, and other on day 1, turn 0" in run("diff", "s", "other", status=1)

"""Questions of balance: one room, two drafts, another choice at one entry, and the bot's policies."""

import json
from functools import partial

import msgspec
import pytest
from click.testing import CliRunner

import delvelog
from delvelog.cli.verbs import app
from delvelog.domain import commands as cmd
from delvelog.replay import compare, rebuild, simulate, verify
from delvelog.replay.bot import Bot, roll_party
from delvelog.replay.intervals import gap_of_means, gap_of_odds, odds, spread
from tests.scenes import EAST, ENTER, corridor, hall, room

play = partial(simulate, jobs=1)
LOCKED = {"kind": "door", "door": {"locked": True, "kind": "secret"}}


def den(monster="kobold", count=1, stance="attacks", **more):
    lair = room(2, encounter={"monsters": [{"template_id": monster, "count_fixed": count}], "stance": stance})
    level = corridor(4, areas=[lair, room(3)])
    return hall(level | {"edges": level["edges"] | more.pop("edges", {})}, **more)


def sent(result):
    return [[entry.command.command_type for entry in rebuild(row.log).log()] for row in result.rows]


def test_one_room_is_played_whatever_its_door_and_nothing_beyond_it():
    easy = play(den(edges={"2,0:west": LOCKED}), room="hall/1/room-2", level=5, games=10)
    assert (easy.scope, easy.victory.games, easy.wipe.games) == ("room", 10, 0)
    assert "room-3" not in [each.area_id for each in easy.rooms]
    hard = play(den("ogre", 6), room="hall/1/room-2", policy="fight", games=10)
    assert hard.wipe.low > 0.6
    assert (hard.rooms[0].area_id, hard.rooms[0].lethal) == ("room-2", hard.death)
    gaps = compare(easy, hard)
    assert (gaps.wipe.clear, gaps.deaths.clear, compare(easy, easy).victory.clear) == (True, True, False)
    assert gaps.victory.high < 0 < gaps.wipe.low


@pytest.mark.parametrize("timing", ["on_return", "immediate"])
def test_a_room_counts_the_xp_that_going_home_would_earn(timing):
    result = play(den("ogre"), room="hall/1/room-2", level=9, games=2, ruleset={"xp_award_timing": timing})
    assert (result.level, result.victory.share) == (9, 1)
    assert all(0.8 < row.xp / ((125 + row.treasure_gp) / 6) < 1.2 for row in result.rows)


@pytest.mark.parametrize("edge", ["1,0:west", "2,0:west"])
@pytest.mark.parametrize(
    "door", [{"locked": True}, {"requires": {"condition": {"condition_type": "has_item", "item_id": "crowbar_x"}}}]
)
def test_a_party_that_goes_on_from_a_room_is_not_shut_in_by_the_doors_that_it_skipped(edge, door):
    home = {"id": "it", "when": {"pattern": {"pattern_type": "town_entered"}}}
    adventure = den(
        edges={edge: {"kind": "door", "door": door}},
        items=[{"id": "crowbar_x", "name": "Bar", "item_type": "gear"}],
        quests=[{"id": "goal", "name": "Goal", "objectives": [home], "concludes_adventure": True}],
    )
    assert play(adventure, room="hall/1/room-2", level=5, games=2, to_the_end=True).victory.share == 1


def test_what_if_we_had_run(tmp_path):
    with delvelog.open("memory://") as engine:
        session = engine.start("friday", den("zombie", 14, "hostile"), roll_party(1), seed=3)
        session.execute_all([ENTER, EAST, EAST])
        at = session.seq
        session.execute(cmd.EndEncounter())
        session.export(log := tmp_path / "friday.jsonl")
    fought, ran = (play(start=log, at=at, policy=each, games=10, logs=tmp_path / each) for each in ("fight", "flee"))
    assert compare(fought, ran).wipe.high < 0
    assert (ran.scope, ran.odds["fled"].share > 0.5) == ("encounter", True)
    assert len({row.commands for row in fought.rows}) > 1  # each has its own dice
    assert {death.killer for row in fought.rows for death in row.deaths} == {"Zombie"}
    assert verify(ran.rows[0].log).ok
    assert play(start=log, at=at, policy="flee", games=1, to_the_end=True, commands=50).scope == "adventure"


@pytest.mark.parametrize(
    ("policy", "stance", "does", "never"),
    [
        (None, "indifferent", "parley", "engage_battle"),
        ("talk", "uncertain", "parley", "engage_battle"),
        ("fight", "indifferent", "engage_battle", "parley"),
        ("flee", "uncertain", "evade", "parley"),
    ],
)
def test_a_policy_says_what_the_bot_does_about_monsters(policy, stance, does, never, tmp_path):
    games = sent(play(den(stance=stance), level=3, policy=policy, games=3, logs=tmp_path))
    assert all(does in each and never not in each for each in games)


def test_the_indifferent_are_fought_when_a_quest_leaves_nothing_else():
    slain = {"pattern": {"pattern_type": "monster_defeated", "template_id": "skeleton"}}
    goal = {"id": "goal", "name": "Goal", "objectives": [{"id": "it", "when": slain}], "concludes_adventure": True}
    adventure = den("skeleton", stance="indifferent", quests=[goal])
    adventure["dungeons"][0]["levels"][0]["areas"][0]["encounter"]["stance_fixed"] = True
    assert play(adventure, level=3, games=2).victory.share == 1


def test_the_bot_does_not_run_for_ever_from_what_holds_the_only_way_in():
    result = play(den("zombie", 14, "hostile"), games=4)
    assert result.endings["retired"] == 0 or not result.unreached.rooms


class Homebody(Bot):
    def choose(self, view):
        return {"command_type": "award_xp", "character_id": view.party[0].id, "amount": 500} if view.seq < 1 else None


@pytest.mark.parametrize("policy", [Homebody, Homebody()])
def test_a_bot_of_your_own_plays_from_a_seat(policy):
    result = play(den(), policy=policy, games=1, commands=5)
    assert (result.rows[0].commands, result.xp.most) == (0, 0)


@pytest.mark.parametrize(
    "given",
    [{"room": "hall/1/nowhere"}, {"policy": "hide"}, {"policy": 3}, {"at": 3}, {"start": "friday.jsonl"}],
    ids=str,
)
def test_senseless_questions_are_refused(given):
    with pytest.raises(delvelog.InputError):
        play(den(), **given)


def test_the_intervals_are_the_textbooks():
    """Newcombe's own example (Statistics in Medicine 17, 1998), and Student's t at 9 degrees of freedom."""
    gap = gap_of_odds(odds(48, 80), odds(56, 70))
    assert (gap.low, gap.high) == pytest.approx((0.0524, 0.3339), abs=2e-4)
    assert spread(range(10, 20)).high == pytest.approx(14.5 + 2.262 * 0.9574, abs=0.01)
    assert (spread([3]).low, gap_of_means([1], [9]).clear) == (None, False)


def test_the_verb_compares_two_drafts(tmp_path):
    from delvelog.cli import simulations  # noqa: F401 (it adds the verb)

    for name, draft in {"a": den(), "b": den("ogre", 6)}.items():
        (tmp_path / name).write_bytes(msgspec.json.encode(draft))
    words = [
        "simulate",
        str(tmp_path / "a"),
        str(tmp_path / "b"),
        "--room",
        "hall/1/room-2",
        "--games",
        "8",
        "--jobs",
        "1",
    ]
    assert "Beyond chance" in CliRunner().invoke(app, words).stdout
    assert json.loads(CliRunner().invoke(app, [*words, "--json"]).stdout)["comparison"]["death"]["clear"]
    assert "Got away" in CliRunner().invoke(app, [*words[:2], *words[3:]]).stdout

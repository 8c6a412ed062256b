"""A finding that a thing never happens is true of all play, and points into the file as it was written."""

import json

import pytest
from click.testing import CliRunner

from delvelog.cli.explorer import explore as verb
from delvelog.testing import explore
from tests.exploring.dungeons import (
    adventure,
    cache,
    entered,
    flag,
    gated,
    goal,
    grant,
    has,
    lever,
    set_flag,
    take,
    used,
    way,
)
from tests.exploring.test_explore import OPEN, XP, explored, of_kind, row
from tests.exploring.test_verdicts import lair, on

DEATH = {"command_type": "deal_damage", "target_id": "@party", "amount": 99}
BOX, CRANK = {"features": [cache("box", "red")]}, {"features": [lever("crank")]}
JOIN, LEAVE = ({"command_type": each, "character_ref": "bran"} for each in ("join_party", "leave_party"))
BRAN = {"id": "bran", "name": "Bran", "class_id": "fighter"}


def places(found):
    return [(each.kind, each.where) for each in found.findings]


@pytest.mark.parametrize(("gate", "verdict"), [(OPEN, "winnable"), (gated(flag("up")), "unknown")])
def test_a_trigger_that_kills_the_party_is_not_unreachable(gate, verdict):
    triggers = [
        on(used("crank"), set_flag("up"), DEATH),
        on({"pattern_type": "flag_set", "key": "x"}, XP, name="never"),
    ]
    found = explore(row(OPEN, gate, rooms={1: CRANK}, triggers=triggers))
    assert (found.verdict, places(found)) == (verdict, [("unreachable", "/triggers/1")])
    assert ["The whole party can die" in each for each in found.unsettled] == [True] * (verdict == "unknown")


def test_a_room_is_reached_though_the_party_dies_on_entering_it():
    triggers = [on(entered("r1"), set_flag("up"), DEATH)]
    assert explored(row(OPEN, rooms={}, triggers=triggers, quests=[goal(entered("r0"))])).findings == ()


@pytest.mark.parametrize(("harm", "verdict"), [({"kills": True}, "unwinnable"), ({"damage_dice": "20d6"}, "unknown")])
def test_a_chute_that_kills_leads_nowhere_only_if_no_party_could_survive_it(harm, verdict):
    effect = harm | {"transition": way("chute", (1, 0), (2, 0))}
    trap = {"kind": "room", "trigger": "enter", "affects": "party", "effect": effect}
    found = explore(row(OPEN, None, rooms={1: {"trap": trap}}))
    assert (found.verdict, bool(of_kind(found, "unreachable"))) == (verdict, verdict == "unwinnable")


def robbed(tolls):
    """The key gets past the thief only in the pack of a member who has died."""
    thief, rooms = on(entered("r1"), take("red"), repeatable=True), {0: BOX, 1: lair(("orc", 1))}
    return row(OPEN, *[gated(has("red", consumes=True))] * tolls, rooms=rooms, triggers=[thief])


def test_what_rare_luck_could_pass_is_not_blocked_or_unreachable():
    found = explore(robbed(1))
    assert (found.verdict, found.findings) == ("unknown", ())


def test_what_no_luck_could_pass_is_still_named():
    assert places(explored(robbed(2))) == [
        ("blocked", "/dungeons/0/levels/0/edges/3,0:west/door/requires"),
        ("unreachable", "/quests/0/objectives/0"),
        ("unreachable", "/dungeons/0/levels/0/areas/3"),
    ]


def dropped(command, *others, rooms, **more):
    crank = on(used("crank"), set_flag("up"), command, name="crank", **more)
    document = row(OPEN, gated(flag("up")), rooms={0: CRANK} | rooms, triggers=[crank, *others], characters=[BRAN])
    return [each.where for each in of_kind(explored(document), "dropped")]


def test_a_consequence_that_always_comes_too_soon_is_dropped():
    second = ["/triggers/0/consequences/1"]
    assert dropped(take("red"), rooms={2: BOX}) == second
    assert dropped(take("red"), on(entered("r2"), grant("red")), rooms={}) == second
    assert dropped(LEAVE, on(entered("r2"), JOIN), rooms={}) == second
    assert dropped(XP | {"character_id": "bran"}, on(entered("r2"), JOIN), rooms={}) == second


def test_one_that_some_play_carries_out_is_not():
    assert not dropped(take("red"), rooms={1: BOX})
    assert not dropped(take("red"), rooms={2: BOX}, repeatable=True)
    assert not dropped(take("mirror"), rooms={})
    assert not dropped(LEAVE, on(entered("r1"), JOIN), rooms={})
    gift = on({"pattern_type": "flag_set", "key": "up"}, grant("red"), conditions=[has("mirror")])
    assert not dropped(take("red"), gift, rooms={})


@pytest.mark.parametrize("root", ["", "/payload"])
def test_the_verb_points_into_a_drawn_level(tmp_path, root):
    plan = ["+---+---+", "| E g 1 |", "+---+---+"]
    floor = {"number": 1, "map": plan, "doors": {"g": gated(flag("up"))["door"]}, "areas": [{"id": "r"}]}
    document = adventure(floor, quests=[goal(entered("r"))])
    envelope = {"kind": "adventure", "schema_version": 4, "payload": document}
    (tmp_path / "a.json").write_text(json.dumps(envelope if root else document))
    done = CliRunner().invoke(verb, [str(tmp_path / "a.json"), "--json"])
    assert json.loads(done.stdout)["findings"][0]["where"] == f"{root}/dungeons/0/levels/0/doors/g/requires"

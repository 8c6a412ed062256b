import json
import os
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from jsonpointer import resolve_pointer

import delvelog
from delvelog.domain.commands import PlayerCommand
from delvelog.replay import verify
from delvelog.replay.bot import demo_adventure
from delvelog.testing import explore
from tests.exploring.dungeons import (
    acquired,
    adventure,
    cache,
    corridor,
    entered,
    flag,
    gated,
    goal,
    has,
    key,
    level,
    lever,
    set_flag,
    take,
    used,
    way,
)

LUCK = {"end_encounter", "deal_damage", "set_hidden_state", "heal", "clear_condition", "set_door_state"}
OPEN = {"kind": "open"}
XP = {"command_type": "award_xp", "character_id": "@party", "amount": 10}


def play(document, found, commands):
    """As a user would, with the players' commands sent from a seat."""
    with delvelog.open("memory://") as engine:
        session = engine.start("check", document, found.party, seed=found.seed)
        for command in commands:
            if isinstance(command, PlayerCommand):
                assert session.player("ann").execute(command).accepted, command
            else:
                assert command.command_type in LUCK and command.source == "explore"
                assert getattr(command, "open", None) is None
                assert session.execute(command).accepted, command
        return session.view()


def explored(document, party=None):
    found = explore(document, party)
    assert not found.unsettled
    if found.verdict == "winnable":
        assert play(document, found, found.witness).mode == "victory"
    for finding in found.findings:
        assert isinstance(resolve_pointer(document, finding.where), dict)
        play(document, found, finding.commands)
    return found


def of_kind(found, kind):
    return [each for each in found.findings if each.kind == kind]


def row(*edges, rooms, chance=0, transitions=(), **more):
    """Cells from west to east, each a room named by its x. `rooms` adds to some of them."""
    areas = [{"id": f"r{x}", "cells": [[x, 0]], **rooms.get(x, {})} for x in range(len(edges) + 1)]
    boundaries = {f"{x},0:west": edge for x, edge in enumerate(edges, 1) if edge}
    floor = level(1, len(areas), 1, entrance=[0, 0], edges=boundaries, areas=areas, transitions=list(transitions))
    more.setdefault("quests", [goal(entered(f"r{len(edges)}"))])
    return adventure(floor | {"wandering": {"chance_in_six": chance}}, items=[key("red")], **more)


@pytest.mark.parametrize("hub", [False, True])
def test_a_sound_corridor_is_won_with_nothing_to_report(hub):
    found = explored(corridor(30, hub=hub))
    assert (found.verdict, found.findings) == ("winnable", ())
    assert all(isinstance(each, PlayerCommand) for each in found.witness)


@pytest.mark.parametrize(("lock", "thing"), [(6, "key-6"), (7, "lever-7")])
def test_a_key_behind_its_own_door_is_named_with_its_place(lock, thing):
    document = corridor(12, misplaced=lock)
    found = explored(document)
    [block] = of_kind(found, "blocked")
    assert (found.verdict, found.witness) == ("unwinnable", None)
    assert block.where == f"/dungeons/0/levels/0/edges/{2 * lock + 2},0:west/door/requires"
    assert all(each in block.message for each in (thing, f"side-{2 * lock + 2}", "behind that same door"))
    assert play(document, found, block.commands).location.position == (2 * lock + 1, 0)
    assert "/dungeons/0/levels/0/areas/11" in [each.where for each in of_kind(found, "unreachable")]


def test_a_mistyped_flag_is_never_set_for_the_party():
    document = corridor(4)
    document["triggers"][0]["consequences"] = [set_flag("flag-one")]
    found = explored({"kind": "adventure", "schema_version": 4, "payload": document})
    [block] = of_kind(found, "blocked")
    assert found.verdict == "unwinnable"
    assert '"flag-1"' in block.message and block.where.startswith("/payload/")


def test_one_key_does_not_pay_two_tolls():
    toll = gated(has("red", consumes=True))
    found = explored(row(toll, toll, rooms={0: {"features": [cache("box", "red")]}}))
    assert found.verdict == "unwinnable"
    assert "2,0:west" in of_kind(found, "blocked")[0].where


def test_a_door_that_took_the_key_can_swing_shut():
    found = explored(corridor(2, consumes=True))
    assert found.verdict == "winnable"
    assert "swings shut" in of_kind(found, "dead_end")[0].message


def test_a_chute_taken_without_the_key_is_a_dead_end():
    chute = way("chute", (1, 0), (2, 0))
    document = row(OPEN, None, gated(has("red")), rooms={0: {"features": [cache("box", "red")]}}, transitions=[chute])
    [dead_end] = of_kind(explored(document), "dead_end")
    assert dead_end.where == "/dungeons/0/levels/0/transitions/0"
    assert [each.command_type for each in dead_end.commands] == ["enter_dungeon", "move_party", "use_stairs"]

    document["dungeons"][0]["levels"][0]["transitions"].append(way("stairs_up", (2, 0), (0, 0)))
    assert explored(document).findings == ()


def test_a_chute_after_many_locks_is_found():
    document = corridor(20, hub=True)
    floor = document["dungeons"][0]["levels"][0]
    floor["transitions"] = [way("chute", (30, 0), (31, 1))]
    assert [each.where for each in of_kind(explored(document), "dead_end")] == ["/dungeons/0/levels/0/transitions/0"]


def test_levers_are_pulled_in_order_and_a_wrong_one_starts_again():
    def pull(name, needs, value):
        conditions = [flag("stage", needs)] if needs is not None else []
        when = {"when": used(name), "conditions": conditions, "repeatable": True}
        return {"id": f"{name}-{value}", **when, "consequences": [set_flag("stage", value)]}

    triggers = [pull("c", None, 1), pull("a", 1, 2), pull("b", 1, 0), pull("b", 2, 3)]
    levers = {0: {"features": [*map(lever, "abc")]}}
    found = explored(row(gated(flag("stage", 3)), rooms=levers, triggers=triggers))
    assert [each.feature_id for each in found.witness if each.command_type == "interact"] == ["c", "a", "b"]
    assert found.findings == ()


def test_a_spike_holds_a_door_while_its_flag_is_turned_back():
    triggers = [
        {"id": name, "when": used(name), "repeatable": True, "consequences": [set_flag("lock", name == "on")]}
        for name in ("on", "off")
    ]
    doors = gated(flag("lock")), gated(flag("lock", False))
    document = row(OPEN, OPEN, *doors, rooms={0: {"features": [lever("on"), lever("off")]}}, triggers=triggers)
    assert "wedge_door" in [each.command_type for each in explored(document).witness]

    penniless = [msgspec.to_builtins(delvelog.create_character("Hild", "fighter", seed=1)) | {"inventory": {}}]
    assert explored(document, penniless).verdict == "unwinnable"


def test_a_consequence_can_carry_the_party_to_the_goal_or_into_a_cell():
    def sends_to(name, x):
        place = {"kind": "dungeon", "dungeon_id": "d", "level_number": 1, "position": [x, 0], "facing": "north"}
        return {"id": name, "when": used(name), "consequences": [{"command_type": "place_party", "location": place}]}

    rooms = {0: {"features": [lever("good"), lever("bad")]}}
    found = explored(row(None, None, OPEN, rooms=rooms, triggers=[sends_to("good", 2), sends_to("bad", 1)]))
    assert found.verdict == "winnable"
    assert [each.where for each in found.findings] == ["/triggers/1"]


def test_luck_is_on_the_partys_side():
    deadly = {"kind": "room", "trigger": "enter", "affects": "party", "effect": {"kills": True}}
    dragons = {"monsters": [{"template_id": "red_dragon", "count_fixed": 2}], "stance": "attacks"}
    fall = {"kind": "room", "trigger": "enter", "effect": {"transition": way("chute", (7, 0), (8, 0))}}
    hard = {"kind": "door", "door": {"kind": "secret", "locked": True, "stuck": True}}
    rooms = {x: {"trap": deadly} for x in range(1, 6)} | {6: {"encounter": dragons}, 7: {"trap": fall}}
    assert explored(row(*[hard] * 7, None, rooms=rooms, chance=6)).verdict == "winnable"


def test_a_monster_that_only_wanders_is_waited_for():
    quests = [goal({"pattern_type": "monster_defeated", "template_id": "kobold"})]
    assert explored(row(OPEN, rooms={}, chance=1, quests=quests)).verdict == "winnable"
    assert explored(row(OPEN, rooms={}, chance=0, quests=quests)).verdict == "unwinnable"


def test_walking_past_the_monster_that_must_be_beaten_can_be_a_dead_end():
    quests = [goal({"pattern_type": "monster_defeated", "template_id": "ogre"})]
    rooms = {1: {"encounter": {"monsters": [{"template_id": "ogre", "count_fixed": 1}]}}}
    found = explored(row(OPEN, OPEN, None, rooms=rooms, quests=quests, transitions=[way("chute", (2, 0), (3, 0))]))
    [dead_end] = of_kind(found, "dead_end")
    assert "evade" in [each.command_type for each in dead_end.commands]


def test_the_shop_and_a_torch_can_pass_gates():
    light = {"condition_type": "effect_active", "kind": "light"}
    assert explored(row(gated(has("mirror")), gated(light), rooms={})).verdict == "winnable"
    [block] = of_kind(explored(row(gated(light | {"kind": "lihgt"}), rooms={})), "blocked")
    assert "lihgt" in block.message


def test_magic_that_the_party_lacks_is_not_guessed_at():
    found = explore(row(gated({"condition_type": "effect_active", "kind": "fly"}), rooms={}))
    assert (found.verdict, found.witness) == ("unknown", None)
    assert found.unsettled


@pytest.mark.parametrize("when", [entered("r1"), used("bell"), acquired("red"), {"pattern_type": "town_entered"}])
def test_a_trigger_that_pays_again_and_again_is_a_farm(when):
    rooms = {0: {"features": [lever("bell"), cache("box", "red")]}}
    trigger = {"id": "pay", "when": when, "consequences": [XP]}
    assert explored(row(OPEN, OPEN, rooms=rooms, triggers=[trigger])).findings == ()

    document = row(OPEN, OPEN, rooms=rooms, triggers=[trigger | {"repeatable": True}])
    found = explored(document)
    [farm] = found.findings
    assert (farm.kind, farm.where) == ("farm", "/triggers/0")
    assert play(document, found, farm.commands).party[0].xp >= found.party[0].xp + 16


def test_a_repeatable_trigger_that_shuts_itself_off_is_no_farm():
    start = {"id": "start", "when": entered("r0"), "consequences": [set_flag("full")]}
    pay = {"id": "pay", "when": used("bell"), "conditions": [flag("full")], "repeatable": True}
    pay["consequences"] = [XP, set_flag("full", False)]
    assert explored(row(OPEN, rooms={0: {"features": [lever("bell")]}}, triggers=[start, pay])).findings == ()


def test_with_no_time_nothing_is_claimed():
    found = explore(corridor(12), seconds=0)
    assert (found.verdict, found.findings) == ("unknown", ())
    with pytest.raises(delvelog.InputError, match="seconds"):
        explore(corridor(2), seconds=float("nan"))


def test_an_adventure_with_no_goal_still_gets_findings():
    found = explored(row(None, rooms={1: {"features": [cache("box", "red")]}}, quests=[]))
    assert found.verdict == "no_goal"
    assert [each.where for each in found.findings] == [
        f"/dungeons/0/levels/0/areas/1{end}" for end in ("", "/features/0")
    ]


def test_the_demo_is_sound():
    found = explored(demo_adventure())
    assert (found.verdict, found.findings) == ("winnable", ())


@pytest.mark.skipif("DELVELOG_CORPUS" not in os.environ, reason="needs DELVELOG_CORPUS")
def test_the_corpus_is_settled():
    for path in Path(os.environ["DELVELOG_CORPUS"], "adventures").glob("*.json"):
        found = explored(json.loads(path.read_text(encoding="utf-8")))
        assert not of_kind(found, "dead_end") and not of_kind(found, "farm")


@pytest.mark.parametrize(
    ("document", "status", "logs"),
    [
        (corridor(2), 0, ["win"]),
        (corridor(2, misplaced=0), 1, ["blocked-1"]),
        (corridor(1, consumes=True), 1, ["dead_end-1", "win"]),
    ],
)
def test_the_verb_writes_logs_that_verify(tmp_path, document, status, logs):
    (tmp_path / "a.json").write_text(json.dumps(document))
    verb = [sys.executable, "-m", "delvelog", "explore", "a.json", "--out", "found", "--json"]
    done = subprocess.run(verb, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == status, done.stderr
    assert json.loads(done.stdout)["verdict"] == ("winnable" if "win" in logs else "unwinnable")
    assert sorted(each.stem for each in (tmp_path / "found").iterdir()) == logs
    assert all(verify(each).ok for each in (tmp_path / "found").iterdir())


def with_a_thief(when, *consequences, **more):
    rooms = {0: {"features": [cache("box", "red")]}, 1: {"features": [lever("altar")]}}
    thief = {"id": "thief", "when": when, "consequences": list(consequences), **more}
    return row(OPEN, gated(has("red")), rooms=rooms, triggers=[thief])


def test_a_lever_that_takes_the_only_key_is_a_dead_end():
    found = explored(with_a_thief(used("altar"), take("red")))
    assert (found.verdict, [each.where for each in of_kind(found, "dead_end")]) == ("winnable", ["/triggers/0"])


def test_a_key_is_fetched_after_the_thief_has_struck():
    assert explored(with_a_thief(entered("r1"), take("red"))).verdict == "winnable"


def test_a_key_that_is_always_taken_before_its_door_never_opens_it():
    found = explored(with_a_thief(entered("r1"), take("red"), repeatable=True))
    assert found.verdict == "unwinnable" and "takes away" in of_kind(found, "blocked")[0].message


def test_a_key_that_is_taken_only_from_the_first_member_is_carried_by_another():
    document = with_a_thief(entered("r1"), take("red", "@first"), repeatable=True)
    document["dungeons"][0]["levels"][0]["areas"][0]["features"] = [lever("well")]
    gift = {"command_type": "grant_item", "character_id": "@first", "item_id": "red"}
    document["triggers"].append({"id": "gift", "when": used("well"), "consequences": [gift]})
    assert "give_items" in [each.command_type for each in explored(document).witness]


def test_monsters_that_a_lever_brings_and_beats_are_a_farm():
    spawn = {"command_type": "spawn_monsters", "template_id": "kobold", "count_fixed": 1, "distance_feet": 30}
    document = with_a_thief(used("altar"), spawn, {"command_type": "end_encounter", "defeated": True}, repeatable=True)
    assert [each.where for each in of_kind(explored(document), "farm")] == ["/triggers/0"]


def test_a_key_can_be_wasted_on_a_door_that_a_passage_leads_past():
    toll, rooms = gated(has("red", consumes=True)), {0: {"features": [cache("box", "red")]}}
    past = way("passage", (0, 0), (2, 0), side="east")
    document = row(toll, None, gated(has("red")), rooms=rooms, transitions=[past, way("stairs_up", (2, 0), (0, 0))])
    assert "1,0:west" in of_kind(explored(document), "dead_end")[0].where


def test_a_door_can_be_wedged_open_so_that_the_chute_to_the_goal_never_springs():
    fall = {"kind": "room", "trigger": "open", "effect": {"transition": way("chute", (1, 0), (2, 0))}}
    found = explored(row(gated(has("red")), None, rooms={0: {"features": [cache("box", "red")]}, 1: {"trap": fall}}))
    assert found.verdict == "winnable" and "wedges" in of_kind(found, "dead_end")[0].message


def test_it_does_not_guess_how_several_keys_might_be_shared_out():
    document = with_a_thief(entered("r1"), take("red") | {"quantity": 2}, repeatable=True)
    document["dungeons"][0]["levels"][0]["areas"][0]["features"] = [lever("well")]
    gift = {"command_type": "grant_item", "character_id": "@first", "item_id": "red", "quantity": 2}
    document["triggers"].append({"id": "gift", "when": used("well"), "consequences": [gift]})
    found = explore(document)
    assert (found.verdict, found.findings) == ("unknown", ())
    assert "sharing out" in found.unsettled[0]


@pytest.mark.parametrize(("kind", "verdict"), [("blind", "unknown"), ("fatigue", "unknown"), ("luck", "unwinnable")])
def test_an_effect_that_a_trap_or_weariness_gives_may_open_a_gate(kind, verdict):
    trap = {"kind": "room", "trigger": "enter", "effect": {"condition": "blind"}}
    document = row(OPEN, gated({"condition_type": "effect_active", "kind": kind}), rooms={1: {"trap": trap}})
    assert explore(document).verdict == verdict

"""Saves, campaigns and party states of schemas 5 to 7."""

import json
import os
import subprocess
from pathlib import Path

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import verify
from delvelog.replay.bot import autoplay
from tests.peers.test_beside_osrlib import as_text
from tests.peers.test_osrlib_4 import final_state
from tests.saves.made import assert_sound, battle, blocks, bring, campaign, effect, monster, stamped
from tests.scenes import EAST, ENTER, WEST, A, B, C, corridor, hall, hero, room
from tests.wiring.parts import TURN, counting, do, need, when

KEY = {"item_type": "gear", "id": "key", "name": "Key", "cost_gp": 1}
ORCS = {"monsters": [{"template_id": "orc", "count_fixed": 2}]}
PIT = {"kind": "room", "trigger": "enter", "chance_in_six": 6, "effect": {"damage_dice": "1d2"}}
TERMS = {"loyalty": 9, "wage_cp_per_day": 150, "treasure_share_pct": 0, "xp_share_pct": 25}


def codes(receipt):
    return [each.code for each in receipt.rejections or receipt.events]


@pytest.mark.parametrize("name", ["town", "exploring", "mid-battle", "on-the-road", "camped"])
def test_a_played_game_comes_over_and_plays_on(corpus, name):
    path = corpus / "osrlib-4" / "saves" / f"{name}.json"
    imported, saved = bring(path), json.loads(path.read_bytes())["payload"]
    assert not [line for line in imported.left if "does not read" in line or "effects" in line or "lacks" in line]
    view, party = imported.session.view(), saved["party_state"]
    assert (view.mode, view.clock_rounds) == (saved["run"]["mode"], party["clock"]["rounds"])
    assert view.flags == saved["adventure_state"]["flags"]
    assert (view.journey and view.journey.hex) == party.get("journey", {}).get("at")
    assert [(each.id, each.current_hp) for each in view.party] == [
        (each["id"], each["current_hp"]) for each in party["party"]["members"]
    ]
    assert [each.id for each in view.waiting] == [each["character"]["id"] for each in party.get("away", ())]
    assert autoplay(imported.session, 60)
    assert verify(imported.session).ok


def test_a_battle_on_the_grid_is_refused_and_a_tactical_ruleset_plays_in_ranks():
    with pytest.raises(delvelog.InputError, match=r"tactical grid.*finish the battle in osrlib"):
        bring(blocks(run={"mode": "tactical"}))
    imported = bring(blocks(run={"ruleset": {"combat_mode": "tactical"}}))
    assert any("fought in ranks" in line for line in imported.left)
    assert imported.session.execute(EAST).accepted


def test_the_adventure_means_what_its_schema_says():
    quest = {"id": "q", "name": "Q", "concludes_adventure": True}
    quest["objectives"] = [{"id": "go", "when": {"pattern": when("flag_set", key="go")}}]
    session = bring(blocks(hall(corridor(), quests=[quest]))).session
    assert session.execute(cmd.SetFlag("go", True)).accepted and session.view().mode == "exploring"
    assert session.execute(cmd.TravelToTown()).accepted and session.view().mode == "victory"


def test_timers_count_from_when_they_did():
    triggers = counting(
        begun=when("time_elapsed", turns=2),
        rung=when("time_elapsed", turns=3, since_flag="bell"),
        dusk=when("dawn_dusk", moment="dusk"),
    )
    state = {"opened_round": 120, "flags": {"bell": 1}, "flag_rounds": {"bell": 100}}
    session = bring(blocks(hall(corridor(), triggers=triggers), state=state, start_hour=17)).session
    fired = [session.execute(TURN).accepted and sorted(session.view().flags.keys() - {"bell"}) for _ in range(4)]
    assert fired == [[], ["begun"], ["begun", "rung"], ["begun", "dusk", "rung"]]


def test_companions_retainers_and_those_who_wait_keep_their_places_and_secrets():
    spy = {"id": "MARKER", "name": "Ysolt", "class_id": "thief", "appears_as": "fighter"}
    party = {
        "members": [hero("thief", id=B, name="Ysolt"), hero(id=A), hero(id=C)],
        "columns": 1,
        "companions": [{"member_id": B, "xp_share_pct": 0, "appears_as": "fighter"}],
        "retainers": [TERMS | {"member_id": C, "employer_id": A, "controller_id": A, "owed_cp": 70}],
    }
    away = [{"character": hero(id="character-0004"), "effects": [effect("gas", "character-0004", condition="blind")]}]
    adventure, joined = hall(corridor(), characters=[spy]), {"joined_characters": {"MARKER": B}}
    counters = {"counters": {"character": 6}}
    session = bring(blocks(adventure, party=party, state=joined, away=away, allocator=counters)).session
    view, seat = session.view(), session.player()
    assert [(each.id, each.class_id) for each in view.party] == [(B, "thief"), (A, "fighter"), (C, "fighter")]
    assert (view.owed_cp, list(view.waiting[0].conditions)) == ({C: 70}, ["blind"])
    seen = msgspec.json.encode([seat.view(), list(seat.log()), seat.options()]).lower()
    assert b"thief" not in seen and b"marker" not in seen
    assert session.execute(cmd.LeaveParty("MARKER")).accepted
    session.execute(do("add_member", character=hero()))
    assert [each.id for each in session.view().party] == [A, C, "character-0007"]
    assert verify(session).ok


def test_the_town_keeps_its_applicants_and_its_recruit():
    applicant = {"id": "applicant-0003", "character": hero(name="Odo"), "refused": [A]}
    applicant |= {"wage_cp_per_day": 100, "treasure_share_pct": 50}
    town = {"applicants": [applicant], "recruit": {"scores": hero(wis=17)["scores"]}}
    imported = bring(blocks(cell=None, town=town))
    assert imported.session.view().recruit["wis"] == 17
    assert codes(imported.session.execute(cmd.OfferRetainer(A, "applicant-0003"))) == [
        "town.hiring.offer_already_refused"
    ]
    assert any("applicant-0003" in line for line in imported.left)


def test_a_room_keeps_the_monsters_that_were_left_in_it():
    group = {"monster_ids": ["monster-0007"], "ended_round": 110, "stance": "friendly", "line": 0}
    state = {"monsters": {"monster-0007": monster(7, hp=2)}}
    adventure = hall(corridor(areas=[room(1, encounter=ORCS)]))
    session = bring(blocks(adventure, state=state, dungeon={"keyed_groups": {"hall:1:room-1": [group]}})).session
    assert session.execute(EAST).accepted and session.view().mode == "exploring"
    assert session.execute(cmd.Approach()).accepted
    assert [(each.id, each.current_hp) for each in session.view().monsters] == [("monster-0007", 2)]


@pytest.mark.parametrize(
    ("records", "springs", "is_known"),
    [
        ({"removed_traps": ["hall:1:room-1"], "unnoticed_traps": ["hall:1:room-1"]}, False, False),
        ({"reset_traps": ["hall:1:room-1"]}, True, True),
        ({"trap_beliefs": {"hall:1:room-1": "removed"}}, True, True),
        ({"sprung_traps": ["hall:1:room-1"]}, False, True),
    ],
)
def test_a_trap_is_as_it_is_and_the_party_believes_what_it_did(records, springs, is_known):
    session = bring(blocks(hall(corridor(areas=[room(1, trap=PIT)])), dungeon=records)).session
    assert any("trap" in event.code for told in session.player().log() for event in told.events) == is_known
    assert ("exploration.trap.sprung" in codes(session.execute(EAST))) == springs


@pytest.mark.parametrize(
    ("authored", "saved", "opens"),
    [
        ({"stuck": True}, {"unstuck": True}, True),
        ({}, {"held_until_round": 500, "hold_caster_level": 2}, False),
        ({"wizard_lock_level": 5}, {"wizard_lock_level": None}, True),
        ({"wizard_lock_level": 5}, {}, False),
        ({}, {"wizard_lock_level": 3, "wizard_lock_caster_id": A}, True),
        ({}, {"wizard_lock_level": 3, "wizard_lock_caster_id": B}, False),
    ],
)
def test_a_door_is_as_magic_and_force_left_it(authored, saved, opens):
    document = blocks(hall(corridor(doors={1: authored})), dungeon={"doors": {"hall:1:1,0:west": saved}})
    assert bring(document).session.execute(cmd.OpenDoor("east")).accepted == opens


def test_a_curse_can_still_be_lifted():
    curse = effect("lasting_modifier:hex", modifiers=[{"kind": "ac_bonus", "value": -2}], params={"curse": True})
    session = bring(blocks(ledger={"effects": [curse]})).session
    assert session.execute(cmd.LiftModifier((A,), "hex")).accepted


def test_a_thrown_weapon_is_not_lost_and_what_only_osrlib_reads_is_named():
    fight = battle(monster(1))
    fight["battle"]["thrown_weapons"] = [[A, 0, {"template": "spear"}]]
    fight["encounter"] |= {"fought": True, "joined": False}
    monsters = {"monsters": {"monster-0001": fight.pop("monsters")[0]}}
    imported = bring(blocks(run=fight, state=monsters))
    assert "left out what only osrlib's own rules read: fought" in imported.left
    imported.session.execute(cmd.EndEncounter())
    assert [each.item_id for each in imported.session.view().party[0].inventory.wielded] == ["spear"]


def test_a_troll_goes_on_regenerating():
    fight, mending = (
        battle(monster(1, "troll", hp=5, most=30)),
        effect("regeneration", "monster-0001", tick="regeneration"),
    )
    monsters = {"monsters": {"monster-0001": fight.pop("monsters")[0]}}
    imported = bring(
        blocks(run=fight, state=monsters, ledger={"effects": [mending]}, party={"members": [hero(id=A, hp=90)]})
    )
    assert not [line for line in imported.left if "regeneration" in line]
    assert imported.session.execute(cmd.ResolveBattleRound(hold_rest=True)).accepted
    assert imported.session.view().monsters[0].current_hp > 5


def test_wages_and_the_partys_own_drops_earn_and_cost_no_xp():
    trip = {"members": [A], "treasure_snapshot_cp": 1_000, "wages_cp": 300}
    pile = {"coins": {"gp": 50}, "party_drops": {"coins": {"gp": 50}, "brought_cp": 5_000}}
    document = blocks(
        party={"members": [hero(id=A, gp=27)]}, expedition=trip, dungeon={"piles": {"cell:hall:1:0,0": pile}}
    )
    session = bring(document).session
    assert session.execute(cmd.TakeTreasure("pile")).accepted and session.execute(cmd.TravelToTown()).accepted
    assert session.view().party[0].xp == 20
    assert_sound(session)


def test_an_unknown_field_is_named():
    assert "left out the field 'mood', which this release does not read" in bring(blocks(mood=1)).left


def toured():
    """The party has won a key in the keep, whose door it fits, and has gone on to the hall."""
    door = {"requires": {"condition": need("has_item", item_id="key")}}
    keep = hall(corridor(doors={1: door}), items=[KEY]) | {"name": "The Keep"}
    carried = KEY | {"id": "@keep/key"}
    member = hero(id=A)
    member["inventory"]["items"] = [{"template": carried}]
    states = {"keep": {"flags": {"seen": 1}, "left_round": 60}, "hall": {"opened_round": 60, "left_round": 120}}
    adventures = {"hall": hall(items=[KEY | {"name": "Other key"}]), "keep": keep, "tomb": hall()}
    return campaign(adventures, states, party={"members": [member]}, items=[carried])


@pytest.mark.parametrize("erasable", [False, True])
def test_a_campaign_brings_each_adventure_that_was_played(erasable):
    with delvelog.open("memory://") as engine:
        imported = engine.import_save(toured(), "tour", seed=1, erasable=erasable)
        session = imported.session
        assert any(line.endswith("to bring: tomb") for line in imported.left)
        assert (session.view().mode, session.view().clock_rounds, session.view().flags) == ("town", 120, {})
        for command in (cmd.ResumeAdventure("The Keep"), ENTER, cmd.OpenDoor("east"), EAST, WEST):
            assert session.execute(command).accepted, command
        assert session.view().flags == {"seen": 1}
        verdict = verify(session)
        assert (verdict.status, verdict.imports) == ("verified", (1, 3))


def test_a_party_state_waits_for_an_adventure():
    state = toured()["payload"]["party_state"] | {"ledger": {"effects": [effect("gas", ends=900, condition="blind")]}}
    session = bring(stamped("party_state", state)).session
    assert session.view().mode == "left" and not session.execute(cmd.EnterDungeon("nowhere")).accepted
    assert session.execute(cmd.BeginAdventure(hall(items=[KEY]), "keep")).accepted
    [member] = session.view().party
    assert (list(member.conditions), member.inventory.items[0].item_id) == (["blind"], "key")
    assert session.view().clock_rounds == 120 and verify(session).ok


needs_osrlib = pytest.mark.skipif(
    "DELVELOG_OSRLIB_4_PYTHON" not in os.environ, reason="DELVELOG_OSRLIB_4_PYTHON is not set"
)


def saved_by_osrlib(job):
    command = [os.environ["DELVELOG_OSRLIB_4_PYTHON"], Path(__file__).with_name("osrlib_4_saver.py")]
    return json.loads(subprocess.run(command, input=json.dumps(job).encode(), capture_output=True, check=True).stdout)


def script(corpus, name):
    folder = corpus / "osrlib-4" / "scripts" / name
    parts = {each.stem: json.loads(each.read_bytes()) for each in folder.glob("*.json")}
    parts = {key: each.get("payload", each) for key, each in parts.items()}
    parts["commands"] = list(map(json.loads, (folder / "commands.jsonl").read_bytes().splitlines()))
    return parts


@pytest.mark.soak
@needs_osrlib
@pytest.mark.parametrize("name", ["features", "companions", "overland"])
def test_a_script_ends_the_same_wherever_it_is_brought_over(corpus, name):
    parts = script(corpus, name)
    run = {
        "key": name,
        "adventure": parts["adventure"],
        "commands": parts["commands"],
        "placement": parts.get("placement"),
    }
    job = {"party": parts["party"]["characters"], "setting": parts.get("setting"), "runs": [run], "every": True}
    expected = parts["expected"]
    for done, save in enumerate(saved_by_osrlib(job), 1):
        imported = bring(save)
        assert not [line for line in imported.left if "does not read" in line or "effects" in line or "lacks" in line]
        session = imported.session
        for command, after in zip(parts["commands"][done:], expected["steps"][done:], strict=True):
            session.execute(command)
            assert [session.view().mode, session.view().clock_rounds] == after[:2], (done, command)
        final = final_state(session.view())
        assert as_text({key: final[key] for key in expected["final"]}) == as_text(expected["final"]), done
        assert verify(session).ok


@pytest.mark.soak
@needs_osrlib
def test_a_campaign_that_osrlib_played_comes_over(corpus):
    parts, leave = script(corpus, "features"), do("leave_adventure")
    [item, *_] = parts["adventure"]["items"]
    gifts = [do("grant_item", character_id=A, item_id=item["id"]), do("leave_behind", character_id=B)]
    runs = [
        {
            "key": "first",
            "adventure": parts["adventure"],
            "commands": [*gifts, do("set_flag", key="x", value=1), leave],
        },
        {
            "key": "second",
            "adventure": script(corpus, "companions")["adventure"],
            "commands": [do("seek_retainers"), leave],
        },
    ]
    save, tour, party = saved_by_osrlib({"party": parts["party"]["characters"], "runs": runs})
    for document in (save, tour, party):
        imported = bring(document)
        assert not [line for line in imported.left if "does not read" in line]
        back = cmd.BeginAdventure(stamped("adventure", parts["adventure"]), "first")
        assert imported.session.execute(
            cmd.ResumeAdventure(parts["adventure"]["name"]) if document is tour else back
        ).accepted
        view = imported.session.view()
        assert item["id"] in [each.item_id for each in view.party[0].inventory.items]
        assert ([each.id for each in view.waiting], "x" in view.flags) == ([B], document is tour)
        assert autoplay(imported.session, 60) and verify(imported.session).ok

import copy
import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.saves.made import assert_sound, battle, bring, effect, monster, save
from tests.scenes import EAST, WEST, A, B, attack, corridor, fight, hall, hero, hold, room

TORCH = effect("light", ends=400, params={"brightness": "flame"})
GEM = {"instance_id": "valuable-0007", "kind": "gem", "value_gp": 50}
NEEDLE = {"kind": "treasure", "trigger": "open", "effect": {"damage_dice": "1d2", "manual": "MARKER needle"}}
CHEST = {"id": "chest", "kind": "treasure_cache", "coins": {"gp": 10}}
WHEN = {"pattern": {"pattern_type": "flag_set", "key": "never"}}


def codes(receipt):
    return [each.code for each in receipt.rejections or receipt.events]


def busy_save():
    """Has a little of everything, with MARKER or 7777 in all that players don't know."""
    trap = {"kind": "room", "trigger": "enter", "effect": {"manual": "MARKER pit"}}
    areas = [
        room(0, features=[CHEST | {"trap": NEEDLE}]),
        room(1, encounter={"monsters": [{"template_id": "orc", "count_fixed": 2}]}),
        room(3, id="MARKER-room", trap=trap),
    ]
    goals = [{"id": "open", "when": WHEN}, {"id": "MARKER-goal", "when": WHEN, "hidden": True}]
    quests = [
        {"id": "main", "name": "Main", "objectives": goals},
        {"id": "MARKER-quest", "name": "MARKER", "objectives": goals, "activation": WHEN},
    ]
    progress = {"open": {"revealed": True, "complete": True}, "MARKER-goal": {"revealed": False, "complete": False}}
    potion = {"instance_type": "magic_item", "instance_id": "magic-item-0001", "template_id": "potion_of_poison"}
    dungeon = {
        "doors": {"hall:1:4,0:west": {"unlocked": True}, "hall:1:1,0:west": {"open": True, "opened_by_party": True}},
        "piles": {"cell:hall:1:0,0": {"coins": {"sp": 9}, "valuables": [GEM], "magic_items": [potion]}},
        "generated_caches": {"cache-0001": {"cell_ref": "cell:hall:1:3,0", "coins": {"gp": 7777}}},
        "inspect_attempts": {"hall:1:chest": [B]},
    }
    return save(
        hall(corridor(areas=areas, doors={1: {}, 4: {"kind": "secret"}}), quests=quests),
        [hero(id=A, gp=12, wields=["sword"]), hero("thief", id=B) | {"current_hp": 0}],
        cell=(1, 0),
        dungeon=dungeon,
        flags={"MARKER-flag": 1},
        fired_triggers=["MARKER-trigger"],
        journal=[{"text": "We went in.", "rounds": 60}],
        quests={
            "main": {"status": "active", "objectives": progress},
            "MARKER-quest": {"status": "inactive", "objectives": progress},
        },
        death_records={B: {"round": 119, "cause": "poison"}},
        ledger={"effects": [TORCH, effect("sleep", "monster-0002", 300, 2, condition="asleep")]},
        exploration={"alerted_areas": ["hall:1:MARKER-room"], "sleep_count": 1},
        command_log=[{"command_type": "record_note", "text": "MARKER note"}],
        **battle(monster(1, hp=7777, most=7777), monster(2), area_ref="hall:1:room-1"),
    )


def test_a_seat_learns_no_secret_and_the_ledger_balances():
    session = bring(busy_save()).session
    seat = session.player()
    known = [seat.view(), seat.view(at=0), list(seat.log()), *map(seat.project, ("party", "journal", "treasure"))]
    told, whole = msgspec.json.encode(known).decode(), msgspec.json.encode(list(session.log())).decode()
    for secret in ("MARKER", ":7777", "potion_of_poison", '"x":4'):
        assert secret in whole
        assert secret not in told
    assert_sound(session)
    assert session.project("treasure").balances_cp["pile:hall:1:0,0"] == 5090


def test_the_dead_keep_the_time_and_cause_of_their_death():
    events = list(next(bring(busy_save()).session.log(after=0)).events)
    death = events.index(ev.DeathEvent(B, "poison"))
    assert [each.rounds for each in events[:death] if isinstance(each, ev.ClockMovedEvent)][-1] == 119


@pytest.mark.parametrize("version", [2, 3, 4])
def test_a_save_without_journal_or_marks_has_empty_ones(version):
    trap = NEEDLE | {"trigger": "enter" if version == 2 else "open"}
    withdrawn = [{"command_type": "resolve_battle_round", "declarations": [{"action": "move", "move": "withdraw"}]}]
    adventure = hall(corridor(areas=[room(0, features=[CHEST | {"trap": trap}])]))
    session = bring(save(adventure, version=version, command_log=withdrawn)).session
    assert (session.view().journal, session.view().fired_triggers) == ((), ())
    assert session.execute(EAST).accepted


def test_doors_stay_as_they_were_left_and_swing_shut_behind_the_party():
    doors = {"hall:1:1,0:west": {"open": True, "opened_by_party": True}, "hall:1:3,0:west": {"discovered": True}}
    level = corridor(doors={1: {}, 3: {"kind": "secret"}})
    session = bring(save(hall(level), cell=(1, 0), dungeon={"doors": doors})).session
    assert "exploration.door.swung_shut" in codes(session.execute(EAST))
    assert session.execute(cmd.OpenDoor("east")).accepted


def test_what_was_tried_once_cannot_be_tried_again():
    tried = {
        "listen_attempts": {"hall:1:1,0:west": [A]},
        "lock_failures": {"hall:1:1,0:west": {A: 1}},
        "search_attempts": {"cell:hall:1:0,0:room_traps": [A], "cell:hall:1:0,0:secret_doors": [A]},
        "inspect_attempts": {"hall:1:chest": [A]},
        "removal_attempts": {"hall:1:chest": [A]},
        "found_traps": ["hall:1:chest"],
    }
    level = corridor(doors={1: {"locked": True}}, areas=[room(0, features=[CHEST | {"trap": NEEDLE}])])
    thief = hero("thief", id=A, packs=["thieves_tools"])
    session = bring(save(hall(level), [thief], dungeon=tried, ledger={"effects": [TORCH]})).session
    assert codes(session.execute(cmd.PickLock(direction="east", character_id=A))) == ["exploration.lock.locked_out"]
    for command in (
        cmd.ListenAtDoor(direction="east", character_id=A),
        cmd.Search(A, "room_traps"),
        cmd.Search(A, "secret_doors"),
        cmd.InspectTreasure(A, "chest"),
        cmd.RemoveTreasureTrap(A, "chest"),
    ):
        assert codes(session.execute(command))[0].endswith(".already_tried")
    assert session.execute(cmd.Search(A, "construction")).accepted


def test_emptied_caches_and_cleared_rooms_stay_so():
    guarded = room(1, encounter={"monsters": [{"template_id": "orc", "count_fixed": 1}]}, features=[CHEST])
    done = {"emptied_caches": ["hall:1:chest"], "resolved_encounters": ["hall:1:room-1"]}
    session = bring(save(hall(corridor(areas=[guarded])), dungeon=done)).session
    session.execute(EAST)
    assert codes(session.execute(cmd.TakeTreasure("chest"))) == ["exploration.feature.emptied"]


def test_the_award_at_home_counts_from_the_treasure_snapshot():
    pile = {"piles": {"cell:hall:1:0,0": {"valuables": [GEM]}}}
    beaten = [{"xp": 10}, {"xp": 5}]
    document = save(party=[hero(id=A, gp=100)], dungeon=pile, treasure_snapshot_cp=3000, defeated_monsters=beaten)
    session = bring(document).session
    session.execute(cmd.TakeTreasure("pile"))
    session.execute(cmd.TravelToTown())
    assert session.view().party[0].xp == 70 + 50 + 15
    assert_sound(session)


def test_a_lairs_hoard_is_not_rolled_twice():
    lair = room(0, encounter={"monsters": [{"template_id": "ogre", "count_fixed": 1}]})  # always has 1,000 gp
    caches = {"cache-0001": {"cell_ref": "cell:hall:1:0,0", "treasure_types": ["C"], "coins": {"gp": 1234}}}
    fallen = battle(monster(1, "ogre", hp=0), area_ref="hall:1:room-0")
    session = bring(save(hall(corridor(areas=[lair])), dungeon={"generated_caches": caches}, **fallen)).session
    assert "battle.ended.victory" in codes(session.execute(cmd.RollDice("1d6")))
    assert [each.feature_id for each in session.view().surroundings.caches] == ["cache-0001"]
    session.execute(cmd.TakeTreasure("cache-0001"))
    assert session.view().party[0].inventory.purse.gp == 1234


def test_a_sleeping_monster_is_slain_where_it_lies():
    asleep = {"effects": [effect("sleep", "monster-0001", 300, condition="asleep")]}
    session = bring(save(ledger=asleep, **battle(monster(1, hp=1)))).session
    told = codes(session.execute(fight(attack())))
    assert {"combat.attack.auto_hit", "battle.ended.victory"} <= set(told)


def test_a_troll_goes_on_regenerating_all_but_its_burns():
    held = {"effects": [effect("hold_monster", "monster-0001", 900, condition="paralysed")]}
    session = bring(save(ledger=held, **battle(monster(1, "troll", 10, 30, nonregen_damage=5)))).session
    for _ in range(10):
        assert session.execute(fight(hold())).accepted
    assert session.view().monsters[0].current_hp == 25


def test_a_torch_burns_out_on_time():
    session = bring(save(ledger={"effects": [TORCH]})).session
    session.execute(cmd.AdvanceTime(279, "round"))
    assert session.view().surroundings.lit
    session.execute(cmd.AdvanceTime(1, "round"))
    assert not session.view().surroundings.lit


def test_a_hosts_own_effect_comes_over_if_it_is_plain_and_is_listed_if_not():
    plain = effect("war_paint", modifiers=[{"kind": "ac_bonus", "value": 2}])
    odd = effect("moonstruck", number=2, modifiers=[{"kind": "ac_bonus", "value": 1, "melee_only": True}])
    imported = bring(save(ledger={"effects": [plain, odd]}))
    assert imported.session.view().party[0].armour_class == 7
    assert imported.left[-1] == f"left out effects that have no like here: moonstruck on {A}"


@pytest.mark.parametrize(("prepared", "accepted"), [({}, True), ({A: 1}, True), ({A: 2}, False)])
def test_spells_are_prepared_once_for_each_sleep(prepared, accepted):
    mage = hero("magic_user", id=A, spell_book=["sleep"], memorized_spells=[{"spell_id": "sleep"}])
    session = bring(save(party=[mage], exploration={"sleep_count": 2, "last_prepared_sleep": prepared})).session
    assert len(session.view().party[0].memorized_spells) == 1
    assert session.execute(cmd.PrepareSpells(A, ())).accepted == accepted


def test_what_is_left_out_is_listed_and_kept_in_the_log():
    strays = {"emptied_caches": ["hall:1:nothing"], "seen": {"hall:1": [[0, 0], [1, 0]]}}
    imported = bring(save(dungeon=strays, listener_state={"mine": {"n": 1}, "idle": {}}, weather="wet"))
    assert next(imported.session.log(after=0)).command.left_out == imported.left
    for words in ("seed", "listeners: mine", "weather", "lacks: hall:1:nothing", "not walked (1)"):
        assert any(words in line for line in imported.left)


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (save(version=1), "schema_version"),
        (save(version=8), "schema_version"),
        (save() | {"kind": "party"}, "kind"),
        ([], "object"),
        (save(mode="battle"), "mode"),
        (save(mode="town"), "mode"),
        (save(cell=(9, 0)), "not in the adventure"),
        (save(party=[hero()]), "no id"),
        (save(dungeon={"piles": {"cell:hall:1:0,0": {"coins": {"gp": 2**70}}}}), "limit"),
        (save(clock_rounds=-1), "clock_rounds"),
        (save(**battle(monster(1, "gremlin"))), "catalog"),
        (save(**battle(monster(1), monster(1))), "share an id"),
        (save(dungeon={"piles": {"cell:hall:1:0,0": {"valuables": [GEM, GEM]}}}), "share an id"),
    ],
)
def test_an_unusable_save_names_its_fault_and_leaves_nothing(document, words):
    with delvelog.open("memory://") as engine:
        with pytest.raises(delvelog.InputError, match=words):
            engine.import_save(document, "game")
        assert engine.sessions() == []


def test_a_save_as_an_editor_saves_it(tmp_path):
    path = tmp_path / "save.json"
    path.write_text(json.dumps(busy_save(), indent=2), encoding="utf-8-sig", newline="\r\n")
    assert bring(path).session.view() == bring(busy_save()).session.view()


def _places(part, path=()):
    for key, each in part.items() if isinstance(part, dict) else enumerate(part) if isinstance(part, list) else ():
        yield (*path, key)
        yield from _places(each, (*path, key))


BUSY = json.loads(json.dumps(busy_save()))
ODDITIES = [None, True, -1, 0, 3, 10**9, 2**53 - 1, 2**70, "", "dead", A, "hall:1:9,9", "cell:hall:1:0,0", [], {}, ...]


@settings(max_examples=200)
@given(st.sampled_from([path for path in _places(BUSY) if "adventure" not in path]), st.sampled_from(ODDITIES))
def test_a_damaged_save_is_refused_or_plays_on(path, oddity):
    parent = document = copy.deepcopy(BUSY)
    for key in path[:-1]:
        parent = parent[key]
    if oddity is ...:
        del parent[path[-1]]
    else:
        parent[path[-1]] = oddity
    session = None
    with suppress(delvelog.InputError):
        session = bring(document).session
    if session:
        for command in (fight(attack()), cmd.EndEncounter(), WEST, cmd.TakeTreasure("pile"), cmd.TravelToTown()):
            session.execute(command)
            session.view()
        assert_sound(session)

import json
from random import Random

import pytest

import delvelog
from delvelog.domain.base.errors import InputError
from delvelog.importers.check import check_adventure
from tests.campaigns.games import IN_THE_SHRINE, level_of, module
from tests.docs.markdown import ROOT
from tests.fuzzing.damage import FieldDamage
from tests.scenes import corridor, hall, room
from tests.test_command_line import run  # noqa: F401 (a fixture)

BUNDLED = [ROOT / "replay" / "bot" / name for name in ("demo.json", "sequel.json")]


def text_of(document):
    return json.dumps(document, indent=2)


def check(document):
    return check_adventure(text_of(document).encode(), "it")


def warnings(document):
    return [(each.message, each.nearest) for each in check(document).warnings]


def gate(**condition):
    kind = "has_item" if "item_id" in condition else "flag_equals"
    return {"requires": {"condition": {"condition_type": kind, **condition}}}


def on_arrival(*consequences):
    return [{"id": "arrival", "when": {"pattern_type": "town_entered"}, "consequences": consequences}]


def misspelt():
    document = module()
    level = level_of(document)
    level["widht"] = level.pop("width")
    level["areas"][0]["features"][0] |= {"kind": "treasure_cash", "coins": {"gp": "fifty"}}
    level["areas"][1]["encounter"] = {"monsters": [{"template_id": "gobiln", "count_fixed": 2}]}
    level["edges"]["2,0:west"]["door"] = gate(item_id="keys")
    document["triggers"][0]["when"] = IN_THE_SHRINE | {"area_id": "rom-1"}
    document["triggers"][0]["consequences"][0]["command_type"] = "set_flg"
    return document


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize(("opening", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("\n\n", "\n\n")])
def test_every_fault_comes_at_once_with_its_line_place_and_nearest_name(wrapped, opening, newline):
    document = {"kind": "adventure", "schema_version": 4, "payload": misspelt()} if wrapped else misspelt()
    text = opening + text_of(document).replace("\n", newline)
    faults = check_adventure(text.encode(), "it").faults
    root = "$.payload" if wrapped else "$"
    level = f"{root}.dungeons[0].levels[0]"
    assert [(text.splitlines()[each.line - 1].strip(" ,"), each.path, each.nearest) for each in faults] == [
        ('"item_id": "keys"', f"{level}.edges['2,0:west'].door.requires.condition.item_id", "key"),
        ('"kind": "treasure_cash"', f"{level}.areas[0].features[0].kind", "treasure_cache"),
        ('"gp": "fifty"', f"{level}.areas[0].features[0].coins.gp", None),
        ('"template_id": "gobiln"', f"{level}.areas[1].encounter.monsters[0].template_id", "goblin"),
        ('"widht": 4', f"{level}.widht", "width"),
        ('"area_id": "rom-1"', f"{root}.triggers[0].when.area_id", "room-1"),
        ('"command_type": "set_flg"', f"{root}.triggers[0].consequences[0].command_type", "set_flag"),
    ]


def test_there_is_no_cap_on_the_faults():
    areas = [room(x, encounter={"monsters": [{"template_id": f"orc{x}", "count_fixed": 1}]}) for x in range(300)]
    assert len(check(hall(corridor(300, areas=areas))).faults) == 300


@pytest.mark.parametrize("count", [40, pytest.param(200, marks=pytest.mark.soak)])
def test_check_finds_a_fault_exactly_when_loading_does(count):
    damage, random, refused = FieldDamage(module()), Random(1), 0
    for _ in range(count):
        document, place = damage(random)
        try:
            faults = check(document).faults
        except InputError:  # half of a surrogate pair is not JSON
            continue
        try:
            delvelog.load_adventure(document)
        except InputError:
            refused += 1
            assert faults, place
        else:
            assert not faults, place
    assert refused > count / 4


def test_a_whole_number_may_have_a_point():
    def worth(gp):
        return hall(corridor(areas=[room(1, features=[{"id": "box", "kind": "treasure_cache", "coins": {"gp": gp}}])]))

    assert repr(delvelog.load_adventure(worth(1200.0))) == repr(delvelog.load_adventure(worth(1200)))
    assert [each.message for each in check(worth(1200.5)).faults] == ["Expected `int`, got `float`"]


def test_a_file_may_name_its_schema():
    assert check({"$schema": "adventure.schema.json"} | hall()).adventure == delvelog.load_adventure(hall())


def test_a_flag_that_is_read_and_never_set():
    def wired(key, value):
        sets = on_arrival({"command_type": "set_flag", "key": "lever", "value": True})
        return hall(corridor(doors={2: gate(key=key, value=value)}), triggers=sets)

    assert warnings(wired("levr", True)) == [("the flag 'levr' is read and never set", "lever")]
    assert warnings(wired("lever", 1)) == [("the flag 'lever' is never set to this value, 1", None)]
    assert warnings(wired("lever", True)) == warnings(wired("campaign.lever", True)) == []


def test_an_item_that_a_gate_needs_and_nothing_supplies():
    document = module()
    assert warnings(document) == []
    level_of(document)["areas"][0]["features"][0]["item_ids"] = []
    assert warnings(document) == [("this gate needs the item 'key', and nothing supplies it", None)]
    document["triggers"] = on_arrival({"command_type": "grant_item", "character_id": "@first", "item_id": "key"})
    assert warnings(document) == warnings(hall(corridor(doors={2: gate(item_id="rope")}))) == []


def test_a_walled_off_room():
    level = corridor(areas=[room(1), room(4)])
    del level["edges"]["3,0:west"]
    [warning] = check(hall(level)).warnings
    assert "walled off" in warning.message and warning.path == "$.dungeons[0].levels[0].areas[1]"
    there = {"kind": "dungeon", "dungeon_id": "hall", "level_number": 1, "position": [5, 0], "facing": "west"}
    assert warnings(hall(level, triggers=on_arrival({"command_type": "place_party", "location": there}))) == []


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.name)
def test_the_bundled_adventures_get_no_warning(path):
    checked = check_adventure(path.read_bytes(), "it")
    assert checked.adventure and not checked.warnings


def test_rooms_that_are_described_to_the_referee_alone_are_one_finding():
    rooms = [{"id": f"room-{x}", "cells": [[x, 0]], "description": "Dusty."} for x in (1, 2)]
    assert ["nothing to read" in str(each) for each in warnings(hall(corridor(areas=rooms)))] == [True]
    assert warnings(hall(corridor(areas=[rooms[0] | {"read_aloud": "Dust."}, rooms[1]]))) == []


def test_the_corpus_is_warned_only_of_what_is_so(corpus):
    checked = {path.stem: check_adventure(path.read_bytes(), "it") for path in corpus.glob("**/adventures/*.json")}
    assert all(each.adventure for each in checked.values())
    said = {name: [warning.message for warning in each.warnings] for name, each in checked.items()}
    unread = {name for name, messages in said.items() if any("nothing to read" in each for each in messages)}
    assert "chaotic-caves" in unread and unread <= {path.stem for path in corpus.glob("adventures/*.json")}
    said = {name: rest for name in said if (rest := [each for each in said[name] if "nothing to read" not in each])}
    blind_door = "door at 4,2:north leads to (4, 2), where there is nothing"
    expected = {
        "barrow": ["6 in 6"],
        "barrow-quest": ["'barrow.rite' is read and never set", "always dropped"],
        "bundled-items": [blind_door],
        "chute": ["kills the whole party", "no way home"],
        "double-trap": ["no way leads to level 2"],
        "gas-trap": ["kills the whole party"],
        "gated": ["where there is nothing", "'sanctum_sigil', and nothing supplies it"],
        "generated-1-small": ["trap has no effect"],
        "generated-2-medium": ["trap has no effect"] * 2,
        "generated-4-large": ["trap has no effect"],
        "hidden-objectives": [blind_door],
        "portcullis": ["'portcullis_crank', and nothing supplies it", "'keep.lever' is read", "always dropped"],
        "two-level-delve": [blind_door],
    }
    assert said.keys() == expected.keys()
    for name, parts in expected.items():
        assert all(part in message for part, message in zip(parts, said[name], strict=True)), said[name]


def test_the_verb_exits_with_1_for_faults_and_0_for_warnings(run, tmp_path):  # noqa: F811
    (tmp_path / "bad.json").write_text(text_of(misspelt()))
    assert run("check", "bad.json", status=1).count("bad.json: line ") == 7
    result = json.loads(run("check", "bad.json", "--json", status=1))
    assert not result["ok"] and "did you mean 'key'?" in result["faults"][0] and result["details"][0]["line"] > 1
    assert "Warning: hall.json: line 1: the flag 'pulled' is read and never set" in run("check", "hall.json")
    assert "loads, but see the warnings" in run("check", "hall.json")
    assert "its `kind` is 'party'" in run("check", write(tmp_path, {"kind": "party", "payload": {}}), status=1)


def write(folder, document):
    (path := folder / "written.json").write_text(text_of(document))
    return path


def test_the_map_shows_doors_and_areas(run, tmp_path):  # noqa: F811
    doors = {1: {"kind": "secret"}, 2: gate(item_id="rope"), 3: {"locked": True}}
    drawn = run("check", "--map", write(tmp_path, hall(corridor(5, doors=doors, areas=[room(4, name="Crypt")]))))
    assert drawn.splitlines()[:5] == [
        "hall, level 1",
        "# # # # # # # # # # #",
        "# E S . G . L .   1 #",
        "# # # # # # # # # # #",
        "  1 room-4 at 4,0: Crypt",
    ]

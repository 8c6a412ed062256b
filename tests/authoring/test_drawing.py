import json

import msgspec
import pytest
from jsonpointer import resolve_pointer

import delvelog
from delvelog.domain.adventure.drawing import draw
from delvelog.domain.adventure.world import Floor
from delvelog.importers.maps import convert_map, generate, generated_text
from delvelog.testing import explore
from tests.authoring.test_check import check
from tests.authoring.test_schema import is_valid
from tests.exploring.dungeons import Tangle, cache, entered, goal, has, key
from tests.test_command_line import run  # noqa: F401 (a fixture)

UPPER = [
    "# # # # # # # # # # #",
    "# E   . + 1   1 a >v#",
    "# # # # #       # # #",
    "        # 1   1 #",
    "        # # # # #",
]
LOWER = ["+---+---+", "| < S 1 |", "+---+---+"]


def drawn(upper=UPPER, key_in=0, **more):
    areas = [{"id": "hall"}, {"id": "vault", "mark": "v"}]
    areas[key_in]["features"] = [cache("box", "red")]
    levels = [
        {"number": 1, "map": upper, "doors": {"a": {"requires": {"condition": has("red")}}}, "areas": areas} | more,
        {"number": 2, "map": LOWER, "areas": [{"id": "end"}]},
    ]
    story = {"items": [key("red")], "quests": [goal(entered("end", 2))]}
    return {"name": "Drawn", "town": {"name": "Town"}, "dungeons": [{"id": "d", "levels": levels}], **story}


def given_back(adventure):
    document = json.loads(msgspec.json.encode(adventure))
    for dungeon, written in zip(adventure.dungeons, document["dungeons"], strict=True):
        for level, fields in zip(dungeon.levels, written["levels"], strict=True):
            for name in ("width", "height", "edges", "entrance"):
                fields.pop(name, None)
            for area in fields.get("areas", ()):
                del area["cells"]
            fields["map"] = draw(level)
    return delvelog.load_adventure(document)


def test_a_map_gives_the_cells_edges_entrance_and_stairs():
    upper, lower = delvelog.load_adventure(drawn()).dungeons[0].levels
    assert (upper.width, upper.height, upper.entrance) == (5, 2, (0, 0))
    assert [each.cells for each in upper.areas] == [((2, 0), (3, 0), (2, 1), (3, 1)), ((4, 0),)]
    assert Floor(upper).open == {(1, 0, "west"), (3, 0, "west"), (3, 1, "west"), (2, 1, "north"), (3, 1, "north")}
    assert {edge: bool(door.requires) for edge, door in Floor(upper).doors.items()} == {
        (2, 0, "west"): False,
        (4, 0, "west"): True,
    }
    assert Floor(lower).doors[1, 0, "west"].kind == "secret"
    assert [(each.kind, each.to_level_number, each.to_position) for each in upper.transitions + lower.transitions] == [
        ("stairs_down", 2, (0, 0)),
        ("stairs_up", 1, (4, 0)),
    ]
    assert is_valid(drawn()) and not check(drawn()).warnings


@pytest.mark.parametrize(
    ("row", "text", "problem"),
    [
        (1, "# E   . + 1   1 a >w#", "no cell marked 'v'"),
        (1, "# E   . + 1   7 a >v#", "no area has the number or the `mark` '7'"),
        (1, "# E  . + 1   1 a >v#", "is no mark for the cell"),
        (1, "# E   . b 1   1 a >v#", "'b' at 2,0:west is no wall"),
        (1, "# E   . G 1   1 a >v#", "has no gate"),
        (1, "# E   . + 1   1 + >v#", "the map has no door 'a'"),
        (1, "# E   E + 1   1 a >v#", "one entrance"),
        (1, "# E   < + 1   1 a >v#", "lead nowhere"),
        (3, "        # 1   1 +", "needs floor on both sides"),
        (3, "\t# 1   1 #", "no tab"),
        (4, "door at 1,2", "neither a row"),
        (4, "edge 1,0:west {kind}", "can't be read"),
    ],
)
def test_a_slip_of_the_pen_is_one_fault_on_its_own_line(row, text, problem):
    [fault] = check(drawn([*UPPER[:row], text, *UPPER[row + 1 :]])).faults
    assert problem in fault.message
    assert fault.path.startswith("$.dungeons[0].levels[0].")
    assert "map" not in fault.path or fault.path.endswith(f"map[{row}]")


@pytest.mark.parametrize("rows", [[], [""], "#", [1], ["#" * 5_000, "#" * 5_000]])
def test_what_is_no_map_is_refused(rows):
    with pytest.raises(delvelog.InputError, match=r"levels\[0\]\.map"):
        delvelog.load_adventure(drawn(rows))


def test_faults_and_findings_point_at_what_was_written():
    [fault] = check(drawn(doors={"a": {"requires": {"condition": has("rod")}}})).faults
    assert fault.path == "$.dungeons[0].levels[0].doors.a.requires.condition.item_id"
    document = drawn(key_in=1)
    [block] = [each for each in explore(document).findings if each.kind == "blocked"]
    assert resolve_pointer(document, block.where) == {"condition": has("red")}


def test_any_level_that_is_drawn_and_given_back_is_the_same():
    odd = Tangle(0).document()
    level = odd["dungeons"][0]["levels"][0]
    level["edges"] |= {"0,0:north": {"kind": "open"}, "0,1:north": {"kind": "wall"}}
    level["areas"] += [{"id": f"over-{n}", "name": "1,2\nx", "cells": [[2, 1], [0, 0]]} for n in range(1_001)]
    for document in (odd, *(Tangle(seed).document() for seed in range(60))):
        adventure = delvelog.load_adventure(document)
        assert given_back(adventure) == adventure


def test_a_drawn_level_is_printed_with_its_own_marks_and_can_take_the_rows_back(run, tmp_path):  # noqa: F811
    document = drawn(doors={"a": {"locked": True, "key_item_id": "red"}})
    (tmp_path / "drawn.json").write_text(json.dumps(document))
    rows = json.loads(run("check", "drawn.json", "--map", "--json"))["maps"]["d, level 1"]
    for given in (rows, rows[:5]):
        again = drawn(given, doors={"a": {"locked": True, "key_item_id": "red"}})
        assert delvelog.load_adventure(again) == delvelog.load_adventure(document)


@pytest.mark.parametrize("door", [{"locked": True, "key_item_id": "red"}, {"kind": "secret", "stuck": True}])
def test_a_plan_without_the_line_that_describes_a_door_is_refused(door):
    level = delvelog.load_adventure(drawn(doors={"a": door})).dungeons[0].levels[0]
    [fault] = check(drawn(draw(level)[:5], doors={})).faults
    assert "the door 'D' at 4,0:west has no description" in fault.message


@pytest.mark.parametrize("stride", [5, pytest.param(1, marks=pytest.mark.soak)])
def test_every_level_of_the_corpus_is_the_same_when_given_back(corpus, stride):
    documents = [json.loads(path.read_bytes()) for path in corpus.glob("**/adventures/*.json")]
    unwired = [each | {"payload": each["payload"] | {"triggers": [], "quests": []}} for each in documents]
    adventures = [delvelog.load_adventure(each) for each in unwired]
    adventures += [convert_map(json.loads(path.read_bytes()), "it") for path in corpus.glob("maps/*.json")]
    assert len(adventures) > 25
    for adventure in sorted(adventures, key=lambda each: each.name)[::stride]:
        assert given_back(adventure) == adventure, adventure.name


def assert_sound(seed):
    adventure = generate(seed, levels=1 + seed % 4)
    document = json.loads(generated_text(adventure))
    checked, found = check(document), explore(document)
    assert checked.adventure == adventure and checked.warnings == [], seed
    assert (found.verdict, found.findings, found.unsettled) == ("winnable", (), ()), seed


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 8), marks=pytest.mark.soak)])
def test_generated_dungeons_can_be_won_and_have_no_finding(seeds):
    for seed in seeds:
        assert_sound(seed)


@pytest.mark.soak
def test_two_hundred_generated_dungeons():
    for seed in range(1_000, 1_200):
        assert_sound(seed)


def test_the_verb_writes_the_same_dungeon_for_a_seed_and_replaces_no_other(run, tmp_path):  # noqa: F811
    assert "--seed 7" in run("generate", "--seed", "7", "--levels", "2", "-o", "made.json")
    assert (tmp_path / "made.json").read_bytes() == generated_text(generate(7, 2))
    assert is_valid(json.loads((tmp_path / "made.json").read_bytes()))
    assert "--force" in run("generate", "--seed", "8", "-o", "made.json", status=2)
    assert "Dungeons: 1, levels: 2, areas: 20" in run("check", "made.json")

import json
import re

import msgspec
import pytest

import delvelog
from tests.scenes import corridor, hall, hero, room

ON_FLAG = {"pattern_type": "flag_set", "key": "k"}
STAIRS = {
    "kind": "stairs_down",
    "position": [0, 0],
    "to_dungeon_id": "hall",
    "to_position": [0, 0],
    "to_facing": "east",
}


def consequence(**command):
    return hall(triggers=[{"id": "t", "when": ON_FLAG, "consequences": [command]}])


def test_every_corpus_adventure_and_party_loads_and_loads_again_from_its_normal_form(corpus):
    for folder, load, count in (("adventures", delvelog.load_adventure, 15), ("parties", delvelog.load_party, 2)):
        loaded = [load(path) for path in (corpus / folder).iterdir()]
        assert len(loaded) >= count and [load(msgspec.to_builtins(each)) for each in loaded] == loaded


@pytest.mark.parametrize(
    ("adventure", "named"),
    [
        (hall(corridor(entrance=[9, 0])), "levels[0].entrance"),
        (hall(corridor(entrance=None)), "has an entrance"),
        (hall(corridor(width=1_001)), "levels[0].width"),
        (hall(corridor(), corridor()), "levels[1].number"),
        (hall(corridor(edges={"0,0:east": {"kind": "open"}})), "edges['0,0:east']"),
        (hall(corridor(edges={"1,0:west": {"kind": "door"}})), "edges['1,0:west']"),
        (hall(corridor(doors={1: {"stuk": True}})), "stuk"),
        (hall(corridor(areas=[room(1), room(1)])), "areas[1].id"),
        (hall(corridor(areas=[room(1, treasure={"letters": ["Z"]})])), "treasure.letters"),
        (hall(corridor(areas=[room(1, encounter={"monsters": [{"template_id": "ork", "count_fixed": 1}]})])), "'ork'"),
        (
            hall(corridor(areas=[room(1, encounter={"monsters": [{"template_id": "orc", "count_dice": "x"}]})])),
            "count_dice",
        ),
        (
            hall(corridor(features=[{"id": "c", "kind": "treasure_cache", "cell": [0, 0], "item_ids": ["x"]}])),
            "item_ids[0]",
        ),
        (hall(corridor(transitions=[STAIRS | {"to_level_number": 2}])), "transitions[0]"),
        (hall(items=[{"item_type": "gear", "id": "rope", "name": "Rope", "cost_gp": 1}]), "items[0].id"),
        (
            hall(triggers=[{"id": "t", "when": {"pattern_type": "monster_defeated", "template_id": "x"}}]),
            "when.template_id",
        ),
        (consequence(command_type="add_member", character=hero()), "carries no characters"),
        (consequence(command_type="roll_dice", expression="1d6"), "'roll_dice' is no authored consequence"),
        (consequence(command_type="award_xp", character_id="character-0001", amount=1), "@party"),
        (
            consequence(command_type="set_door_state", dungeon_id="hall", level_number=1, x=0, y=0, direction="east"),
            "no door",
        ),
        ({"kind": "party", "schema_version": 4, "payload": {}}, "not 'adventure'"),
        ({"kind": "adventure", "schema_version": 8, "payload": hall()}, "schema_version"),
        (
            {"kind": "adventure", "schema_version": 4, "payload": hall(corridor(entrance=[9, 0]))},
            "$.payload.dungeons[0]",
        ),
        (hall(description=json.loads("[" * 101 + "]" * 101)), "nested deeper"),
    ],
)
def test_a_fault_in_an_adventure_is_reported_with_its_place(adventure, named):
    with pytest.raises(delvelog.InputError, match=re.escape(named)):
        delvelog.load_adventure(adventure)


@pytest.mark.parametrize(
    ("party", "named"),
    [
        ([], "length >= 1"),
        ([hero()] * 101, "100 living"),
        ([hero(id="x"), hero(id="x")], "characters[1].id"),
        ([hero(str=19)], "scores"),
        ([hero("halfling") | {"level": 9}], "8 levels"),
        ([hero(current_hp=9)], "above `max_hp`"),
        ([hero(packs=["lasso"])], "'lasso'"),
    ],
)
def test_a_fault_in_a_party_is_reported_with_its_place(party, named):
    with pytest.raises(delvelog.InputError, match=re.escape(named)):
        delvelog.load_party(party)


def test_a_document_reads_the_same_however_it_was_saved_or_says_why_not(tmp_path):
    adventure, path = hall(description="Où est le trésor?"), tmp_path / "hall.json"
    text = "\r\n" + json.dumps(adventure, indent=1, ensure_ascii=False).replace("\n", "\r\n\r\n")
    path.write_bytes(text.encode("utf-8-sig"))
    assert delvelog.load_adventure(path) == delvelog.load_adventure(adventure)
    for data, named in ((text.encode("utf-16"), "UTF-8"), (text.encode("cp1252"), "UTF-8"), (b'{\n"a":\n}', "line 3")):
        path.write_bytes(data)
        with pytest.raises(delvelog.InputError, match=named):
            delvelog.load_adventure(path)
    with pytest.raises(delvelog.InputError, match="No such file"):
        delvelog.load_adventure(tmp_path / "missing.json")


@pytest.mark.parametrize("x", [1, 7, 29])
def test_a_fault_in_an_edge_is_given_with_its_key(x):
    level = corridor(30)
    level["edges"][f"{x},0:west"] = {"kind": None}
    with pytest.raises(delvelog.InputError, match=re.escape(f"levels[0].edges['{x},0:west'].kind")):
        delvelog.load_adventure(hall(level))


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"town": {"name": "A", "name": "B"}}', "'name' twice"), ("\ufeff\r\n", "it is empty")],
)
def test_a_file_that_could_be_misread_is_refused(tmp_path, text, cause):
    (tmp_path / "adventure.json").write_text(text, "utf-8")
    with pytest.raises(delvelog.InputError, match=cause):
        delvelog.load_adventure(tmp_path / "adventure.json")

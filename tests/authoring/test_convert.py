import json
from collections import Counter

import pytest

import delvelog
from delvelog.domain.base.errors import InputError
from delvelog.importers.check import check_adventure
from delvelog.importers.maps import adventure_text, convert_map
from delvelog.replay import verify
from delvelog.replay.bot import autoplay, roll_party
from delvelog.testing import explore
from tests.authoring.maps import doorway, rect, row_of_rooms
from tests.test_command_line import run  # noqa: F401 (a fixture)

EVERY_DOOR = row_of_rooms(0, 1, 2, 4, 5, 6, 7, 9, 8)


def level_of(export, **stocking):
    return convert_map(export, "it", **stocking).dungeons[0].levels[0]


def assert_playable(export, stock):
    found = explore(convert_map(export, "it"))
    assert (found.verdict, found.findings, found.unsettled) == ("no_goal", (), ())
    checked = check_adventure(adventure_text(convert_map(export, "it", stock, seed=1)), "it")
    assert checked.adventure and not checked.warnings
    session = delvelog.open("memory://").start("game", checked.adventure, roll_party(1, min(stock + 2, 9)), seed=1)
    autoplay(session, 500, seed=1)
    assert sum(entry.cause is None for entry in session.log()) > 500 and verify(session).ok


def test_each_kind_of_doorway():
    level = level_of(EVERY_DOOR)
    doors = {key: (each.door.kind, each.door.stuck) for key, each in level.edges.items() if each.door}
    plain, stuck, secret = ("normal", False), ("normal", True), ("secret", False)
    assert doors == {"8,1:west": plain, "16,1:west": stuck, "20,1:west": plain, "24,1:west": secret, "28,1:west": stuck}
    assert (level.entrance, len(level.areas)) == ((0, 1), 9)
    assert [(each.kind, each.position, each.to_level_number) for each in level.transitions] == [
        ("stairs_down", (36, 1), 2)
    ]


def test_an_accent_that_is_stored_apart_from_its_letter_stays_in_the_id():
    assert convert_map(row_of_rooms(1) | {"title": "Cafe\u0301 Noir"}, "it").dungeons[0].id == "café-noir"


def test_the_title_story_and_notes_are_kept():
    notes = [{"text": "A dry well.", "ref": "1", "pos": {"x": 6.5, "y": 0.5}}]
    adventure = convert_map(row_of_rooms(1, notes=notes, water=[{"x": 5, "y": 0}]), "it")
    assert (adventure.name, adventure.description) == ("Salt Vault", "It is dry.")
    noted = adventure.dungeons[0].levels[0].areas[0]
    assert (6, 1) in noted.cells
    assert noted.description == "A room, 30 by 30 feet. Water covers part of the floor. A dry well."


@pytest.mark.parametrize(
    "export",
    [
        {"rects": [rect(-5, -5, 2, 2)]},
        {"rects": [rect(0, 0, 3, 3), rect(2, 2, 3, 3, rotunda=True)], "title": "", "story": None, "doors": None},
        {"rects": [rect(0, 0, 2, 2), rect(3, 0, 2, 2)], "doors": [{"x": 2, "y": 0}], "title": "Ærø / 洞窟"},
        {"rects": [rect(0.0, 0.0, 2.0, 2.0), rect(3, 0, 2, 2)], "doors": [doorway(2, 1, 12)], "later": True},
        row_of_rooms(1, 8, notes=[{"text": "Far off.", "pos": {"x": 90, "y": 90}}]),
    ],
)
def test_other_exports_have_every_room_within_reach(export):
    checked = check_adventure(adventure_text(convert_map(export, "it", 2)), "it")
    assert not checked.warnings
    assert len(checked.adventure.dungeons[0].levels[0].areas) == sum(each["w"] > 1 for each in export["rects"])


@pytest.mark.parametrize(
    ("export", "message"),
    [
        ([], "it has no `rects`"),
        ({"kind": "adventure"}, "an adventure already"),
        ({"rects": []}, r"\$.rects"),
        ({"rects": [rect(0, 0, 0, 1)]}, r"\$.rects\[0\].w"),
        ({"rects": [rect(0, 0, 1_000, 1_000)]}, "limit of 100,000 cells"),
        ({"rects": [rect(0, 0), rect(10**12, 0)]}, "limit of 1,000 cells"),
    ],
)
def test_what_is_no_map_is_refused(export, message):
    with pytest.raises(InputError, match=message):
        convert_map(export, "it")


def test_stocking_has_the_odds_of_the_srd():
    export = {"rects": [rect(2 * x, 2 * y, 2, 2) for x in range(60) for y in range(50)]}
    counted = Counter(
        (
            "monster" if area.encounter else "trap" if area.trap else "special" if area.features else "empty",
            bool(area.treasure or (area.encounter and area.encounter.hoard)),
        )
        for area in level_of(export, stock=1).areas
    )
    in_36 = {"empty": (10, 2), "monster": (6, 6), "special": (6, 0), "trap": (4, 2)}
    for kind, odds in in_36.items():
        assert [counted[kind, rich] / 3_000 * 36 for rich in (False, True)] == pytest.approx(odds, rel=0.15), kind


def test_a_seed_gives_one_stocking_and_the_level_its_depth():
    one, again, other = (level_of(EVERY_DOOR, stock=3, seed=seed) for seed in (1, 1, 2))
    assert one == again != other and one.number == 3


@pytest.mark.parametrize("stock", [pytest.param(1, marks=pytest.mark.soak), 9])
def test_a_stocked_map_plays(stock):
    assert_playable(EVERY_DOOR, stock)


@pytest.mark.parametrize("some", [slice(1), pytest.param(slice(1, None), marks=pytest.mark.soak)])
def test_the_generators_own_maps_play(corpus, some):
    paths = sorted((corpus / "maps").glob("*.json"))[some]
    assert paths
    for path in paths:
        assert_playable(export := json.loads(path.read_bytes()), 1)
        descriptions = " ".join(area.description for area in level_of(export).areas)
        assert all(note["text"] in descriptions for note in export["notes"])


def test_the_verb_replaces_no_work_unasked(run, tmp_path):  # noqa: F811
    (tmp_path / "map.json").write_text(json.dumps(EVERY_DOOR))
    assert "9 areas" in run("convert", "map.json", "-o", "vault.json")
    assert "Salt Vault is sound" in run("check", "vault.json")
    assert "--force" in run("convert", "map.json", "-o", "vault.json", "--stock", 1, "--seed", 1, status=2)
    assert "with --seed" in run("convert", "map.json", "-o", "vault.json", "--stock", 1, "--force")
    assert "the map itself" in run("convert", "map.json", "-o", "map.json", "--force", status=2)
    assert "`delvelog convert`" in run("check", "map.json", status=1)


def test_rooms_keep_the_numbers_of_the_drawn_map():
    notes = [{"text": "A well.", "ref": ref, "pos": {"x": x, "y": 0.5}} for ref, x in (("5", 2.5), ("2", 10.5))]
    areas = level_of(row_of_rooms(1, 1, notes=notes)).areas
    assert [(each.name, min(each.cells)[0]) for each in areas] == [("Room 2", 9), ("Room 5", 1), ("Room 6", 5)]

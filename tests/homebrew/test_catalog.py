"""`delvelog catalog`."""

import json

import pytest
from click.testing import CliRunner

import delvelog
from delvelog import lookup
from delvelog.cli import app
from delvelog.cli.catalog import catalog
from tests.homebrew.test_loading import copy_of
from tests.scenes import hall


def printed(*words):
    return CliRunner().invoke(app, ["catalog", *words], catch_exceptions=False).stdout


@pytest.mark.parametrize("kind", ["classes", "spells", "magic_items"])
def test_every_printed_row_loads_under_a_new_id(kind, capsys):
    ids = [row["id"] for row in json.loads(printed(kind, "--json"))]
    assert len(ids) == json.loads(printed("--json"))[kind] > 0
    for row_id in ids:
        catalog.callback(kind, row_id, adventure=None, json=True)
    rows = [json.loads(line) | {"id": f"own-{n}"} for n, line in enumerate(capsys.readouterr().out.splitlines())]
    assert len(getattr(delvelog.load_adventure(hall(**{kind: rows})), kind)) == len(ids)


@pytest.mark.parametrize("kind", ["classes", "spells", "items", "monsters"])
def test_every_row_is_shown_in_words(kind, capsys):
    for row in lookup.rows_of(kind).values():
        catalog.callback(kind, row.id, adventure=None, json=False)
        shown = capsys.readouterr().out
        assert shown.startswith(f"{row.name} ({row.id})\n")
        assert "{" not in shown and "=" not in shown


def test_a_monster_has_a_stat_block_as_in_the_book():
    assert [" ".join(line.split()) for line in printed("monster", "orc").splitlines()] == [
        "Orc (orc)",
        "Armour Class 6 [13]",
        "Hit Dice 1 (4 hp)",
        "Attacks 1 \N{MULTIPLICATION SIGN} weapon (1d6)",
        "THAC0 19 [+0]",
        "Movement 120' (40')",
        "Saving Throws D12 W13 P14 B15 S16",
        "Morale 6 (8 with a leader)",
        "Alignment Chaotic",
        "XP 10",
        "Number Appearing 2d4 (1d6x10 in its lair)",
        "Treasure Type D",
        "Kind Person, intelligent",
        "Chieftain 1 in a lair of 9 or more: 4 HD, 15 hp, THAC0 16, +2 damage, 75 XP",
        "Leader 1 in a group of 2 or more: 1 HD, 8 hp, +1 damage, 10 XP",
    ]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("spell fire_ball", "1d6 fire damage a level, an area of 40 feet, range 240 feet, save vs spells for half"),
        ("spell light_c", "illuminate: light in a radius of 15 feet, for 12 turns, range 120 feet"),
        ("item sword", "cost: 10 gp"),
        ("item bag_of_holding", "9,400 coins of weight don't count towards the load"),
        ("item staff_of_power", "cold: 8d6 cold damage, out to 60 feet from the user, save vs spells for half"),
        ("monster ghoul", "paralysis, on a hit: paralysed, for 2d4 turns, not elf"),
        ("monster medusa", "poison, on a hit: poisoned, dies after 1 turn, save vs death to avoid"),
        ("monster red_dragon", "its own hit points in fire damage, out to 90 feet from the user"),
        ("monster troll", "regains 3 hp a round"),
        ("class elf", "XP bonus: +10% with at least INT 16 and STR 13; +5% with at least INT 13 and STR 13"),
        ("class elf", "infravision to 60 feet, immune to ghouls' paralysis"),
        ("class fighter", "2,000"),
        ("magic-items", "Ring of Protection"),
    ],
)
def test_people_get_the_figures(words, said):
    assert said in printed(*words.split())


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["spell", "fireball"], "did you mean 'fire_ball'"),
        (["item", "Sword +1"], "did you mean 'sword_plus_1'"),
        (["spell", "orc"], "it is among the monsters"),
        (["monster", "hydra"], "one of hydra_5, hydra_6, hydra_7, hydra_8, hydra_9, hydra_10, hydra_11, hydra_12"),
        (["spels"], "did you mean 'spells'"),
        (["zzz"], "they are classes, spells"),
    ],
)
def test_the_nearest_id_is_suggested(words, said):
    with pytest.raises(delvelog.InputError, match=said):
        printed(*words)


def test_an_adventures_own_rows_are_found_in_it_alone(tmp_path):
    (path := tmp_path / "hall.json").write_text(json.dumps(hall(spells=[copy_of("spells", "web")])))
    assert json.loads(printed("spell", "own", "--adventure", str(path), "--json")) == copy_of("spells", "web")
    with pytest.raises(delvelog.InputError):
        printed("spell", "own")

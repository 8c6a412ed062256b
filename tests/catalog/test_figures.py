"""The catalog agrees with itself, with the rules' pages, and with osrlib but for the differences listed here."""

import json
import re
import subprocess
from string import ascii_uppercase
from typing import get_args

import pytest

from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.adventurers import adventurer_rows, kits
from delvelog.domain.content.rows.encounters import encounter_table
from delvelog.domain.content.rows.monsters import Attack
from delvelog.domain.content.rows.treasure import Category, TreasureLine, treasure_tables, treasure_types

CATEGORIES = get_args(Category)
DICE = re.compile(r"[1-9]\d*(d(2|3|4|6|8|10|12|20|100)([+-]\d+)?(x\d+)?)?")
# Awarding XP: the Hit Dice at which a band starts (a half stands for "+"), its base, and its bonus for each star.
XP_BANDS = [
    *[(0, 5, 1), (1, 10, 3), (1.5, 15, 4), (2, 20, 5), (2.5, 25, 10), (3, 35, 15), (3.5, 50, 25), (4, 75, 50)],
    *[(4.5, 125, 75), (5, 175, 125), (5.5, 225, 175), (6, 275, 225), (6.5, 350, 300), (7, 450, 400), (8, 650, 550)],
    *[(9, 900, 700), (11, 1100, 800), (13, 1350, 950), (17, 2000, 1150), (21, 2500, 2000)],
]


def encounter_rows():
    return [row for level in range(1, 9) for row in encounter_table(level)]


def magic_item_ids():
    return {item for category in CATEGORIES for row in treasure_tables()[category] for item in row.results}


def test_ids_are_those_that_adventure_documents_use(corpus):
    ids = json.loads((corpus / "ids.json").read_text(encoding="utf-8"))
    assert set(srd().classes) == {*ids["classes"], "normal_human"}
    assert set(srd().equipment) == set(ids["equipment"])
    assert set(srd().monsters) == set(ids["monsters"])
    assert magic_item_ids() == set(ids["magic_items"])


def test_every_id_resolves():
    items = [item for row in srd().classes.values() for item in row.only_weapons + row.barred_weapons]
    items += [row.fuel for row in srd().equipment.values() if row.fuel]
    items += [item for row in treasure_tables()["armour_type"] for item in row.results]
    assert set(items) <= set(srd().equipment)
    assert {monster for row in encounter_rows() for monster in row.monster_ids} <= set(srd().monsters)
    assert {letter for row in srd().monsters.values() for letter in row.treasure} <= set(treasure_types())
    assert {row.class_id for row in adventurer_rows()} == set(kits()) == set(srd().classes) - {"normal_human"}
    assert tuple(row.results[0] for row in treasure_tables()["category"]) == CATEGORIES


def test_all_dice_are_written_one_way():
    dice = [row.damage for row in srd().equipment.values()]
    dice += [attack.damage for row in srd().monsters.values() for routine in row.routines for attack in routine]
    dice += [row.number_appearing for row in srd().monsters.values()]
    dice += [share.count for shares in treasure_types().values() for share in shares]
    dice += [text for row in encounter_rows() for text in (row.count, row.variant_dice)]
    dice += [text for row in adventurer_rows() for text in (row.basic_level, row.expert_level)]
    assert [text for text in dice if text is not None and not DICE.fullmatch(text)] == []


def test_each_treasure_table_fills_its_dice():
    sums = {
        name: (sum(row.basic for row in rows), sum(row.expert for row in rows))
        for name, rows in treasure_tables().items()
    }
    basic = {"armour": 4, "misc": 10, "potion": 8, "ring": 6, "rod_staff_wand": 6, "scroll": 8, "sword": 8, "weapon": 4}
    others = {"gem": (20, 20), "category": (100, 100), "armour_type": (8, 8)}
    assert sums == {name: (sides, 100) for name, sides in basic.items()} | others


def test_every_dungeon_level_has_twenty_encounters():
    assert {len(encounter_table(level)) for level in (*range(1, 10), 99)} == {20}
    assert all(bool(row.monster_ids) != bool(row.npc_party) for row in encounter_rows())
    assert [encounter_table(level)[0].monster_ids[0] for level in (1, 2, 3, 5, 6, 99)] == [
        *("acolyte", "oil_beetle", "ape_white", "cave_bear", "basilisk", "black_pudding")
    ]


def xp_by_table(monster):
    under_one = monster.hit_die < 8 or (monster.hit_dice == 1 and monster.hp_bonus < 0)
    rating = 0 if under_one else monster.hit_dice + 0.5 * (monster.hp_bonus > 0)
    _, base, bonus = max(band for band in XP_BANDS if band[0] <= rating)
    extra = 250 * max(0, monster.hit_dice - 21)
    return base + extra + monster.stars * (bonus + extra)


def test_xp_follows_hit_dice_and_stars():
    assert {row.id: (row.xp, xp_by_table(row)) for row in srd().monsters.values() if row.xp != xp_by_table(row)} == {}


@pytest.mark.parametrize("class_id", kits())
def test_a_kit_is_legal_for_its_class(class_id):
    rules, kit = srd().classes[class_id], [srd().equipment[item] for item in kits()[class_id]]
    weapons = {item.id for item in kit if item.kind == "weapon"}
    assert weapons
    assert weapons <= set(rules.only_weapons or weapons) - set(rules.barred_weapons)
    for item in kit:
        assert item.kind != "shield" or (rules.shields and not any("two_handed" in each.qualities for each in kit))
        assert item.kind != "armour" or rules.armour == "any" or (rules.armour == "light" and not item.heavy)


def test_classes_have_their_pages_figures():
    levels = {"dwarf": 12, "elf": 10, "halfling": 8, "normal_human": 1}
    assert {row.id: len(row.ranks) for row in srd().classes.values()} == dict.fromkeys(srd().classes, 14) | levels
    assert [rank.spells for rank in srd().classes["cleric"].ranks[:6:5]] == [(), (2, 2, 1, 1)]
    assert srd().classes["magic_user"].ranks[-1].xp == 1_050_000
    assert srd().classes["thief"].ranks[5].skills["hide"] == 36
    assert srd().classes["dwarf"].hp_past_ninth == 3


def test_equipment_has_its_pages_figures():
    torch, lantern = srd().equipment["torch"], srd().equipment["lantern"]
    assert (torch.kind, torch.lot, torch.damage, torch.harms_as, torch.burn_turns) == ("gear", 6, "1d4", ("fire",), 6)
    assert (lantern.burn_turns, lantern.fuel) == (24, "oil_flask")
    assert srd().equipment["sling"].ranges == (40, 80, 160)


def test_monsters_have_their_pages_figures():
    ghoul, troll, bat = srd().monsters["ghoul"], srd().monsters["troll"], srd().monsters["normal_bat"]
    assert ghoul.routines == ((Attack("claw", "1d3", 2, ("paralysis",)), Attack("bite", "1d3", 1, ("paralysis",))),)
    assert (troll.hit_dice, troll.hp_bonus, troll.morale, troll.morale_facing_fire) == (6, 3, 10, 8)
    assert (bat.hit_dice, bat.fixed_hp, bat.movement) == (0, 1, 9)
    assert srd().monsters["red_dragon"].routines == ((Attack("claw", "1d8", 2), Attack("bite", "4d8")),)
    assert srd().monsters["bugbear"].surprises == 3


def test_treasure_has_its_pages_figures():
    assert list(treasure_types()) == [*ascii_uppercase[:22], *(f"unguarded-{level}" for level in (1, 2, 4, 6, 8))]
    assert treasure_types()["H"][-2:] == (
        TreasureLine("jewellery", "1d4x10", 50),
        TreasureLine("magic", "4", 15, plus=("potion", "scroll")),
    )
    assert treasure_types()["unguarded-4"][1] == TreasureLine("gp", "1d6x200")


DUMP = """
import json, osrlib.data as data
names = "classes equipment monsters encounter_tables treasure_tables magic_items".split()
print(json.dumps({name: getattr(data, "load_" + name)().model_dump(mode="json") for name in names}))
"""


@pytest.fixture(scope="module")
def osrlib(peer_python):
    return json.loads(subprocess.run([peer_python, "-c", DUMP], capture_output=True, check=True).stdout)


def as_dice(dice, fixed=None):
    if dice:
        return dice.replace("\N{MULTIPLICATION SIGN}", "x")
    return str(fixed) if fixed else None


def span(row, prefix):
    return row[f"{prefix}_max"] - row[f"{prefix}_min"] + 1


def test_classes_match_osrlib(osrlib):
    for theirs in osrlib["classes"]["classes"]:
        ours = srd().classes[theirs["id"]]
        assert (ours.name, ours.race, ours.hit_die) == (theirs["name"], theirs["race"], theirs["hit_die"])
        assert ours.minimums == theirs["requirements"]
        assert list(ours.prime_requisites) == theirs["prime_requisites"]
        assert list(ours.languages) == theirs["languages"]
        assert list(ours.never_lowered) == theirs["may_not_lower"]
        assert list(ours.only_weapons + ours.barred_weapons) == theirs["weapons"]["weapon_ids"]
        assert bool(ours.only_weapons) == (theirs["weapons"]["kind"] == "allowed")
        assert ours.armour == theirs["armour"]["kind"].replace("leather_only", "light")
        assert ours.shields == theirs["armour"]["shields_allowed"]
        if len(ours.prime_requisites) > 1:
            assert list(ours.xp_bonuses) == [(tier["modifier_pct"], tier["minimums"]) for tier in theirs["xp_tiers"]]
        for rank, row in zip(ours.ranks, theirs["progression"], strict=True):
            assert (rank.xp, rank.thac0, rank.saves) == (row["xp"], row["thac0"], row["saves"])
            assert list(rank.spells) == [slots for slots in row["spell_slots"] if slots]
            assert ours.hp_past_ninth * max(0, row["level"] - 9) == row["hit_dice"]["bonus"]
        skills = [list(row.values())[1:] for row in theirs["thief_skills"]]
        assert [list(rank.skills.values()) for rank in ours.ranks if rank.skills] == skills


def test_equipment_matches_osrlib(osrlib):
    for theirs in (row for kind in ("weapons", "armour", "gear", "ammunition") for row in osrlib["equipment"][kind]):
        ours, combat = srd().equipment[theirs["id"]], theirs.get("combat") or theirs
        assert (ours.name, ours.cost_gp) == (theirs["name"], theirs["cost_gp"])
        assert (ours.lot, ours.weight) == (theirs.get("lot_size", 1), theirs.get("weight_coins", 0))
        assert ours.kind == ("shield" if theirs.get("ac_bonus") else theirs["item_type"])
        assert (ours.damage, list(ours.qualities)) == (combat.get("damage"), combat.get("qualities", []))
        assert list(ours.ranges) == [band["max_feet"] for band in (combat.get("missile_ranges") or {}).values()]
        assert ours.ac == (theirs.get("ac") or theirs.get("ac_bonus") or 0)
        assert ours.heavy == (theirs.get("category") == "heavy")
        assert ("silver" in ours.harms_as) == (theirs.get("material") == "silver")


def their_routines(monster):
    """Without the special powers, which are no part of our routines."""
    routines = [
        [
            (attack["count"], as_dice(attack["damage"], attack["fixed_damage"]))
            for attack in routine["attacks"]
            if not re.search("breath|gaze|spell|magic|song|aura|lightning", attack["name"])
        ]
        for routine in monster["attacks"]
    ]
    return [routine for routine in routines if routine]


def monster_figures(ours, theirs):
    """Each figure as we have it and as osrlib does."""
    dice, treasure, defences = theirs["hit_dice"], theirs["treasure"], theirs["defenses"]
    counts = [as_dice(row["dice"], row["fixed"]) for row in theirs["number_appearing"].values()]
    immunity = {element: row["immunity"] for element, row in defences["energy"].items()}
    return {
        "ac": (ours.ac, theirs["ac"]),
        "hit_dice": ((ours.hit_dice, ours.hit_die, ours.hp_bonus), (dice["count"], dice["die"], dice["modifier"])),
        "fixed_hp": (ours.fixed_hp, dice["fixed_hp"]),
        "stars": (ours.stars, dice["asterisks"]),
        "thac0": (ours.thac0, theirs["thac0"]),
        "routines": ([[(hit.count, hit.damage) for hit in row] for row in ours.routines], their_routines(theirs)),
        "movement": (ours.movement, theirs["movement"][0]["rate_feet"]),
        "saves": (ours.saves, theirs["saves"]["values"]),
        "morale": (ours.morale, theirs["morale"]),
        "alignments": (set(ours.alignments), set(theirs["alignment"]["options"])),
        "xp": (ours.xp, theirs["xp"]),
        "number_appearing": (ours.number_appearing, counts[0] or counts[1] or "1"),
        "treasure": (ours.treasure, "".join(treasure["letters"] + treasure["parenthetical"]) * treasure["multiplier"]),
        "lair_gp": (ours.lair_gp, treasure["extra_gp"]),
        "tags": (set(ours.tags) & {"person", "undead", "enchanted"}, set(theirs["categories"])),
        "harmed_only_by": (set(ours.defences.harmed_only_by), set(defences["harmed_only_by"])),
        "immune": (
            dict.fromkeys(ours.defences.immune, "all")
            | dict.fromkeys(ours.defences.immune_unless_magical, "nonmagical"),
            immunity,
        ),
        "half_damage": (
            list(ours.defences.half_damage),
            [key for row in defences["reductions"] for key in row["keys"] or ["all"]],
        ),
        "never": (set(ours.defences.never), set(defences["condition_immunities"])),
    }


GREATER_UNDEAD = "mummy spectre vampire_7 vampire_8 vampire_9 wight wraith"
UNDEAD = f"ghoul skeleton zombie {GREATER_UNDEAD}"
# The figure, the monsters, and the page that settles it.
DIFFERENCES = [
    ("never", UNDEAD, "Each one's page: proof against hold, and whatever works on the living or on a mind"),
    ("immune", UNDEAD, "Each one's page: proof against what works on the living, so poison and gas do no damage"),
    ("harmed_only_by", GREATER_UNDEAD, "Adventuring Gear: holy water harms the undead"),
    ("tags", "skeleton zombie", "Swords: an animated monster is enchanted"),
    ("never", "giant_bat giant_vampire_bat normal_bat", "Bat: they do without sight"),
    ("immune", "cave_locust", "Cave Locust: proof against most poisons, so against their damage too"),
    ("never", "shrew_giant", "Shrew, Giant: it does without sight"),
    ("morale", "merchant", "Merchant: it varies, so we take a trader's"),
    ("routines", "bronze_golem", "Golem: the fist's 3d10 and the heat's 1d10 make 4d10"),
    ("routines", "insect_swarm_2 insect_swarm_3 insect_swarm_4", "Insect Swarm: 2, as against armour"),
    ("routines", "sea_serpent_lesser sperm_whale", "Sea Serpent, Whale: the squeeze and the ram harm only hulls"),
]


def test_monsters_match_osrlib_but_for_the_listed_differences(osrlib):
    found = {
        (figure, theirs["id"]): pair
        for theirs in osrlib["monsters"]["monsters"]
        for figure, pair in monster_figures(srd().monsters[theirs["id"]], theirs).items()
        if pair[0] != pair[1]
    }
    listed = {(figure, monster) for figure, ids, _ in DIFFERENCES for monster in ids.split()}
    assert {key: pair for key, pair in found.items() if key not in listed} == {}
    assert listed <= set(found)


def test_encounters_match_osrlib(osrlib):
    tables = osrlib["encounter_tables"]
    for table in tables["tables"]:
        for ours, theirs in zip(encounter_table(table["min_level"]), table["rows"], strict=True):
            entry = theirs["entry"]
            assert ours.count == as_dice(theirs["count_dice"], theirs["count_fixed"])
            assert list(ours.monster_ids) == entry.get("monster_ids", [])
            assert (ours.variant_dice, ours.npc_party) == (entry.get("variant_dice"), entry.get("party_kind"))
    assert [(row.class_id, row.basic_level, row.expert_level) for row in adventurer_rows()] == [
        (row["class_id"], row["basic_dice"], row["expert_dice"]) for row in tables["npc_class_levels"]
    ]


def their_share(entry):
    percent = entry["chance_pct"] or 100
    if entry["coins"]:
        return TreasureLine(entry["coins"]["denomination"], as_dice(entry["coins"]["dice"]), percent)
    for what in ("gems", "jewellery"):
        if entry[f"{what}_dice"]:
            return TreasureLine(what, as_dice(entry[f"{what}_dice"]), percent)
    first, *rest = entry["magic"]
    # Treasure Types bars "weapons" from type F. osrlib bars the table of that name alone; a sword is a weapon too.
    barred = ("sword", *first["exclude"]) if first["exclude"] else ()
    plus = tuple(row["categories"][0] for row in rest)
    count = as_dice(first["count_dice"], first["count"])
    return TreasureLine("magic", count, percent, tuple(first["categories"]), barred, plus)


def test_treasure_types_match_osrlib(osrlib):
    tables = osrlib["treasure_tables"]
    theirs = {row["letter"]: row for row in tables["treasure_types"]}
    theirs |= {f"unguarded-{row['min_level']}": row for row in tables["unguarded"]["bands"]}
    assert treasure_types() == {name: tuple(map(their_share, row["entries"])) for name, row in theirs.items()}


def test_treasure_tables_match_osrlib(osrlib):
    treasure, items = osrlib["treasure_tables"], osrlib["magic_items"]
    theirs = {
        "gem": [([str(row["value_gp"])], *[span(row, "roll")] * 2) for row in treasure["gems"]["bands"]],
        "armour_type": [([row["base_item_id"]], *[span(row, "roll")] * 2) for row in items["armour_type"]["rows"]],
        "category": [
            ([row["category"]], span(row, "basic"), span(row, "expert")) for row in treasure["magic_item_types"]["rows"]
        ],
    }
    for table in items["sub_tables"]:
        theirs[table["category"]] = [
            (row["item_ids"], int(row["basic_value"] is not None), span(row, "expert")) for row in table["rows"]
        ]
    ours = {
        name: [(list(row.results), row.basic, row.expert) for row in rows] for name, rows in treasure_tables().items()
    }
    assert ours == theirs

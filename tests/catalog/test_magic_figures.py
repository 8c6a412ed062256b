"""Spells and magic items beside osrlib's loaded data. Each difference is listed with what the SRD page says."""

import json
import subprocess

import pytest

from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.turning import turning

DUMP = """
import json, osrlib.data as d
loaded = {"spells": d.load_spells().spells, "items": d.load_magic_items().items, "monsters": d.load_monsters().monsters}
print(json.dumps({name: {row.id: row.model_dump(mode="json") for row in rows} for name, rows in loaded.items()}))
"""

SETTLED = {
    "remove_fear remove save": "Magical fear ends only on a save versus spells; osrlib keeps that save elsewhere.",
    "helm_of_alignment_changing cursed": "Its page calls it cursed.",
    "rod_of_cancellation charges": "Its page gives it one charge.",
    "staff_of_snakes charges": "Its page says that it uses none.",
    "web entangle lasts": "The web stands for 48 turns, but a victim breaks free in 2d4.",
    "sea_snake poison": "Its page gives an onset of 1d4+2 turns, and death a turn later.",
}


@pytest.fixture(scope="module")
def peer(peer_python):
    return json.loads(subprocess.run([peer_python, "-c", DUMP], capture_output=True, check=True).stdout)


def spell_figures(spell, theirs):
    yield "level", spell.level, theirs["level"]
    yield "list", spell.tradition == "divine", theirs["spell_list"] == "cleric"
    for reverse, form in enumerate((theirs, theirs["reversed_form"] or {"modes": []})):
        for mode in form["modes"]:
            power = spell.form(reverse)[mode["key"]]
            if power.does == "referee":
                continue
            name = "reversed " * reverse + mode["key"]
            if power.reach != "self" and theirs["range_spec"]["kind"] == "feet":
                yield f"{name} range", power.range, theirs["range_spec"]["feet"]
            lasts = form.get("duration_spec") or theirs["duration_spec"]
            if power.lasting and lasts["kind"] == "fixed":
                ours = power.lasting.lasts or "0", power.lasting.per_level, power.lasting.unit
                yield (
                    f"{name} lasts",
                    ours,
                    (lasts["dice"] or str(lasts["amount"] or 0), lasts["per_level"], lasts["unit"]),
                )
            if not mode["manual"]:
                save, params, aim = mode["save"], mode["effect"]["params"], mode["targeting"]
                ours = power.save and (power.save, power.save_bonus, power.half)
                yield f"{name} save", ours, save and (save["category"], save["modifier"], save["on_save"] == "half")
                yield f"{name} dice", power.dice, params.get("dice", params.get("dice_per_level"))
                yield f"{name} budget", power.budget, aim["hd_budget_dice"]
                yield f"{name} count", power.count, aim["count_dice"] or (aim["count"] and str(aim["count"]))


def item_figures(item, theirs):
    if item.category in ("armour", "sword", "weapon"):
        yield "bonus", item.bonus, theirs["attack_bonus"] or theirs["ac_bonus"]
        yield "base", item.base, theirs["base_item_id"]
    if item.category == "rod_staff_wand":
        yield "charges", item.charges, theirs["charges_dice"]
    yield "quantity", item.quantity, theirs["quantity_dice"]
    yield "cursed", item.cursed, theirs["cursed"]
    yield "weight", item.weight, theirs["weight_coins"]
    if (effect := theirs["effect"]) and effect["kind"] == "damage_area":
        power = item.uses["use"]
        ours = power.dice, power.element, power.save
        yield "blast", ours, (effect["damage_dice"], effect["element"], effect["save_category"])


def monster_figures(monster, theirs):
    gifts = srd().monster_powers.get(monster.id)
    for ability in theirs["abilities"]:
        tag, params = ability["tag"], ability["params"]
        power = next((special.power for special in gifts.specials if special.name == tag), None) if gifts else None
        if tag == "poison" and params:
            onset = params.get("onset_dice") or (str(params["onset_amount"]) if "onset_amount" in params else None)
            yield (
                tag,
                (power.lasting and power.lasting.lasts, power.save_bonus),
                (onset, params.get("save_modifier", 0)),
            )
        elif tag == "paralysis":
            yield tag, (power.lasting.lasts, power.lasting.unit), (params["duration"], params["unit"])
        elif tag == "energy_drain":
            yield tag, (int(power.dice), "halfway" in power.names), (params["levels"], params["xp_policy"] == "halfway")
        elif tag == "breath_weapon":
            damage = {"current_hp": "hp"}.get(params.get("damage"), params.get("damage"))
            yield tag, (power.dice, power.element), (damage, params["element"])
        elif tag == "regeneration":
            yield tag, gifts.traits["regenerates"], params["per_round"]


def test_figures_agree_with_osrlib_but_where_the_srd_says_otherwise(peer):
    differences = {}
    for name, ours, figures in (
        ("spells", srd().spells, spell_figures),
        ("items", srd().magic_items, item_figures),
        ("monsters", srd().monsters, monster_figures),
    ):
        assert ours.keys() == peer[name].keys()
        for row in ours.values():
            found = figures(row, peer[name][row.id])
            differences |= {f"{row.id} {what}": (a, b) for what, a, b in found if a != b}
    assert differences.keys() == SETTLED.keys(), str(differences)


@pytest.mark.parametrize(
    ("level", "row"),
    [
        (1, "7 9 11 - - - - -"),
        (2, "T 7 9 11 - - - -"),
        (4, "D T T 7 9 11 - -"),
        (6, "D D D T T 7 9 11"),
        (10, "D D D D D D D T"),
        (14, "D D D D D D D D"),
    ],
)
def test_the_turning_table(level, row):
    columns = [(1, False), (2, False), (2, True), (3, True), (4, False), (5, False), (6, False), (9, True)]
    marks = {"fails": "-", "turned": "T", "destroyed": "D"}
    results = [turning(level, *column) for column in columns]
    assert " ".join(str(marks.get(result, result)) for result in results) == row

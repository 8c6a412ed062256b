"""Rows that are `like` another, and the fields that an author may leave out."""

import pytest
from msgspec.structs import replace

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.adventure.editions import as_document
from delvelog.domain.adventure.world import World
from delvelog.domain.base.errors import InputError
from delvelog.domain.content.catalog import srd
from delvelog.domain.loader import every_fault
from tests.authoring.test_schema import is_valid
from tests.scenes import CALM, A, corridor, exploring, hall, hero


def catalog_of(**rows):
    adventure = delvelog.load_adventure(hall(**rows))
    assert delvelog.load_adventure(as_document(adventure)) == adventure
    return World(adventure).catalog


def copies(rows):
    return [{"id": f"my_{each.id}", "name": each.name, "like": each.id} for each in rows.values()]


def test_a_copy_of_any_monster_has_its_figures_and_powers():
    catalog = catalog_of(monsters=copies(srd().monsters))
    for model in srd().monsters.values():
        copy = catalog.monsters[f"my_{model.id}"]
        assert set(copy.tags) == {*model.tags, model.id}
        assert [set(getattr(copy.defences, name)) for name in copy.defences.__struct_fields__] == [
            set(getattr(model.defences, name)) for name in model.defences.__struct_fields__
        ]
        assert replace(copy, id=model.id, base=None, tags=model.tags, defences=model.defences) == model
        if powers := srd().monster_powers.get(model.id):
            assert replace(catalog.monster_powers[copy.id], id=model.id) == powers


@pytest.mark.parametrize(
    ("field", "kind"), [("items", "equipment"), ("spells",) * 2, ("classes",) * 2, ("magic_items",) * 2]
)
def test_a_copy_of_any_other_row_has_its_figures(field, kind):
    models = getattr(srd(), kind)
    rows = getattr(catalog_of(**{field: copies(models)}), kind)
    for model in models.values():
        same = {"id": model.id} | ({"base": None} if field == "items" else {})
        assert replace(rows[f"my_{model.id}"], **same) == model


def test_a_row_gives_only_what_differs_at_any_depth():
    rows = {
        "monsters": [
            {"id": "snik", "like": "goblin", "hit_dice": {"fixed_hp": 9}},
            {"id": "snak", "name": "Snik's twin", "like": "snik", "morale": 12},
        ],
        "spells": [{"id": "ice_ball", "like": "fire_ball", "modes": {"damage": {"element": "cold"}}}],
    }
    assert is_valid(hall(**rows))
    catalog = catalog_of(**rows)
    snik, snak = catalog.monsters["snik"], catalog.monsters["snak"]
    assert (snik.name, snik.fixed_hp, snik.hit_dice, snik.morale) == ("Snik", 9, 1, 7)
    assert (snak.name, snak.fixed_hp, snak.morale, snak.base) == ("Snik's twin", 9, 12, "goblin")
    fire, ice = (catalog.spells[each].modes["damage"] for each in ("fire_ball", "ice_ball"))
    assert ice == replace(fire, element="cold") != fire


def test_a_cleric_may_wield_what_is_like_a_mace():
    scene = exploring(
        party=[hero("cleric")], items=[{"id": "crozier", "like": "mace"}, {"id": "bill", "like": "sword"}]
    )
    scene.given(cmd.GrantItem(A, "crozier"), cmd.GrantItem(A, "bill"), cmd.EquipItem(A, "crozier"))
    scene.when(cmd.EquipItem(A, "bill")).then_refused("items.equip.weapon_not_allowed")


def test_a_slip_in_a_likeness_is_one_fault_with_a_guess():
    document = hall(monsters=[{"id": "snik", "like": "gobbin"}])
    with pytest.raises(InputError, match=r"did you mean 'goblin'.*monsters\[0\].like"):
        delvelog.load_adventure(document)
    assert [each.path for each in every_fault(document)] == ["$.monsters[0].like"]


def test_a_monster_needs_only_what_play_uses():
    saves = dict.fromkeys(("death", "wands", "paralysis", "breath", "spells"), 14)
    imp = {"id": "imp", "name": "Imp", "ac": 5, "hit_dice": {"count": 1}, "thac0": 19, "xp": 10}
    imp |= {"movement": [{"rate_feet": 90}], "saves": {"values": saves}, "alignment": {"options": ["chaotic"]}}
    assert catalog_of(monsters=[imp | {"abilities": [{"tag": "regeneration"}]}]).monsters["imp"].movement == 90


def test_a_disguise_is_what_players_see():
    scene = exploring(monsters=[{"id": "spy", "like": "doppelganger", "appears_as": "goblin"}])
    scene.given(cmd.SpawnMonsters(template_id="spy", count_fixed=1, distance_feet=30), **CALM)
    assert scene.view().encounter.groups[0].label == "Goblin"


def row(monster_id, **more):
    return {"entry": {"monster_ids": [monster_id]}, "count_fixed": 1} | more


NEVER = {"condition_type": "flag_equals", "key": "never", "value": 1}


@pytest.mark.parametrize(
    ("table", "dice", "met"),
    [
        ({"rows": [row("orc"), row("kobold"), row("gnoll")]}, [3], "Gnoll"),
        ({"rows": [row("orc", roll_max=4), row("kobold")]}, [4], "Orc"),
        ({"dice": "2d4", "rows": [row("orc", roll_max=4), row("kobold", roll_max=8)]}, [2, 3], "Kobold"),
        ({"rows": [row("orc", requires=NEVER), row("kobold")]}, [1], None),
    ],
)
def test_a_wandering_table_has_any_number_of_rows(table, dice, met):
    scene = exploring(corridor(wandering={"interval_turns": 1, "table": table}))
    scene.given(cmd.Rest("turn"), wandering=[1, *dice], **(CALM if met else {}))
    encounter = scene.view().encounter
    assert (encounter and encounter.groups[0].label) == met


@pytest.mark.parametrize("table", [{"rows": []}, {"rows": [row("orc", roll=2)]}, {"dice": "1d6", "rows": [row("orc")]}])
def test_a_wandering_table_covers_every_roll(table):
    with pytest.raises(InputError, match=r"wandering\.table\.rows"):
        delvelog.load_adventure(hall(corridor(wandering={"table": table})))

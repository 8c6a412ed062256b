"""Every save does what its page says, and every bonus counts for just the saves that its page names."""

import re
from typing import get_args

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.terms import SaveCategory
from tests.magic.casters import cast, caster, cleric, damage, grant
from tests.scenes import EAST, PARTY_FIRST, A, B, corridor, exploring, hero, meet, room
from tests.sweeps.catalog import ITEMS, WAYS, page_of, round_of

M1 = "monster-0001"
CATEGORIES = get_args(SaveCategory)
WORDS = {"death": "death|poison", "paralysis": "paralysis|petrif", "spells": "spells", "wands": "wands"}
# Items whose pages only refer to a spell's.
AS_THE_SPELL = {"sword_plus_2_charm_person"}
SAVED_AGAINST = [way for way in WAYS if way.power.save and way.power.hostile]
CHUTE = {
    "kind": "chute", "position": [1, 0], "to_dungeon_id": "hall", "to_level_number": 1, "to_position": [5, 0],
    "to_facing": "east",
}  # fmt: skip


@pytest.mark.parametrize("way", [each for each in SAVED_AGAINST if each.row.id not in AS_THE_SPELL], ids=str)
def test_the_kind_of_save_is_that_of_the_page(srd_pages, way):
    page = page_of(srd_pages, way.row)
    assert re.search(rf"(?i)sav(e|es|ing throws?) (versus|vs) ({WORDS[way.power.save]})", page)
    assert not way.power.half or "half damage" in page


@pytest.mark.parametrize("way", SAVED_AGAINST, ids=str)
def test_a_save_halves_a_power_or_stops_it(way):
    def befalls(roll):
        scene, fields = way.stage()
        meet(scene, way.prey, distance=10 if way.power.range else 5)
        dice = {"initiative": PARTY_FIRST, "attack": [20], "save": [roll], "damage": [2] * 9}
        events = scene.when(round_of(fields, *["kobold"] * (way.power.does == "transform")), **dice).then().events
        at = next(at for at, each in enumerate(events) if isinstance(each, ev.SaveEvent))
        return events[at + 1]

    failed, passed = befalls(1), befalls(20)
    if way.power.half:
        assert passed.amount == failed.amount // 2
    elif not way.power.on_save:
        results = ev.EffectAttachedEvent | ev.HitPointsEvent | ev.TransformedEvent | ev.DamageDealtEvent
        assert isinstance(failed, results)
        assert not (isinstance(passed, results) and passed.target_id == M1)


def trapped(effect, party=None, affects="triggerer"):
    trap = {"kind": "room", "trigger": "enter", "effect": effect, "affects": affects}
    return exploring(corridor(areas=[room(1, trap=trap)]), party or [hero(hp=50)])


@pytest.mark.parametrize(
    "effect",
    [
        {"damage_dice": "2d6"},
        {"fall_feet": 20},
        {"kills": True},
        {"condition": "blind"},
        {"transition": CHUTE},
        {"manual": "?"},
    ],
    ids=lambda effect: next(iter(effect)),
)
def test_a_save_that_negates_a_trap_negates_all_of_it(effect):
    effect = effect | {"save": {"category": "breath", "on_save": "negates"}}
    assert trapped(effect).when(EAST, trap=[1], save=[20]).codes[-1] == "combat.save.passed"
    assert trapped(effect).when(EAST, trap=[1], save=[1]).codes[-1] != "combat.save.failed"


@pytest.mark.parametrize(
    ("on_save", "rolls", "x"), [("negates", [20, 20], 1), ("negates", [20, 1], 5), ("half", [20, 20], 1)]
)
def test_a_party_stays_out_of_a_chute_only_if_every_victim_saves(on_save, rolls, x):
    effect = {"transition": CHUTE, "damage_dice": "1d4", "save": {"category": "breath", "on_save": on_save}}
    scene = trapped(effect, [hero(hp=50), hero(hp=50)], "party").given(EAST, trap=[1], save=rolls)
    assert scene.view().location.position == (x, 0)


ALL = dict.fromkeys([*CATEGORIES, "petrification"])
# What each adds to each kind of save, and the words of its page that say so.
BONUSES = {
    "ring_of_protection": (dict.fromkeys(ALL, 1), "+1 bonus to all saves"),
    "ring_of_protection_5_radius": (dict.fromkeys(ALL, 1), "+1 bonus to all saves"),
    "potion_of_invulnerability": (dict.fromkeys(ALL, 2), "+2 bonus to all saves"),
    "displacer_cloak": (
        {"petrification": 2, "spells": 2, "wands": 2},
        "+2 bonus to saving throws against petrification, rods, spells, staves, and wands",
    ),
}


def modifier_with(item, kind):
    category = "paralysis" if kind == "petrification" else kind
    condition = {"petrification": "petrified", "paralysis": "paralysed"}.get(kind, "blind")
    scene = trapped({"condition": condition, "save": {"category": category}}, [hero(hp=50, level=11), hero()])
    item_id = grant(scene, item.id)
    scene.given(cmd.UseItem(A, item_id) if item.category == "potion" else cmd.EquipItem(A, item_id))
    return scene.when(EAST, trap=[1], save=[20]).of(ev.SaveEvent)[0].modifier


LASTING = {way.row.id: way.row for way in WAYS if not way.is_spell and way.row.category == "potion" and way.row.lasting}


@pytest.mark.parametrize("item", [*LASTING.values(), *(each for each in ITEMS if each.worn)], ids=lambda item: item.id)
def test_an_item_adds_to_just_the_saves_that_its_page_names(srd_pages, item):
    bonuses, words = BONUSES.get(item.id, ({}, ""))
    assert words in page_of(srd_pages, item)
    if item.category != "armour":
        assert {kind: modifier_with(item, kind) for kind in ALL} == dict.fromkeys(ALL, 0) | bonuses


@pytest.mark.parametrize(
    ("boons", "ring", "modifier"),
    [
        (["resist_fire"], False, 2),
        (["protection_from_evil_c"], False, 1),
        (["resist_fire", "protection_from_evil_c"], False, 2),
        (["protection_from_evil_c"], True, 3),
        (["resist_cold"], False, 0),
    ],
)
def test_spells_add_to_an_items_bonus_against_fire_and_not_to_each_others(boons, ring, modifier):
    scene = exploring(party=[cleric(*boons, hp=900), caster("fire_ball", hp=900, alignment="chaotic")])
    for boon in boons:
        scene.given(cast(boon, "resist", A) if "resist" in boon else cast(boon, "ward"))
    if ring:
        grant(scene, "ring_of_fire_resistance", equip=True)
    outcome = scene.when(cast("fire_ball", "damage", A, by=B))
    assert (outcome.of(ev.SaveEvent)[0].modifier, damage(outcome)[0][0]) == (modifier, A)


@pytest.mark.parametrize(("category", "modifier"), [("spells", 3), ("wands", 3), ("breath", 0), ("death", 0)])
def test_wisdom_counts_against_magic_alone(category, modifier):
    scene = trapped({"damage_dice": "1d4", "save": {"category": category}}, [hero(hp=50, wis=18)])
    assert scene.when(EAST, trap=[1]).of(ev.SaveEvent)[0].modifier == modifier

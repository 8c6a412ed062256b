"""Every spell and item: out of range, unseen, in silence, and over an area."""

import re

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.magic.casters import cast, caster, damage, declare, grant
from tests.scenes import (
    CALM,
    PARTY_FIRST,
    A,
    B,
    C,
    corridor,
    exploring,
    fight,
    fighting,
    hero,
    hold,
    meet,
    room,
)
from tests.sweeps.catalog import ITEMS, WAYS, page_of, refusals, round_of

M1 = "monster-0001"
# Spells whose range says how far the caster senses, speaks or conjures, and which are aimed at nobody.
UNAIMED = {
    "animate_dead", "clairvoyance", "conjure_elemental", "control_weather", "detect_evil_c", "detect_evil_mu",
    "detect_invisible", "detect_magic_c", "detect_magic_mu", "esp", "find_traps", "floating_disc", "locate_object_c",
    "locate_object_mu", "speak_with_animals", "speak_with_plants", "ventriloquism", "wizard_eye",
}  # fmt: skip
# The range of a mode that its page gives apart from the heading.
OWN_RANGE = {"remove_fear-reversed-frighten": 120}
# What is put on a door, a place, a weapon or a potion's drinker has no monster for a target.
AT_A_MONSTER = [
    way
    for way in WAYS
    if way.power.reach in ("one", "many", "each", "area") or (way.power.does == "referee" and way.power.range)
    if way.row.id not in ("striking", "potion_of_healing")
]
RANGED = [way for way in AT_A_MONSTER if way.power.range]


def battle(way, feet, count=1, **more):
    scene, fields = way.stage(**more)
    scene.given(cmd.SpawnMonsters(template_id=way.prey, count_fixed=count, distance_feet=feet), **CALM)
    return (scene.given(cmd.EngageBattle()) if scene.view().mode == "encounter" else scene), fields


@pytest.mark.parametrize("way", [each for each in WAYS if each.is_spell and each.mode != "ritual"], ids=str)
def test_a_spells_range_is_that_of_its_page(srd_pages, way):
    printed = re.search(r"\*\*Range:\*\* (\d+)?", page_of(srd_pages, way.row))[1]
    if way.row.id not in UNAIMED:
        assert way.power.range == OWN_RANGE.get(str(way), int(printed or 0))


@pytest.mark.parametrize("way", AT_A_MONSTER, ids=str)
@pytest.mark.parametrize("targets", [(), (M1,)], ids=["group", "one"])
def test_nothing_reaches_beyond_its_range(way, targets):
    targets *= 3 if way.power.reach == "each" else 1
    feet = max(5, way.power.range)
    scene, fields = battle(way, feet + 1)
    assert refusals(scene.when(round_of(fields, *targets))) == ["magic.cast.out_of_range"]
    scene, fields = battle(way, feet)
    scene.when(round_of(fields, *targets)).then()


@pytest.mark.parametrize("way", RANGED, ids=str)
def test_a_target_must_be_seen_unless_a_cone_sweeps_over_it(srd_pages, way):
    """The cones, and what spreads from the user, are the exceptions that Rules of Magic allows for."""
    spreads = way.power.from_user
    if spreads:
        assert re.search(r"(?i)\bcone\b|drums|whirlwind|within range", page_of(srd_pages, way.row))
    scene, fields = battle(way, 10, lit=False)
    assert refusals(scene.when(round_of(fields))) == ([] if spreads else ["magic.cast.too_dark"])
    scene, fields = battle(way, 10)
    scene.given(cmd.SetCondition(A, "blind"))
    assert refusals(scene.when(round_of(fields))) == ([] if spreads else ["magic.cast.caster_blind"])
    scene, fields = battle(way, 10)
    scene.given(cmd.SetCondition(M1, "invisible"))
    assert refusals(scene.when(round_of(fields))) == ([] if way.power.span else ["battle.declaration.invisible_target"])


@pytest.mark.parametrize(("feet", "codes"), [(60, []), (70, ["magic.cast.too_dark"])])
def test_infravision_shows_a_target_within_sixty_feet(feet, codes):
    scene = fighting(party=[caster("magic_missile", class_id="elf", level=1, effects=[])], distance=feet)
    assert refusals(scene.when(fight(declare("magic_missile", "missiles")))) == codes


def test_a_spell_finds_nobody_if_the_light_goes_out_first():
    scene = fighting(party=[hero(hp=1), caster("magic_missile", level=1, effects=[])], lit=True)
    round_ = fight(hold(), declare("magic_missile", "missiles", by=B))
    scene.when(round_, initiative=[1, 6], tactics=[1], attack=[20]).then(
        ev.DeathEvent(A, "wounds"), ev.NoEffectEvent(B)
    )


def test_an_unknown_wand_is_wasted_in_the_dark():
    scene = exploring(party=[hero("magic_user", hp=50)])
    wand = grant(scene, "wand_of_fire_balls")
    outcome = meet(scene, "orc", distance=50).when(round_of({"action": "use_item", "item_id": wand}), attack=[1])
    assert not damage(outcome.then(ev.NoEffectEvent(A)))


def test_a_cell_must_be_in_range_and_in_view():
    scene = exploring(corridor(20, doors={3: {}}), [caster("light_mu")])
    scene.when(cast("light_mu", "illuminate", "cell:hall:1:19,0")).then_refused("magic.cast.out_of_range")
    scene.when(cast("light_mu", "illuminate", "cell:hall:1:3,0")).then_refused("magic.cast.out_of_sight")
    scene.when(cast("light_mu", "illuminate", "cell:hall:1:2,0")).then()


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_silence_stops_spells_scrolls_and_whatever_is_sounded(way):
    scene, fields = battle(way, 5)
    scene.given(cmd.SetCondition(B, "silenced"))
    speaks = way.is_spell or way.row.category == "scroll" or way.row.sounds
    assert (refusals(scene.when(round_of(fields))) == ["magic.cast.silenced_area"]) == speaks


def test_the_items_that_need_a_sound_are_those_whose_pages_say_so(srd_pages):
    def words_of(item):
        page = page_of(srd_pages, item)
        return page.partition(f"## {item.name}\n")[2].partition("\n## ")[0] if item.category == "sword" else page

    sounded = re.compile(r"out loud|command word|blown|are played")
    items = [each for each in ITEMS if each.category != "scroll"]
    assert {each.id for each in items if sounded.search(words_of(each))} == {each.id for each in items if each.sounds}


def test_nobody_talks_or_sings_in_silence():
    scene = exploring().given(cmd.SpawnMonsters(template_id="harpy", count_fixed=1, distance_feet=50), **CALM)
    scene.given(cmd.SetCondition(M1, "silenced")).when(cmd.Parley(A)).then_refused("encounter.parley.silenced")
    assert not scene.when(cmd.EngageBattle()).of(ev.SaveEvent)


def touched(outcome):
    """Those who were made to save, or were hurt or put under something, up to the end of A's own part."""
    told = (ev.SaveEvent, ev.DamageDealtEvent, ev.EffectAttachedEvent, ev.DamageAbsorbedEvent)
    return {each.target_id for each in outcome.events if isinstance(each, told)}


AREAS = [way for way in WAYS if way.power.reach == "area" and way.power.does in ("harm", "kill", "lay")]


@pytest.mark.parametrize("way", AREAS, ids=str)
def test_an_area_takes_the_same_monsters_whichever_of_them_is_named(way):
    scene, fields = battle(way, 10, 2)
    outcome = scene.when(round_of(fields, "monster-0002", group=None), initiative=PARTY_FIRST)
    assert {M1, "monster-0002"} <= touched(outcome)


def test_an_area_takes_in_every_group_that_stands_in_it():
    lair = {"monsters": [{"template_id": each, "count_fixed": 2} for each in ("orc", "gnoll")], "stance": "hostile"}
    scene = exploring(corridor(areas=[room(1, encounter=lair)]), [caster("fire_ball")])
    scene.given(cmd.MoveParty("east"), cmd.EngageBattle(), **CALM)
    outcome = scene.when(fight(declare("fire_ball", "damage", M1)), initiative=PARTY_FIRST)
    assert {each for each, _ in damage(outcome)} == {f"monster-000{number}" for number in (1, 2, 3, 4)}


def with_a_follower(*spell_ids, ruleset=None):
    party = [hero(hp=900), hero(hp=900), caster("charm_person", *spell_ids, hp=900)]
    scene = fighting("gnoll", party=party, distance=50, ruleset=ruleset)
    return scene.given(fight(hold(), hold(B), declare("charm_person", "charm", by=C)), initiative=PARTY_FIRST, save=[1])


@pytest.mark.parametrize(("friendly_fire", "burnt"), [(True, {A, B, M1}), (False, set())])
def test_a_burst_in_melee_takes_the_front_rank_and_its_followers(friendly_fire, burnt):
    scene = meet(with_a_follower("fire_ball", ruleset={"aoe_friendly_fire": friendly_fire}), "ogre")
    ball = declare("fire_ball", "damage", by=C, group=scene.view().encounter.groups[0].id)
    outcome = scene.when(fight(hold(), hold(B), ball), initiative=PARTY_FIRST)
    assert {each.target_id for each in outcome.of(ev.DamageDealtEvent) if "fire" in each.keys} == {
        "monster-0002",
        *burnt,
    }


def test_a_breath_and_a_blessing_take_in_followers():
    scene = with_a_follower("haste")
    assert M1 in touched(scene.when(cast("haste", "haste", by=C)))
    breath = meet(scene, "white_dragon", distance=30).when(fight(hold(), hold(B), hold(C)), initiative=[1, 6])
    assert {A, B, C, M1} <= {each for each, _ in damage(breath)}

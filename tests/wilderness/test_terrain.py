"""The SRD's rates and odds, for each terrain."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.hexes import HEADINGS, beside, hexes_between, turned
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.terrain import GOING, RIVER, outdoor_tables
from delvelog.domain.content.terms import DAY, HOUR
from delvelog.domain.rules.combat.open_country import chance_by_land, chance_by_water
from delvelog.domain.state.journey import WHOLE_HEX
from tests.scenes import A, hero
from tests.wilderness.lands import HOME, NIGHT, NORTH, coast, land, on_the_road, route, traveller

# Miles a day at a rate of 120; the chances in six of straying and of monsters; and the first animal of its table.
SRD = {
    "clear": (24, 1, 1, "boar"),
    "grassland": (24, 1, 1, "boar"),
    "settled": (24, 0, 1, "boar"),
    "city": (24, 0, 1, "acolyte"),
    "barren": (16, 2, 2, "ape_white"),
    "hills": (16, 2, 2, "ape_white"),
    "forest": (16, 2, 2, "boar"),
    "desert": (16, 3, 2, "camel"),
    "mountains": (12, 2, 3, "ape_white"),
    "jungle": (12, 3, 3, "boar"),
    "swamp": (12, 3, 3, "chimera"),
}
ORCS = cmd.SpawnMonsters(
    template_id="orc", count_fixed=2, distance_feet=450, stance="hostile", aware=True, party_aware=True
)


def miles_in_a_day(scene, *, forced=False):
    """Up and down, by the same step."""
    parts = 0
    for step in range(100):
        outcome = scene.when(cmd.Travel(("north", "south")[step % 2], forced), course=[6], weather=[3, 4, 1])
        if outcome.rejections:
            outcome.then_refused("travel.day.spent")
            break
        parts += outcome.of(ev.MarchedEvent)[0].crossed
    return 6 * parts / WHOLE_HEX


@pytest.mark.parametrize("terrain", SRD)
def test_miles_in_a_day(terrain):
    miles = SRD[terrain][0]
    assert miles_in_a_day(on_the_road(land(terrain))) == miles
    assert miles_in_a_day(on_the_road(land(terrain)), forced=True) == 1.5 * miles
    assert miles_in_a_day(on_the_road(land(terrain), party=[traveller(wears="plate_mail")])) == miles / 2
    assert miles_in_a_day(on_the_road(land(terrain, routes=route("trail")))) == miles
    assert miles_in_a_day(on_the_road(land(terrain, routes=route("road")))) == 36


@pytest.mark.parametrize("terrain", SRD)
def test_the_odds_of_straying(terrain):
    for roll in range(1, 7):
        scene = on_the_road(land(terrain)).given(NORTH, course=[roll, 2])
        assert scene.view().journey.hex == ("0604" if roll <= SRD[terrain][1] else "0504")
        assert scene.player_view().journey.hex == "0504"


@pytest.mark.parametrize("kind", ["road", "trail", "river"])
def test_nobody_strays_on_a_route(kind):
    assert not on_the_road(land("jungle", routes=route(kind))).when(NORTH).then().of(ev.CourseRolledEvent)


@pytest.mark.parametrize("terrain", SRD)
def test_the_odds_of_foraging_and_hunting(terrain):
    for roll in (1, 2):
        scene = on_the_road(land(terrain)).given(NORTH, NORTH, foraging=[roll, 4, 1, 1])
        assert scene.view().journey.meals == (4 if roll == 1 else 0)
        scene = on_the_road(land(terrain)).given(cmd.Hunt(), hunting=[roll])
        assert (scene.view().clock_rounds >= 8 * HOUR, bool(scene.view().encounter)) == (True, roll == 1)


@pytest.mark.parametrize("terrain", SRD)
def test_the_odds_of_monsters_and_who_they_are(terrain):
    _, _, chance, first = SRD[terrain]
    for roll in (chance, chance + 1):
        outcome = on_the_road(land(terrain, peaceful=False)).when(NIGHT, wandering=[9, roll, 1, 1]).then()
        assert outcome.of(ev.WatchKeptEvent) == [ev.WatchKeptEvent(chance, roll, roll == chance)]
        assert [each.template_id for each in outcome.of(ev.MonstersSpawnedEvent)] == [first] * (roll == chance)


def test_monsters_are_checked_for_once_a_day():
    scene, checks = on_the_road(land(routes=route("road"))), 0
    for command in [NORTH, cmd.Travel("south"), cmd.Rest("turn"), NIGHT] * 10:
        checks += len(scene.when(command).then().of(ev.WatchKeptEvent))
    assert (checks, scene.view().clock_rounds) == (10, 10 * DAY - 2 * HOUR)


def test_every_table_is_whole():
    tables = outdoor_tables()
    for going in (*GOING.values(), RIVER):
        assert len(tables[going.table]) == 8
        for name in (going.game, *(row[0] for row in tables[going.table])):
            assert len(tables[name]) == 12
            assert all(each in srd().monsters or each.startswith("npc:") for row in tables[name] for each in row)


@pytest.mark.parametrize(("surprise", "dice", "feet"), [([6, 6], [6] * 4, 720), ([1, 6], [4], 120), ([6, 1], [1], 30)])
def test_monsters_are_met_at_distances_in_yards(surprise, dice, feet):
    scene = on_the_road(land(peaceful=False))
    outcome = scene.when(NORTH, wandering=[1, 1, 1, 1], surprise=surprise, distance=dice)
    assert outcome.of(ev.GroupAppearedEvent)[0].distance_feet == feet


def test_ranges_and_movement_are_tripled():
    archer = hero(wields=["short_bow"], hp=50)
    scene = on_the_road(land(), party=[archer]).given(ORCS, cmd.EngageBattle())
    scene.when(cmd.Declare(A, "attack", target_group_id="group-0001"), attack=[1]).then("combat.attack.missed")
    assert scene.view().encounter.groups[0].distance_feet == 450 - 120


@pytest.mark.parametrize(
    ("fleeing", "chances"),
    [
        (4, {1: 50, 2: 70, 3: 70, 4: 90}),
        (5, {3: 35, 4: 50, 8: 50, 9: 70}),
        (13, {6: 25, 7: 35, 16: 35, 17: 50}),
        (25, {10: 10, 11: 25, 30: 25, 31: 35}),
    ],
)
def test_the_odds_of_evading_by_land(fleeing, chances):
    for pursuing, chance in chances.items():
        assert chance_by_land(fleeing, pursuing, 120, 90) == chance
        assert chance_by_land(fleeing, pursuing, 120, 60) == chance + 25
        assert chance_by_land(fleeing, pursuing, 60, 120) == max(5, chance - 25)


def test_the_odds_of_evading_by_water():
    slower = {-10: 80, 0: 50, 30: 50, 31: 40, 60: 40, 61: 35, 90: 35, 91: 25, 120: 25, 121: 10}
    assert {feet: chance_by_water(90, 90 + 3 * feet) for feet in slower} == slower


@pytest.mark.parametrize("terrain", SRD)
def test_evading_and_a_pursuit_of_days(terrain):
    scene = on_the_road(land(terrain)).given(ORCS, cmd.Evade(), evasion=[70])
    assert (scene.view().mode, scene.view().journey.hex) == ("traveling", HOME)
    scene.given(ORCS).when(cmd.Evade(), evasion=[71, 1]).then(ev.FledOverlandEvent())
    assert (scene.view().journey.hex, scene.player_view().journey.hex) == ("0504", HOME)
    assert scene.view().clock_rounds > DAY
    scene.when(cmd.Wait(), evasion=[70]).then(ev.EscapedEvent())


@pytest.mark.parametrize(("roll", "mode"), [(50, "battle"), (51, "encounter")])
def test_faster_pursuers_catch_up_half_the_time(roll, mode):
    scene = on_the_road(land(), party=[traveller(wears="leather")]).given(ORCS, cmd.Evade(), evasion=[99, 1, roll])
    assert scene.view().mode == mode


@pytest.mark.parametrize(
    ("bought", "terrain", "miles"),
    [
        (["riding_horse"], "clear", 48),
        (["riding_horse"], "forest", 32),
        (["camel"], "desert", 30),
        (["camel"], "hills", 20),
        (["draft_horse"], "clear", 18),
        (["war_horse"], "clear", 24),
        (["mule"], "clear", 24),
        (["draft_horse", "cart"], "clear", 12),
        (["mule"] * 4 + ["wagon"], "clear", 12),
    ],
)
def test_animals_and_vehicles_set_the_pace(bought, terrain, miles):
    assert miles_in_a_day(on_the_road(land(terrain), *bought)) == pytest.approx(miles, abs=0.02)


@pytest.mark.parametrize(("kind", "miles"), [("raft", 12), ("river_boat", 36), ("sailing_boat", 72), ("longship", 90)])
def test_boats_set_the_pace(kind, miles):
    scene = on_the_road(coast(), kind).given(
        cmd.Embark(kind), cmd.Travel("northeast"), NIGHT, course=[6], weather=[3, 4]
    )
    assert miles_in_a_day(scene) == miles


def test_the_grid():
    assert [beside("0303", each) for each in HEADINGS] == ["0302", "0402", "0403", "0304", "0203", "0202"]
    assert [beside("0403", each) for each in HEADINGS] == ["0402", "0503", "0504", "0404", "0304", "0303"]
    assert all(beside(beside("0403", each), turned(each, 3)) == "0403" for each in HEADINGS)
    assert (beside("0101", "northeast"), beside("9999", "south"), hexes_between("0101", "0505")) == (None, None, 6)

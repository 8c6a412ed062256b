"""A day on the road, a party that is lost, and what carries its goods."""

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.terms import DAY
from delvelog.replay import verify
from tests.scenes import A, B, hall, hero
from tests.wilderness.lands import (
    HOME,
    NIGHT,
    NORTH,
    PLACEMENT,
    SOUTH,
    coast,
    in_town,
    land,
    on_the_road,
    route,
    town,
    traveller,
)

GUIDE = {"condition_type": "flag_equals", "key": "guide", "value": True}


def rulings(outcome):
    return [each.subject_id for each in outcome.then().of(ev.RulingNeededEvent)]


def test_a_forced_march_owes_a_day_of_rest():
    scene = on_the_road(land(routes=route("trail"))).given(NORTH, SOUTH, NORTH, SOUTH)
    scene.when(cmd.Travel("north", forced=True)).then(ev.RestOwedEvent(), "effects.effect.attached")
    scene.given(cmd.Travel("south", forced=True), NIGHT)
    scene.when(cmd.Travel("north", forced=True)).then_refused("travel.day.rest_owed")
    scene.when(cmd.Rest("day")).then("effects.effect.released")
    scene.given(cmd.Travel("north", forced=True))
    assert not scene.view().journey.rest_owed


def test_six_days_of_marching_owe_one_of_rest():
    scene, owed = on_the_road(land(routes=route("trail"))), []
    for _ in range(6):
        owed.append(scene.given(NORTH, SOUTH, NIGHT).view().journey.rest_owed)
    assert owed == [False] * 5 + [True]


def test_forage_is_eaten_first_and_then_the_party_goes_short():
    scene = on_the_road(land(), party=[hero(packs=["waterskin", "rations_iron"])]).given(NORTH, foraging=[1, 2])
    outcome = scene.when(cmd.AdvanceTime(4, "day")).then(ev.MealsEatenEvent(A, 1), ev.MealsEatenEvent(A, 1))
    outcome.then(ev.ItemConsumedEvent(A, "rations_iron"), ev.WentShortEvent(A, "food", 1))
    on_the_road(land(), party=[hero(packs=["rations_iron"])]).when(cmd.Rest("day")).then(
        ev.WentShortEvent(A, "water", 1)
    )


def test_game_that_is_killed_is_food():
    scene = on_the_road(land(), party=[traveller(hp=99)])
    scene.given(cmd.Hunt(), hunting=[1], wandering=[1, 6, 1, 1], reaction=[6, 6])
    scene.when(cmd.DealDamage("monster-0001", 99)).then(ev.GameDressedEvent(12))
    scene.when(cmd.Hunt()).then_refused("travel.hunt.too_late")


def seat_readings(session):
    seat = session.player()
    log = [(each.command, each.events) for each in seat.log()]
    projections = [seat.project(name) for name in ("party", "journal", "treasure")]
    return msgspec.json.encode([seat.view(), seat.options(), log, projections])


def test_a_lost_partys_seat_reads_as_if_it_had_kept_its_course():
    """The same seeds, in clear land; in one of the games a guide keeps the party from straying."""
    strayed = 0
    with delvelog.open("memory://") as engine:
        for seed in range(12):
            games = []
            for is_guided in (False, True):
                placement = {"town": "home", "guided_when": [GUIDE]}
                games.append(
                    engine.start(
                        f"g{seed}{is_guided}",
                        hall(),
                        [traveller()],
                        seed=seed,
                        setting=land("desert"),
                        placement=placement,
                    )
                )
                assert (
                    games[-1].execute_all([cmd.SetFlag("guide", is_guided), cmd.SetOut(), NORTH, NORTH, NIGHT]).accepted
                )
            strayed += games[0].view().journey.hex != "0503"
            assert seat_readings(games[0]) == seat_readings(games[1])
    assert strayed


@pytest.mark.parametrize(
    "marks",
    [
        {"places": [{"at": "0704", "name": "Cairn"}]},
        {"places": [{"at": "0903", "name": "Peak", "landmark_range": 2}]},
        {"towns": [town("ford", "0704")]},
    ],
)
def test_a_lost_party_finds_its_bearings_and_its_chart_is_put_right(marks):
    scene = on_the_road(land(**marks)).given(NORTH, course=[1, 2])
    assert [each.hex for each in scene.player_view().journey.chart] == [HOME, "0504"]
    scene.when(NORTH).then(ev.BearingsFoundEvent("0704"))
    assert [each.hex for each in scene.player_view().journey.chart] == [HOME, "0604", "0704"]


def test_a_lost_party_finds_the_edge_of_the_map_only_by_going_there():
    scene = in_town(land()).given(cmd.PlaceParty(cmd.Location("wilderness"), hex="0805"), NORTH, course=[1, 2])
    scene.when(cmd.Travel("southeast")).then(ev.WayBarredEvent("southeast", None), ev.BearingsFoundEvent("0905"))
    scene.when(cmd.Travel("southeast")).then_refused("travel.direction.off_map")


def test_an_entrance_that_is_not_shown_is_nowhere_in_the_players_view():
    placement = {"town": "home", "dungeons": {"hall": {"at": HOME, "shown_when": GUIDE}}}
    scene = on_the_road(land(), placement=placement)
    assert not scene.player_view().adventure.dungeons + scene.player_view().journey.sites
    for name in ("hall", "nothing"):
        scene.when(cmd.EnterDungeon(name)).then_refused("travel.site.none_here")
    scene.given(cmd.SetFlag("guide", True), cmd.EnterDungeon("hall"), cmd.LeaveDungeon())


def test_a_heavy_load_halves_the_pace_and_treasure_in_the_baggage_earns_its_xp():
    scene = on_the_road(land(), "mule").given(cmd.GrantCoins(A, Coins(sp=4_010)))
    scene.when(cmd.LoadBaggage(A, coins=Coins(sp=4_001))).then_refused("travel.baggage.no_room")
    for coins, miles in ((2_000, 0), (1_000, 12)):
        assert scene.given(cmd.LoadBaggage(A, coins=Coins(sp=coins))).view().journey.miles_a_day == miles
    assert scene.given(cmd.EnterTown()).view().party[0].xp == 401
    scene.given(cmd.SetOut(), cmd.AbandonTransport("mule")).when(NORTH).then_refused("travel.load.too_heavy")
    assert scene.given(cmd.UnloadBaggage(A, coins=Coins(sp=3_000)), cmd.EnterTown()).view().party[0].xp == 401


def test_all_ride_or_none_does():
    party = [traveller(), traveller()]
    assert on_the_road(land(), "riding_horse", party=party).view().journey.miles_a_day == 24
    assert on_the_road(land(), "riding_horse", "riding_horse", party=party).view().journey.miles_a_day == 48


@pytest.mark.parametrize(("mules", "limit"), [(1, 0), (2, 4_000), (4, 8_000), (5, 12_000)])
def test_a_cart_needs_its_team(mules, limit):
    assert on_the_road(land(), "cart", *["mule"] * mules).view().journey.baggage.limit == limit


def test_wheels_cross_hard_ground_only_by_road():
    rows = ["F" * 9] * 4 + ["C" * 9] * 5
    scene = on_the_road(land(rows=rows, routes=route("road")), "cart", "draft_horse")
    scene.when(cmd.Travel("northeast")).then(ev.WayBarredEvent("northeast", "forest"))
    scene.given(NORTH).when(cmd.Travel("northeast")).then_refused("travel.direction.needs_road")


def test_a_river_carries_a_canoe_faster_down_than_up():
    scene = on_the_road(land(routes=route("river")), "canoe").given(cmd.Embark("canoe"))
    scene.when(cmd.Travel("northeast")).then_refused("travel.direction.not_navigable")
    hours = [scene.when(each, weather=[3, 4, 6]).of(ev.MarchedEvent)[0].rounds for each in (SOUTH, SOUTH)]
    assert hours == [576, 576]  # 30 miles a day
    scene.given(NIGHT).when(NORTH, weather=[3, 4, 6]).then(ev.MarchedEvent("north", 2_880, 34_560))
    scene.given(cmd.Disembark(), NIGHT, NORTH).when(cmd.Embark("canoe")).then_refused("travel.transport.none_here")


def test_only_a_ship_takes_to_the_open_sea_and_with_no_navigator_it_is_lost():
    east = cmd.Travel("northeast")
    on_the_road(coast()).when(east).then_refused("travel.direction.water")
    boat = on_the_road(coast(), "sailing_boat").given(cmd.Embark("sailing_boat"), east, course=[6], weather=[3, 4])
    boat.when(east).then_refused("travel.direction.not_navigable")
    boat.when(cmd.Disembark()).then_refused("travel.boat.no_shore")
    ship = on_the_road(coast(), "small_ship").given(
        cmd.Embark("small_ship"), east, east, NIGHT, course=[6], weather=[3, 4]
    )
    ship.when(NORTH, course=[6, 2], weather=[3, 4]).then(ev.CourseRolledEvent(6, 6, 1))


def test_a_calm_stops_a_sail():
    scene = on_the_road(coast(), "sailing_boat").given(cmd.Embark("sailing_boat"))
    scene.when(cmd.Travel("northeast"), weather=[1, 1]).then(ev.MarchedEvent("northeast", 2_880, 0))


def test_what_is_left_out_asks_the_referee_when_it_matters():
    orcs = cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=450, stance="attacks", party_aware=True)
    ship = on_the_road(coast(), "small_ship")
    assert rulings(ship.when(cmd.Embark("small_ship"))) == ["small_ship"]
    assert rulings(ship.when(cmd.Travel("northeast"), weather=[6, 6])) == ["small sailing ship"]
    assert rulings(ship.when(orcs)) == ["boats"]
    assert rulings(on_the_road(land(), "war_horse").when(orcs)) == ["animals"]
    assert not rulings(on_the_road(land()).when(orcs))


def test_those_who_carry_on_have_lost_the_train():
    scene = on_the_road(land(), "mule", party=[traveller(), traveller()])
    scene.given(cmd.EnterTown(), cmd.LeaveBehind(B), cmd.LoadBaggage(A, ("waterskin",)), cmd.SetOut(), NORTH)
    journey = scene.given(cmd.DealDamage(A, 99), cmd.CarryOn((B,))).view().journey
    assert (journey.town_id, journey.hex, journey.transport, journey.baggage) == ("home", HOME, (), None)


@pytest.mark.parametrize(("winning_town", "mode"), [("home", "town"), ("any", "victory")])
def test_which_town_wins(winning_town, mode):
    goal = {"id": "see", "when": {"pattern": {"pattern_type": "hex_entered", "at": "0504"}}}
    quest = {"id": "q", "name": "Q", "objectives": [goal], "concludes_adventure": True, "wins_on": "return"}
    setting = land(routes=route("road"), towns=[town("ford", "0503")])
    scene = on_the_road(setting, quests=[quest], ruleset={"winning_town": winning_town})
    assert scene.given(NORTH, NORTH, cmd.EnterTown()).view().mode == mode


def test_the_way_home_from_a_victory_takes_its_days():
    goal = {"id": "see", "when": {"pattern": {"pattern_type": "hex_entered", "at": "0502"}}}
    quest = {"id": "q", "name": "Q", "objectives": [goal], "concludes_adventure": True}
    scene = on_the_road(land(routes=route("road")), quests=[quest]).given(NORTH, NORTH, NORTH)
    won_at = scene.view().clock_rounds
    view = scene.given(cmd.TravelToTown()).view()
    assert (view.journey.hex, view.clock_rounds - won_at) == (HOME, DAY)


def test_undo_takes_back_a_march():
    with delvelog.open("memory://") as engine:
        session = engine.start("g", hall(), [traveller()], setting=land(routes=route("road")), placement=PLACEMENT)
        session.execute(cmd.SetOut())
        before = session.player().view().journey
        session.execute(NORTH)
        assert session.player().view().journey != before
        session.execute(cmd.Undo(1))
        assert session.player().view().journey == before
        assert verify(session).ok

"""Leaving town, crossing hexes, losing the way, living off the land, and coming to town again."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.waterways import is_navigable, is_passable, needs_a_road, waters_of
from delvelog.domain.base.hexes import HEADINGS, Heading, beside, hexes_between, turned
from delvelog.domain.content.rows.terrain import GOING, OPEN_GROUND, ROAD
from delvelog.domain.content.rows.transport import Vessel
from delvelog.domain.content.terms import HOUR
from delvelog.domain.rules.creatures.encumbrance import party_rate
from delvelog.domain.rules.creatures.figures import able_members
from delvelog.domain.rules.creatures.haulage import has_wheels, rides_camels, travel_rate, vessel_of
from delvelog.domain.rules.party.trips import end_trip, open_trip
from delvelog.domain.rules.places.bearings import (
    come_to,
    find_bearings,
    is_guided,
    look_about,
    step_into_town,
    step_outdoors,
)
from delvelog.domain.rules.play import Option, Options, Play, Rule, Rules, refusal, require
from delvelog.domain.rules.wilderness.days import MARCH, begin_the_day, march_left, may_force, owe_rest
from delvelog.domain.rules.wilderness.watches import ask_ruling, going_here, meet_outdoors, pass_outdoors, row_from
from delvelog.domain.state import State
from delvelog.domain.state.journey import WHOLE_HEX

rules = Rules("Wilderness Adventuring")

CALM_WIND, GALE = 2, 12
# A rate in feet a turn is five times the miles in a day.
FEET_A_MILE_A_DAY = 5


@rules.on(cmd.SetOut, ["town"])
def set_out(state: State, command: cmd.SetOut) -> Rule:
    require(state.world.country, "travel.map.none")
    able_members(state)
    play = yield
    open_trip(play)
    step_outdoors(play)


@rules.options(cmd.SetOut)
def set_out_options(state: State) -> Options:
    if state.world.country:
        yield Option("Set out from town", cmd.SetOut())


@rules.on(cmd.EnterTown, ["traveling"])
def enter_town(state: State, command: cmd.EnterTown) -> Rule:
    able_members(state)
    town = require(state.country.towns_at.get(state.trek.hex), "travel.town.none_here")
    play = yield
    step_into_town(play, town.id)
    end_trip(play)


@rules.options(cmd.EnterTown)
def enter_town_options(state: State) -> Options:
    if town := state.country.towns_at.get(state.trek.hex):
        yield Option(f"Enter {town.town.name}", cmd.EnterTown())


@rules.on(cmd.Travel, ["traveling"])
def travel(state: State, command: cmd.Travel) -> Rule:
    """The check reads only what the party believes, and what it sees from where it stands."""
    country, journey, heading = state.country, state.trek, command.direction
    able_members(state)
    if not (rate := travel_rate(state)):
        raise refusal("travel.load.too_heavy" if party_rate(state) else "exploration.move.cannot_move")
    require(country.beside(journey.believed, heading), "travel.direction.off_map", direction=heading)
    _require_a_way(state, heading)
    require(not command.forced or may_force(state), "travel.day.rest_owed")
    left = require(march_left(state, forced=command.forced), "travel.day.spent")
    play = yield
    look_about(play)
    vessel, wheels = vessel_of(state), has_wheels(state)
    if not is_passable(country, journey.hex, heading, vessel, wheels=wheels):
        _stop_short(play, heading)
        return
    if begin_the_day(play) and not vessel:
        forage(play)
    if vessel:
        rate = _rate_on_the_water(play, vessel, heading)
    whole = rate and -(-_cost(state, heading) * 4 * HOUR // rate)
    needed = -(-whole * (WHOLE_HEX - journey.crossed) // WHOLE_HEX) if rate else left + 1
    start = state.clock
    monsters = pass_outdoors(play, start + min(needed, left))
    spent = state.clock - start
    crossed = WHOLE_HEX if spent == needed else journey.crossed + (whole and spent * WHOLE_HEX // whole)
    if spent:
        play.emit(ev.MarchedEvent(heading, spent, crossed))
    if journey.marched > MARCH:
        owe_rest(play)
    if monsters:
        meet_outdoors(play, monsters)
    elif spent == needed:
        course = turned(heading, _veer(play, heading))
        if not is_passable(country, journey.hex, course, vessel, wheels=wheels):
            course = heading
        come_to(play, str(beside(journey.hex, course)), beside(journey.believed, heading))


def _require_a_way(state: State, heading: Heading) -> None:
    country, at = state.country, state.trek.hex
    if not (there := country.beside(at, heading)):
        return  # only a lost party gets here, and it must go and see
    if vessel := vessel_of(state):
        is_open = is_navigable(country, at, heading, vessel)
        require(is_open, "travel.direction.not_navigable", direction=heading, kind=vessel.name)
        return
    require(country.is_dry(there), "travel.direction.water", direction=heading)
    if has_wheels(state) and needs_a_road(country, at):
        require(country.leg(at, heading, "road"), "travel.direction.needs_road")


def _stop_short(play: Play, heading: Heading) -> None:
    """At ground that wheels can't cross, or at an edge of the map where a lost party expected none."""
    country = play.state.country
    there = country.beside(play.state.trek.hex, heading)
    play.emit(ev.WayBarredEvent(heading, country.terrain(there) if there else None))
    if not there:
        find_bearings(play)


def _cost(state: State, heading: Heading) -> int:
    country, at = state.country, state.trek.hex
    if state.trek.afloat:
        return OPEN_GROUND
    if country.leg(at, heading, "road"):
        return ROAD
    terrain = country.terrain(at)
    return OPEN_GROUND if terrain in ("desert", "barren") and rides_camels(state) else GOING[terrain].cost


def _rate_on_the_water(play: Play, vessel: Vessel, heading: Heading) -> int:
    """Nothing for a boat that is becalmed, or that can't stem the current."""
    state = play.state
    journey = state.trek
    if not journey.weather:
        wind = play.roll("weather", "2d6")
        play.emit(ev.WeatherRolledEvent(wind, play.roll("weather", "1d6+6")))
        if wind == GALE:
            ask_ruling(play, vessel.name, "a gale may drive the boat off its course, wreck it or swamp it")
    assert journey.weather
    wind, current = journey.weather
    rate = max(vessel.rowed, 0 if wind == CALM_WIND else vessel.sailed)
    if river := state.country.leg(journey.hex, heading, "river"):
        rate += current * FEET_A_MILE_A_DAY * (1 if river.is_onward else -1)
    return max(0, rate)


def forage(play: Play) -> None:
    roll = play.die("foraging", 6)
    play.emit(ev.ForageRolledEvent(roll, play.die("foraging", 6) if roll == 1 else 0))


def _chance_of_straying(state: State, heading: Heading) -> int:
    """On the water, a guide is a navigator."""
    country, at = state.country, state.trek.hex
    there = str(beside(at, heading))
    if country.legs(at, heading) or any(
        hexes_between(there, each.at) < hexes_between(at, each.at) for each in country.landmarks(at)
    ):
        return 0
    if country.is_dry(at):
        return 0 if is_guided(state) else going_here(state).lost_in_six
    return 6 if waters_of(country, at) == "open" and not is_guided(state) else GOING["water"].lost_in_six


def _veer(play: Play, heading: Heading) -> int:
    """One roll decides the day, at its first step that could go wrong."""
    journey = play.state.trek
    if not (chance := _chance_of_straying(play.state, heading)):
        return 0
    if journey.veer is None:
        roll = play.die("course", 6)
        play.emit(ev.CourseRolledEvent(chance, roll, play.pick("course", (-1, 1)) if roll <= chance else 0))
    return journey.veer or 0


@rules.options(cmd.Travel)
def travel_options(state: State) -> Options:
    forced = not march_left(state)
    for heading in HEADINGS:
        legs = state.country.legs(state.trek.hex, heading)
        way = f", by the {legs[0].route.kind}" if legs else ""
        yield Option(f"{'Force the march' if forced else 'Travel'} {heading}{way}", cmd.Travel(heading, forced))


@rules.on(cmd.Hunt, ["traveling"])
def hunt(state: State, command: cmd.Hunt) -> Rule:
    able_members(state)
    require(not state.trek.afloat, "travel.boat.afloat")
    require(march_left(state) == MARCH, "travel.hunt.too_late")
    play = yield
    begin_the_day(play)
    start = state.clock
    monsters = pass_outdoors(play, start + MARCH)
    roll = None if monsters or not state.living else play.die("hunting", 6)
    play.emit(ev.HuntedEvent(state.clock - start, roll, roll == 1))
    if met := row_from(play, going_here(state).game) if roll == 1 else monsters:
        meet_outdoors(play, met)


@rules.options(cmd.Hunt)
def hunt_options(state: State) -> Options:
    yield Option("Hunt for a day", cmd.Hunt())

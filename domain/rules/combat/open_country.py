"""Getting away in the wilderness and on the water: the odds, and a day of flight."""

from bisect import bisect_left

from delvelog.domain import events as ev
from delvelog.domain.adventure.waterways import is_passable
from delvelog.domain.base.hexes import HEADINGS
from delvelog.domain.content.terms import DAY
from delvelog.domain.rules.clock import pass_until
from delvelog.domain.rules.creatures.haulage import has_wheels, travel_rate
from delvelog.domain.rules.creatures.sides import group_rate, standing
from delvelog.domain.rules.places.bearings import look_about
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Group, State

# By the most who flee: the most pursuers of the first two columns, and the three chances.
_BY_NUMBERS = {
    4: ((1, 3), (50, 70, 90)),
    12: ((3, 8), (35, 50, 70)),
    24: ((6, 16), (25, 35, 50)),
    10**9: ((10, 30), (10, 25, 35)),
}
# By the most feet a round by which a boat is the slower.
_BY_SLOWNESS = {-1: 80, 30: 50, 60: 40, 90: 35, 120: 25, 10**9: 10}


def chance_by_land(fleeing: int, pursuing: int, rate: int, pursuers_rate: int) -> int:
    columns, chances = next(row for most, row in _BY_NUMBERS.items() if fleeing <= most)
    edge = (rate >= 2 * pursuers_rate) - (pursuers_rate >= 2 * rate)
    return max(5, chances[bisect_left(columns, pursuing)] + 25 * edge)


def chance_by_water(rate: int, pursuers_rate: int) -> int:
    return next(chance for most, chance in _BY_SLOWNESS.items() if (pursuers_rate - rate) // 3 <= most)


def _pace(state: State, pursuers: list[Group]) -> int:
    return max(group_rate(state, each) for each in pursuers)


def slips_away(play: Play, pursuers: list[Group]) -> bool:
    """A party that has surprised the monsters always does."""
    state = play.state
    if state.fight.surprised == "monsters":
        return True
    rates = travel_rate(state), _pace(state, pursuers)
    if state.trek.afloat:
        chance = chance_by_water(*rates)
    else:
        chance = chance_by_land(len(state.living), sum(len(standing(state, each)) for each in pursuers), *rates)
    roll = play.die("evasion", 100)
    play.emit(ev.EvasionRolledEvent(chance, roll))
    return roll <= chance


def is_run_down(play: Play, pursuers: list[Group]) -> bool:
    """On the water pursuers always close in. On land the party flees for a day, into any hex beside its own."""
    state = play.state
    country, journey, rate = state.country, state.trek, travel_rate(state)
    if journey.afloat or not rate:
        return True
    is_slower = rate < _pace(state, pursuers)
    play.emit(ev.FledOverlandEvent())
    pass_until(play, state.clock + DAY)
    if ways := [each for each in HEADINGS if is_passable(country, journey.hex, each, wheels=has_wheels(state))]:
        play.emit(ev.HexReachedEvent(country.around(journey.hex)[play.pick("evasion", ways)]))
        look_about(play)
    if not is_slower:
        return False
    roll = play.die("evasion", 100)
    play.emit(ev.CatchUpRolledEvent(roll, roll <= 50))
    return roll <= 50

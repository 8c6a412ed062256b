"""Coming to a hex or a town, and whether the party knows where it is."""

from delvelog.domain import events as ev
from delvelog.domain.base.values import FlagValue
from delvelog.domain.rules.places.gates import all_hold, holds
from delvelog.domain.rules.play import Play
from delvelog.domain.state import State


def take_up_the_map(play: Play) -> None:
    """After an adventure is begun, resumed or amended. A party that is new to the map is in its home town."""
    state = play.state
    if not (country := state.world.country):
        return
    if not state.journey:
        home = country.placement.town
        play.emit(ev.JourneyBegunEvent(country.setting.name, home, country.towns[home].name, country.town_hexes[home]))
    for own, shared in country.placement.flags.items():
        if written := state.trek.flags.get(shared):
            if (state.flags.get(own), state.flag_rounds.get(own)) != written:
                play.emit(ev.FlagInheritedEvent(own, *written))
        elif own in state.flags:
            play.emit(ev.FlagSharedEvent(shared, state.flags[own]))


def write_flag(play: Play, key: str, value: FlagValue) -> None:
    play.emit(ev.FlagSetEvent(key, value))
    if (country := play.state.world.country) and (shared := country.placement.flags.get(key)):
        play.emit(ev.FlagSharedEvent(shared, value))


def is_guided(state: State) -> bool:
    conditions = state.country.placement.guided_when
    return bool(conditions) and all_hold(state, conditions)


def is_shown(state: State, dungeon_id: str) -> bool:
    condition = state.country.placement.dungeons[dungeon_id].shown_when
    return not condition or holds(state, condition)


def entrances_here(state: State) -> list[str]:
    """The dungeons that can be entered from the party's hex."""
    return [each for each in state.country.sites_at.get(state.trek.hex, ()) if is_shown(state, each)]


def known_sites(state: State) -> dict[str, str]:
    """The hex of each entrance on the players' chart."""
    sites, chart = state.country.placement.dungeons, state.trek.chart
    return {key: each.at for key, each in sites.items() if (each.charted or each.at in chart) and is_shown(state, key)}


def _is_recognised(state: State) -> bool:
    country, at = state.country, state.trek.hex
    is_marked = at in country.towns_at or at in country.places or at in country.watched or at in state.trek.moored
    is_led = is_guided(state) and country.is_dry(at)
    return is_marked or is_led or bool(country.landmarks(at) or entrances_here(state))


def find_bearings(play: Play) -> None:
    if play.state.trek.is_lost:
        play.emit(ev.BearingsFoundEvent(play.state.trek.hex))


def look_about(play: Play) -> None:
    """A lost party learns where it is from anything that stands in one place only, or from its guide."""
    if play.state.trek.is_lost and _is_recognised(play.state):
        find_bearings(play)


def come_to(play: Play, at: str, believed: str | None = None) -> None:
    """With no `believed`, the party knows where it has come."""
    state = play.state
    country, journey = state.country, state.trek
    was_lost, is_new = journey.is_lost, at not in journey.chart
    play.emit(ev.HexReachedEvent(at))
    is_astray = was_lost or believed not in (None, at)
    if is_astray and (believed is None or _is_recognised(state)):
        play.emit(ev.BearingsFoundEvent(at))
        believed = at
    town, place = country.towns_at.get(at), country.places.get(at)
    name = town.town.name if town else place.name if place else None
    play.emit(ev.HexEnteredEvent(believed or at, country.terrain(at), name))
    if place and place.description and is_new:
        play.emit(ev.NarratedEvent(place.description))


def go_ashore(play: Play) -> None:
    if afloat := play.state.trek.afloat:
        find_bearings(play)
        play.emit(ev.DisembarkedEvent(afloat[0], play.state.trek.hex))


def put_at(play: Play, at: str, *, anew: bool = False) -> None:
    """Without a journey. Boats are left at the last shore, or come along from open water.

    With `anew`, the party arrives even if the hex is the one that it was in.
    """
    state = play.state
    if state.country.is_dry(state.trek.hex):
        go_ashore(play)
    if anew or at != state.trek.hex:
        come_to(play, at)
    find_bearings(play)
    go_ashore(play)


def step_outdoors(play: Play) -> None:
    play.emit(ev.LocationEnteredEvent("wilderness", play.state.trek.believed))


def step_into_town(play: Play, town_id: str | None = None, via: str | None = None) -> None:
    """On a map, it is the home town unless another is named. No trigger sees an arrival that has a `via`."""
    if not (country := play.state.world.country):
        play.emit(ev.LocationEnteredEvent("town", "town", via=via))
        return
    town_id = town_id or country.placement.town
    put_at(play, country.town_hexes[town_id])
    if town_id != play.state.trek.town_id:
        play.emit(ev.TownReachedEvent(town_id, country.towns[town_id].name))
    play.emit(ev.LocationEnteredEvent("town", town_id, via=via))

"""Retelling the party's chart of a setting, its place there, and its day's march."""

from delvelog.domain import events as ev
from delvelog.domain.rules.wilderness.days import DAYS_BETWEEN_RESTS
from delvelog.domain.rules.wilderness.marches import forage
from delvelog.domain.state.journey import WHOLE_HEX
from delvelog.importers.saves.document import HEX_PARTS, SavedJourney
from delvelog.importers.saves.retelling import Retelling


def retell_journey(telling: Retelling, journey: SavedJourney) -> None:
    state, region = telling.state, telling.save.region
    if not state.world.country:
        telling.leave("the party's place and its march in a setting that the document lacks", journey.setting)
        return
    for at in region.charted:
        _come_to(telling, at, at)
    for note in journey.notes:
        _come_to(telling, note.at, note.reckoned)
    at = journey.entered or journey.at
    if (state.trek.hex, state.trek.believed) != (at, journey.reckoned or at):
        _come_to(telling, at, journey.reckoned or at)
    if journey.town not in (None, *state.country.towns):
        raise telling.fault("party_state.journey.town", "the setting has no such town")
    if journey.town and journey.town != state.trek.town_id:
        telling.emit(ev.TownReachedEvent(journey.town, state.country.towns[journey.town].name))
    _retell_march(telling, journey)
    if region.piles:
        telling.leave("what lies on the ground in these hexes", *region.piles)


def _come_to(telling: Retelling, at: str, believed: str) -> None:
    country = telling.state.country
    if not (country.holds(at) and country.holds(believed)):
        raise telling.fault("party_state.journey", "a hex is not on the setting's map")
    town, place = country.towns_at.get(at), country.places.get(at)
    name = town.town.name if town else place.name if place else None
    telling.emit(ev.HexReachedEvent(at))
    telling.emit(ev.HexEnteredEvent(believed, country.terrain(at), name))


def _retell_march(telling: Retelling, journey: SavedJourney) -> None:
    """osrlib counts a day of marching once it has been slept off, and keeps no heading."""
    if day := journey.day:
        telling.emit(ev.MarchBegunEvent(day.began, journey.days_marched + (not day.slept)))
        telling.emit(ev.MarchedEvent("north", day.marched, journey.crossed * WHOLE_HEX // HEX_PARTS))
        if day.veer is not None:
            telling.emit(ev.CourseRolledEvent(0, 0, day.veer))
        if day.slept:
            telling.emit(ev.MarchRestedEvent(False))
        if journey.overmarched or journey.days_marched >= DAYS_BETWEEN_RESTS:
            telling.emit(ev.RestOwedEvent())
    if check := journey.check:
        telling.emit(ev.WatchSetEvent(check.due or 0, check.next_dawn))
        if check.due is None:
            telling.emit(ev.WatchKeptEvent(0, 0, False))
    for _ in range(journey.forages):  # osrlib rolls at the next meal, and these rules as the march begins
        forage(telling)

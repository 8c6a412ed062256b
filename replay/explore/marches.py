"""Crossing a setting's map in the real game, by the true map."""

from collections.abc import Callable

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.itineraries import FERRIES, Stride, ways_across
from delvelog.domain.adventure.overland import boatyards
from delvelog.domain.rules.wilderness.days import march_left
from delvelog.replay.explore.luck import Players
from delvelog.replay.explore.meetings import Impossible, Unlucky

# How often one journey may go astray.
MOST_STRAYINGS = 200


def march(players: Players, goal: str, check_the_clock: Callable[[], None]) -> None:
    """Until the party stands outdoors in that hex. Raises `Impossible`."""
    state = players.state
    if state.in_town:
        players.send(cmd.SetOut())
    for _ in range(MOST_STRAYINGS):
        if not (way := _way(players, goal)):
            return
        for stride in way:
            check_the_clock()
            if not _take(players, stride):
                break
    raise Unlucky


def _way(players: Players, goal: str) -> list[Stride]:
    """It buys a boat only if it must, and then the cheapest that will do."""
    country, journey = players.state.country, players.state.trek
    start = journey.hex, journey.afloat[0] if journey.afloat else None
    for for_sale in ((), *((each,) for each in FERRIES)):
        boats = {at: list(kinds) for at, kinds in journey.moored.items()}
        for at in boatyards(country):
            boats.setdefault(at, []).extend(for_sale)
        if (way := ways_across(country, start, boats).to_nearest(lambda stop: stop[0] == goal)) is not None:
            return way
    raise Impossible


def _take(players: Players, stride: Stride) -> bool:
    """Says whether the party has come where it meant to."""
    country, journey = players.state.country, players.state.trek
    if isinstance(stride, cmd.Embark) and stride.transport_id not in journey.moored.get(journey.hex, ()):
        players.send(cmd.EnterTown())
        players.send(players.offered(cmd.BuyTransport, transport_id=stride.transport_id))
        players.send(cmd.SetOut())
    if not isinstance(stride, cmd.Travel):
        players.send(stride)
        return True
    start = journey.hex
    for _ in range(MOST_STRAYINGS):
        players.send(stride if march_left(players.state) else cmd.Rest("night"))
        if journey.hex != start:
            return journey.hex == country.beside(start, stride.direction)
    raise Unlucky

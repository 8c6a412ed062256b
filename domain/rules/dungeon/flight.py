"""Where a party that has got away ends up."""

from collections.abc import Iterable

from delvelog.domain import events as ev
from delvelog.domain.base.grid import Direction, step
from delvelog.domain.rules.creatures.encumbrance import party_rate
from delvelog.domain.rules.dungeon.arrivals import arrive, cross, gets_out, swing_shut
from delvelog.domain.rules.dungeon.entrances import come_out, go_home
from delvelog.domain.rules.places.ways_out import way_back, way_out
from delvelog.domain.rules.play import Flight, Play


def end_flight(play: Play, flight: Flight) -> None:
    if play.state.mode != "exploring":
        return
    if flight.doorway:
        _run(play, [flight.doorway])
    elif flight.feet and (route := way_back(play.state, flight.feet)):
        _run(play, route)
    else:
        _back_out(play)


def _back_out(play: Play) -> None:
    state = play.state
    way = way_out(state)
    if not way:
        return
    if way.cell != state.cell:
        play.emit(ev.PartyMovedEvent(*way.cell, state.facing, state.pace))
    beyond = way.transition or (way.direction and step(way.cell, way.direction))
    if beyond and not gets_out(play, state.floor.areas.get(state.cell), beyond):
        return
    if way.transition:
        cross(play, way.transition, way.transition.kind, 0)
    elif way.direction:
        cell = step(way.cell, way.direction)
        swing_shut(play, cell)
        arrive(play, cell, way.direction, 0, state.floor.areas.get(state.cell))
    elif state.world.country:
        come_out(play)
    else:
        go_home(play)


def _run(play: Play, route: Iterable[Direction]) -> None:
    """To the end of the route, unless something stops the party."""
    state, level = play.state, play.state.level
    for side in route:
        cell = step(state.cell, side)
        if not gets_out(play, state.floor.areas.get(state.cell), cell):
            return
        swing_shut(play, cell)
        arrive(play, cell, side, 0, state.floor.areas.get(state.cell))
        if state.encounter or (state.level, state.cell) != (level, cell) or not party_rate(state):
            return

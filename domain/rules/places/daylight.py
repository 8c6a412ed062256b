"""The hour of the day, and where the sun shines."""

from delvelog.domain.base.grid import TOWN
from delvelog.domain.content.terms import DAY, HOUR
from delvelog.domain.state import State


def hour_of(state: State) -> int:
    return (state.start_hour + state.clock // HOUR) % 24


def is_daytime(state: State) -> bool:
    return hour_of(state) in state.world.adventure.daylight


def next_dawn(state: State, after: int) -> int:
    dawn = (state.world.adventure.daylight.start - state.start_hour) * HOUR
    return after + DAY - (after - dawn) % DAY


def is_under_the_sky(state: State) -> bool:
    return state.outdoors if state.level == TOWN else state.floor.level.light == "open_sky"


def is_sunlit(state: State) -> bool:
    """Whether the party stands outdoors by day, or on a level that needs no torch just now."""
    if state.level == TOWN:
        return state.outdoors and is_daytime(state)
    light = state.floor.level.light
    return light != "dark" and (light == "daylight" or is_daytime(state))

"""The hour of the day, and where the sun shines."""

from delvelog.domain.base.grid import TOWN
from delvelog.domain.content.terms import HOUR
from delvelog.domain.state import State


def hour_of(state: State) -> int:
    return (state.start_hour + state.clock // HOUR) % 24


def is_daytime(state: State) -> bool:
    adventure = state.world.adventure
    return adventure.dawn_hour <= hour_of(state) < adventure.dusk_hour


def is_sunlit(state: State) -> bool:
    """Whether the party stands on a level that needs no torch just now."""
    light = "dark" if state.level == TOWN else state.floor.level.light
    return light != "dark" and (light == "daylight" or is_daytime(state))

"""The moments that an adventure waits for: dawn, dusk, and the end of a count of turns."""

from collections.abc import Iterator
from heapq import merge
from operator import attrgetter

from delvelog.domain import events as ev
from delvelog.domain.adventure import story
from delvelog.domain.adventure.outline import Timer
from delvelog.domain.content.terms import DAY, HOUR, TURN
from delvelog.domain.rules.places.daylight import is_under_the_sky
from delvelog.domain.rules.play import Play
from delvelog.domain.state import State


def mark_time(play: Play, since: int, *, latest_only: bool = False) -> None:
    """Tell of each such moment after the round `since`, up to now, in order."""
    state = play.state
    series = [_marks(timer, _rounds(state, timer, since, state.clock)[-latest_only:]) for timer in state.world.timers]
    for mark in merge(*series, key=attrgetter("rounds")):
        play.emit(mark)
        if isinstance(mark, ev.DawnDuskEvent) and is_under_the_sky(state):
            play.emit(ev.SkyChangedEvent(mark.moment))


def rounds_until(state: State, timer: Timer) -> int | None:
    """None if it will not come, unless a flag is written first."""
    longest = timer.turns * TURN if isinstance(timer, story.TimeElapsed) else DAY
    return next((each - state.clock for each in _rounds(state, timer, state.clock, state.clock + longest)), None)


def _marks(timer: Timer, rounds: range) -> Iterator[ev.DawnDuskEvent | ev.TimeElapsedEvent]:
    if isinstance(timer, story.DawnDusk):
        return (ev.DawnDuskEvent(timer.moment, each) for each in rounds)
    return (ev.TimeElapsedEvent(timer.turns, timer.since_flag, timer.repeats, each) for each in rounds)


def _rounds(state: State, timer: Timer, since: int, until: int) -> range:
    if isinstance(timer, story.DawnDusk):
        daylight = state.world.adventure.daylight
        hour = daylight.start if timer.moment == "dawn" else daylight.stop
        return _series((hour - state.start_hour) % 24 * HOUR, DAY, since, until)
    anchor = state.flag_rounds.get(timer.since_flag) if timer.since_flag else state.begun_at
    if anchor is None:
        return range(0)
    first = anchor + timer.turns * TURN
    return _series(first, timer.turns * TURN, since, until if timer.repeats else min(first, until))


def _series(first: int, every: int, after: int, until: int) -> range:
    passed = max(0, (after - first) // every + 1)
    return range(first + passed * every, until + 1, every)

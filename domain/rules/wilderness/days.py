"""A day's march, the camp that ends it, and the rest that it comes to owe."""

from delvelog.domain import events as ev
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import HOUR, TURN
from delvelog.domain.rules.clock import boundary
from delvelog.domain.rules.creatures.effects import attach, release
from delvelog.domain.rules.places.daylight import next_dawn
from delvelog.domain.rules.play import Play
from delvelog.domain.state import State

MARCH, FORCED_MARCH = 8 * HOUR, 12 * HOUR
DAYS_BETWEEN_RESTS = 6
WEARINESS = Effect("weariness", traits={"attack": -1, "damage": -1})


def is_a_new_day(state: State) -> bool:
    """It takes both a sleep and a dawn."""
    journey = state.trek
    return journey.began is None or (journey.slept and next_dawn(state, journey.began) <= state.clock)


def march_left(state: State, *, forced: bool = False) -> int:
    """In rounds."""
    return max(0, (FORCED_MARCH if forced else MARCH) - (0 if is_a_new_day(state) else state.trek.marched))


def may_force(state: State) -> bool:
    """A party may finish the march for which it owes a rest."""
    journey = state.trek
    return journey.owed_since is None or (journey.owed_since == journey.began and not is_a_new_day(state))


def begin_the_day(play: Play) -> bool:
    """Says whether a new one began."""
    if is_new := is_a_new_day(play.state):
        play.emit(ev.MarchBegunEvent(play.state.clock, play.state.trek.days_marched + 1))
    return is_new


def owe_rest(play: Play) -> None:
    if play.state.trek.owed_since is None:
        play.emit(ev.RestOwedEvent())
        for member in play.state.living:
            attach(play, member, WEARINESS)


def end_of_camp(state: State, turns: int, *, until_dawn: bool) -> int:
    least = boundary(state.clock, TURN, turns)
    return max(least, next_dawn(state, state.clock)) if until_dawn else least


def sleep_off_the_march(play: Play, *, full_day: bool) -> None:
    """After a night's or a day's rest, wherever it was taken."""
    state = play.state
    journey = state.trek
    if journey.days_marched and (full_day or not journey.slept):
        play.emit(ev.MarchRestedEvent(full_day))
    if full_day:
        for member in state.party.values():
            release(play, member, lambda effect: effect.kind == WEARINESS.kind)
    elif journey.days_marched >= DAYS_BETWEEN_RESTS:
        owe_rest(play)

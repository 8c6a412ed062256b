"""Turns in the dungeon: tiring, resting, and the monsters that wander by."""

from collections.abc import Sequence
from typing import get_args

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.rows.encounters import encounter_table
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import ROUNDS, TURN, TimeUnit
from delvelog.domain.rules.clock import boundary, pass_round, pass_until
from delvelog.domain.rules.combat.encounter import meet
from delvelog.domain.rules.creatures.effects import attach, pay_rest, release
from delvelog.domain.rules.creatures.figures import best, hit_points, is_flesh, trait
from delvelog.domain.rules.creatures.harm import heal
from delvelog.domain.rules.creatures.provisions import days_provided
from delvelog.domain.rules.creatures.sight import party_trait
from delvelog.domain.rules.monsters.wanderers import rolled_band, rolled_row
from delvelog.domain.rules.places.daylight import is_sunlit
from delvelog.domain.rules.places.layout import is_sealed_in
from delvelog.domain.rules.play import ANY_MODE, AT_LEISURE, Option, Options, Play, Rule, Rules
from delvelog.domain.rules.wilderness.days import end_of_camp, sleep_off_the_march
from delvelog.domain.rules.wilderness.watches import meet_outdoors, pass_outdoors
from delvelog.domain.state import TOWN, State

rules = Rules()


REST_TURNS = {"turn": 1, "night": 48, "day": 144}
FATIGUE = Effect("fatigue", traits={"attack": -1, "damage": -1})


@rules.on(cmd.AdvanceTime, ANY_MODE)
def advance_time(state: State, command: cmd.AdvanceTime) -> Rule:
    play = yield
    n = max(1, play.roll("adjudication", command.n_dice)) if command.n_dice else command.n or 0
    rounds = n * ROUNDS[command.unit]
    pass_until(play, state.clock + rounds if command.unit == "round" else boundary(state.clock, TURN, rounds // TURN))
    if state.in_town:
        pay_rest(play, state.living, "bed_rest_owed", rounds // TURN)
    play.emit(ev.TimeAdvancedEvent(n, command.unit, state.clock))


@rules.options(cmd.AdvanceTime)
def advance_time_options(state: State) -> Options:
    for unit in get_args(TimeUnit):
        yield Option(f"Let a {unit} pass", cmd.AdvanceTime(1, unit))


@rules.on(cmd.Rest, AT_LEISURE)
def rest(state: State, command: cmd.Rest) -> Rule:
    play = yield
    if command.days > 1:
        play.emit(ev.LongRestEvent(command.days, command.hidden))
    turns = REST_TURNS[command.kind]
    if not (_camp(play, command) if state.outdoors else pass_turns(play, turns, resting=True, hidden=command.hidden)):
        play.emit(ev.RestInterruptedEvent(command.kind))
        return
    play.emit(ev.RestedEvent(command.kind))
    if state.journey and command.kind != "turn":
        sleep_off_the_march(play, full_day=command.kind == "day")
    for member in (*state.party.values(), *state.followers.values()) if command.kind == "day" else ():
        mends = (
            not trait(member, "no_healing") and state.clock // ROUNDS["day"] % (best(member, "slow_healing") or 1) == 0
        )
        if mends and is_flesh(member) and hit_points(member) < member.max_hp:
            heal(play, member, play.die("healing", 3))


def _camp(play: Play, command: cmd.Rest) -> bool:
    """Says whether the party was left in peace."""
    state, start = play.state, play.state.clock
    until = end_of_camp(state, REST_TURNS[command.kind], until_dawn=command.kind == "night")
    monsters = pass_outdoors(play, until, hidden=command.hidden)
    if turns := state.clock // TURN - start // TURN:
        _end_turns(play, turns, True, state.turns_unchecked, 0)
    if monsters:
        meet_outdoors(play, monsters)
    return not monsters


def next_day_of_rest(state: State, events: Sequence[ev.Event]) -> cmd.Rest | None:
    """After the events of a day. A long rest stops for monsters, a death, or want of food and water."""
    told = set(map(type, events))
    is_fed = state.in_town or all(days_provided(state, each) for each in state.living if is_flesh(each))
    if (
        isinstance(plan := events[0], ev.LongRestEvent)
        and ev.RestedEvent in told
        and ev.DeathEvent not in told
        and is_fed
    ):
        return cmd.Rest("day", plan.hidden, plan.days - 1, source="rest")
    return None


@rules.options(cmd.Rest)
def rest_options(state: State) -> Options:
    yield Option("Rest for a turn", cmd.Rest("turn"))
    yield Option("Sleep for a night", cmd.Rest("night"))
    yield Option("Rest for a day", cmd.Rest("day"))
    if not state.in_town:
        yield Option("Hide away and sleep for a night", cmd.Rest("night", hidden=True))


def spend_round(play: Play) -> None:
    """The last round of a turn ends it, so that no run of small deeds slips past the wandering monsters."""
    if play.state.encounter:
        return
    if (play.state.clock + 1) % TURN:
        pass_round(play)
    else:
        pass_turns(play, 1)


def pass_turns(play: Play, turns: int, *, resting: bool = False, hidden: bool = False) -> bool:
    """Says whether the party was left in peace for all of them."""
    state = play.state
    if state.encounter:
        return False  # whatever it was doing has run into monsters, and the encounter takes the turn
    if state.level == TOWN:
        pass_until(play, boundary(state.clock, TURN, turns))
        _end_turns(play, turns, resting, state.turns_unchecked, 0 if resting else state.turns_unrested)
        pay_rest(play, state.living, "bed_rest_owed", turns if state.in_town else 0)
        return True
    wandering = state.floor.level.wandering
    while turns:
        # A level with no wandering monsters has no checks to stop for.
        span = (
            min(turns, max(1, wandering.interval_turns - state.turns_unchecked)) if wandering.chance_in_six else turns
        )
        turns -= span
        pass_until(play, boundary(state.clock, TURN, span))
        checks, unchecked = divmod(state.turns_unchecked + span, wandering.interval_turns)
        _end_turns(play, span, resting, unchecked, 0 if resting else state.turns_unrested + span)
        if checks and wandering.chance_in_six and _wanders(play, max(1, wandering.chance_in_six - hidden)):
            return False
    return True


def _end_turns(play: Play, turns: int, resting: bool, unchecked: int, unrested: int) -> None:
    state = play.state
    play.emit(ev.TurnEndedEvent(unchecked, unrested))
    if resting:
        recover(play, turns)
    elif unrested >= (
        3 if state.ruleset.deprivation_penalties and any(each.days_short for each in state.living) else 6
    ):
        fresh = [member for member in state.living if "fatigue" not in [each.kind for each in member.effects]]
        for member in fresh:
            attach(play, member, FATIGUE)
        if fresh:
            play.emit(ev.FatigueGainedEvent())


def recover(play: Play, turns: int) -> None:
    living = play.state.living
    if sum(release(play, member, lambda effect: effect.kind == "fatigue") for member in living):
        play.emit(ev.FatigueRecoveredEvent())
    pay_rest(play, living, "rest_owed", turns)


def _wanders(play: Play, chance: int) -> bool:
    state = play.state
    if not any(map(is_flesh, state.party.values())) or (state.cell_effects and is_sealed_in(state)):
        return False
    noisy = state.noisy
    chance += noisy + (party_trait(state, "daylight") and not is_sunlit(state))
    roll = play.die("wandering", 6)
    play.emit(ev.WanderingCheckedEvent(chance, roll, roll <= chance))
    if roll > chance:
        return False
    table = state.floor.level.wandering.table
    row = rolled_row(play, table) if table else play.pick("wandering", encounter_table(state.level[1]))
    if row:
        meet(play, [rolled_band(play, row)], aware=noisy)
    return row is not None

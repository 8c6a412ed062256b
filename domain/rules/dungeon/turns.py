"""Turns in the dungeon: tiring, resting, and the monsters that wander by."""

from collections.abc import Sequence
from typing import get_args

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import WanderingTable
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.content.rows.encounters import EncounterRow, encounter_table
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import ROUNDS, TURN, TimeUnit
from delvelog.domain.rules.clock import boundary, pass_round, pass_until
from delvelog.domain.rules.combat.encounter import meet
from delvelog.domain.rules.creatures.effects import attach, pay_rest, release
from delvelog.domain.rules.creatures.figures import best, hit_points, is_flesh, trait
from delvelog.domain.rules.creatures.harm import heal
from delvelog.domain.rules.creatures.provisions import days_provided
from delvelog.domain.rules.creatures.sight import party_trait
from delvelog.domain.rules.monsters.spawns import Band
from delvelog.domain.rules.places.daylight import is_sunlit
from delvelog.domain.rules.places.gates import holds
from delvelog.domain.rules.places.layout import is_sealed_in
from delvelog.domain.rules.play import ANY_MODE, AT_LEISURE, Option, Options, Play, Rule, Rules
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
    if state.level == TOWN:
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
    if not pass_turns(play, REST_TURNS[command.kind], resting=True, hidden=command.hidden):
        play.emit(ev.RestInterruptedEvent(command.kind))
        return
    play.emit(ev.RestedEvent(command.kind))
    for member in (*state.party.values(), *state.followers.values()) if command.kind == "day" else ():
        mends = (
            not trait(member, "no_healing") and state.clock // ROUNDS["day"] % (best(member, "slow_healing") or 1) == 0
        )
        if mends and is_flesh(member) and hit_points(member) < member.max_hp:
            heal(play, member, play.die("healing", 3))


def next_day_of_rest(state: State, events: Sequence[ev.Event]) -> cmd.Rest | None:
    """After the events of a day. A long rest stops for monsters, a death, or want of food and water."""
    told = set(map(type, events))
    is_fed = state.level == TOWN or all(days_provided(each) for each in state.living if is_flesh(each))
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
    if state.level != TOWN:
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
        pay_rest(play, state.living, "bed_rest_owed", turns)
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
        _recover(play, turns)
    elif unrested >= (
        3 if state.ruleset.deprivation_penalties and any(each.days_short for each in state.living) else 6
    ):
        fresh = [member for member in state.living if "fatigue" not in [each.kind for each in member.effects]]
        for member in fresh:
            attach(play, member, FATIGUE)
        if fresh:
            play.emit(ev.FatigueGainedEvent())


def _recover(play: Play, turns: int) -> None:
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
    row = _rolled_row(play, state.floor.level.wandering.table) if roll <= chance else None
    if row:
        meet(play, [_band(play, row)], aware=noisy)
    return row is not None


def _rolled_row(play: Play, table: WanderingTable | None) -> EncounterRow | None:
    """None if the row's condition fails, so that nobody comes."""
    if not table:
        return play.pick("wandering", encounter_table(play.state.level[1]))
    spans = table.spans(parse_dice(table.dice).least if table.dice else 1)
    total = play.roll("wandering", table.dice) if table.dice else play.die("wandering", spans[-1].stop - 1)
    row = next(row for row, span in zip(table.rows, spans, strict=True) if total in span)
    if row.requires and not holds(play.state, row.requires):
        return None
    entry = row.entry
    return EncounterRow(row.count_dice or str(row.count_fixed), entry.monster_ids, entry.variant_dice, entry.party_kind)


def _band(play: Play, row: EncounterRow) -> Band:
    count, kinds = max(1, play.roll("wandering", row.count)), row.monster_ids
    if row.npc_party:
        return Band(npc_party=row.npc_party, npc_count=count)
    if row.variant_dice:
        variant = play.roll("wandering", row.variant_dice) - parse_dice(row.variant_dice).least
        kinds = (kinds[min(variant, len(kinds) - 1)],)
    return Band(tuple(play.pick("wandering", kinds) for _ in range(count)))

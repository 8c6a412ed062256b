"""The referee changing the monsters' mood, or testing their nerve."""

from typing import get_args

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.terms import Stance
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.combat.encounter import begin_battle
from delvelog.domain.rules.combat.meetings import note_meeting
from delvelog.domain.rules.combat.morale import morale, take_flight
from delvelog.domain.rules.creatures.figures import is_mobile
from delvelog.domain.rules.creatures.sides import groups_left, standing
from delvelog.domain.rules.play import Option, Options, Rule, Rules, require
from delvelog.domain.state import Group, State

rules = Rules("Encounters")


def _group(state: State, group_id: str | None) -> Group:
    """Without an id, the first."""
    named = next((each for each in groups_left(state) if group_id in (None, each.id)), None)
    return require(named, "encounter.group.unknown", group=group_id)


@rules.on(cmd.SetStance, ["encounter", "battle"])
def set_stance(state: State, command: cmd.SetStance) -> Rule:
    _group(state, command.group_id)
    play = yield
    play.emit(ev.StanceChangedEvent(command.stance))
    note_meeting(play, "stance")
    if command.stance == "attacks":
        if state.mode != "battle" and state.fight.chase is None:
            begin_battle(play)
    elif command.stance != "hostile" and (state.mode == "battle" or state.fight.chase is not None):
        play.emit(ev.TruceEvent())


@rules.options(cmd.SetStance)
def set_stance_options(state: State) -> Options:
    for group in groups_left(state)[:1]:
        for stance in get_args(Stance):
            if stance != state.fight.stance:
                yield Option(f"Set the monsters' stance to {stance}", cmd.SetStance(group_id=group.id, stance=stance))


@rules.on(cmd.SetGroupMorale, ["encounter", "battle"])
def set_group_morale(state: State, command: cmd.SetGroupMorale) -> Rule:
    group = _group(state, command.group_id)
    play = yield
    play.emit(ev.MoraleSetEvent(group.id, command.score))
    if command.score == 2 and state.mode == "battle" and not group.fleeing:
        take_flight(play, group)
        play.emit(ev.GroupRoutedEvent(group.id))


@rules.options(cmd.SetGroupMorale)
def set_group_morale_options(state: State) -> Options:
    for group in groups_left(state):
        yield Option(f"Have {group.label} never check morale", cmd.SetGroupMorale(group.id, 12))
        yield Option(f"Have {group.label} refuse to fight", cmd.SetGroupMorale(group.id, 2))
        if group.morale:
            yield Option(f"Give {group.label} its own morale", cmd.SetGroupMorale(group.id, None))


@rules.on(cmd.CheckMorale, ["encounter", "battle"])
def check_morale(state: State, command: cmd.CheckMorale) -> Rule:
    group = _group(state, command.group_id)
    require(not group.fleeing and any(map(is_mobile, standing(state, group))), "encounter.morale.cannot_flee")
    play = yield
    roll, score = play.roll("morale", "2d6"), morale(state, group)
    held = arithmetic.morale_holds(roll, score, command.modifier)
    play.emit(ev.MoraleCheckedEvent(group.id, "called", score, roll, held))
    if not held:
        take_flight(play, group)
        if state.mode != "battle":
            play.emit(ev.GroupRoutedEvent(group.id))


@rules.options(cmd.CheckMorale)
def check_morale_options(state: State) -> Options:
    for group in groups_left(state):
        yield Option(f"Check the morale of {group.label}", cmd.CheckMorale(group.id))

"""The ability checks and saves that a referee calls for."""

from typing import get_args

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.terms import Ability, SaveCategory
from delvelog.domain.rules.creatures.figures import named_member, score
from delvelog.domain.rules.creatures.harm import saves
from delvelog.domain.rules.creatures.own_dice import given_or_rolled, require_own_dice
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules("Ability Checks")


@rules.on(cmd.CheckAbility, ANY_MODE)
def check_ability(state: State, command: cmd.CheckAbility) -> Rule:
    member = named_member(state, command.character_id)
    require(member.current_hp, "session.command.member_incapacitated", character=member.id)
    require_own_dice(state, command.roll)
    play = yield
    roll, needed = given_or_rolled(play, member.id, "ability", command.roll), score(member, command.ability)
    success = roll == 1 or (roll != 20 and roll + command.modifier <= needed)
    play.emit(ev.AbilityCheckedEvent(member.id, command.ability, needed, command.modifier, roll, success))


@rules.member_options(cmd.CheckAbility)
def check_ability_options(state: State, member: Member) -> Options:
    for ability in get_args(Ability):
        yield Option(f"check {ability.upper()}", cmd.CheckAbility(member.id, ability))


@rules.on(cmd.SavingThrow, ANY_MODE)
def saving_throw(state: State, command: cmd.SavingThrow) -> Rule:
    target_id = command.character_id
    target = require(state.find_creature(target_id), "session.command.unknown_member", character=target_id)
    require(target.current_hp, "session.command.target_dead", target=target_id)
    require_own_dice(state, command.roll)
    play = yield
    magical = command.category in ("wands", "spells")
    saves(play, target, command.category, command.modifier, magical=magical, given=command.roll)


@rules.member_options(cmd.SavingThrow)
def saving_throw_options(state: State, member: Member) -> Options:
    for category in get_args(SaveCategory):
        yield Option(f"save against {category}", cmd.SavingThrow(member.id, category))

"""Dice rolled on the record, and stirred by the players."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.rules.play import ANY_MODE, Rule, Rules
from delvelog.domain.state import State

rules = Rules()


@rules.on(cmd.RollDice, ANY_MODE)
def roll_dice(state: State, command: cmd.RollDice) -> Rule:
    play = yield
    dice = parse_dice(command.expression)
    rolls = tuple(play.die("adjudication", dice.sides) for _ in range(dice.count))
    play.emit(ev.DiceRolledEvent(command.expression, rolls, dice.total(sum(rolls))))


@rules.on(cmd.StirDice, ANY_MODE)
def stir_dice(state: State, command: cmd.StirDice) -> Rule:
    play = yield
    play.emit(ev.DiceStirredEvent(command.nonce))

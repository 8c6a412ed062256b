"""Dice rolled on the record, and stirred by the players."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.formulas import Throw, parse_formula
from delvelog.domain.rules.creatures.figures import named_member
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Rule, Rules
from delvelog.domain.state import State

rules = Rules()


@rules.on(cmd.RollDice, ANY_MODE)
def roll_dice(state: State, command: cmd.RollDice) -> Rule:
    if (roller_id := command.character_id) and roller_id not in state.waiting:
        named_member(state, roller_id)
    play = yield
    throw = Throw(parse_formula(command.expression), lambda sides: play.die("adjudication", sides))
    rolled = command.expression, tuple(throw.rolls), throw.total, tuple(throw.dropped)
    if command.is_public:
        play.emit(ev.DiceShownEvent(*rolled, roller_id, command.by_player))
    else:
        play.emit(ev.DiceRolledEvent(*rolled))


@rules.options(cmd.RollDice)
def roll_dice_options(state: State) -> Options:
    for expression in ("1d4", "1d6", "2d6", "1d8", "1d10", "1d12", "1d20", "1d100"):
        yield Option(f"Roll {expression}", cmd.RollDice(expression))


@rules.on(cmd.StirDice, ANY_MODE)
def stir_dice(state: State, command: cmd.StirDice) -> Rule:
    play = yield
    play.emit(ev.DiceStirredEvent(command.nonce))

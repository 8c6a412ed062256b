"""Treasure that the referee rolls on the spot."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.grid import TOWN
from delvelog.domain.content.rows.treasure import unguarded_type
from delvelog.domain.rules.creatures.figures import named_member
from delvelog.domain.rules.items.hoards import bring_into_play, roll_hoard
from delvelog.domain.rules.party.grants import REFEREE
from delvelog.domain.rules.play import IN_PLAY, Option, Options, Rule, Rules, require
from delvelog.domain.state import State

rules = Rules("Treasure Types")


@rules.on(cmd.RollTreasure, IN_PLAY)
def roll_treasure(state: State, command: cmd.RollTreasure) -> Rule:
    finder = named_member(state, command.character_id) if command.character_id else None
    require(finder or state.level != TOWN, "session.command.not_in_dungeon")
    play = yield
    letter = command.treasure_type or unguarded_type(max(1, state.level[1]))
    goods = bring_into_play(play, roll_hoard(play, [letter]))
    play.emit(ev.TreasureRolledEvent(letter, goods))
    if goods and finder:
        play.emit(ev.ItemAcquiredEvent(finder.id, goods, "grant", REFEREE))
    elif goods:
        play.emit(ev.ItemsLeftBehindEvent(goods, REFEREE, state.place("pile")))


@rules.options(cmd.RollTreasure)
def roll_treasure_options(state: State) -> Options:
    yield Option("Roll an unguarded treasure, and leave it here", cmd.RollTreasure())

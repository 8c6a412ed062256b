"""Steps, turns and stairs."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.grid import CELL_FEET, STEPS, step
from delvelog.domain.rules.creatures.encumbrance import party_rate
from delvelog.domain.rules.creatures.figures import able_members
from delvelog.domain.rules.dungeon.arrivals import arrive, cross, gets_out, swing_shut
from delvelog.domain.rules.dungeon.turns import pass_turns
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.places.discoveries import known_passage, known_stairs
from delvelog.domain.rules.places.gates import check_gate
from delvelog.domain.rules.places.layout import is_clear
from delvelog.domain.rules.play import Option, Options, Rule, Rules, refusal, require
from delvelog.domain.state import State

rules = Rules()

# Known ground is crossed three times as fast, so pace is counted in thirds of a foot.
FAMILIAR, UNKNOWN = CELL_FEET, 3 * CELL_FEET


@rules.on(cmd.MoveParty, ["exploring"])
def move_party(state: State, command: cmd.MoveParty) -> Rule:
    direction, floor = command.direction, state.floor
    rate = party_rate(state)
    if not rate:
        raise refusal("exploration.move.cannot_move")
    passage = known_passage(floor, state.here, state.cell, direction) if floor.passages else None
    if passage:
        check_gate(state, passage.requires, "exploration.transition.gate_refused")
    elif not is_clear(state, state.cell, direction):
        raise refusal("exploration.move.blocked", direction=direction)
    play = yield
    left = floor.areas.get(state.cell)
    if left and left.trap and not gets_out(play, left, passage or step(state.cell, direction)):
        return
    if passage:
        there = state.levels.get((passage.to_dungeon_id, passage.to_level_number))
        cross(play, passage, passage.kind, FAMILIAR if there and passage.to_position in there.explored else UNKNOWN)
    else:
        cell, here = step(state.cell, direction), state.here
        if here.ajar:
            swing_shut(play, cell)
        arrive(play, cell, direction, FAMILIAR if cell in here.explored else UNKNOWN, left)
    if state.pace >= 3 * rate:
        pass_turns(play, 1)


@rules.options(cmd.MoveParty)
def move_party_options(state: State) -> Options:
    for side in STEPS:
        yield Option(f"Go {side}", cmd.MoveParty(side))


@rules.on(cmd.TurnParty, ["exploring"])
def turn_party(state: State, command: cmd.TurnParty) -> Rule:
    able_members(state)
    play = yield
    play.emit(ev.PartyTurnedEvent(command.facing))


@rules.options(cmd.TurnParty)
def turn_party_options(state: State) -> Options:
    for side in STEPS:
        if side != state.facing:
            yield Option(f"Face {side}", cmd.TurnParty(side))


@rules.on(cmd.UseStairs, ["exploring"])
def use_stairs(state: State, command: cmd.UseStairs) -> Rule:
    stairs = require(known_stairs(state.floor, state.here, state.cell), "exploration.stairs.none")
    check_gate(state, stairs.requires, "exploration.transition.gate_refused")
    rate = require(party_rate(state), "exploration.move.cannot_move")
    play = yield
    if not gets_out(play, state.floor.areas.get(state.cell), stairs):
        return
    cross(play, stairs, stairs.kind, UNKNOWN)
    if state.pace >= 3 * rate:
        pass_turns(play, 1)


@rules.options(cmd.UseStairs)
def use_stairs_options(state: State) -> Options:
    if stairs := known_stairs(state.floor, state.here, state.cell):
        yield Option(f"Take the {in_words(stairs.kind)}", cmd.UseStairs())

"""Generators for players' commands whose options would not take a game far, or move only one thing at a time."""

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.base.grid import edge_at, step
from delvelog.domain.rules.creatures.encumbrance import movement_rate, party_rate
from delvelog.domain.rules.creatures.sight import is_lit
from delvelog.domain.rules.places.layout import is_clear
from delvelog.domain.state import TOWN
from delvelog.replay.fuzz.generators.choices import NoChance
from delvelog.replay.fuzz.generators.draws import SIDES, Draw, generates


def _only_if(draw: Draw, likely: object) -> None:
    if not likely and draw.chance(0.97):
        raise NoChance


@generates(cmd.MoveParty)
def _move(draw: Draw) -> cmd.MoveParty:
    state = draw.state
    if state.level == TOWN or draw.chance(0.05):
        return cmd.MoveParty(draw.one(SIDES))
    _only_if(draw, party_rate(state))
    ways = [side for side in SIDES if is_clear(state, state.cell, side) or (state.cell, side) in state.floor.passages]
    new = [side for side in ways if step(state.cell, side) not in state.here.explored]
    # A refusal at a door that the party has not found must be the same as at a wall.
    doors = [side for side in SIDES if side not in ways and edge_at(state.cell, side) in state.floor.doors]
    return cmd.MoveParty(draw.one(ways + 4 * new + 2 * [side for side in ways if side == state.facing] + doors))


@generates(cmd.LightSource)
def _light(draw: Draw) -> cmd.LightSource:
    """Or the party would burn all its torches at once."""
    _only_if(draw, not is_lit(draw.state) or draw.chance(0.05))
    return replace(draw.option(cmd.LightSource), until_lit=draw.chance(0.3))


@generates(cmd.Rest)
def _rest(draw: Draw) -> cmd.Rest:
    rest = draw.option(cmd.Rest)
    return replace(rest, days=draw.randint(1, 3)) if rest.kind == "day" else rest


@generates(cmd.Wait)
def _wait(draw: Draw) -> cmd.Wait:
    return cmd.Wait(until_pursuit_ends=draw.chance(0.15))


@generates(cmd.Evade)
def _evade(draw: Draw) -> cmd.Evade:
    flight = draw.option(cmd.Evade)
    if flight.through and draw.chance(0.3):
        caster = draw.member(lambda each: each.memorized_spells)
        return replace(flight, door_spell=draw.one(("hold_portal", "wizard_lock")), caster_id=caster.id)
    return flight


@generates(cmd.LeaveAdventure)
def _leave_adventure(draw: Draw) -> cmd.LeaveAdventure:
    """Only a referee can take play up again, so a game of players alone would be over."""
    _only_if(draw, draw.state.seq > 100)
    return cmd.LeaveAdventure()


@generates(cmd.GiveItems)
def _give(draw: Draw) -> cmd.GiveItems:
    giver = draw.member()
    recipient = draw.member(lambda member: member is not giver)
    return cmd.GiveItems(giver.id, recipient.id, draw.some(draw.holdings(giver)), draw.coins(giver.inventory.purse))


@generates(cmd.DropItems)
def drop_things(draw: Draw) -> cmd.DropItems:
    member = draw.member(lambda each: not movement_rate(draw.state, each) or draw.chance(0.2))
    return cmd.DropItems(member.id, draw.some(draw.holdings(member), 2), draw.coins(member.inventory.purse))


@generates(cmd.Search)
def _search(draw: Draw) -> cmd.Search:
    """Most walls hide nothing, and most searches of one that does fail."""
    state = draw.state
    doors = [state.floor.doors.get(edge_at(state.cell, side)) for side in SIDES] if state.level != TOWN else []
    if any(door and door.kind == "secret" for door in doors) and draw.chance(0.7):
        return cmd.Search(draw.member().id, "secret_doors")
    return draw.option(cmd.Search)

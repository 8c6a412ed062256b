"""Generators of what players do in town and while exploring."""

from collections.abc import Callable
from typing import get_args

from delvelog.domain import commands as cmd
from delvelog.domain.base.grid import Direction, edge_at, step
from delvelog.domain.content.catalog import srd
from delvelog.domain.rules.core.creatures import is_able, rank_of, trait
from delvelog.domain.rules.core.encumbrance import movement_rate, party_rate
from delvelog.domain.rules.core.layout import is_clear, known_door
from delvelog.domain.rules.core.light import can_kindle, is_lit
from delvelog.domain.rules.dungeon.doors import Doorway, doorway
from delvelog.domain.state import TOWN, Member
from delvelog.domain.state.model import LevelState
from delvelog.replay.fuzzing.drawing import SIDES, Draw, NoChance, generates


def _here(draw: Draw) -> LevelState:
    if draw.state.level == TOWN:
        raise NoChance
    return draw.state.here


def _only_if(draw: Draw, likely: object) -> None:
    if not likely and draw.chance(0.97):
        raise NoChance


def door(draw: Draw, suits: Callable[[Doorway], object] = bool) -> Direction:
    """Now and then any side, where there may be a secret door or none."""
    state, here = draw.state, _here(draw)
    if draw.chance(0.03):
        return draw.one(SIDES)
    sides = [side for side in SIDES if known_door(state.floor, here, edge_at(state.cell, side))]
    return draw.one(sides if draw.chance(0.1) else [side for side in sides if suits(doorway(state, side))])


def _caches(draw: Draw) -> list[str]:
    state, here = draw.state, _here(draw)
    features = [each.id for each in state.floor.features_at(state.cell) if each.id not in here.emptied]
    rolled = [name for name, (cell, _) in here.hoards.items() if cell == state.cell]
    return features + rolled + list(here.emptied if draw.chance(0.02) else ())


def _thief(draw: Draw) -> Member:
    _only_if(draw, is_lit(draw.state))
    return draw.member(lambda member: is_able(member) and rank_of(draw.state, member).skills)


@generates(cmd.EnterDungeon, 12)
def _enter(draw: Draw) -> cmd.EnterDungeon:
    return cmd.EnterDungeon(draw.one(draw.state.world.entrances))


@generates(cmd.TravelToTown, 4)
def _go_home(draw: Draw) -> cmd.TravelToTown:
    _only_if(draw, draw.state.level != TOWN and draw.state.cell == draw.state.floor.level.entrance)
    return cmd.TravelToTown()


@generates(cmd.MoveParty, 50)
def _move(draw: Draw) -> cmd.MoveParty:
    state = draw.state
    if state.level == TOWN or draw.chance(0.05):
        return cmd.MoveParty(draw.one(SIDES))
    _only_if(draw, party_rate(state))
    ways = [side for side in SIDES if is_clear(state, state.cell, side) or (state.cell, side) in state.floor.passages]
    new = [side for side in ways if step(state.cell, side) not in state.here.explored]
    return cmd.MoveParty(draw.one(ways + 4 * new + 2 * [side for side in ways if side == state.facing]))


@generates(cmd.TurnParty, 0.5)
def _turn(draw: Draw) -> cmd.TurnParty:
    return cmd.TurnParty(draw.one(SIDES))


@generates(cmd.UseStairs, 20)
def _stairs(draw: Draw) -> cmd.UseStairs:
    _only_if(draw, draw.state.level != TOWN and draw.state.cell in draw.state.floor.stairs)
    return cmd.UseStairs()


@generates(cmd.OpenDoor, 25)
def _open(draw: Draw) -> cmd.OpenDoor:
    return cmd.OpenDoor(door(draw, lambda way: not (way.open or way.locked or way.door.stuck)))


@generates(cmd.CloseDoor, 3)
def _close(draw: Draw) -> cmd.CloseDoor:
    return cmd.CloseDoor(door(draw, lambda way: way.open))


@generates(cmd.ForceDoor, 20)
def _force(draw: Draw) -> cmd.ForceDoor:
    return cmd.ForceDoor(door(draw, lambda way: way.door.stuck and not (way.open or way.locked)), draw.member().id)


@generates(cmd.WedgeDoor, 2)
def _wedge(draw: Draw) -> cmd.WedgeDoor:
    return cmd.WedgeDoor(door(draw))


@generates(cmd.ListenAtDoor, 6)
def _listen(draw: Draw) -> cmd.ListenAtDoor:
    return cmd.ListenAtDoor(door(draw), draw.member().id)


@generates(cmd.PickLock, 10)
def _pick(draw: Draw) -> cmd.PickLock:
    return cmd.PickLock(door(draw, lambda way: way.locked), _thief(draw).id)


@generates(cmd.Search, 6)
def _search(draw: Draw) -> cmd.Search:
    _only_if(draw, is_lit(draw.state) or draw.chance(0.2))
    return cmd.Search(draw.member().id, draw.one(get_args(cmd.SearchKind)))


@generates(cmd.InspectTreasure, 40)
def _inspect(draw: Draw) -> cmd.InspectTreasure:
    return cmd.InspectTreasure(_thief(draw).id, draw.one(_caches(draw)))


@generates(cmd.RemoveTreasureTrap, 30)
def _disarm(draw: Draw) -> cmd.RemoveTreasureTrap:
    cache = draw.one(_caches(draw))
    _only_if(draw, draw.state.here.traps.get(f"cache:{cache}") == "found" or draw.chance(0.1))
    return cmd.RemoveTreasureTrap(_thief(draw).id, cache)


@generates(cmd.TakeTreasure, 12)
def _take(draw: Draw) -> cmd.TakeTreasure:
    names = _caches(draw) + (["pile"] if draw.state.cell in draw.state.here.piles else [])
    _only_if(draw, is_lit(draw.state) or draw.chance(0.3))  # or no thief would get to look first
    return cmd.TakeTreasure(draw.one(names), draw.member().id if draw.chance(0.3) else None)


@generates(cmd.LightSource, 15)
def _light(draw: Draw) -> cmd.LightSource:
    state = draw.state
    pile = state.level != TOWN and state.here.piles.get(state.cell)
    if pile and any(lot.item_id == "oil_flask" for lot in pile.items):
        return cmd.LightSource(draw.member().id, "oil_flask")
    _only_if(draw, not is_lit(state) and any(can_kindle(state, member) for member in state.living))
    lamp = draw.one(("torch", "torch", "lantern"))
    return cmd.LightSource(draw.member(lambda member: is_able(member) and member.inventory.count(lamp)).id, lamp)


@generates(cmd.ExtinguishSource, 0.5)
def _douse(draw: Draw) -> cmd.ExtinguishSource:
    return cmd.ExtinguishSource(draw.member(lambda member: trait(member, "flame")).id)


@generates(cmd.Rest, 2)
def _rest(draw: Draw) -> cmd.Rest:
    return draw.one((cmd.Rest("turn"), cmd.Rest("turn"), cmd.Rest("night"), cmd.Rest("day")))


@generates(cmd.ReorderParty, 0.5)
def _reorder(draw: Draw) -> cmd.ReorderParty:
    party = list(draw.state.party) or ["nobody"]
    return cmd.ReorderParty(tuple(draw.sample(party, len(party))))


@generates(cmd.EquipItem, 3)
def _equip(draw: Draw) -> cmd.EquipItem:
    member = draw.member()
    item_id = draw.one(member.inventory.pack)
    _only_if(draw, item_id not in srd().equipment or srd().equipment[item_id].kind != "gear")
    return cmd.EquipItem(member.id, item_id)


@generates(cmd.UnequipItem, 0.5)
def _unequip(draw: Draw) -> cmd.UnequipItem:
    member = draw.member()
    return cmd.UnequipItem(member.id, draw.one(member.inventory.equipped).item_id)


@generates(cmd.GiveItems, 1.5)
def _give(draw: Draw) -> cmd.GiveItems:
    giver = draw.member()
    recipient = draw.member(lambda member: member is not giver)
    return cmd.GiveItems(giver.id, recipient.id, draw.some(draw.holdings(giver)), draw.coins(giver.inventory.purse))


@generates(cmd.DropItems, 2.5)
def _drop(draw: Draw) -> cmd.DropItems:
    member = draw.member(lambda each: not movement_rate(draw.state, each) or draw.chance(0.2))
    return cmd.DropItems(member.id, draw.some(draw.holdings(member), 2), draw.coins(member.inventory.purse))


@generates(cmd.PurchaseEquipment, 6)
def _buy(draw: Draw) -> cmd.PurchaseEquipment:
    return cmd.PurchaseEquipment(draw.member().id, (draw.one(srd().equipment), *draw.some(srd().equipment, 2)))


@generates(cmd.SellTreasure, 6)
def _sell(draw: Draw) -> cmd.SellTreasure:
    held = [each.instance_id for member in draw.state.party.values() for each in member.inventory.valuables]
    return cmd.SellTreasure(draw.some(held) or (draw.one(held),))


@generates(cmd.DismissRetainer, 0.5)
def _dismiss(draw: Draw) -> cmd.DismissRetainer:
    return cmd.DismissRetainer(draw.member(lambda member: member.terms).id)

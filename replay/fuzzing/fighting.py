"""Generators of what players do when they meet monsters."""

from contextlib import suppress
from typing import Literal

from delvelog.domain import commands as cmd
from delvelog.domain.rules.combat.declarations import ACTIONS
from delvelog.domain.rules.core.creatures import gear
from delvelog.domain.rules.core.sides import MELEE_FEET, declarers, front_rank, groups_left
from delvelog.domain.rules.play import Refusal
from delvelog.domain.state import Group, Member
from delvelog.replay.fuzzing.casting import declare_magic_item, declare_spell, declare_turning
from delvelog.replay.fuzzing.drawing import Draw, NoChance, generates

_FLIGHTS: tuple[Literal["fighting_withdrawal", "retreat"], ...] = ("fighting_withdrawal", "retreat")


@generates(cmd.Parley, 5)
def _parley(draw: Draw) -> cmd.Parley:
    return cmd.Parley(draw.member().id)


@generates(cmd.Evade, 10)
def _evade(draw: Draw) -> cmd.Evade:
    return draw.one((cmd.Evade(), cmd.Evade("treasure"), cmd.Evade("food")))


@generates(cmd.Wait, 12)
def _wait(draw: Draw) -> cmd.Wait:
    return cmd.Wait()


@generates(cmd.EngageBattle, 15)
def _engage(draw: Draw) -> cmd.EngageBattle:
    return cmd.EngageBattle()


@generates(cmd.ResolveBattleRound, 70)
def _round(draw: Draw) -> cmd.ResolveBattleRound:
    state = draw.state
    if not state.encounter:
        return cmd.ResolveBattleRound()
    members = state.party.values() if draw.chance(0.02) else declarers(state)
    if draw.chance(0.07):
        flight = draw.one(_FLIGHTS)
        return cmd.ResolveBattleRound(tuple(cmd.BattleDeclaration(each.id, "move", move=flight) for each in members))
    return cmd.ResolveBattleRound(tuple(_declare(draw, member) for member in members))


def _declare(draw: Draw, member: Member) -> cmd.BattleDeclaration:
    """One bad declaration refuses the whole round, so most are tried against the rules first."""
    for _ in range(5):
        with suppress(NoChance, Refusal):
            declaration = draw.one(_DECLARATIONS)(draw, member, draw.one(groups_left(draw.state)))
            if draw.chance(0.95):
                ACTIONS[declaration.action](draw.state, member, declaration)
            return declaration
    return cmd.BattleDeclaration(member.id, "hold")


def _attack(draw: Draw, member: Member, group: Group) -> cmd.BattleDeclaration:
    state, distance = draw.state, group.distance_feet
    weapons: list[str | None] = [*member.inventory.in_slot("wielded")]
    if distance > MELEE_FEET or member not in front_rank(state):
        weapons = [each for each in weapons if _reaches(draw, each or "", distance) or draw.chance(0.02)]
    elif not weapons or draw.chance(0.05):
        weapons = [None]
    return cmd.BattleDeclaration(member.id, "attack", group.id, draw.one(weapons))


def _reaches(draw: Draw, item_id: str, distance: int) -> bool:
    item = gear(draw.state, item_id)
    return bool(item and item.ranges and MELEE_FEET < distance <= item.ranges[-1])


def _throw(draw: Draw, member: Member, group: Group) -> cmd.BattleDeclaration:
    flasks = [each for each in ("oil_flask", "holy_water") if each in member.inventory.pack]
    flask = draw.one(each for each in flasks if _reaches(draw, each, group.distance_feet))
    return cmd.BattleDeclaration(member.id, "use_item", group.id, item_id=flask)


def _close(draw: Draw, member: Member, group: Group) -> cmd.BattleDeclaration:
    if group.distance_feet <= MELEE_FEET:
        raise NoChance
    return cmd.BattleDeclaration(member.id, "move", group.id, move="close")


_DECLARATIONS = (*[_attack] * 3, _close, _throw, declare_spell, declare_spell, declare_magic_item, declare_turning)

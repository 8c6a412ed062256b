"""Generators for battle. Options drawn evenly would seldom make a round that can be fought."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.content.declaration import OwnRolls
from delvelog.domain.game import Game
from delvelog.domain.rules.combat.declare import declaration_of, declare_options, silent
from delvelog.domain.rules.creatures.sides import declarers
from delvelog.domain.state import Member, State
from delvelog.replay.fuzz.generators.choices import NoChance
from delvelog.replay.fuzz.generators.draws import Draw, generates
from delvelog.replay.fuzz.generators.magic import odd_targets


def _choices(state: State, member: Member) -> Iterator[cmd.Declare]:
    """The most warlike come first. Those that the party can only do together are left out."""
    for option in declare_options(state, member):
        command = option.command
        if isinstance(command, cmd.Declare) and (command.action != "move" or command.move == "close"):
            yield command


def _first_accepted(state: State, member: Member, choices: Iterable[cmd.Declare]) -> cmd.Declare:
    return next(filter(Game(state).accepts, choices), cmd.Declare(member.id, "hold"))


def warlike_round(state: State) -> cmd.ResolveBattleRound:
    chosen = [_first_accepted(state, each, _choices(state, each)) for each in declarers(state)]
    return cmd.ResolveBattleRound(tuple(declaration_of(state, command) for command in chosen))


def _choose(draw: Draw, member: Member) -> cmd.Declare:
    if draw.chance(0.04):
        return _errand(draw, member.id)
    choices: Iterable[cmd.Declare] = _choices(draw.state, member)
    if draw.chance(0.6):
        choices = draw.shuffled(choices)
    command = _first_accepted(draw.state, member, choices)
    if command.action in ("cast", "use_item") and draw.chance(0.2):
        return replace(command, targets=odd_targets(draw), reversed=command.reversed or draw.chance(0.2))
    if command.action == "attack" and draw.chance(0.2):
        return replace(command, targets=odd_targets(draw), back_stab=draw.chance(0.3), brace=draw.chance(0.3))
    if command.action == "attack" and draw.chance(0.4 if draw.state.ruleset.own_dice else 0.01):
        return replace(command, rolls=OwnRolls(draw.randint(1, 20), draw.one((None, 1, 4, 9))))
    return replace(command, avert_eyes=draw.chance(0.05), gaze_defense="mirror" if draw.chance(0.01) else None)


def _ways_to_lead(draw: Draw, member: Member) -> list[cmd.Declare]:
    return [_choose(draw, member), cmd.Declare(member.id, "move", move="retreat")]


def _errand(draw: Draw, character_id: str) -> cmd.Declare:
    other_id, carried = draw.member().id, draw.state.party[character_id].inventory.everything().items
    item_id = draw.one([lot.item_id for lot in carried] or ["torch"])
    errands = [
        cmd.Declare(character_id, "hide"),
        cmd.Declare(character_id, "ready_item", item_id=item_id),
        cmd.Declare(character_id, "wake", targets=(other_id,)),
        cmd.Declare(character_id, "give_item", item_id=item_id, targets=(other_id,)),
        cmd.Declare(character_id, "move", move="retreat", replacement_id=other_id),
    ]
    return draw.one(errands)


@generates(cmd.Declare)
def _declare(draw: Draw) -> cmd.Command:
    if draw.state.mode != "battle":
        raise NoChance
    waited_for = silent(draw.state, cmd.ResolveBattleRound())
    if not waited_for or draw.chance(0.05):
        return draw.option(cmd.Declare)
    command = _choose(draw, draw.state.party[draw.one(waited_for)])
    return replace(command, target_group_id=None, weapon_id=None) if draw.chance(0.1) else command


@generates(cmd.ResolveBattleRound)
def _round(draw: Draw) -> cmd.Command:
    state = draw.state
    if state.mode != "battle" or draw.chance(0.12):
        return draw.option(cmd.ResolveBattleRound)
    if draw.chance(0.08):
        first = [declaration_of(state, draw.one(_ways_to_lead(draw, each))) for each in declarers(state)[:1]]
        number = state.fight.round + draw.one((1, 1, 1, 0))
        return cmd.ResolveBattleRound(tuple(first), round=number, absent=draw.one(("hold", "attack", "follow")))
    members = [each for each in declarers(state) if each.id not in state.fight.declared or draw.chance(0.3)]
    return cmd.ResolveBattleRound(tuple(declaration_of(state, _choose(draw, each)) for each in members))

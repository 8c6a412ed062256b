"""Dice that players rolled at the table, where the ruleset lets them stand for the engine's."""

from typing import Literal

from delvelog.domain import events as ev
from delvelog.domain.rules.play import Play, require
from delvelog.domain.state import State


def require_own_dice(state: State, brought: object) -> None:
    require(brought is None or state.ruleset.own_dice, "session.ruleset.not_in_force", rule="own_dice")


def given_or_rolled(play: Play, roller_id: str, stream: str, given: int | None) -> int:
    """A d20."""
    if given is None:
        return play.die(stream, 20)
    play.emit(ev.DiceGivenEvent(roller_id, stream, given))
    return given


def declared_roll(play: Play, roller_id: str, purpose: Literal["attack", "damage"]) -> int | None:
    """What the member brought to this round. It is for the first attack, and the engine rolls for any other."""
    declared = play.declared.get(roller_id)
    if not declared or not declared.rolls:
        return None
    made = sum(isinstance(each, ev.AttackEvent) and each.attacker_id == roller_id for each in play.events)
    if made > (1 if purpose == "damage" else 0):
        return None
    return declared.rolls.attack if purpose == "attack" else declared.rolls.damage

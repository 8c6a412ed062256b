"""The referee's hidden rolls, and what a sprung trap does to its victims."""

from delvelog.domain import events as ev
from delvelog.domain.content.hazards import TrapEffect
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import ROUNDS
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.figures import trait
from delvelog.domain.rules.creatures.harm import hurt, kill, saves
from delvelog.domain.rules.play import Play, require
from delvelog.domain.state import Member, State


def attempt_name(character_id: str, *what: object) -> str:
    return "/".join(map(str, (character_id, *what)))


def untried(state: State, code: str, member: Member, *what: object) -> str:
    """Names an attempt that a character gets only once."""
    attempt = attempt_name(member.id, *what)
    require(attempt not in state.here.attempts, code, character=member.id)
    return attempt


def detect(play: Play, member: Member, kind: str, chance: int, sides: int, attempt: str | None) -> bool:
    """Rolled whether or not there is anything to find, so that silence tells nothing."""
    roll = play.die("detection", sides) if chance else None
    passed = roll is not None and roll <= chance
    play.emit(ev.DetectionRolledEvent(member.id, kind, chance, roll, passed, attempt))
    return passed


def sets_off(play: Play, member: Member) -> bool:
    roll = play.die("trap", 6)
    play.emit(ev.DetectionRolledEvent(member.id, "trap_spring", 2, roll, roll <= 2, None))
    return roll <= 2


def suffer(play: Play, effect: TrapEffect, victim: Member) -> bool:
    """Says whether it had any effect, which it has unless a save negates it."""
    saved = False
    if save := effect.save:
        magical, petrifying = save.category in ("wands", "spells"), effect.condition == "petrified"
        saved = saves(play, victim, save.category, save.modifier, magical=magical, petrifying=petrifying)
        if saved and save.on_save == "negates":
            return False
    shots = play.roll("damage", effect.volley_dice or "1")
    damage = sum(play.roll("damage", effect.damage_dice or "0") for _ in range(shots))
    damage += sum(play.die("damage", 6) for _ in range(0 if trait(victim, "aloft") else (effect.fall_feet or 0) // 10))
    if damage > 0:
        hurt(play, victim, damage // 2 if saved else damage)
    if saved or not victim.current_hp:
        return True
    if effect.kills or effect.condition == "dead":
        kill(play, victim, "poison" if effect.poison else "trap")
    elif effect.condition:
        dice = effect.condition_duration_dice
        units = play.roll("effects", dice) if dice else effect.condition_duration_amount
        rounds = None if units is None else units * ROUNDS[effect.condition_duration_unit or "round"]
        attach(play, victim, Effect(effect.condition, effect.condition), rounds)
    return True

"""The referee's hidden rolls, and what a sprung trap does to its victims."""

from collections import Counter

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Trap
from delvelog.domain.content.hazards import MODIFIER, LastingModifier, TrapEffect
from delvelog.domain.content.rows.traits import SAVE_TRAITS, Trait
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import ROUNDS, TimeUnit
from delvelog.domain.rules.creatures.effects import attach, release
from delvelog.domain.rules.creatures.figures import trait
from delvelog.domain.rules.creatures.harm import hurt, kill, saves
from delvelog.domain.rules.play import Play, require
from delvelog.domain.state import Member, State

_TRAITS: dict[str, Trait] = {
    "attack_bonus": "attack",
    "damage_bonus": "damage",
    "save_bonus": "save",
    "ac_bonus": "ac",
    "strength_set": "strength",
}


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


def sets_off(play: Play, trap: Trap, member: Member) -> bool:
    roll, chance = play.die("trap", 6), trap.chance_in_six
    play.emit(ev.DetectionRolledEvent(member.id, "trap_spring", chance, roll, roll <= chance, None))
    return roll <= chance


def find_trap(play: Play, trap: Trap, ref: str, finder: Member) -> None:
    play.emit(ev.TrapFoundEvent(ref, finder.id))
    if trap.found_text:
        play.emit(ev.NarratedEvent(trap.found_text))


def suffer(play: Play, effect: TrapEffect, victim: Member) -> bool:
    """Says whether the victim made its save."""
    saved = False
    if save := effect.save:
        magical, petrifying = save.category in ("wands", "spells"), effect.condition == "petrified"
        saved = saves(play, victim, save.category, save.modifier, magical=magical, petrifying=petrifying)
        if saved and save.on_save == "negates":
            return True
    shots = play.roll("damage", effect.volley_dice or "1")
    damage = sum(play.roll("damage", effect.damage_dice or "0") for _ in range(shots))
    damage += sum(play.die("damage", 6) for _ in range(0 if trait(victim, "aloft") else (effect.fall_feet or 0) // 10))
    if damage > 0:
        hurt(play, victim, damage // 2 if saved else damage)
    if saved or not victim.current_hp:
        return saved
    if effect.kills or effect.condition == "dead":
        kill(play, victim, "poison" if effect.poison else "trap")
    elif effect.condition:
        dice, amount = effect.condition_duration_dice, effect.condition_duration_amount
        rounds = _duration(play, dice, amount, effect.condition_duration_unit)
        attach(play, victim, Effect(effect.condition, effect.condition), rounds)
    if effect.modifier and victim.current_hp:
        _lay(play, victim, effect.modifier)
    return False


def _duration(play: Play, dice: str | None, amount: int | None, unit: TimeUnit | None) -> int | None:
    units = play.roll("effects", dice) if dice else amount
    return None if units is None else units * ROUNDS[unit or "round"]


def effect_of(modifier: LastingModifier) -> Effect:
    """Without what it does to saves against an element."""
    traits = Counter[Trait]({"curse": 1} if modifier.curse else {})
    for each in modifier.modifiers:
        if not each.element:
            names = [SAVE_TRAITS[kind] for kind in each.save_categories] or [_TRAITS[each.kind]]
            traits.update(dict.fromkeys(names, each.value))
    return Effect(modifier.label, traits=dict(traits), maker=MODIFIER + modifier.id)


def _lay(play: Play, victim: Member, modifier: LastingModifier) -> None:
    """It takes the place of an earlier one that has its id."""
    laid = effect_of(modifier)
    for each in modifier.modifiers:
        if each.element:
            detail = f"{modifier.label}: the engine leaves out its {each.value:+} to saves against {each.element}"
            play.emit(ev.RulingNeededEvent("trap", modifier.id, victim.id, detail))
    release(play, victim, lambda effect: effect.maker == laid.maker)
    rounds = _duration(play, modifier.duration_dice, modifier.duration_amount, modifier.duration_unit)
    attach(play, victim, laid, rounds)
    play.emit(ev.ModifierLaidEvent(victim.id, modifier.label))

"""The roll to hit, for a blow, a shot or a touch."""

from delvelog.domain import events as ev
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.figures import (
    armour_class,
    class_of,
    is_able,
    tags,
    thac0,
    trait,
)
from delvelog.domain.rules.creatures.own_dice import declared_roll, given_or_rolled
from delvelog.domain.rules.creatures.sight import is_in_the_dark
from delvelog.domain.rules.creatures.wards import guard, reveal_attacker, strikes_an_image
from delvelog.domain.rules.hooks import AboutAttack, hooked
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member

DARKNESS_PENALTY = 4


def lands(
    play: Play,
    attacker: Member | Foe,
    defender: Member | Foe,
    name: str,
    modifier: int,
    *,
    melee: bool,
    fleeing: bool,
    from_behind: bool = False,
    feet: int = 0,
) -> bool:
    """Roll to hit. One who is `fleeing` is struck at +2. A shield is no use then, or against a blow from behind."""
    state = play.state
    unerring = False
    if attacker.effects:
        modifier += trait(attacker, "attack")
        unerring = trait(attacker, "unerring") > 0
        reveal_attacker(play, attacker, defender, melee=melee)
    if defender.effects:
        if strikes_an_image(play, attacker, defender):
            return False
        modifier -= guard(attacker, defender, melee=melee)
    armour = armour_class(state, defender, shielded=not (fleeing or from_behind), melee=melee)
    if armour is None or unerring or (melee and defender.effects and not is_able(defender)):
        play.emit(ev.AutoHitEvent(attacker.id, defender.id, name))
        return True
    if isinstance(defender, Member) and "large" in tags(state, attacker):
        armour -= class_of(state, defender).traits.get("ac_versus_large", 0)
    if fleeing:
        modifier += 2
    if is_in_the_dark(state, attacker, feet):
        modifier -= DARKNESS_PENALTY
    if play.hooks:
        modifier = hooked(play, "attack_bonus", AboutAttack(attacker.id, defender.id, name, melee), modifier)
    roll = given_or_rolled(
        play, attacker.id, "attack", declared_roll(play, attacker.id, "attack") if play.declared else None
    )
    needed = arithmetic.roll_needed(thac0(state, attacker), armour, state.ruleset.thac0_arithmetic)
    hit = arithmetic.attack_hits(roll, modifier, needed)
    play.emit(
        (ev.AttackHitEvent if hit else ev.AttackMissedEvent)(attacker.id, defender.id, name, roll, modifier, needed)
    )
    return hit

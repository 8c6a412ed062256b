"""One blow or shot, by a character or a monster."""

from collections.abc import Sequence

from delvelog.domain import events as ev
from delvelog.domain.catalog.equipment import Equipment
from delvelog.domain.catalog.monsters import Attack
from delvelog.domain.rules import tables
from delvelog.domain.rules.creatures import (
    armour_class,
    bonus,
    class_of,
    defences,
    has,
    is_able,
    kind_of,
    tags,
    thac0,
    trait,
)
from delvelog.domain.rules.effects import attach
from delvelog.domain.rules.harm import hurt
from delvelog.domain.rules.magic.enchantments import identify, template, weapon_bonus
from delvelog.domain.rules.magic.riders import discharge, follow_through, is_edged, strike_back
from delvelog.domain.rules.magic.wards import empower, give_away, guard, strikes_an_image
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.sides import MELEE_FEET
from delvelog.domain.sheets import Effect
from delvelog.domain.state import Foe, Member

FISTS = Equipment("unarmed", "Unarmed", "weapon", 0, damage="1d2", qualities=("melee",))


def is_melee(weapon: Equipment, distance_feet: int) -> bool:
    return "melee" in weapon.qualities and distance_feet <= MELEE_FEET


def lands(
    play: Play, attacker: Member | Foe, defender: Member | Foe, name: str, modifier: int, *, melee: bool, fleeing: bool
) -> bool:
    """Roll to hit. One who is `fleeing` is struck at +2, and has no use of a shield."""
    state = play.state
    unerring = False
    if attacker.effects:
        modifier += trait(attacker, "attack")
        unerring = trait(attacker, "unerring") > 0
        give_away(play, attacker, defender, melee=melee)
    if defender.effects:
        if strikes_an_image(play, attacker, defender):
            return False
        modifier -= guard(attacker, defender, melee=melee)
    armour = armour_class(state, defender, shielded=not fleeing, melee=melee)
    if armour is None or unerring or (melee and defender.effects and not is_able(defender)):
        play.emit(ev.AutoHitEvent(attacker.id, defender.id, name))
        return True
    if isinstance(defender, Member) and "large" in tags(state, attacker):
        armour -= class_of(defender).traits.get("ac_versus_large", 0)
    modifier += 2 * fleeing
    roll = play.die("attack", 20)
    needed = tables.roll_needed(thac0(state, attacker), armour, state.ruleset.thac0_arithmetic)
    hit = tables.attack_hits(roll, modifier, needed)
    play.emit(
        (ev.AttackHitEvent if hit else ev.AttackMissedEvent)(attacker.id, defender.id, name, roll, modifier, needed)
    )
    return hit


def use_weapon(
    play: Play,
    attacker: Member,
    defender: Member | Foe,
    weapon: Equipment,
    distance_feet: int,
    *,
    fleeing: bool = False,
    magic_ids: Sequence[str] = (),
) -> None:
    """`magic_ids` are the weapon's and its ammunition's, where they are enchanted."""
    state, melee = play.state, is_melee(weapon, distance_feet)
    might = aim = bonus(attacker, "str") if melee else 0
    if not melee:
        aim = bonus(attacker, "dex") + class_of(attacker).traits.get("missile_bonus", 0)
        aim += tables.range_modifier(weapon.ranges, distance_feet)
    keys = weapon.harms_as
    for item_id in magic_ids:
        identify(play, attacker, item_id)
        edge = weapon_bonus(state, item_id, defender)
        aim, might, keys = aim + edge, might + edge, (*keys, "magic", *template(state, item_id).harms_as)
    if not lands(play, attacker, defender, weapon.name, aim, melee=melee, fleeing=fleeing):
        return
    dice = (weapon.damage or "1d6") if state.ruleset.variable_weapon_damage or weapon is FISTS else "1d6"
    if "splash" in weapon.qualities:
        _splash(play, attacker, defender, weapon, dice)
        return
    damage = play.roll("damage", dice) + might
    if attacker.effects:
        damage, keys = empower(play, attacker, damage, keys, melee=melee)
    if defender.effects and not melee and "magic" not in keys and trait(defender, "missile_proof"):
        play.emit(ev.DamageAbsorbedEvent(defender.id, attacker.id))
        return
    if defender.effects and melee and has(defender, "asleep") and weapon is not FISTS and is_edged(weapon):
        damage = 2 * defender.current_hp if "all" in defences(state, defender).half_damage else defender.current_hp
    hurt(play, defender, damage, keys, attacker.id)
    for item_id in magic_ids:
        discharge(play, attacker, defender, item_id)
    if melee and isinstance(defender, Foe) and defender.template_id in state.world.gifts:
        strike_back(play, defender, attacker, weapon, magic_ids[0] if magic_ids else weapon.id)


def _splash(play: Play, attacker: Member, defender: Member | Foe, flask: Equipment, dice: str) -> None:
    if "fire" in flask.harms_as and "uses_fire" in tags(play.state, defender):
        play.emit(ev.DamageAbsorbedEvent(defender.id, attacker.id))
    elif hurt(play, defender, play.roll("damage", dice), flask.harms_as, attacker.id) and defender.current_hp:
        # It drips for a second round, and has run out before a third.
        attach(play, defender, Effect("doused", every=1, damage=dice, harms_as=flask.harms_as), 2)


def maul(
    play: Play, attacker: Foe, defender: Member | Foe, attack: Attack, *, fleeing: bool = False, melee: bool = True
) -> None:
    """One of a monster's own attacks."""
    state, damage = play.state, 0
    if not lands(play, attacker, defender, attack.name, 0, melee=melee, fleeing=fleeing):
        return
    hit = play.events[-1]
    if (
        not melee and attack.count > 1 and trait(defender, "missile_proof")
    ):  # spikes come in volleys, and boulders don't
        play.emit(ev.DamageAbsorbedEvent(defender.id, attacker.id))
        return
    if attack.damage:
        kind = kind_of(state, attacker)
        potent = state.ruleset.hd5_counts_as_magical and (kind.hit_dice >= 5 or "magic" in kind.defences.harmed_only_by)
        keys: tuple[str, ...] = ("magic",) if potent else ()
        damage = play.roll("damage", attack.damage)
        if attacker.effects:
            damage, keys = empower(play, attacker, damage, keys, melee=melee)
        if not hurt(play, defender, damage, keys, attacker.id):
            return
    if attacker.template_id in state.world.gifts:
        follow_through(play, attacker, defender, attack, hit, damage)

"""One blow or shot, by a character or a monster."""

from delvelog.domain import events as ev
from delvelog.domain.catalog.equipment import Equipment
from delvelog.domain.catalog.monsters import Attack
from delvelog.domain.rules import tables
from delvelog.domain.rules.creatures import armour_class, bonus, class_of, is_able, kind_of, tags, thac0, trait
from delvelog.domain.rules.effects import attach
from delvelog.domain.rules.harm import hurt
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
    armour = armour_class(state, defender, shielded=not fleeing)
    if armour is None or (melee and not is_able(defender)):
        play.emit(ev.AutoHitEvent(attacker.id, defender.id, name))
        return True
    if isinstance(defender, Member) and "large" in tags(state, attacker):
        armour -= class_of(defender).traits.get("ac_versus_large", 0)
    modifier += trait(attacker, "attack") + 2 * fleeing
    roll, needed = (
        play.die("attack", 20),
        tables.roll_needed(thac0(state, attacker), armour, state.ruleset.thac0_arithmetic),
    )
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
) -> None:
    melee = is_melee(weapon, distance_feet)
    might = bonus(attacker, "str") if melee else 0
    aim = might
    if not melee:
        aim = bonus(attacker, "dex") + class_of(attacker).traits.get("missile_bonus", 0)
        aim += tables.range_modifier(weapon.ranges, distance_feet)
    if not lands(play, attacker, defender, weapon.name, aim, melee=melee, fleeing=fleeing):
        return
    dice = (weapon.damage or "1d6") if play.state.ruleset.variable_weapon_damage or weapon is FISTS else "1d6"
    if "splash" not in weapon.qualities:
        hurt(
            play, defender, play.roll("damage", dice) + might + trait(attacker, "damage"), weapon.harms_as, attacker.id
        )
    elif "fire" in weapon.harms_as and "uses_fire" in tags(play.state, defender):
        play.emit(ev.DamageAbsorbedEvent(defender.id, attacker.id))
    elif hurt(play, defender, play.roll("damage", dice), weapon.harms_as, attacker.id) and defender.current_hp:
        # It drips for a second round, and has run out before a third.
        attach(play, defender, Effect("doused", every=1, damage=dice, harms_as=weapon.harms_as), 2)


def maul(play: Play, attacker: Foe, defender: Member | Foe, attack: Attack, *, fleeing: bool = False) -> None:
    """One of a monster's own attacks."""
    if lands(play, attacker, defender, attack.name, 0, melee=True, fleeing=fleeing) and attack.damage:
        kind = kind_of(play.state, attacker)
        potent = play.state.ruleset.hd5_counts_as_magical and (
            kind.hit_dice >= 5 or "magic" in kind.defences.harmed_only_by
        )
        damage = play.roll("damage", attack.damage) + trait(attacker, "damage")
        hurt(play, defender, damage, ("magic",) if potent else (), attacker.id)

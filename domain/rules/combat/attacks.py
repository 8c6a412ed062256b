"""One blow or shot, by a character or a monster."""

from delvelog.domain import events as ev
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.content.rows.monsters import Attack
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.combat.arms import FISTS, Arms
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.figures import bonus, class_of, defences, has, kind_of, tags, trait
from delvelog.domain.rules.creatures.harm import hurt
from delvelog.domain.rules.creatures.hit_rolls import lands
from delvelog.domain.rules.creatures.own_dice import declared_roll
from delvelog.domain.rules.creatures.sides import MELEE_FEET
from delvelog.domain.rules.creatures.wards import attack_bonus, modified_damage
from delvelog.domain.rules.hooks import AboutDamage, hooked
from delvelog.domain.rules.items.magic_items import identify, template, weapon_bonus
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.powers.on_hit import apply_hit_powers, discharge, is_edged, strike_back
from delvelog.domain.state import Foe, Member, State

BACK_STAB_BONUS = 4


def use_weapon(
    play: Play,
    attacker: Member,
    defender: Member | Foe,
    arms: Arms,
    distance_feet: int,
    *,
    fleeing: bool = False,
    back_stab: bool = False,
    braced: bool = False,
) -> None:
    state, weapon, magic_ids = play.state, arms.weapon, arms.magic_ids
    melee = distance_feet <= MELEE_FEET
    might = aim = bonus(attacker, "str") if melee else 0
    if not melee:
        aim = bonus(attacker, "dex") + class_of(state, attacker).traits.get("missile_bonus", 0)
        aim += arithmetic.range_modifier(weapon.ranges, -(-distance_feet // play.state.scale))
    keys = weapon.harms_as
    for item_id in magic_ids:
        identify(play, attacker, item_id)
        edge = weapon_bonus(state, item_id, defender)
        # A flaming blade still cuts what is proof against fire.
        elements = [each for each in template(state, item_id).harms_as if each not in defences(state, defender).immune]
        aim, might, keys = aim + edge, might + edge, (*keys, "magic", *elements)
    if back_stab:
        aim += BACK_STAB_BONUS
    if not lands(
        play,
        attacker,
        defender,
        weapon.name,
        aim,
        melee=melee,
        fleeing=fleeing,
        from_behind=back_stab,
        feet=distance_feet,
    ):
        return
    dice = damage_dice(state, weapon)
    hit = play.events[-1]
    if "splash" in weapon.qualities:
        _splash(play, attacker, defender, weapon, dice, hit)
        return
    rolled = _own_damage(play, attacker, dice) if play.declared else play.roll("damage", dice)
    damage = rolled + might
    if attacker.effects:
        weapon_id = None if weapon is FISTS else arms.item_id or weapon.id
        damage, keys = modified_damage(play, attacker, damage, keys, melee=melee, weapon_id=weapon_id)
    if back_stab or braced:
        damage = 2 * max(1, damage)
    if defender.effects and not melee and "magic" not in keys and trait(defender, "missile_proof"):
        play.emit(ev.DamageAbsorbedEvent(defender.id, attacker.id))
        return
    if defender.effects and melee and has(defender, "asleep") and weapon is not FISTS and is_edged(weapon):
        damage = 2 * defender.current_hp if "all" in defences(state, defender).half_damage else defender.current_hp
    if play.hooks and not (damage := _hooked_damage(play, hit, dice, rolled, damage, melee=melee)):
        return
    hurt(play, defender, damage, keys, attacker.id)
    for item_id in magic_ids:
        discharge(play, attacker, defender, item_id)
    if melee and isinstance(defender, Foe) and defender.template_id in state.catalog.monster_powers:
        strike_back(play, defender, attacker, weapon, magic_ids[0] if magic_ids else weapon.id)


def damage_dice(state: State, weapon: Equipment) -> str:
    return (weapon.damage or "1d6") if state.ruleset.variable_weapon_damage or weapon is FISTS else "1d6"


def _own_damage(play: Play, attacker: Member, dice: str) -> int:
    """The player's own roll, unless a curse has put a weapon in the hand whose dice can't show it."""
    given = declared_roll(play, attacker.id, "damage")
    if given is None or not parse_dice(dice).least <= given <= parse_dice(dice).most:
        return play.roll("damage", dice)
    play.emit(ev.DiceGivenEvent(attacker.id, "damage", given))
    return given


def _hooked_damage(play: Play, hit: ev.Event, dice: str, rolled: int, damage: int, *, melee: bool) -> int:
    """What the hooks make of a hit's damage. It is 0 if they stop the blow, or leave the defender dead already."""
    assert isinstance(hit, ev.AttackHitEvent | ev.AutoHitEvent)
    roll = hit.roll if isinstance(hit, ev.AttackHitEvent) else None
    about = AboutDamage(hit.attacker_id, hit.defender_id, hit.attack_name, melee, roll, dice, rolled)
    damage = max(0, hooked(play, "damage", about, max(1, damage)))
    if not damage:
        play.emit(ev.DamageAbsorbedEvent(hit.defender_id, hit.attacker_id))
    return damage if play.state.creature(hit.defender_id).current_hp else 0


def _splash(play: Play, attacker: Member, defender: Member | Foe, flask: Equipment, dice: str, hit: ev.Event) -> None:
    if "fire" in flask.harms_as and "uses_fire" in tags(play.state, defender):
        play.emit(ev.DamageAbsorbedEvent(defender.id, attacker.id))
        return
    damage = _own_damage(play, attacker, dice)
    if play.hooks and not (damage := _hooked_damage(play, hit, dice, damage, damage, melee=False)):
        return
    if hurt(play, defender, damage, flask.harms_as, attacker.id) and defender.current_hp:
        # It drips for a second round, and has run out before a third.
        attach(play, defender, Effect("doused", every=1, damage=dice, harms_as=flask.harms_as), 2)


def monster_attack(
    play: Play, attacker: Foe, defender: Member | Foe, attack: Attack, *, fleeing: bool = False, melee: bool = True
) -> None:
    """One of a monster's own attacks."""
    state, damage = play.state, 0
    has_powers = attacker.template_id in state.catalog.monster_powers
    edge = attack_bonus(play, attacker, defender, attack.name) if has_powers else 0
    if not lands(play, attacker, defender, attack.name, edge, melee=melee, fleeing=fleeing):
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
        damage = rolled = play.roll("damage", attack.damage)
        if attacker.effects:
            damage, keys = modified_damage(play, attacker, damage, keys, melee=melee)
        if play.hooks and not (damage := _hooked_damage(play, hit, attack.damage, rolled, damage, melee=melee)):
            return
        if not hurt(play, defender, damage, keys, attacker.id):
            return
    if has_powers:
        apply_hit_powers(play, attacker, defender, attack, hit, damage)

"""What rides on a blow, a monster's or a magic weapon's, and what strikes back at whoever lands one."""

from delvelog.domain import events as ev
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.content.rows.monster_powers import Special
from delvelog.domain.content.rows.monsters import Attack
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.figures import half_dice, powers_of, trait
from delvelog.domain.rules.creatures.harm import kill
from delvelog.domain.rules.creatures.sides import is_in_silence
from delvelog.domain.rules.creatures.wards import hits_this_round
from delvelog.domain.rules.items.magic_items import spend_charge, template
from delvelog.domain.rules.monsters.notes import tell_referee
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.powers.on_creatures import affect
from delvelog.domain.rules.powers.use import PowerUse, is_subject
from delvelog.domain.state import Foe, Member, State


def use_of(state: State, monster: Foe, special: Special, *words: str) -> PowerUse:
    return PowerUse(monster, special.power, half_dice(state, monster) // 2, "monster", monster.template_id, words)


def times_used(state: State, monster: Foe, name: str) -> int:
    return state.fight.powers_used.get(f"{monster.id}:{name}", 0)


def apply_hit_powers(
    play: Play, monster: Foe, victim: Member | Foe, attack: Attack, hit: ev.Event, damage: int
) -> None:
    state = play.state
    for special in powers_of(state, monster).specials:
        if special.on not in (None, attack.name, *attack.effects):
            continue
        if (
            (special.when == "hit" and _is_solid(special, hit))
            or (special.when == "hug" and hits_this_round(play, monster, victim, attack.name) == 2)
            or (special.when == "maul" and attack.name != "weapon" and _is_mauled(play, victim, damage))
        ):
            affect(play, use_of(state, monster, special), victim)
    if not victim.current_hp:
        tell_referee(play, [monster], "kill")
    if trait(monster, "dies_on_hit"):
        kill(play, monster, "spent")


def _is_solid(special: Special, hit: ev.Event) -> bool:
    if special.natural is None and special.margin is None:
        return True
    if not isinstance(hit, ev.AttackHitEvent):
        return False
    by_margin = special.margin is not None and hit.roll + hit.modifier - hit.required >= special.margin
    return by_margin or hit.roll >= (special.natural or 21)


def _is_mauled(play: Play, victim: Member | Foe, damage: int) -> bool:
    """Keeps count, until the encounter ends, of what such teeth have taken."""
    if victim.current_hp and damage:
        attach(play, victim, Effect("mauled", traits={"mauled": damage}, bound=True))
    return 2 * trait(victim, "mauled") > victim.max_hp


def discharge(play: Play, wielder: Member, victim: Member | Foe, item_id: str) -> None:
    state, item = play.state, template(play.state, item_id)
    if item.sounds and is_in_silence(state, wielder):
        return
    if item.on_hit and state.enchantments[item_id].charges != 0 and is_subject(state, item.on_hit, victim):
        spend_charge(play, item_id)
        affect(play, PowerUse(wielder, item.on_hit, wielder.level, "item", item.id), victim)


def strike_back(play: Play, monster: Foe, attacker: Member, weapon: Equipment, item_id: str) -> None:
    for special in powers_of(play.state, monster).specials:
        if special.when == "struck" and (special.on != "edged" or is_edged(weapon)):
            affect(play, use_of(play.state, monster, special, item_id), attacker)


def is_edged(weapon: Equipment) -> bool:
    return weapon.kind == "weapon" and "blunt" not in weapon.qualities

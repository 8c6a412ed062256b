"""What a member attacks with: the weapon, its ammunition, and what is left of them afterwards."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.rules.creatures.figures import gear, trait
from delvelog.domain.rules.creatures.sides import in_hand
from delvelog.domain.rules.items.magic_items import stuck, template, use_bar
from delvelog.domain.rules.play import Play, refusal, require
from delvelog.domain.state import Member, State

TORCH = "torch"
FISTS = Equipment("unarmed", "Unarmed", "weapon", 0, damage="1d2", qualities=("melee",))


class Arms(Frozen):
    weapon: Equipment = FISTS
    item_id: str | None = None
    # What each attack uses up: an arrow, a bolt or a flask.
    spends: str | None = None
    # The weapon's and its ammunition's, where they are enchanted.
    magic_ids: tuple[str, ...] = ()
    # It flies back to the hand that threw it.
    returns: bool = False


def arms_from(state: State, member: Member, item_id: str, weapon: Equipment) -> Arms:
    enchantment = state.enchantments.get(item_id)
    if weapon.burn_turns:  # lighting a torch uses it up, so one that is merely wielded is unlit
        return Arms(replace(weapon, harms_as=()), item_id)
    if not enchantment or (enchantment.charges == 0 and template(state, item_id).category == "rod_staff_wand"):
        return Arms(weapon, item_id)
    if feet := enchantment.identified and template(state, item_id).thrown_by.get(member.race):
        weapon = replace(weapon, ranges=(feet // 3, 2 * feet // 3, feet))
    return Arms(weapon, item_id, magic_ids=(item_id,), returns=bool(feet))


def check_arms(state: State, member: Member, weapon_id: str | None, ammunition_id: str | None) -> Arms:
    arms = Arms()
    if weapon_id == TORCH and trait(member, "torch"):
        return Arms(state.catalog.equipment[TORCH])
    if weapon_id:
        wielded = gear(state, weapon_id) if weapon_id in member.inventory.in_slot("wielded") else None
        weapon = require(wielded, "battle.declaration.weapon_not_wielded", item=weapon_id)
        # A refusal would tell what an unidentified weapon is.
        is_known = weapon_id not in state.enchantments or state.enchantments[weapon_id].identified
        if is_known and (bar := use_bar(state, member, weapon_id)):
            raise refusal(bar, item=weapon_id)
        if state.fight.thrown:
            require(in_hand(state, member, weapon_id), "battle.declaration.weapon_thrown", item=weapon_id)
        arms = arms_from(state, member, weapon_id, weapon)
    if "splash" in arms.weapon.qualities:
        return replace(arms, spends=weapon_id)
    if ammunition_id and is_special_ammunition(state, ammunition_id):
        return _load(state, member, arms, ammunition_id)
    if state.ruleset.count_ammunition:
        return _load_ordinary(state, member, arms)
    return arms


def is_special_ammunition(state: State, item_id: str) -> bool:
    """Magic or silver, which is shot only when it is named, and is always counted."""
    if item_id in state.enchantments:
        return True
    item = gear(state, item_id)
    return bool(item and item.kind == "ammunition" and item.harms_as)


def _load(state: State, member: Member, arms: Arms, item_id: str) -> Arms:
    weapon, shot = arms.weapon, gear(state, item_id)
    require(member.inventory.count(item_id), "battle.declaration.item_unusable", item=item_id)
    if item_id in state.enchantments or not shot:
        require(weapon.id in template(state, item_id).shot_from, "battle.declaration.item_unusable", item=item_id)
        return replace(arms, spends=item_id, magic_ids=(*arms.magic_ids, item_id))
    # An adventure's own ammunition does not say what shoots it.
    fits = weapon.id in shot.shot_from if shot.shot_from else weapon.shoots
    require(fits, "battle.declaration.item_unusable", item=item_id)
    return replace(arms, weapon=replace(weapon, harms_as=weapon.harms_as + shot.harms_as), spends=item_id)


def _load_ordinary(state: State, member: Member, arms: Arms) -> Arms:
    """A sling's stones are free, so nothing is listed as shot from it."""
    fitting = [
        each.id for each in state.catalog.equipment.values() if arms.weapon.id in each.shot_from and not each.harms_as
    ]
    if not fitting:
        return arms
    carried = next((each for each in fitting if member.inventory.count(each)), None)
    return replace(arms, spends=require(carried, "battle.declaration.no_ammunition", item=fitting[0]))


def cursed_arms(state: State, member: Member) -> Arms | None:
    """The cursed weapon that the member must use in melee, once it has shown what it is."""
    for item_id in stuck(state, member):
        if (weapon := gear(state, item_id)) and "melee" in weapon.qualities:
            return arms_from(state, member, item_id, weapon)
    return None


def spend(play: Play, member: Member, arms: Arms, *, melee: bool) -> bool:
    """Part with what one attack takes. Says whether the member still had all of it."""
    if arms.item_id and not in_hand(play.state, member, arms.item_id):
        return False
    if arms.spends:
        if not member.inventory.count(arms.spends):
            return False
        play.emit(ev.ItemConsumedEvent(member.id, arms.spends))
    elif arms.item_id and not melee and not arms.weapon.shoots and not arms.returns:
        play.emit(ev.WeaponThrownEvent(member.id, arms.item_id))
    return True

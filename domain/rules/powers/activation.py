"""A magic item going off, in anyone's hands."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.figures import is_flesh
from delvelog.domain.rules.items.magic_items import spend_charge, true_template, try_out
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.powers.potions import drink
from delvelog.domain.rules.powers.resolution import resolve_power
from delvelog.domain.rules.powers.targets import Aim
from delvelog.domain.rules.powers.use import PowerUse
from delvelog.domain.state import Member

_TELLINGS = {"potion": ev.PotionDrunkEvent, "scroll": ev.ScrollReadEvent}


def activate(play: Play, use: PowerUse, aim: Aim, owner: Member, item_id: str) -> None:
    """The user is the item's owner, or a friend who is given its potion to drink."""
    state, user = play.state, use.user
    if not is_flesh(user):
        play.emit(ev.NoEffectEvent(owner.id))  # the friend fell earlier in the round
        return
    item = true_template(state, item_id)
    if item.id != use.subject_id:  # it was taken for something else
        use = replace(use, power=next(iter(item.uses.values()), Power()), subject_id=item.id)
    try_out(play, owner, item_id)
    play.emit(_TELLINGS.get(item.category, ev.DeviceActivatedEvent)(user.id, item_id))
    if item.category in _TELLINGS:
        play.emit(ev.ItemConsumedEvent(owner.id, item_id))
    spend_charge(play, item_id)
    if item.per_target:
        if any(effect.kind == item.id for each in aim.creatures for effect in each.effects):
            play.emit(ev.NoEffectEvent(user.id))
            return
        for creature in aim.creatures:
            attach(play, creature, Effect(item.id), item.wait)
    elif item.wait:
        play.emit(
            ev.ItemEnchantedEvent(item_id, replace(state.enchantments[item_id], ready_at=state.clock + item.wait))
        )
    if item.category == "potion":
        drink(play, use, aim, item_id)
    else:
        resolve_power(play, use, aim)

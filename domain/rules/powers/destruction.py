"""Gear that rusts away, or is destroyed with its bearer."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.goods import Goods, Lot
from delvelog.domain.content.terms import SaveCategory
from delvelog.domain.rules.creatures.figures import gear, plus, save_needed
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.powers.use import PowerUse
from delvelog.domain.state import Foe, Member

NOT_METAL = frozenset({"leather", "club", "staff", "torch", "sling", "long_bow", "short_bow"})


def corrode(play: Play, use: PowerUse, victim: Member | Foe) -> None:
    """Eats the item that the use names, or else the victim's armour. A magic one loses a plus instead."""
    state = play.state
    if not isinstance(victim, Member):
        return
    for item_id in use.words or (*victim.inventory.in_slot("armour"), *victim.inventory.in_slot("shield")):
        item = gear(state, item_id)
        if not item or not victim.inventory.count(item_id) or ("metal" in use.power.names and item.id in NOT_METAL):
            continue
        enchantment = state.enchantments.get(item_id)
        if enchantment and (pluses := plus(state, item_id)) > 0:
            if play.die("effects", 10) > pluses:
                play.emit(ev.ItemEnchantedEvent(item_id, replace(enchantment, tarnish=enchantment.tarnish + 1)))
                play.emit(ev.ItemTarnishedEvent(victim.id, item_id))
        else:
            if item_id in victim.inventory.pack and victim.id in state.party:  # or a spare would go in its place
                play.emit(ev.ItemUnequippedEvent(victim.id, item_id))
            play.emit(ev.ItemsLostEvent(victim.id, Goods((Lot(item_id),)), "destroyed"))
        return


def destroy_gear(play: Play, save: SaveCategory, victim: Member) -> None:
    """Of one killed by a blast. Coins and gems survive, and each magic item may save."""
    state = play.state

    def survives(item_id: str) -> bool:
        if item_id not in state.enchantments or not state.ruleset.magic_item_death_save:
            return False
        return play.die("save", 20) + plus(state, item_id) >= save_needed(state, victim, save)

    if lost := tuple(lot for lot in victim.inventory.everything().items if not survives(lot.item_id)):
        play.emit(ev.ItemsLostEvent(victim.id, Goods(lost), "destroyed"))

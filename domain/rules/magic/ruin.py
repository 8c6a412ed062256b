"""Losses that no healing mends: levels drained, and gear destroyed."""

from collections import Counter

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.catalog.spells import spells
from delvelog.domain.goods import Goods, Lot
from delvelog.domain.rules.creatures import class_of, gear, half_dice, plus, rank_of, save_needed
from delvelog.domain.rules.effects import attach
from delvelog.domain.rules.experience import level_hit_points
from delvelog.domain.rules.harm import kill
from delvelog.domain.rules.magic.use import Use
from delvelog.domain.rules.play import Play
from delvelog.domain.sheets import Effect
from delvelog.domain.state import Foe, Member

NOT_METAL = frozenset({"leather", "club", "staff", "torch", "sling", "long_bow", "short_bow"})


def drain(play: Play, use: Use, victim: Member | Foe) -> None:
    lost = play.roll("effects", use.power.dice or "1")
    if lost >= half_dice(play.state, victim) // 2:
        kill(play, victim, "energy_drain")
        return
    if isinstance(victim, Foe):
        hp = min(play.roll("effects", f"{lost}d8"), victim.max_hp - 1)
        play.emit(ev.LevelDrainedEvent(victim.id, lost, hp, None, None))
        attach(play, victim, Effect("drained", traits={"hit_dice": -lost, "attack": -lost}))
    else:
        kind, level = class_of(victim), victim.level - lost
        gone = range(victim.level, level, -1)
        hp = sum(level_hit_points(play, "effects", kind, each, victim.scores["con"]) for each in gone)
        hp, xp = min(hp, victim.max_hp - 1), kind.ranks[level - 1].xp
        if "halfway" in use.power.names:
            xp = (xp + kind.ranks[level].xp) // 2
        play.emit(ev.LevelDrainedEvent(victim.id, lost, hp, level, xp))
        _forget_the_excess(play, victim)
    play.emit(ev.HitPointsEvent(victim.id, max(1, victim.current_hp - hp), victim.max_hp - hp))


def _forget_the_excess(play: Play, caster: Member) -> None:
    room = Counter(dict(enumerate(rank_of(caster).spells, 1)))
    for copy in caster.memorized_spells:
        level = spells()[copy.spell_id].level
        room[level] -= 1
        if room[level] < 0:
            play.emit(ev.SpellForgottenEvent(caster.id, copy.spell_id, copy.reversed))


def corrode(play: Play, use: Use, victim: Member | Foe) -> None:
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


def destroy_gear(play: Play, use: Use, victim: Member) -> None:
    """Of one killed by a blast. Coins and gems survive, and each magic item may save."""
    state = play.state

    def survives(item_id: str) -> bool:
        if item_id not in state.enchantments or not state.ruleset.magic_item_death_save:
            return False
        return play.die("save", 20) + plus(state, item_id) >= save_needed(state, victim, use.power.save or "death")

    if lost := tuple(lot for lot in victim.inventory.everything().items if not survives(lot.item_id)):
        play.emit(ev.ItemsLostEvent(victim.id, Goods(lost), "destroyed"))

"""Retelling who may prepare spells, and what is left in magic items."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.character import CarriedItem
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import DAY
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.figures import class_of
from delvelog.domain.rules.items.magic_items import arm_for_battle
from delvelog.importers.saves.retelling import Retelling

# Keys of an item's `state` that come over with the item, or with its effects.
_CARRIED = ("spells", "spell_list", "effect_ids", "drains_remaining", "wishes_remaining")


def retell_magic(telling: Retelling) -> None:
    save, state = telling.save, telling.state
    if sleeps := save.exploration.sleep_count:
        telling.emit(ev.RestedEvent("night"))
        for member in state.party.values():
            if class_of(state, member).magic and save.exploration.last_prepared_sleep.get(member.id, 0) >= sleeps:
                telling.emit(ev.SpellsPreparedEvent(member.id, member.memorized_spells))
    carried = [item for each in save.characters for item, _ in each.inventory.by_slot()]
    for item in (*carried, *(item for pile in save.dungeon_state.piles.values() for item in pile.magic_items)):
        if item.item_id in state.enchantments:
            _retell_item(telling, item)
    if state.mode == "battle":
        arm_for_battle(telling)


def _retell_item(telling: Retelling, item: CarriedItem) -> None:
    state = telling.state
    enchantment = state.enchantments[item.item_id]
    kind = state.catalog.magic_items[enchantment.template_id]
    if kind.charges and enchantment.charges is None:
        # osrlib leaves these items to the referee, and so never counted their charges.
        charges = telling.roll("treasure", kind.charges)
        telling.emit(ev.ItemEnchantedEvent(item.item_id, replace(enchantment, charges=charges)))
    if item.sentience:
        telling.leave("the minds of sentient swords, which the referee must play", item.item_id)
    for key, day in item.state.items():
        if kind.per_target and key.startswith("healed:"):
            if day == state.clock // DAY and (healed := state.party.get(key.removeprefix("healed:"))):
                attach(telling, healed, Effect(kind.id), DAY - state.clock % DAY)
        elif key not in _CARRIED:
            telling.leave("notes kept on magic items", f"{key} of {item.item_id}")

"""The magic that monsters and NPC adventurers bring to an encounter."""

from collections.abc import Iterator, Sequence

from delvelog.domain import events as ev
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.goods import Equipped, Goods, Inventory, slot_for
from delvelog.domain.content.rows.classes import Tradition
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.creatures.effects import attach
from delvelog.domain.rules.creatures.figures import class_of, gear, powers_of, rank_of
from delvelog.domain.rules.items.hoards import enchant, on_table
from delvelog.domain.rules.items.magic_items import may_use, update_worn_effects, use_bar
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member, State

ITEM_TABLES = ("armour", "misc", "potion", "ring", "rod_staff_wand", "scroll", "sword", "weapon")
# An effect with one of these is worth a round of a fight.
_MARTIAL = frozenset({"attack", "ac", "haste", "image", "shield", "ward", "striking", "double_damage", "missile_proof"})


def is_martial(power: Power) -> bool:
    """Whether the monsters' side knows what to do with it."""
    if power.hostile:
        return power.does in ("harm", "kill", "lay") and not power.only[1:] and "animal" not in power.only
    return power.does == "heal" or (power.lasting is not None and not _MARTIAL.isdisjoint(power.lasting.traits))


def innate_effects(state: State, monster: Foe) -> Iterator[Effect]:
    """The standing effects of its kind."""
    traits = powers_of(state, monster).traits
    if first := traits.get("first_attack"):
        yield Effect("poised", traits={"attack": first, "until_attack": 1})
    if first := traits.get("first_initiative"):
        second = traits.get("second_initiative", 0)
        yield Effect("poised", traits={"initiative": first, "second_initiative": second, "until_attack": 1})
    if rounds := traits.get("hidden_rounds"):
        yield Effect("hidden", "invisible", {"hidden_rounds": rounds})
    if traits:
        heals = traits.get("regenerates", 0)
        yield Effect("nature", traits=traits | {"innate": 1}, every=int(heals > 0), heals=heals)


def give_innate_effects(play: Play, monster: Foe) -> None:
    for effect in innate_effects(play.state, monster):
        attach(play, monster, effect)


def innate_spells(play: Play, monster: Foe) -> tuple[MemorizedSpell, ...]:
    powers = powers_of(play.state, monster)
    casts = powers.spells and (powers.spells_percent == 100 or play.die("magic", 100) <= powers.spells_percent)
    return _chosen_spells(play, "arcane", powers.spells) if casts else ()


def give_monster_magic(play: Play, monster: Foe) -> None:
    give_innate_effects(play, monster)
    if spells := innate_spells(play, monster):
        play.emit(ev.SpellsKnownEvent(monster.id, spells))


def give_adventurer_magic(play: Play, npc: Member) -> None:
    if tradition := class_of(play.state, npc).magic:
        memorize(play, npc, tradition, rank_of(play.state, npc).spells)
    update_worn_effects(play, npc)


def memorize(play: Play, caster: Member | Foe, tradition: Tradition, slots: Sequence[int]) -> None:
    if spells := _chosen_spells(play, tradition, slots):
        play.emit(ev.SpellsKnownEvent(caster.id, spells))


def _chosen_spells(play: Play, tradition: Tradition, slots: Sequence[int]) -> tuple[MemorizedSpell, ...]:
    prepared = []
    for level, count in enumerate(slots, 1):
        choice = [
            MemorizedSpell(spell_id)
            for spell_id in play.state.catalog.spell_list(tradition, level)
            if any(map(is_martial, play.state.catalog.spells[spell_id].modes.values()))
        ] or [MemorizedSpell(spell_id) for spell_id in play.state.catalog.spell_list(tradition, level)]
        prepared += [play.pick("magic", choice) for _ in range(count)]
    return tuple(prepared)


def with_magic_items(play: Play, npc: Member) -> Inventory:
    """An expert's kit: a chance of 5% a level on each table, less whatever the class cannot use."""
    inventory = npc.inventory
    for table in ITEM_TABLES:
        for template_id in on_table(play, table) if play.die("treasure", 100) <= 5 * npc.level else ():
            item = play.state.catalog.magic_items[template_id]
            if not may_use(play.state, npc, item):
                continue
            lot = enchant(play, template_id)
            base = gear(play.state, lot.item_id)
            if item.category != "rod_staff_wand" and use_bar(play.state, npc, lot.item_id):
                continue
            slot = slot_for(base, item) if item.bonus > 0 or (item.worn and not item.cursed) else None
            if slot and not (base and "two_handed" in base.qualities):
                kept = tuple(each for each in inventory.equipped if each.slot != slot or slot in ("wielded", "ring"))
                inventory = Inventory(inventory.pack, (Equipped(lot.item_id, 1, slot), *kept))
            else:
                inventory = inventory.plus(Goods((lot,)))
    return inventory

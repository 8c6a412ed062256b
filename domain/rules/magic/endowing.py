"""The magic that monsters and NPC adventurers bring to an encounter."""

from collections.abc import Sequence

from delvelog.domain import events as ev
from delvelog.domain.catalog.classes import Tradition
from delvelog.domain.catalog.magic_items import magic_items
from delvelog.domain.catalog.powers import Power
from delvelog.domain.catalog.spells import spell_list, spells
from delvelog.domain.character import MemorizedSpell
from delvelog.domain.goods import Equipped, Goods, Inventory
from delvelog.domain.rules import tables
from delvelog.domain.rules.creatures import class_of, gear, gifts, rank_of, slot_for
from delvelog.domain.rules.effects import attach
from delvelog.domain.rules.hoards import enchant, on_table
from delvelog.domain.rules.magic.enchantments import attune, may_use
from delvelog.domain.rules.play import Play
from delvelog.domain.sheets import Effect
from delvelog.domain.state import Foe, Member

ITEM_TABLES = ("armour", "misc", "potion", "ring", "rod_staff_wand", "scroll", "sword", "weapon")
# An effect with one of these is worth a round of a fight.
_MARTIAL = frozenset({"attack", "ac", "haste", "image", "shield", "ward", "striking", "double_damage", "missile_proof"})


def is_martial(power: Power) -> bool:
    """Whether the monsters' side knows what to do with it."""
    if power.hostile:
        return power.does in ("harm", "kill", "lay") and not power.only[1:] and "animal" not in power.only
    return power.does == "heal" or (power.lasting is not None and not _MARTIAL.isdisjoint(power.lasting.traits))


def awaken(play: Play, monster: Foe) -> None:
    """Give a monster the standing effects of its kind."""
    traits = gifts(play.state, monster).traits
    if first := traits.get("first_attack"):
        attach(play, monster, Effect("poised", traits={"attack": first, "until_attack": 1}))
    if traits:
        heals = traits.get("regenerates", 0)
        attach(play, monster, Effect("nature", traits=traits | {"innate": 1}, every=int(heals > 0), heals=heals))


def endow_monster(play: Play, monster: Foe) -> None:
    gifted = gifts(play.state, monster)
    awaken(play, monster)
    if gifted.spells and (gifted.spells_percent == 100 or play.die("magic", 100) <= gifted.spells_percent):
        _memorize(play, monster, "arcane", gifted.spells)


def endow_adventurer(play: Play, npc: Member) -> None:
    if tradition := class_of(npc).magic:
        _memorize(play, npc, tradition, rank_of(npc).spells)
    attune(play, npc)


def _memorize(play: Play, caster: Member | Foe, tradition: Tradition, slots: Sequence[int]) -> None:
    prepared = []
    for level, count in enumerate(slots, 1):
        choice = [
            MemorizedSpell(spell_id)
            for spell_id in spell_list(tradition, level)
            if any(map(is_martial, spells()[spell_id].modes.values()))
        ] or [MemorizedSpell(spell_id) for spell_id in spell_list(tradition, level)]
        prepared += [play.pick("magic", choice) for _ in range(count)]
    if prepared:
        play.emit(ev.SpellsKnownEvent(caster.id, tuple(prepared)))


def with_magic_items(play: Play, npc: Member) -> Inventory:
    """An expert's kit: a chance of 5% a level on each table, less whatever the class cannot use."""
    inventory = npc.inventory
    for table in ITEM_TABLES:
        for template_id in on_table(play, table) if play.die("treasure", 100) <= 5 * npc.level else ():
            item = magic_items()[template_id]
            if not may_use(npc, item):
                continue
            lot = enchant(play, template_id)
            base = gear(play.state, lot.item_id)
            if base and item.category != "rod_staff_wand" and tables.class_bar(class_of(npc), base):
                continue
            slot = slot_for(base, item) if item.bonus > 0 or (item.worn and not item.cursed) else None
            if slot and not (base and "two_handed" in base.qualities):
                kept = tuple(each for each in inventory.equipped if each.slot != slot or slot in ("wielded", "ring"))
                inventory = Inventory(inventory.pack, (Equipped(lot.item_id, 1, slot), *kept))
            else:
                inventory = inventory.plus(Goods((lot,)))
    return inventory

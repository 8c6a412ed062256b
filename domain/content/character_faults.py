"""Checking a character against the catalog."""

from collections.abc import Iterator

from delvelog.domain.content.catalog import Catalog
from delvelog.domain.content.character import Belongings, CarriedItem, Character
from delvelog.domain.content.faults import Faults
from delvelog.domain.content.goods import Slot, slot_for
from delvelog.domain.content.homebrew import laid_over
from delvelog.domain.content.homebrew_faults import HomebrewFaults
from delvelog.domain.content.rows.powers import Lasting
from delvelog.domain.content.template_faults import row_faults
from delvelog.domain.content.templates import ItemTemplate


def instance_ids(character: Character) -> Iterator[str]:
    for belongings in (character.inventory, character.banked):
        yield from (valuable.instance_id for valuable in belongings.valuables)
        yield from (item.item_id for item, _ in belongings.by_slot() if item.template is None)


def character_faults(character: Character, path: str, catalog: Catalog) -> Faults:
    faults = Faults()
    if character.homebrew:
        if unsound := row_faults(character.homebrew, f"{path}.homebrew", catalog.core, brought=True):
            return unsound
        catalog = laid_over(catalog, character.homebrew)
    faults.unless_known(character.class_id, catalog.classes, f"{path}.class_id", "class")
    if kind := catalog.classes.get(character.class_id):
        faults.unless_level(character.level, kind, f"{path}.level")
    for spell_id in (*character.spell_book, *(each.spell_id for each in character.memorized_spells)):
        faults.unless_known(spell_id, catalog.spells, path, "spell")
    if character.effects:
        faults += _effect_faults(character.effects, f"{path}.effects", catalog)
    faults += _belongings_faults(character.inventory, f"{path}.inventory", catalog)
    faults += _belongings_faults(character.banked, f"{path}.banked", catalog)
    faults.unless(
        not any(slot for _, slot in character.banked.by_slot()), f"{path}.banked", "nothing in a bank is worn"
    )
    return faults


def _effect_faults(effects: tuple[Lasting, ...], place: str, catalog: Catalog) -> Faults:
    faults = HomebrewFaults(catalog, place)
    for index, each in enumerate(effects):
        faults.lasting(each, f"{place}[{index}]")
        endless = not (each.lasts or each.per_level or each.fatal or each.bound) and each.copies == "1"
        faults.unless(endless, f"{place}[{index}]", "a character brings only single effects that have no end")
    return faults


def _belongings_faults(belongings: Belongings, place: str, catalog: Catalog) -> Faults:
    faults = Faults()
    for item, _ in belongings.by_slot():
        if isinstance(item.template, ItemTemplate):
            faults.unless_item(item.template, place)
        elif item.template:
            faults.unless_known(item.template, catalog.equipment, place, "item")
        else:
            faults.unless_known(str(item.template_id), catalog.magic_items, place, "magic item")
            faults.unless(item.base_item_id in (None, *catalog.equipment), place, "`base_item_id` names no item")
            faults.unless(item.item_id not in catalog.equipment, place, f"{item.item_id!r} is already in use")
    for item, slot in () if faults else belongings.by_slot():
        faults.unless(slot in (None, "wielded", _slot_of(item, catalog)), place, f"{item.item_id!r} is no {slot}")
    return faults


def _slot_of(item: CarriedItem, catalog: Catalog) -> Slot | None:
    if item.template:
        return slot_for(catalog.equipment[item.template] if isinstance(item.template, str) else item.template.as_row())
    magic = catalog.magic_items[str(item.template_id)]
    return slot_for(catalog.equipment.get(item.base_item_id or magic.base or ""), magic)

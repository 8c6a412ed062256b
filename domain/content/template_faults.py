"""Checking all the rows that an adventure or a character brings."""

from delvelog.domain.base.errors import InputError
from delvelog.domain.content.catalog import Catalog
from delvelog.domain.content.faults import Faults
from delvelog.domain.content.homebrew import Homebrew
from delvelog.domain.content.homebrew_faults import HomebrewFaults
from delvelog.domain.content.monster_abilities import misspellings, powers_from_abilities
from delvelog.domain.content.templates import MonsterTemplate


def row_faults(rows: Homebrew, root: str, base: Catalog, *, brought: bool = False) -> Faults:
    faults = Faults()
    items = [(f"{root}.items[{index}]", item) for index, item in enumerate(rows.items)]
    faults.unless_unique(((f"{path}.id", item.id) for path, item in items), [*base.equipment, *base.magic_items])
    for path, item in items:
        faults.unless_item(item, path)
        if item.base:
            faults.unless_known(item.base, base.equipment, f"{path}.base", "built-in item")
    monsters = [(f"{root}.monsters[{index}]", monster) for index, monster in enumerate(rows.monsters)]
    faults.unless_unique(((f"{path}.id", monster.id) for path, monster in monsters), base.monsters)
    for path, monster in monsters:
        faults += _monster_faults(monster, path)
        if monster.base:
            faults.unless_known(monster.base, base.monsters, f"{path}.base", "built-in monster")
    # Without the monsters' powers, which can't be built until they are known to be sound.
    catalog = base.with_rows(
        classes=rows.classes,
        equipment=(each.as_row() for each in rows.items),
        magic_items=rows.magic_items,
        spells=rows.spells,
        monsters=(each.as_row() for each in rows.monsters),
    )
    for path, monster in monsters:
        if monster.appears_as and not brought:
            faults.unless_known(monster.appears_as, catalog.monsters, f"{path}.appears_as", "monster")
    faults += HomebrewFaults(catalog, root, rows.classes, rows.spells, rows.magic_items, brought=brought)
    return faults


def _monster_faults(monster: MonsterTemplate, path: str) -> Faults:
    faults = Faults()
    for letter in monster.treasure.letters + monster.treasure.parenthetical:
        faults.unless_treasure_type(letter, f"{path}.treasure")
    faults += misspellings(monster, path)
    try:
        powers_from_abilities(monster)
    except InputError as error:
        faults.unless(False, f"{path}.abilities", str(error))
    for number, routine in enumerate(monster.attacks):
        for index, attack in enumerate(routine.attacks):
            faults.unless_dice(attack.damage, f"{path}.attacks[{number}].attacks[{index}].damage")
    return faults

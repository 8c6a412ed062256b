"""Rows that are not the SRD's, away from the adventure that defined them."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from msgspec.structs import replace

from delvelog.domain.base.values import Frozen, Terse
from delvelog.domain.content.catalog import Catalog
from delvelog.domain.content.monster_abilities import powers_from_abilities
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.monsters import Monster
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.content.templates import ItemTemplate, MonsterTemplate

# Each kind has its own ids. Ordinary and magic items share theirs.
RowKind = Literal["item", "class", "spell", "monster"]
HomebrewRow = ItemTemplate | MagicItem | CharacterClass | Spell | MonsterTemplate

KINDS: dict[type, RowKind] = {
    ItemTemplate: "item",
    MagicItem: "item",
    CharacterClass: "class",
    Spell: "spell",
    MonsterTemplate: "monster",
}


class Homebrew(Terse):
    items: tuple[ItemTemplate, ...] = ()
    magic_items: tuple[MagicItem, ...] = ()
    classes: tuple[CharacterClass, ...] = ()
    spells: tuple[Spell, ...] = ()
    monsters: tuple[MonsterTemplate, ...] = ()


NO_HOMEBREW = Homebrew()


class Origin(Frozen):
    """Where a row was defined, and its id there."""

    adventure_id: str
    id: str


class Guest(Frozen):
    """A row of another adventure, by the id that it has in the one in play."""

    kind: RowKind
    id: str
    origin: Origin


class Rename(Frozen):
    kind: RowKind
    old_id: str
    new_id: str


def rows_in(*holders: object) -> Iterator[HomebrewRow]:
    """Of a `Homebrew`, or of an adventure, which has the same fields."""
    return (row for holder in holders for name in Homebrew.__struct_fields__ for row in getattr(holder, name))


def by_id(rows: Iterable[HomebrewRow]) -> dict[tuple[RowKind, str], HomebrewRow]:
    return {(KINDS[type(row)], row.id): row for row in rows}


def homebrew_of(rows: Iterable[HomebrewRow]) -> Homebrew:
    """A later row replaces an earlier one that has its id."""
    sorted_rows: dict[type, list[Any]] = {kind: [] for kind in KINDS}
    for row in by_id(rows).values():
        sorted_rows[type(row)].append(row)
    return Homebrew(*map(tuple, sorted_rows.values()))


def laid_over(catalog: Catalog, rows: Homebrew) -> Catalog:
    return catalog.with_rows(
        classes=rows.classes,
        equipment=(each.as_row() for each in rows.items),
        magic_items=rows.magic_items,
        spells=rows.spells,
        monsters=_monster_rows(catalog, rows.monsters),
        monster_powers=map(powers_from_abilities, rows.monsters),
    )


def _monster_rows(catalog: Catalog, templates: tuple[MonsterTemplate, ...]) -> Iterator[Monster]:
    """One in disguise has the name and the looks of what it passes for."""
    own = {each.id: each.as_row() for each in templates}
    for template in templates:
        row, guise = (
            own[template.id],
            own.get(template.appears_as or "") or catalog.monsters.get(template.appears_as or ""),
        )
        yield replace(row, name=guise.name, looks=guise.looks) if guise else row

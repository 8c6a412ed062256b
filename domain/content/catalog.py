"""The catalog: the rows that a game looks up by id. A game is given one, and an adventure lays its own over it."""

from collections.abc import Iterable, Mapping
from functools import cache

from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.classes import CharacterClass, Tradition
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.content.rows.files import read_rows
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.monster_powers import MonsterPowers
from delvelog.domain.content.rows.monsters import Monster
from delvelog.domain.content.rows.spells import Spell


class Catalog(Frozen):
    classes: Mapping[str, CharacterClass]
    equipment: Mapping[str, Equipment]
    magic_items: Mapping[str, MagicItem]
    spells: Mapping[str, Spell]
    monsters: Mapping[str, Monster]
    # By monster id, for those that have any.
    monster_powers: Mapping[str, MonsterPowers]
    # The catalog that this one's further rows are laid over.
    under: "Catalog | None" = None

    @property
    def core(self) -> "Catalog":
        """Without any author's rows."""
        return self.under or self

    def with_rows(
        self,
        *,
        classes: Iterable[CharacterClass] = (),
        equipment: Iterable[Equipment] = (),
        magic_items: Iterable[MagicItem] = (),
        spells: Iterable[Spell] = (),
        monsters: Iterable[Monster] = (),
        monster_powers: Iterable[MonsterPowers] = (),
    ) -> "Catalog":
        return Catalog(
            classes={**self.classes, **{row.id: row for row in classes}},
            equipment={**self.equipment, **{row.id: row for row in equipment}},
            magic_items={**self.magic_items, **{row.id: row for row in magic_items}},
            spells={**self.spells, **{row.id: row for row in spells}},
            monsters={**self.monsters, **{row.id: row for row in monsters}},
            monster_powers={**self.monster_powers, **{row.id: row for row in monster_powers}},
            under=self.core,
        )

    def is_well_known(self, spell: Spell) -> bool:
        return spell.well_known or spell.id in self.core.spells

    def spell_list(self, tradition: Tradition, level: int) -> list[str]:
        """The spells that a roll can come up with."""
        return [
            spell.id
            for spell in self.spells.values()
            if (spell.level, spell.tradition, spell.spell_list) == (level, tradition, None)
            and self.is_well_known(spell)
        ]

    def least_caster_level(self, spell: Spell) -> int:
        """The level at which it is cast from a scroll. An author's class has no say in that."""
        levels = (
            level
            for kind in self.core.classes.values()
            if kind.magic == spell.tradition
            for level, rank in enumerate(kind.ranks, 1)
            if len(rank.spells) >= spell.level and rank.spells[spell.level - 1]
        )
        return min(levels, default=2 * spell.level - 1)


@cache
def srd() -> Catalog:
    """The built-in catalog. Rules read `state.catalog` instead, which also has the adventure's rows."""
    return Catalog(
        classes={row.id: row for row in read_rows("classes", CharacterClass)},
        equipment={row.id: row for row in read_rows("equipment", Equipment)},
        magic_items={row.id: row for row in read_rows("magic_items", MagicItem)},
        spells={row.id: row for row in read_rows("spells", Spell)},
        monsters={row.id: row for row in read_rows("monsters", Monster)},
        monster_powers={row.id: row for row in read_rows("monster_powers", MonsterPowers)},
    )

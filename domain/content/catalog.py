"""The catalog: the rows that a game looks up by id. A game is given one, and an adventure lays its own over it."""

from collections.abc import Mapping
from functools import cache

from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.classes import CharacterClass, Tradition
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.monster_powers import MonsterPowers
from delvelog.domain.content.rows.monsters import Monster
from delvelog.domain.content.rows.reading import read_rows
from delvelog.domain.content.rows.spells import Spell


class Catalog(Frozen):
    classes: Mapping[str, CharacterClass]
    equipment: Mapping[str, Equipment]
    magic_items: Mapping[str, MagicItem]
    spells: Mapping[str, Spell]
    monsters: Mapping[str, Monster]
    # By monster id, for those that have any.
    monster_powers: Mapping[str, MonsterPowers]

    def spell_list(self, tradition: Tradition, level: int) -> list[str]:
        return [spell.id for spell in self.spells.values() if spell.level == level and spell.tradition == tradition]

    def least_caster_level(self, spell: Spell) -> int:
        """The level at which it is cast from a scroll."""
        return min(
            level
            for kind in self.classes.values()
            for level, rank in enumerate(kind.ranks, 1)
            if kind.magic == spell.tradition and any(rank.spells[spell.level - 1 : spell.level])
        )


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

"""Spells, each a table of modes."""

from functools import cache

from delvelog.domain.catalog.classes import Tradition, classes
from delvelog.domain.catalog.powers import Power
from delvelog.domain.catalog.rows import read_rows
from delvelog.domain.values import Terse


class Spell(Terse, frozen=True):
    id: str
    name: str
    tradition: Tradition
    level: int
    modes: dict[str, Power]
    reversed_name: str | None = None
    reversed_modes: dict[str, Power] = {}

    def form(self, reverse: bool) -> dict[str, Power]:
        return self.reversed_modes if reverse else self.modes


@cache
def spells() -> dict[str, Spell]:
    return {row.id: row for row in read_rows("spells", Spell)}


@cache
def spell_list(tradition: Tradition, level: int) -> tuple[str, ...]:
    return tuple(spell.id for spell in spells().values() if (spell.tradition, spell.level) == (tradition, level))


def least_caster_level(spell: Spell) -> int:
    """The level at which it is cast from a scroll."""
    return min(
        level
        for kind in classes().values()
        for level, rank in enumerate(kind.ranks, 1)
        if kind.magic == spell.tradition and any(rank.spells[spell.level - 1 : spell.level])
    )

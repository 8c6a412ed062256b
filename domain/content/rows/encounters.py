"""The dungeon encounter tables."""

from functools import cache
from typing import Literal

from delvelog.domain.base.values import Terse
from delvelog.domain.content.rows.files import read_rows


class EncounterRow(Terse, frozen=True):
    count: str
    # With several ids, each monster is any of them, unless `variant_dice` picks one for all, lowest roll first.
    monster_ids: tuple[str, ...] = ()
    variant_dice: str | None = None
    npc_party: Literal["basic", "expert"] | None = None


class _EncounterTable(Terse, frozen=True):
    from_level: int
    rows: tuple[EncounterRow, ...]


@cache
def _tables() -> list[_EncounterTable]:
    return read_rows("encounters", _EncounterTable)


def encounter_table(level: int) -> tuple[EncounterRow, ...]:
    """The twenty rows for a dungeon level."""
    return next(table.rows for table in reversed(_tables()) if table.from_level <= level)

"""Looking rows up in the catalog, for the command line and the MCP server."""

from collections.abc import Mapping
from typing import Protocol

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.content.catalog import Catalog, srd

# Each kind by its name, with the catalog's tables that hold it.
KINDS = {
    "classes": ("classes",),
    "spells": ("spells",),
    "magic_items": ("magic_items",),
    "equipment": ("equipment",),
    "items": ("equipment", "magic_items"),
    "monsters": ("monsters",),
}
_PLURALS = {
    "class": "classes",
    "spell": "spells",
    "magic_item": "magic_items",
    "item": "items",
    "monster": "monsters",
}


class CatalogRow(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...


def rows_of(kind: str, catalog: Catalog | None = None) -> Mapping[str, CatalogRow]:
    """By id. The kind may be singular or plural."""
    name = kind.lower().replace("-", "_")
    tables = KINDS.get(_PLURALS.get(name, name))
    if not tables:
        hint = did_you_mean(kind, KINDS) or f"; they are {', '.join(KINDS)}"
        raise InputError(f"the catalog has no kind {kind[:40]!r}{hint}")
    return {row.id: row for table in tables for row in getattr(catalog or srd(), table).values()}


def look_up(kind: str | None = None, row_id: str | None = None, catalog: Catalog | None = None) -> object:
    """One row; or the id and name of each row of a kind; or how many rows each kind has."""
    if kind is None:
        return {name: len(rows_of(name, catalog)) for name in KINDS}
    if row_id is None:
        return [{"id": row.id, "name": row.name} for row in rows_of(kind, catalog).values()]
    return row_of(kind, row_id, catalog)


def row_of(kind: str, row_id: str, catalog: Catalog | None = None) -> CatalogRow:
    rows = rows_of(kind, catalog)
    if row_id in rows:
        return rows[row_id]
    other = next((name for name in KINDS if row_id in rows_of(name, catalog)), None)
    named = next((row.id for row in rows.values() if row.name.lower() == row_id.lower()), row_id)
    family = sorted((each for each in rows if f"_{named.lower()}_" in f"_{each}_"), key=len)
    guess = (
        f"; did you mean one of {', '.join(family[:20])}{', …' * (len(family) > 20)}?"
        if len(family) > 1 and named not in rows
        else ""
    )
    hint = f"; it is among the {other}" if other else guess or did_you_mean(named, rows)
    raise InputError(f"no {kind} row has the id {row_id[:256]!r}{hint}")

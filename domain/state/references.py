"""The places in a state, or in a row, that hold the id of a catalog row. One walk both finds and renames them."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from delvelog.domain.content.character import CarriedItem
from delvelog.domain.content.homebrew import KINDS, HomebrewRow, Origin, Rename, RowKind, by_id, rows_in
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.content.sheets import Enchantment
from delvelog.domain.content.templates import ItemTemplate, MonsterTemplate
from delvelog.domain.state.model import State

T = TypeVar("T")
Key = tuple[RowKind, str]
# Gives the id that is to stand for another.
Renamer = Callable[[RowKind, str], str]

# The fields of the state that travel with the party.
WITH_THE_PARTY = ("party", "waiting", "followers", "baggage")
EVERYWHERE = (*WITH_THE_PARTY, "foes", "levels", "applicants", "guests")

_FIELDS: dict[str, RowKind] = {
    "class_id": "class",
    "template_id": "monster",
    "first_counts": "monster",
    **dict.fromkeys(("spell_id", "spell_ids", "spell_book"), "spell"),
    **dict.fromkeys(("item_id", "item_ids", "magic_item_ids", "base_item_id", "pack"), "item"),
    **dict.fromkeys(("base", "shot_from", "only_weapons", "barred_weapons"), "item"),
}
_IN_AN_ENCHANTMENT: dict[str, RowKind] = {"template_id": "item", "base_item_id": "item", "spells": "spell"}
_NAMED_BY_A_POWER: dict[str, RowKind] = {"summon": "monster", "provide": "item"}
_PLAIN = frozenset({str, int, bool, type(None)})


def renamed(value: T, naming: Renamer) -> T:
    """The value with `naming` applied to each id in it. A row's own id is one of them."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, tuple):
        return tuple([renamed(each, naming) for each in value])  # type: ignore[return-value]
    if isinstance(value, ItemTemplate | MonsterTemplate):
        return replace(value, id=naming(KINDS[type(value)], value.id))
    if isinstance(value, CarriedItem):
        return _carried(value, naming)  # type: ignore[return-value]
    if isinstance(value, Struct):
        kinds = _kinds(type(value), value.does if isinstance(value, Power) else "")
        changes = {
            name: _ids(each, kinds[name], naming) if name in kinds else renamed(each, naming)
            for name, each in asdict(value).items()
            if each and (name in kinds or type(each) not in _PLAIN)
        }
        return replace(value, **changes) if changes else value
    if isinstance(value, dict):
        return {key: renamed(each, naming) for key, each in value.items()}  # type: ignore[return-value]
    return value


def renaming(renames: Iterable[Rename]) -> Renamer:
    """All at once, since two things may swap ids."""
    new_ids = {(each.kind, each.old_id): each.new_id for each in renames}
    return lambda kind, row_id: new_ids.get((kind, row_id), row_id)


def _carried(item: CarriedItem, naming: Renamer) -> CarriedItem:
    named = {name: getattr(item, name) for name in ("template", "template_id", "base_item_id")}
    changes: dict[str, Any] = {name: naming("item", each) for name, each in named.items() if isinstance(each, str)}
    if isinstance(item.template, ItemTemplate):
        changes["template"] = renamed(item.template, naming)
    if isinstance(spells := item.state.get("spells"), tuple):
        changes["state"] = item.state | {"spells": _ids(spells, "spell", naming)}
    return replace(item, **changes)


@cache
def _kinds(holder: type[Struct], does: str) -> dict[str, RowKind]:
    """The fields that hold ids, with the kind of row that each names. Those of a power depend on what it `does`."""
    if issubclass(holder, Power):
        return {"names": _NAMED_BY_A_POWER[does]} if does in _NAMED_BY_A_POWER else {}
    own_id = {"id": KINDS[holder]} if holder in KINDS else {}
    return (_IN_AN_ENCHANTMENT if issubclass(holder, Enchantment) else _FIELDS) | own_id


def _ids(value: Any, kind: RowKind, naming: Renamer) -> Any:
    if isinstance(value, dict):
        merged: dict[str, Any] = {}
        for old_id, amount in value.items():
            new_id = naming(kind, old_id)
            merged[new_id] = merged[new_id] + amount if new_id in merged else amount
        return merged
    if isinstance(value, tuple):
        return tuple([naming(kind, each) for each in value])
    return value and naming(kind, value)


def references(state: State, values: Iterable[object]) -> list[Key]:
    """The ids in these values, and in the enchantments of the magic items among them."""
    found: dict[Key, None] = {}

    def note(kind: RowKind, row_id: str) -> str:
        found[kind, row_id] = None
        if kind == "item" and row_id in state.enchantments:
            renamed(state.enchantments[row_id], note_row)
        return row_id

    def note_row(kind: RowKind, row_id: str) -> str:
        found[kind, row_id] = None
        return row_id

    renamed(tuple(values), note)
    return list(found)


def origin_of(state: State, kind: RowKind, row_id: str) -> Origin:
    """For a row that is not the SRD's."""
    return state.origins.get((kind, row_id)) or Origin(state.adventure_id, row_id)


def homebrew_here(state: State) -> dict[Key, HomebrewRow]:
    """Every row of the adventure in play that is not the SRD's."""
    return by_id((*rows_in(state.world.adventure, state.guests), *state.templates.values()))


def homebrew_needed(state: State, values: Iterable[object]) -> dict[Key, HomebrewRow]:
    """The rows that these values refer to, and those that the rows need in turn. A spell list goes whole."""
    here, found = homebrew_here(state), dict[Key, HomebrewRow]()
    while new := {key: here[key] for key in references(state, values) if key in here and key not in found}:
        found |= new
        lists = {getattr(row, "spell_list", None) for row in new.values()} - {None}
        values = [*new.values(), *(row for row in here.values() if getattr(row, "spell_list", None) in lists)]
    return found

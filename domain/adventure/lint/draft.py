"""An adventure under review, with what several checks need to know of it."""

from collections import defaultdict
from functools import cached_property
from types import UnionType
from typing import Any, TypeVar, overload

from jsonpointer import escape
from msgspec import Struct
from msgspec.structs import astuple

from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Boundary
from delvelog.domain.adventure.outline import Outline, candidates_of, destination, given_by, traps_of
from delvelog.domain.adventure.routes import IN_TOWN, MapLink, Routes, Spot, landing, links_from
from delvelog.domain.base.values import Frozen

T = TypeVar("T")
_HOLDERS = (Struct, tuple, dict)


class Flaw(Frozen):
    # A JSON Pointer into the adventure.
    where: str
    message: str
    # What a misspelt name was probably meant to be.
    nearest: str | None = None


class Draft:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.world, self.adventure = outline, outline.world, outline.world.adventure

    @overload
    def each(self, kind: type[T]) -> list[tuple[str, T]]: ...
    @overload
    def each(self, kind: UnionType) -> list[tuple[str, Any]]: ...
    def each(self, kind: Any) -> list[tuple[str, Any]]:
        """Every part of that kind, with its pointer."""
        return [each for struct, parts in self._parts.items() if issubclass(struct, kind) for each in parts]

    @cached_property
    def _parts(self) -> dict[type, list[tuple[str, Struct]]]:
        """Every struct of the town, the dungeons and the story, by its class."""
        found: defaultdict[type, list[tuple[str, Struct]]] = defaultdict(list)
        parts: list[tuple[str, Any]] = [
            (f"/{name}", getattr(self.adventure, name)) for name in ("town", "dungeons", "triggers", "quests")
        ]
        for where, part in parts:
            if isinstance(part, Struct):
                found[type(part)].append((where, part))
                fields = zip(part.__struct_fields__, astuple(part), strict=True)
                parts += [(f"{where}/{name}", each) for name, each in fields if each and isinstance(each, _HOLDERS)]
            elif isinstance(part, dict):
                doors = ((name, each.door) for name, each in part.items() if isinstance(each, Boundary) and each.door)
                parts += [(f"{where}/{escape(name)}/door", door) for name, door in doors]
            elif part and isinstance(part[0], Struct):
                parts += [(f"{where}/{index}", each) for index, each in enumerate(part)]
        return found

    @cached_property
    def links(self) -> dict[Spot, list[MapLink]]:
        """From each spot in reach, if every gate gives way and all that can move the party does so."""
        traps = [trap for level in self.world.levels.values() for trap in traps_of(level).values()]
        starts = [IN_TOWN, *(landing(each.effect.transition) for each in traps if each.effect.transition)]
        starts += filter(None, map(destination, self.outline.consequences.values()))
        links: dict[Spot, list[MapLink]] = {}
        for spot in Routes(starts, lambda spot: ((link, link.end, 1) for link in links[spot])):
            links[spot] = list(links_from(self.world, spot))
        return links

    @cached_property
    def supplied(self) -> set[str]:
        """The items that the adventure or its town's shop has anywhere."""
        gifts = map(given_by, self.outline.consequences.values())
        items = {each.item_id for each in gifts if isinstance(each, story.ItemAcquired)}
        caches = (each.feature for each in self.outline.fixtures.values() if each.feature.kind == "treasure_cache")
        items.update(item_id for each in caches for item_id in each.holds_ids)
        return items.union(self.in_town, *(each.item_ids or () for each in self.adventure.characters))

    @cached_property
    def in_town(self) -> set[str]:
        """The items of the shop, and of those who can be hired."""
        items = {item_id for each in candidates_of(self.world) for item_id in each.item_ids or ()}
        return items.union(self.world.base_catalog.equipment if self.adventure.town.offers("outfitter") else ())

"""An adventure under review, with what several checks need to know of it."""

from collections import defaultdict
from functools import cache, cached_property
from operator import attrgetter
from types import UnionType
from typing import Any, TypeVar, get_args, overload

from jsonpointer import escape
from msgspec import Struct
from msgspec.structs import fields

from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Boundary
from delvelog.domain.adventure.outline import Outline, candidates_of, destination, given_by, traps_of
from delvelog.domain.adventure.routes import IN_TOWN, MapLink, Spot, landing, links_from, reach
from delvelog.domain.base.values import Frozen

T = TypeVar("T")
_END = attrgetter("end")


class Flaw(Frozen):
    # A JSON Pointer into the adventure.
    where: str
    message: str
    # What a misspelt name was probably meant to be.
    nearest: str | None = None


@cache
def _holding_fields(struct: type[Struct]) -> tuple[str, ...]:
    """Those that may hold a struct. Any other holds only text, numbers or cells."""
    return tuple(each.name for each in fields(struct) if _may_hold_a_struct(each.type))


def _may_hold_a_struct(annotation: object) -> bool:
    is_struct = isinstance(annotation, type) and issubclass(annotation, Struct)
    return is_struct or any(map(_may_hold_a_struct, get_args(annotation)))


class Draft:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.world, self.adventure = outline, outline.world, outline.world.adventure

    @overload
    def each(self, kind: type[T]) -> list[tuple[str, T]]: ...
    @overload
    def each(self, kind: UnionType) -> list[tuple[str, Any]]: ...
    def each(self, kind: Any) -> list[tuple[str, Any]]:
        """Every part of that kind, with its pointer."""
        classes = get_args(kind) or kind  # a tuple is tested several times as fast as a union
        return [each for struct, parts in self._parts.items() if issubclass(struct, classes) for each in parts]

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
                for name in _holding_fields(type(part)):
                    if each := getattr(part, name):
                        parts.append((f"{where}/{name}", each))
            elif isinstance(part, dict):
                doors = ((name, each.door) for name, each in part.items() if isinstance(each, Boundary) and each.door)
                parts += [(f"{where}/{escape(name)}/door", door) for name, door in doors]
            elif isinstance(part, tuple):
                parts += [(f"{where}/{index}", each) for index, each in enumerate(part)]
        return found

    @cached_property
    def links(self) -> dict[Spot, list[MapLink]]:
        """From each spot in reach, if every gate gives way and all that can move the party does so."""
        traps = [trap for level in self.world.levels.values() for trap in traps_of(level).values()]
        starts = [landing(each.effect.transition) for each in traps if each.effect.transition]
        starts += filter(None, map(destination, self.outline.consequences.values()))
        roads, links_of = list(links_from(self.world, IN_TOWN)), self.outline.links_from
        spots = reach([IN_TOWN, *(each.end for each in roads), *starts], lambda spot: map(_END, links_of(spot)))
        return dict(zip(spots, map(links_of, spots), strict=True)) | {IN_TOWN: roads}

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

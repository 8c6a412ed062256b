"""An adventure under review, with what several checks need to know of it."""

from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

from jsonpointer import escape
from msgspec import Struct

from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Adventure, Boundary
from delvelog.domain.adventure.outline import Outline, destination, given_by, traps_of
from delvelog.domain.adventure.routes import IN_TOWN, Routes, Spot, landing, links_from
from delvelog.domain.base.values import Frozen

T = TypeVar("T")


class Flaw(Frozen):
    # A JSON Pointer into the adventure.
    where: str
    message: str
    # What a misspelt name was probably meant to be.
    nearest: str | None = None


class Draft:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.world, self.adventure = outline, outline.world, outline.world.adventure

    def each(self, kind: type[T]) -> Iterator[tuple[str, T]]:
        """Every part of that kind, with its pointer."""
        return ((where, part) for where, part in self.parts if isinstance(part, kind))

    @cached_property
    def parts(self) -> list[tuple[str, Struct]]:
        """Every struct of the document, but for the rows of its own monsters, items, classes and spells."""
        names = ("town", "dungeons", "triggers", "quests")
        return [each for name in names for each in _structs(f"/{name}", getattr(self.adventure, name))]

    @cached_property
    def reachable(self) -> set[Spot]:
        """Every door and gate is taken to give way, and every trap and consequence that moves the party to do so."""
        traps = [trap for level in self.world.levels.values() for trap in traps_of(level).values()]
        starts = [IN_TOWN, *(landing(each.effect.transition) for each in traps if each.effect.transition)]
        starts += filter(None, map(destination, self.outline.consequences.values()))
        return set(Routes(starts, lambda spot: ((link, link.end, 1) for link in links_from(self.world, spot))))

    @cached_property
    def supplied(self) -> set[str]:
        """The items that the adventure or its town's shop has anywhere."""
        gifts = map(given_by, self.outline.consequences.values())
        items = {each.item_id for each in gifts if isinstance(each, story.ItemAcquired)}
        caches = (each.feature for each in self.outline.fixtures.values() if each.feature.kind == "treasure_cache")
        items.update(item_id for each in caches for item_id in each.holds_ids)
        items.update(item_id for each in kits_of(self.adventure) for item_id in each)
        return items.union(self.world.base_catalog.equipment if self.adventure.town.offers("outfitter") else ())


def kits_of(adventure: Adventure) -> Iterator[tuple[str, ...]]:
    """What each companion and each candidate for hire carries."""
    candidates = adventure.town.retainers.candidates if adventure.town.retainers else ()
    return (each.item_ids or () for each in (*adventure.characters, *candidates))


def _structs(where: str, part: object) -> Iterator[tuple[str, Struct]]:
    if isinstance(part, Struct):
        yield where, part
        for name in part.__struct_fields__:
            if (field := getattr(part, name)) and isinstance(field, Struct | tuple | dict):
                yield from _structs(f"{where}/{name}", field)
    elif isinstance(part, dict):
        for name, each in part.items():
            if isinstance(each, Boundary) and each.door:
                yield from _structs(f"{where}/{escape(name)}", each)
    elif isinstance(part, tuple) and part and isinstance(part[0], Struct):
        for index, each in enumerate(part):
            yield from _structs(f"{where}/{index}", each)

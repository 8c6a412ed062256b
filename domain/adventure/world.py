"""An adventure indexed for play. Each index is built when first asked for, so a rebuild pays for none."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import Any, TypeVar, cast

from delvelog.domain.adventure import story
from delvelog.domain.adventure.country import Country
from delvelog.domain.adventure.document import (
    Adventure,
    Area,
    Door,
    Feature,
    Level,
    PlacedValuable,
    PriceItem,
    Town,
    Transition,
)
from delvelog.domain.adventure.story import Pattern, Quest, Trigger
from delvelog.domain.base.grid import Cell, Direction, Edge, LevelKey, edge_at, sides_of
from delvelog.domain.base.values import parts_of
from delvelog.domain.commands import GrantValuable
from delvelog.domain.content.catalog import Catalog, srd
from delvelog.domain.content.homebrew import Homebrew, HomebrewRow, homebrew_of, laid_over, rows_in

T = TypeVar("T")

WIDEST_SQUARE = 50  # cells: room for the largest party


def parse_edge(key: str) -> Edge:
    cell, _, side = key.partition(":")
    x, _, y = cell.partition(",")
    return edge_at((int(x), int(y)), cast(Direction, side))


class Floor:
    """One level's plan."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.open: set[Edge] = set()
        self.doors: dict[Edge, Door] = {}
        for key, boundary in level.edges.items():
            edge = parse_edge(key)
            if not all(map(level.holds, sides_of(edge))):
                continue  # the rim of the map is wall, whatever is written there
            if boundary.door:
                self.doors[edge] = boundary.door
            elif boundary.kind == "open":
                self.open.add(edge)
        self.areas: dict[Cell, Area] = {cell: area for area in reversed(level.areas) for cell in area.cells}
        self.stairs = {each.position: each for each in reversed(level.transitions) if not each.side}
        self.passages: dict[tuple[Cell, Direction], Transition] = {
            (each.position, each.side): each for each in level.transitions if each.side
        }
        self._loose: dict[Cell | None, list[Feature]] = {}
        for feature in level.features:
            self._loose.setdefault(feature.cell, []).append(feature)
        self.feature_ids = {each.id for area in level.areas for each in area.features}
        self.feature_ids.update(each.id for each in level.features)
        self._widest: dict[Cell, int] = {}

    def features_near(self, cell: Cell) -> list[Feature]:
        """Those on this cell, and all of its area's."""
        area = self.areas.get(cell)
        return [*(area.features if area else ()), *self._loose.get(cell, ())]

    def features_at(self, cell: Cell) -> list[Feature]:
        return [feature for feature in self.features_near(cell) if feature.cell in (None, cell)]

    def widest_square(self, cell: Cell) -> int:
        """How many cells across the largest square of unbroken floor that holds this one."""
        if cell not in self._widest:
            size = 1
            while size < WIDEST_SQUARE and self._square_fits(cell, size + 1):
                size += 1
            self._widest[cell] = size
        return self._widest[cell]

    def _square_fits(self, cell: Cell, size: int) -> bool:
        area = self.areas.get(cell)

        def unbroken(left: int, top: int) -> bool:
            return all(
                self.areas.get((x, y)) is area
                and (x == left or (x, y, "west") in self.open)
                and (y == top or (x, y, "north") in self.open)
                for x in range(left, left + size)
                for y in range(top, top + size)
            )

        return any(unbroken(cell[0] - dx, cell[1] - dy) for dx in range(size) for dy in range(size))


class _Floors(dict[LevelKey, Floor]):
    def __init__(self, levels: dict[LevelKey, Level]) -> None:
        self._levels = levels

    def __missing__(self, key: LevelKey) -> Floor:
        floor = self[key] = Floor(self._levels[key])
        return floor


class World:
    def __init__(self, adventure: Adventure, catalog: Catalog | None = None, rulebook: Any = None) -> None:
        """`catalog` stands in for the SRD's, and `rulebook` for the standard one, whose type is in a higher layer."""
        self.adventure, self.rulebook = adventure, rulebook
        self.levels = {(dungeon.id, level.number): level for dungeon in adventure.dungeons for level in dungeon.levels}
        self.floors = _Floors(self.levels)
        self.is_wired = bool(adventure.triggers or adventure.quests)
        self._given = catalog
        self._caches: dict[type, Any] = {}
        # The campaign's other adventures, by id, as far as they have been read.
        self.shelved: Mapping[str, Adventure] = {}
        self._with_guests: tuple[Homebrew, Catalog] | None = None

    def holding(self, adventure: Adventure) -> "World":
        """The world of another adventure of this campaign, or of this one amended."""
        world = World(adventure, self._given, self.rulebook)
        world.shelved = self.shelved
        return world

    def shelving(self, adventure_id: str, adventure: Adventure) -> "World":
        twin = copy(self)
        twin.shelved = {**self.shelved, adventure_id: adventure}
        return twin

    def cache(self, kind: type[T]) -> T:
        """This world's one instance of a cache class, which the module that fills it declares. It is never state."""
        found: T | None = self._caches.get(kind)
        if found is None:
            found = self._caches[kind] = kind()
        return found

    def without_caches(self) -> "World":
        twin = copy(self)
        twin._caches = {}  # noqa: SLF001
        return twin

    def under(self, rulebook: Any) -> "World":
        """This world, played by another rulebook."""
        twin = self.without_caches()
        twin.rulebook = rulebook
        return twin

    @property
    def base_catalog(self) -> Catalog:
        """The one that the game was given, without the adventure's own rows."""
        return self._given or srd()

    @cached_property
    def catalog(self) -> Catalog:
        return laid_over(self.base_catalog, homebrew_of(self.rows))

    @property
    def rows(self) -> tuple[HomebrewRow, ...]:
        """The setting's and the adventure's own."""
        setting = self.adventure.setting
        return (*(setting.monsters if setting else ()), *rows_in(self.adventure))

    @cached_property
    def country(self) -> Country | None:
        """The map, if the adventure is placed on one."""
        setting, placement = self.adventure.setting, self.adventure.placement
        return Country(self.adventure, setting, placement) if setting and placement else None

    @property
    def home_town(self) -> Town:
        return self.country.towns[self.country.placement.town] if self.country else self.adventure.town

    @property
    def towns(self) -> list[Town]:
        return list(self.country.towns.values()) if self.country else [self.adventure.town]

    def catalog_with(self, guests: Homebrew) -> Catalog:
        """With the rows that a party has brought from elsewhere."""
        known = self._with_guests
        if not known or known[0] is not guests:
            known = self._with_guests = guests, laid_over(self.catalog, guests)
        return known[1]

    @cached_property
    def quests(self) -> dict[str, Quest]:
        return {quest.id: quest for quest in self.adventure.quests}

    def watchers(self, patterns: list[Pattern]) -> list[Trigger | Quest]:
        """The triggers and then the quests that wait for any of these, in document order."""
        found = {place: each for pattern in patterns for place, each in self._waiting.get(pattern.subject, ())}
        return [found[place] for place in sorted(found)]

    @cached_property
    def _waiting(self) -> dict[object, list[tuple[int, Trigger | Quest]]]:
        waiting: dict[object, list[tuple[int, Trigger | Quest]]] = {}
        watchers: tuple[Trigger | Quest, ...] = (*self.adventure.triggers, *self.adventure.quests)
        for place, watcher in enumerate(watchers):
            for pattern in watcher.patterns:
                waiting.setdefault(pattern.subject, []).append((place, watcher))
        return waiting

    @cached_property
    def timers(self) -> tuple[story.DawnDusk | story.TimeElapsed, ...]:
        """The moments that anything waits for. Under the open sky, those include dawn and dusk."""
        timers = [each for each in self._waiting if isinstance(each, story.DawnDusk | story.TimeElapsed)]
        has_sky = self.country or any(level.light == "open_sky" for level in self.levels.values())
        if has_sky and len(self.adventure.daylight) < 24:
            timers += [story.DawnDusk("dawn"), story.DawnDusk("dusk")]
        return tuple(dict.fromkeys(timers))

    @cached_property
    def watches_meetings(self) -> bool:
        return any(isinstance(each, story.EncounterPattern) for each in self._waiting)

    @cached_property
    def items_asked_for(self) -> set[str]:
        """By a condition, a price or a lock."""
        parts = list(parts_of(self.adventure))
        keys = {each.key_item_id for each in parts if isinstance(each, Door) and each.key_item_id}
        return keys | {each.item_id for each in parts if isinstance(each, story.HasItem | PriceItem)}

    @cached_property
    def valuable_names(self) -> dict[str, str]:
        """What players call each valuable that has an id."""
        named = (each for each in parts_of(self.adventure) if isinstance(each, PlacedValuable | GrantValuable))
        return {each.id: each.name or each.kind for each in named if each.id}

    @cached_property
    def entrances(self) -> dict[str, tuple[LevelKey, Cell]]:
        """Each dungeon's first way in."""
        return {key[0]: (key, level.entrance) for key, level in reversed(self.levels.items()) if level.entrance}

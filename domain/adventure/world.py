"""An adventure indexed for play. Each index is built when first asked for, so a rebuild pays for none."""

from functools import cached_property
from typing import Any, cast

from delvelog.domain.adventure.document import Adventure, Area, Door, Feature, Level, Transition
from delvelog.domain.adventure.story import FlagSet, Pattern, Quest, Trigger
from delvelog.domain.catalog.equipment import Equipment, equipment
from delvelog.domain.catalog.monster_powers import Gifts, monster_gifts
from delvelog.domain.catalog.monsters import Monster, monsters
from delvelog.domain.gifts import gifts_of
from delvelog.domain.grid import Cell, Direction, Edge, LevelKey, edge_at, sides_of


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

    def features_near(self, cell: Cell) -> list[Feature]:
        """Those on this cell, and all of its area's."""
        area = self.areas.get(cell)
        return [*(area.features if area else ()), *self._loose.get(cell, ())]

    def features_at(self, cell: Cell) -> list[Feature]:
        return [feature for feature in self.features_near(cell) if feature.cell in (None, cell)]


class _Floors(dict[LevelKey, Floor]):
    def __init__(self, levels: dict[LevelKey, Level]) -> None:
        self._levels = levels

    def __missing__(self, key: LevelKey) -> Floor:
        floor = self[key] = Floor(self._levels[key])
        return floor


class World:
    def __init__(self, adventure: Adventure) -> None:
        self.adventure = adventure
        self.levels = {(dungeon.id, level.number): level for dungeon in adventure.dungeons for level in dungeon.levels}
        self.floors = _Floors(self.levels)
        # Results derived from immutable inputs, each kept beside those inputs. Never state.
        self.remembered: dict[object, Any] = {}

    @cached_property
    def equipment(self) -> dict[str, Equipment]:
        return equipment() | {template.id: template.as_row() for template in self.adventure.items}

    @cached_property
    def monsters(self) -> dict[str, Monster]:
        return monsters() | {template.id: template.as_row() for template in self.adventure.monsters}

    @cached_property
    def gifts(self) -> dict[str, Gifts]:
        return monster_gifts() | {template.id: gifts_of(template) for template in self.adventure.monsters}

    @cached_property
    def quests(self) -> dict[str, Quest]:
        return {quest.id: quest for quest in self.adventure.quests}

    def watchers(self, patterns: list[Pattern]) -> list[Trigger | Quest]:
        """The triggers and then the quests that wait for any of these, in document order."""
        found = {place: each for pattern in patterns for place, each in self._waiting.get(pattern, ())}
        return [found[place] for place in sorted(found)]

    @cached_property
    def _waiting(self) -> dict[Pattern, list[tuple[int, Trigger | Quest]]]:
        waiting: dict[Pattern, list[tuple[int, Trigger | Quest]]] = {}
        watchers: tuple[Trigger | Quest, ...] = (*self.adventure.triggers, *self.adventure.quests)
        for place, watcher in enumerate(watchers):
            for pattern in watcher.patterns:
                any_value = FlagSet(pattern.key) if isinstance(pattern, FlagSet) else pattern
                waiting.setdefault(any_value, []).append((place, watcher))
        return waiting

    @cached_property
    def entrances(self) -> dict[str, tuple[LevelKey, Cell]]:
        """Each dungeon's first way in."""
        return {key[0]: (key, level.entrance) for key, level in reversed(self.levels.items()) if level.entrance}

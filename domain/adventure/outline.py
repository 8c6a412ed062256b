"""Where each part of an adventure stands in its document, as a JSON Pointer, and what waits for which event."""

from collections.abc import Iterator

from jsonpointer import escape

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Feature, Level, Trap
from delvelog.domain.adventure.world import World, parse_edge
from delvelog.domain.base.grid import Edge, LevelKey, edge_at
from delvelog.domain.base.values import FlagValue, Frozen

DoorKey = tuple[LevelKey, Edge]


class Watch(Frozen):
    """One thing that waits for an event: a trigger, a quest's activation, or an objective."""

    where: str
    pattern: story.Pattern
    conditions: tuple[story.Requirement, ...]
    owner: story.Trigger | story.Quest
    objective: story.Objective | None = None

    @property
    def consequences(self) -> tuple[story.Consequence, ...]:
        return self.owner.consequences if isinstance(self.owner, story.Trigger) else self.owner.rewards

    @property
    def repeats(self) -> bool:
        return isinstance(self.owner, story.Trigger) and self.owner.repeatable

    @property
    def concludes(self) -> bool:
        return isinstance(self.owner, story.Quest) and self.owner.concludes_adventure

    @property
    def can_be_missed(self) -> bool:
        """Whether its event may come too soon to count."""
        waits = isinstance(self.owner, story.Quest) and self.objective and self.owner.activation
        return bool(self.conditions or waits)


class Outline:
    def __init__(self, world: World) -> None:
        self.world = world
        self.levels: dict[LevelKey, str] = {}
        self.areas: dict[tuple[LevelKey, str], str] = {}
        self.features: dict[tuple[LevelKey, str], str] = {}
        self.doors: dict[DoorKey, str] = {}
        # By the pointer of its door or transition.
        self.gates: dict[str, story.Gate] = {}
        for index, dungeon in enumerate(world.adventure.dungeons):
            for number, level in enumerate(dungeon.levels):
                self._point_into((dungeon.id, level.number), f"/dungeons/{index}/levels/{number}")
        self.watches = list(_watches(world))
        self.consequences = [each for watch in self.watches for each in watch.consequences]

    def _point_into(self, key: LevelKey, where: str) -> None:
        level = self.world.levels[key]
        self.levels[key] = where
        holders = [(where, level.features)]
        for index, area in enumerate(level.areas):
            self.areas[key, area.id] = f"{where}/areas/{index}"
            holders.append((self.areas[key, area.id], area.features))
        for holder, features in holders:
            for index, feature in enumerate(features):
                self.features[key, feature.id] = f"{holder}/features/{index}"
        for name, boundary in level.edges.items():
            if boundary.door:
                door = self.doors[key, parse_edge(name)] = f"{where}/edges/{escape(name)}/door"
                if boundary.door.requires:
                    self.gates[door] = boundary.door.requires
        for index, transition in enumerate(level.transitions):
            if transition.requires:
                self.gates[f"{where}/transitions/{index}"] = transition.requires


def _watches(world: World) -> Iterator[Watch]:
    for index, trigger in enumerate(world.adventure.triggers):
        yield Watch(f"/triggers/{index}", trigger.when, trigger.conditions, trigger)
    for index, quest in enumerate(world.adventure.quests):
        if clause := quest.activation:
            yield Watch(f"/quests/{index}/activation", clause.pattern, clause.conditions, quest)
        for number, goal in enumerate(quest.objectives):
            yield Watch(f"/quests/{index}/objectives/{number}", goal.when.pattern, goal.when.conditions, quest, goal)


def features_of(level: Level) -> list[Feature]:
    return [*level.features, *(each for area in level.areas for each in area.features)]


def traps_of(level: Level) -> dict[str, Trap]:
    """By the name that a game's state has for each."""
    rooms = {f"area:{area.id}": area.trap for area in level.areas if area.trap}
    return rooms | {f"cache:{each.id}": each.trap for each in features_of(level) if each.trap}


def typed(value: FlagValue | None) -> tuple[type, FlagValue | None]:
    """`true` is not `1`, even in a set."""
    return type(value), value


def door_set_by(command: cmd.SetDoorState) -> DoorKey:
    return (command.dungeon_id, command.level_number), edge_at((command.x, command.y), command.direction)

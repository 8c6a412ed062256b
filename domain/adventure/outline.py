"""Where each part of an adventure stands in its document, as a JSON Pointer; what waits for what; and what gives it."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Literal

from jsonpointer import escape
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Candidate, Feature, Level, Price, Trap, Use
from delvelog.domain.adventure.overland import Overland
from delvelog.domain.adventure.routes import IN_TOWN, MapLink, Spot, landing, links_from
from delvelog.domain.adventure.world import World, parse_edge
from delvelog.domain.base.grid import TOWN, Edge, LevelKey, edge_at
from delvelog.domain.base.values import FlagValue, Frozen
from delvelog.domain.content.rows.encounters import encounter_table

DoorKey = tuple[LevelKey, Edge]
# A flag, an item, a monster or the like, by the pattern that tells of its coming; or a keyed group, by its going.
Watched = story.Pattern | story.KeyedGroup
Timer = story.TimeElapsed | story.DawnDusk
FlagWrite = cmd.SetFlag | cmd.IncrementFlag | cmd.RollFlag
Spawn = cmd.SpawnMonsters | cmd.SpawnNpcParty


class Watch(Frozen):
    """One thing that waits for an event."""

    where: str
    role: Literal["trigger", "activation", "objective", "failure"]
    pattern: story.Pattern
    conditions: tuple[story.Requirement, ...]
    owner: story.Trigger | story.Quest
    objective: story.Objective | None = None

    @property
    def consequences(self) -> tuple[story.Consequence, ...]:
        """What it may bring about at once."""
        if isinstance(self.owner, story.Trigger):
            return self.owner.consequences
        return self.owner.rewards if self.objective else ()

    @property
    def source(self) -> str:
        """As a log gives it for what this brings about."""
        return f"{'trigger' if self.role == 'trigger' else 'quest'}:{self.owner.id}"

    @property
    def repeats(self) -> bool:
        return isinstance(self.owner, story.Trigger) and self.owner.repeatable

    @property
    def concludes(self) -> bool:
        return isinstance(self.owner, story.Quest) and self.owner.concludes_adventure

    @property
    def activation(self) -> story.Clause | None:
        """What must come first, if it is an objective or a failure."""
        is_later = isinstance(self.owner, story.Quest) and self.role != "activation"
        return self.owner.activation if isinstance(self.owner, story.Quest) and is_later else None


class Fixture(Frozen):
    """A feature, with the spots from which it can be handled."""

    where: str
    feature: Feature
    spots: tuple[Spot, ...]


class Offer(Frozen):
    """One way to use a feature. A feature that lists no use has one, which is free."""

    where: str
    fixture: Fixture
    use: Use | None

    @property
    def needs(self) -> tuple[story.Requirement, ...]:
        """Its conditions, and the items of its price."""
        shown = self.fixture.feature.shown_when
        if not self.use:
            return shown
        items = (story.HasItem(each.item_id, True) for each in self.price.items for _ in range(each.quantity))
        return (*shown, *self.use.shown_when, *(self.use.requires.needs if self.use.requires else ()), *items)

    @property
    def price(self) -> Price:
        return self.use.price if self.use and self.use.price else Price()

    def happening(self, level: LevelKey) -> story.FeatureUsed:
        return story.FeatureUsed(
            self.fixture.feature.id, self.use.id if self.use else None, *(level if level != TOWN else ())
        )


class Outline:
    def __init__(self, world: World) -> None:
        self.world = world
        self.levels: dict[LevelKey, str] = {}
        self.areas: dict[tuple[LevelKey, str], str] = {}
        self.doors: dict[DoorKey, str] = {}
        # The town's are on the level `TOWN`.
        self.fixtures: dict[tuple[LevelKey, str], Fixture] = {}
        self.offers: dict[tuple[LevelKey, str], list[Offer]] = {}
        # By the pointer of its door or transition.
        self.gates: dict[str, story.Gate] = {}
        for index, feature in enumerate(world.adventure.town.features):
            self._add_fixture(TOWN, Fixture(f"/town/features/{index}", feature, (IN_TOWN,)))
        for index, dungeon in enumerate(world.adventure.dungeons):
            for number, level in enumerate(dungeon.levels):
                self._point_into((dungeon.id, level.number), f"/dungeons/{index}/levels/{number}")
        self.watches = list(_watches(world))
        # By pointer.
        self.consequences = dict(_consequences(world))
        self.overland = Overland(world)
        roads = links_from(world, IN_TOWN)
        self._links = {IN_TOWN: [each for each in roads if each.end[0][0] not in self.overland.cut_off]}

    def links_from(self, spot: Spot) -> list[MapLink]:
        """All but the roads to sites that can't be reached."""
        if (links := self._links.get(spot)) is None:
            links = self._links[spot] = list(links_from(self.world, spot))
        return links

    def _point_into(self, key: LevelKey, where: str) -> None:
        level, floor = self.world.levels[key], self.world.floors[key]
        self.levels[key] = where
        for index, feature in enumerate(level.features):
            spots: tuple[Spot, ...] = ((key, feature.cell),) if feature.cell else ()
            self._add_fixture(key, Fixture(f"{where}/features/{index}", feature, spots))
        for index, area in enumerate(level.areas):
            room = self.areas[key, area.id] = f"{where}/areas/{index}"
            own = tuple([(key, cell) for cell in area.cells if floor.areas[cell] is area])
            for number, feature in enumerate(area.features):
                spots = tuple([each for each in own if each[1] == feature.cell]) if feature.cell else own
                self._add_fixture(key, Fixture(f"{room}/features/{number}", feature, spots))
        for name, boundary in level.edges.items():
            if boundary.door:
                door = self.doors[key, parse_edge(name)] = f"{where}/edges/{escape(name)}/door"
                if boundary.door.requires:
                    self.gates[door] = boundary.door.requires
        for index, transition in enumerate(level.transitions):
            if transition.requires:
                self.gates[f"{where}/transitions/{index}"] = transition.requires

    def _add_fixture(self, key: LevelKey, fixture: Fixture) -> None:
        feature, where = fixture.feature, fixture.where
        self.fixtures[key, feature.id] = fixture
        if feature.kind == "construction_trick":
            offers = []
        elif feature.uses:
            offers = [Offer(f"{where}/uses/{at}", fixture, use) for at, use in enumerate(feature.uses)]
        else:
            offers = [Offer(f"{where}/use" if feature.use else where, fixture, feature.use)]
        self.offers[key, feature.id] = offers

    def leaves(self) -> Iterator[tuple[str, story.Alternative]]:
        """Each plain condition of a gate, a use, a trigger or a quest, with the pointer of that."""
        holders = [(f"{where}/requires", gate.needs) for where, gate in self.gates.items()]
        holders += [(each.where, needs) for offers in self.offers.values() for each in offers if (needs := each.needs)]
        holders += [(each.where, each.conditions) for each in self.watches]
        return ((where, leaf) for where, conditions in holders for leaf in leaves(conditions))

    def presences(self) -> Iterator[story.Requirement]:
        """What a room's monsters need in order to be there."""
        encounters = (area.encounter for level in self.world.levels.values() for area in level.areas)
        return (each.requires for each in encounters if each and each.requires)

    def consequences_of(self, watch: Watch) -> dict[str, story.Consequence]:
        """By pointer."""
        holder = "/{}/{}/".format(*_owner_at(watch.where)) + ("consequences" if watch.role == "trigger" else "rewards")
        return {f"{holder}/{at}": each for at, each in enumerate(watch.consequences)}

    def keeping(self, watches: list[Watch]) -> "Outline":
        """As if the adventure had no triggers and quests but those of these."""
        twin, owners = copy(self), {_owner_at(each.where) for each in watches}
        twin.watches = watches
        twin.consequences = {where: each for where, each in self.consequences.items() if _owner_at(where) in owners}
        return twin

    def where_is(self, link: MapLink) -> str:
        """A door's or a transition's pointer."""
        key, cell = link.start
        if link.transition:
            return f"{self.levels[key]}/transitions/{self.world.levels[key].transitions.index(link.transition)}"
        assert link.side
        return self.doors[key, edge_at(cell, link.side)]


def _owner_at(where: str) -> tuple[str, ...]:
    return tuple(where.split("/")[1:3])


def _watches(world: World) -> Iterator[Watch]:
    for index, trigger in enumerate(world.adventure.triggers):
        yield Watch(f"/triggers/{index}", "trigger", trigger.when, trigger.conditions, trigger)
    for index, quest in enumerate(world.adventure.quests):
        if clause := quest.activation:
            yield Watch(f"/quests/{index}/activation", "activation", clause.pattern, clause.conditions, quest)
        if clause := quest.failure:
            yield Watch(f"/quests/{index}/failure", "failure", clause.pattern, clause.conditions, quest)
        for number, goal in enumerate(quest.objectives):
            where = f"/quests/{index}/objectives/{number}"
            yield Watch(where, "objective", goal.when.pattern, goal.when.conditions, quest, goal)


def _consequences(world: World) -> Iterator[tuple[str, story.Consequence]]:
    for index, trigger in enumerate(world.adventure.triggers):
        yield from ((f"/triggers/{index}/consequences/{at}", each) for at, each in enumerate(trigger.consequences))
    for index, quest in enumerate(world.adventure.quests):
        yield from ((f"/quests/{index}/rewards/{at}", each) for at, each in enumerate(quest.rewards))


def candidates_of(world: World) -> tuple[Candidate, ...]:
    """Those whom the adventure offers for hire."""
    retainers = world.adventure.town.retainers
    return retainers.candidates if retainers else ()


def traps_of(level: Level) -> dict[str, Trap]:
    """By the name that a game's state has for each."""
    rooms = {f"area:{area.id}": area.trap for area in level.areas if area.trap}
    return rooms | {f"cache:{each.id}": each.trap for each in level.all_features if each.trap}


def wanderers_of(level: Level) -> list[str]:
    """The kinds of monster that may wander there."""
    wandering = level.wandering
    rows = [row.entry for row in wandering.table.rows] if wandering.table else encounter_table(level.number)
    return list(dict.fromkeys(each for row in rows for each in row.monster_ids)) if wandering.chance_in_six else []


def typed(value: FlagValue | None) -> tuple[type, FlagValue | None]:
    """`true` is not `1`, even in a set."""
    return type(value), value


def leaves(conditions: Iterable[story.Requirement]) -> Iterator[story.Alternative]:
    """With `any_of` opened out. A leaf is negated if it is its failing that helps."""
    for condition in conditions:
        if isinstance(condition, story.AnyOf):
            yield from (replace(each, negate=each.negate != condition.negate) for each in condition.conditions)
        else:
            yield condition


def subject_of(part: story.Pattern | story.Alternative) -> Watched | None:
    """What it asks about, whatever it asks. None for a condition on nothing that the wiring can change."""
    match part:
        case story.FlagSet() | story.FlagEquals() | story.FlagAtLeast():
            return story.FlagSet(part.key)
        case story.HasItem():
            return story.ItemAcquired(part.item_id)
        case story.MonsterDefeated():
            return story.MonsterDefeated(part.template_id)
        case story.FeatureUsed():
            return story.FeatureUsed(part.feature_id)
        case story.HasMember() | story.MemberJoined() if part.character_ref:
            return story.MemberJoined(part.character_ref)
        case story.KeyedGroup():
            return story.KeyedGroup(part.dungeon_id, part.level_number, part.area_id, "gone")
    if isinstance(part, story.EncounterPattern):
        return story.EncounterStarted(part.template_id)
    return part if isinstance(part, story.Pattern) else None


def given_by(command: story.Consequence) -> Watched | None:
    """The flag, item, companion or monster that a consequence brings."""
    match command:
        case cmd.SetFlag() | cmd.IncrementFlag() | cmd.RollFlag():
            return story.FlagSet(command.key)
        case cmd.GrantItem():
            return story.ItemAcquired(command.item_id)
        case cmd.GrantValuable() if command.id:
            return story.ItemAcquired(command.id)
        case cmd.JoinParty():
            return story.MemberJoined(command.character_ref)
        case cmd.SpawnMonsters():
            return story.MonsterDefeated(command.template_id)
        case cmd.ResolveArea():
            return story.KeyedGroup(command.dungeon_id, command.level_number, command.area_id, "gone")
    return None


def destination(command: story.Consequence) -> Spot | None:
    """Where a consequence puts the party."""
    if isinstance(command, cmd.PlaceParty):
        to = command.location
        return (
            ((to.dungeon_id, to.level_number), to.position)
            if to.dungeon_id and to.level_number and to.position
            else IN_TOWN
        )
    return (
        landing(command.effect.transition)
        if isinstance(command, cmd.ApplyHazard) and command.effect.transition
        else None
    )


def door_set_by(command: cmd.SetDoorState) -> DoorKey:
    return (command.dungeon_id, command.level_number), edge_at((command.x, command.y), command.direction)

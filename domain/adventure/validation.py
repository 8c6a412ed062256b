"""Checking that an adventure's parts fit together. Each fault comes with its place in the document."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Area, Feature, Level, Transition, Trap, WanderingTable
from delvelog.domain.adventure.world import World
from delvelog.domain.base.faults import Fault
from delvelog.domain.base.grid import Cell, LevelKey, edge_at
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.content.faults import Faults
from delvelog.domain.content.homebrew import Homebrew
from delvelog.domain.content.template_faults import row_faults
from delvelog.domain.content.terms import MAX_MONSTERS

T = TypeVar("T")

_EDGE_KEY = re.compile(r"-?\d{1,4},-?\d{1,4}:(north|west)", re.ASCII)


def _each(path: str, parts: Sequence[T]) -> Iterator[tuple[str, T]]:
    return ((f"{path}[{index}]", part) for index, part in enumerate(parts))


class AdventureFaults(Faults):
    def __init__(self, world: World, root: str) -> None:
        self.world = world
        adventure = world.adventure
        base = world.base_catalog
        # Ids alone: the adventure's own rows can't be built until they are known to be sound.
        self.equipment = {*base.equipment, *(each.id for each in adventure.items)}
        self.monsters = {*base.monsters, *(each.id for each in adventure.monsters)}
        self.magic_items = {*base.magic_items, *(each.id for each in adventure.magic_items)}
        self.items = self.equipment | self.magic_items
        self.features: set[str] = set()
        self.tricks: set[str] = set()
        self.areas = {key: {area.id for area in level.areas} for key, level in world.levels.items()}
        self.dungeons = {dungeon.id for dungeon in adventure.dungeons}
        # The levels whose floor plans can't be built, by `id()`.
        self.unmapped: set[int] = set()
        self.extend(
            row_faults(Homebrew(*(getattr(adventure, name) for name in Homebrew.__struct_fields__)), root, base)
        )
        self.unless_unique((f"{path}.id", each.id) for path, each in _each(f"{root}.dungeons", adventure.dungeons))
        for path, dungeon in _each(f"{root}.dungeons", adventure.dungeons):
            levels = list(_each(f"{path}.levels", dungeon.levels))
            self.unless_unique((f"{place}.number", level.number) for place, level in levels)
            self.unless(dungeon.id in world.entrances, path, "no level of this dungeon has an entrance")
            for place, level in levels:
                self._level(level, place)
        for name in adventure.town.travel_turns:
            self.unless_known(name, self.dungeons, f"{root}.town.travel_turns", "dungeon")
        self._story(root)

    def _cell(self, level: Level, cell: Cell | None, path: str) -> None:
        self.unless(cell is None or level.holds(cell), path, f"{cell} is off the level's grid")

    def _place(self, key: LevelKey, cell: Cell | None, path: str) -> Level | None:
        level = self.world.levels.get(key)
        if level:
            self._cell(level, cell, path)
        else:
            meant = None if key[0] in self.dungeons else self._speller.nearest(key[0], self.dungeons, "dungeon")
            self.append(Fault(f"there is no level {key[1]} of a dungeon {key[0]!r}", path, meant))
        return level

    def _level(self, level: Level, path: str) -> None:
        self._cell(level, level.entrance, f"{path}.entrance")
        for key, boundary in level.edges.items():
            if boundary.door or boundary.kind == "door" or not _EDGE_KEY.fullmatch(key):
                place = f"{path}.edges[{key[:40]!r}]"
                if not _EDGE_KEY.fullmatch(key):
                    self.unmapped.add(id(level))
                    self.append(Fault("an edge is named 'x,y:north' or 'x,y:west'", place))
                self.unless(
                    (boundary.kind == "door") == bool(boundary.door), place, "kind 'door' and `door` go together"
                )
                self._gate(boundary.door.requires if boundary.door else None, f"{place}.door.requires")
        areas = list(_each(f"{path}.areas", level.areas))
        self.unless_unique((f"{place}.id", area.id) for place, area in areas)
        features = list(_each(f"{path}.features", level.features))
        for place, feature in features:
            self.unless(feature.cell, place, "a feature outside an area needs a `cell`")
        for place, area in areas:
            self._area(level, area, place)
            features += _each(f"{place}.features", area.features)
        self.unless_unique(((f"{place}.id", feature.id) for place, feature in features), ["pile"])
        for place, feature in features:
            self._feature(level, feature, place)
            (self.tricks if feature.kind == "construction_trick" else self.features).add(feature.id)
        for place, transition in _each(f"{path}.transitions", level.transitions):
            self._cell(level, transition.position, f"{place}.position")
            self.unless((transition.kind == "passage") == bool(transition.side), place, "only a passage has a `side`")
            self._transition(transition, place)
        if level.wandering.table:
            self._table(level.wandering.table, f"{path}.wandering.table.rows")

    def _transition(self, transition: Transition, path: str) -> None:
        self._place((transition.to_dungeon_id, transition.to_level_number), transition.to_position, path)
        self._gate(transition.requires, f"{path}.requires")

    def _count(self, dice: str | None, fixed: int | None, path: str) -> int:
        self.unless((dice is None) != (fixed is None), path, "give either `count_dice` or `count_fixed`")
        return fixed or self.unless_dice(dice, f"{path}.count_dice")

    def _crowd(self, most: int, path: str) -> None:
        self.unless(most <= MAX_MONSTERS, path, "could be more than the limit of 1,000 monsters")

    def _area(self, level: Level, area: Area, path: str) -> None:
        for place, cell in _each(f"{path}.cells", area.cells):
            self._cell(level, cell, place)
        self._trap(area.trap, "room", f"{path}.trap")
        if area.treasure:
            place = f"{path}.treasure"
            self.unless(bool(area.treasure.letters) != area.treasure.unguarded, place, "give `letters` or `unguarded`")
            for letter in area.treasure.letters:
                self.unless_treasure_type(letter, f"{place}.letters")
        most = 0
        for place, line in _each(f"{path}.encounter.monsters", area.encounter.monsters if area.encounter else ()):
            self.unless_known(line.template_id, self.monsters, f"{place}.template_id", "monster")
            most += self._count(line.count_dice, line.count_fixed, place)
        self._crowd(most, f"{path}.encounter")

    def _feature(self, level: Level, feature: Feature, path: str) -> None:
        self._cell(level, feature.cell, f"{path}.cell")
        self._trap(feature.trap, "treasure", f"{path}.trap")
        self.unless(feature.coins.count <= 10**9, f"{path}.coins", "more than the limit of 1,000,000,000 coins")
        for place, item_id in _each(f"{path}.item_ids", feature.item_ids):
            self.unless_known(item_id, self.equipment, place, "item")
        for place, item_id in _each(f"{path}.magic_item_ids", feature.magic_item_ids):
            self.unless_known(item_id, self.magic_items, place, "magic item")

    def _trap(self, trap: Trap | None, kind: str, path: str) -> None:
        if not trap:
            return
        self.unless(trap.kind == kind, f"{path}.kind", f"only a {kind} trap can stand here")
        effect, path = trap.effect, f"{path}.effect"
        self.unless_dice(effect.damage_dice, f"{path}.damage_dice")
        self.unless_dice(effect.condition_duration_dice, f"{path}.condition_duration_dice")
        self.unless(
            self.unless_dice(effect.volley_dice, f"{path}.volley_dice") <= 1_000, path, "a volley of over 1,000"
        )
        self.unless(effect.damage_dice or not effect.volley_dice, path, "a volley needs `damage_dice`")
        self.unless(effect.kills or not effect.poison, f"{path}.poison", "only a trap that `kills` can be poison")
        timed = effect.condition_duration_dice or effect.condition_duration_amount
        self.unless(effect.condition or not timed, path, "a duration needs a `condition`")
        if effect.transition:
            self.unless(not effect.transition.requires, f"{path}.transition", "a trap's way down has no gate")
            self._transition(effect.transition, f"{path}.transition")

    def _table(self, table: WanderingTable, path: str) -> None:
        self.unless(
            [row.roll for row in table.rows] == [*range(1, 21)], path, "the rows are the rolls 1 to 20 in order"
        )
        for place, row in _each(path, table.rows):
            entry = row.entry
            self._crowd(self._count(row.count_dice, row.count_fixed, place), place)
            self.unless(bool(entry.monster_ids) != bool(entry.party_kind), place, "give `monster_ids` or `party_kind`")
            self.unless_dice(entry.variant_dice, f"{place}.entry.variant_dice")
            for name in entry.monster_ids:
                self.unless_known(name, self.monsters, f"{place}.entry.monster_ids", "monster")

    def _gate(self, gate: story.Gate | None, path: str) -> None:
        if gate and isinstance(gate.condition, story.HasItem):
            self.unless_known(gate.condition.item_id, self.items, f"{path}.condition.item_id", "item")

    def _story(self, root: str) -> None:
        triggers = list(_each(f"{root}.triggers", self.world.adventure.triggers))
        self.unless_unique((f"{path}.id", trigger.id) for path, trigger in triggers)
        for path, trigger in triggers:
            self._pattern(trigger.when, f"{path}.when")
            self._conditions(trigger.conditions, f"{path}.conditions")
            self._consequences(trigger.consequences, f"{path}.consequences")
        quests = list(_each(f"{root}.quests", self.world.adventure.quests))
        self.unless_unique((f"{path}.id", quest.id) for path, quest in quests)
        for path, quest in quests:
            self._clause(quest.activation, f"{path}.activation")
            self._consequences(quest.rewards, f"{path}.rewards")
            objectives = list(_each(f"{path}.objectives", quest.objectives))
            self.unless_unique((f"{place}.id", objective.id) for place, objective in objectives)
            for place, objective in objectives:
                self._clause(objective.when, f"{place}.when")
                self._clause(objective.reveal_when, f"{place}.reveal_when")
                self.unless(objective.hidden or not objective.reveal_when, place, "only a hidden objective is revealed")

    def _clause(self, clause: story.Clause | None, path: str) -> None:
        if clause:
            self._pattern(clause.pattern, f"{path}.pattern")
            self._conditions(clause.conditions, f"{path}.conditions")

    def _conditions(self, conditions: Sequence[story.Requirement], path: str) -> None:
        for place, condition in _each(path, conditions):
            if isinstance(condition, story.HasItem):
                self.unless_known(condition.item_id, self.items, f"{place}.item_id", "item")
                self.unless(not condition.consumes, f"{place}.consumes", "only a gate can consume an item")

    def _pattern(self, pattern: story.Pattern, path: str) -> None:
        match pattern:
            case story.AreaEntered(dungeon_id, number, area_id):
                if self._place((dungeon_id, number), None, path):
                    self.unless_known(area_id, self.areas[dungeon_id, number], f"{path}.area_id", "area")
            case story.LevelEntered(dungeon_id, number):
                self._place((dungeon_id, number), None, path)
            case story.DungeonEntered(dungeon_id):
                self.unless_known(dungeon_id, self.dungeons, f"{path}.dungeon_id", "dungeon")
            case story.ItemAcquired(item_id):
                self.unless_known(item_id, self.items, f"{path}.item_id", "item")
            case story.MonsterDefeated(template_id):
                self.unless_known(template_id, self.monsters, f"{path}.template_id", "monster")
            case story.FeatureUsed(feature_id) if feature_id in self.tricks and feature_id not in self.features:
                self.unless(False, f"{path}.feature_id", "a trick of construction can't be used: make it `custom`")
            case story.FeatureUsed(feature_id):
                self.unless_known(feature_id, self.features, f"{path}.feature_id", "feature")

    def _consequences(self, consequences: Sequence[story.Consequence], path: str) -> None:
        for place, command in _each(path, consequences):
            if isinstance(command, story.Personal):
                carrier = isinstance(command, cmd.TakeItem) and command.character_id == story.CARRIER
                selects = carrier or command.character_id in (story.EVERYONE, story.LEADER)
                if not selects:
                    hint = did_you_mean(command.character_id, (story.EVERYONE, story.LEADER))
                    self.unless(
                        False, f"{place}.character_id", f"a document names characters as '@party' or '@first'{hint}"
                    )
            match command:
                case cmd.GrantItem(item_id=item_id) | cmd.TakeItem(item_id=item_id):
                    self.unless_known(item_id, self.items, f"{place}.item_id", "item")
                case cmd.SpawnMonsters(template_id=template_id):
                    self.unless_known(template_id, self.monsters, f"{place}.template_id", "monster")
                case cmd.PlaceParty(cmd.Location(_, str(dungeon_id), int(number), position)):
                    self._place((dungeon_id, number), position, f"{place}.location")
                case cmd.SetDoorState(dungeon_id, number, x, y, direction):
                    level = self._place((dungeon_id, number), None, place)
                    if level and id(level) not in self.unmapped:
                        doors = self.world.floors[dungeon_id, number].doors
                        self.unless(edge_at((x, y), direction) in doors, place, "there is no door there")

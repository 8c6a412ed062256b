"""Checking that what an adventure's conditions, patterns and consequences name is there."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.country import Land
from delvelog.domain.adventure.document import Area, Feature, Level, Town
from delvelog.domain.adventure.world import World
from delvelog.domain.base.faults import Fault
from delvelog.domain.base.grid import Cell, LevelKey, edge_at
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.base.values import parts_of
from delvelog.domain.content.faults import Faults
from delvelog.domain.content.hazards import LastingModifier, Slide, TrapEffect

T = TypeVar("T")

NEEDS_A_SETTING = "this needs a setting, which is a map of the wilderness, and a placement in it"


def placed(path: str, parts: Sequence[T]) -> Iterator[tuple[str, T]]:
    return ((f"{path}[{index}]", part) for index, part in enumerate(parts))


class WiringFaults(Faults):
    def __init__(self, world: World) -> None:
        self.world = world
        adventure, base = world.adventure, world.base_catalog
        # Ids alone: the adventure's own rows can't be built until they are known to be sound.
        self.equipment = {*base.equipment, *(each.id for each in adventure.items)}
        self.monsters = {*base.monsters, *(each.id for each in adventure.monsters)}
        self.monsters.update(each.id for each in (adventure.setting.monsters if adventure.setting else ()))
        self.magic_items = {**base.magic_items, **{each.id: each for each in adventure.magic_items}}
        self.spells = {*base.spells, *(each.id for each in adventure.spells)}
        self.classes = {**base.classes, **{each.id: each for each in adventure.classes}}
        self.companions = {each.id for each in adventure.characters}
        self.dungeons = {dungeon.id for dungeon in adventure.dungeons}
        self.areas = {key: {area.id: area for area in level.areas} for key, level in world.levels.items()}
        self.features = {key: {each.id: each for each in level.all_features} for key, level in world.levels.items()}
        placed_features = (each for features in self.features.values() for each in features.values())
        self.valuables = {valuable.id for each in placed_features for valuable in each.valuables if valuable.id}
        granted = (each for watcher in adventure.triggers for each in watcher.consequences)
        rewards = (each for quest in adventure.quests for each in quest.rewards)
        self.valuables.update(
            each.id for each in (*granted, *rewards) if isinstance(each, cmd.GrantValuable) and each.id
        )
        self.named_valuables: list[tuple[str, str]] = []
        self.goods = self.equipment | self.magic_items.keys()
        self.items = self.goods | self.valuables
        # The levels whose floor plans can't be built, by `id()`.
        self.unmapped: set[int] = set()

    @cached_property
    def _modifiers(self) -> set[str]:
        return {each.id for each in parts_of(self.world.adventure) if isinstance(each, LastingModifier)}

    @cached_property
    def _foes(self) -> set[str]:
        return self.monsters | {f"npc:{each}" for each in self.classes}

    @cached_property
    def _features_by_id(self) -> dict[str, list[Feature]]:
        """Those that a pattern with no dungeon may mean: the town's, or else any level's."""
        found: dict[str, list[Feature]] = {}
        for features in self.features.values():
            for feature in features.values():
                found.setdefault(feature.id, []).append(feature)
        return found | {each.id: [each] for each in self.world.home_town.features}

    def hex(self, land: Land | None, at: str, path: str, *, dry: bool = False) -> None:
        if not land:
            self.unless(False, path, NEEDS_A_SETTING)
        elif land.holds(at):
            self.unless(not dry or land.is_dry(at), path, f"{at} is water")
        else:
            self.unless(False, path, f"{at} is off the map")

    def _town_named(self, town_id: str, path: str) -> Town | None:
        if not (country := self.world.country):
            self.unless(False, path, NEEDS_A_SETTING)
            return None
        self.unless_known(town_id, country.towns, path, "town")
        return country.towns.get(town_id)

    def cell(self, level: Level, cell: Cell | None, path: str) -> None:
        self.unless(cell is None or level.holds(cell), path, f"{cell} is off the level's grid")

    def place(self, key: LevelKey, cell: Cell | None, path: str) -> Level | None:
        level = self.world.levels.get(key)
        if level:
            self.cell(level, cell, path)
        else:
            meant = None if key[0] in self.dungeons else self._speller.nearest(key[0], self.dungeons, "dungeon")
            self.append(Fault(f"there is no level {key[1]} of a dungeon {key[0]!r}", path, meant))
        return level

    def _area_named(self, key: LevelKey, area_id: str, path: str) -> Area | None:
        if not self.place(key, None, path):
            return None
        self.unless_known(area_id, self.areas[key], f"{path}.area_id", "area")
        return self.areas[key].get(area_id)

    def _feature_named(self, key: LevelKey, feature_id: str, path: str) -> Feature | None:
        if not self.place(key, None, path):
            return None
        self.unless_known(feature_id, self.features[key], f"{path}.feature_id", "feature")
        return self.features[key].get(feature_id)

    def _lair_named(self, key: LevelKey, area_id: str, path: str) -> None:
        if area := self._area_named(key, area_id, path):
            self.unless(area.encounter, f"{path}.area_id", "that area has no `encounter`")

    def _trap_named(self, key: LevelKey, area_id: str | None, feature_id: str | None, path: str) -> None:
        self.unless(bool(area_id) != bool(feature_id), path, "give either `area_id` or `feature_id`")
        area = self._area_named(key, area_id, path) if area_id else None
        if holder := area or (self._feature_named(key, feature_id, path) if feature_id else None):
            self.unless(holder.trap, path, "there is no trap there")

    def _companion_named(self, character_ref: str | None, path: str) -> None:
        if character_ref:
            self.unless_known(character_ref, self.companions, f"{path}.character_ref", "character")

    def inscription(self, item_id: str, spell_ids: Sequence[str], path: str) -> None:
        item = self.magic_items.get(item_id)
        self.unless(not spell_ids or (item and item.holds_spells), path, f"{item_id!r} holds no spells")
        for place, spell_id in placed(path, spell_ids):
            self.unless_known(spell_id, self.spells, place, "spell")

    def slide(self, way: Slide, path: str) -> None:
        self.place((way.to_dungeon_id, way.to_level_number), way.to_position, path)

    def effect(self, effect: TrapEffect, path: str) -> None:
        self.unless_effect(effect, path)
        if effect.transition:
            self.slide(effect.transition, f"{path}.transition")

    def gate(self, gate: story.Gate | None, path: str) -> None:
        if gate:
            self.unless(bool(gate.condition) != bool(gate.conditions), path, "give either `condition` or `conditions`")
            self.condition(gate.condition, f"{path}.condition", is_toll=True)
            self.conditions(gate.conditions, f"{path}.conditions", is_toll=True)

    def conditions(self, conditions: Sequence[story.Requirement], path: str, *, is_toll: bool = False) -> None:
        for place, condition in placed(path, conditions):
            self.condition(condition, place, is_toll=is_toll)

    def condition(self, condition: story.Requirement | None, path: str, *, is_toll: bool = False) -> None:
        match condition:
            case story.HasItem(item_id, consumes):
                self.unless_known(item_id, self.items, f"{path}.item_id", "item")
                self.unless(is_toll or not consumes, f"{path}.consumes", "only a gate can consume an item")
                self.unless(not (consumes and condition.negate), path, "an item that is not carried can't be consumed")
            case story.KeyedGroup(dungeon_id, number, area_id):
                self._lair_named((dungeon_id, number), area_id, path)
            case story.TrapState(dungeon_id, number, _, area_id, feature_id):
                self._trap_named((dungeon_id, number), area_id, feature_id, path)
            case story.HasMember(class_id, min_level, alignment, character_ref):
                self.unless(class_id or min_level or alignment or character_ref, path, "it asks nothing of a member")
                self._companion_named(character_ref, path)
                if class_id:
                    self.unless_known(class_id, self.classes, f"{path}.class_id", "class")
            case story.AnyOf(alternatives):
                self.conditions(alternatives, f"{path}.conditions")

    def triggers_and_quests(self, root: str) -> None:
        triggers = list(placed(f"{root}.triggers", self.world.adventure.triggers))
        self.unless_unique((f"{path}.id", trigger.id) for path, trigger in triggers)
        for path, trigger in triggers:
            self._pattern(trigger.when, f"{path}.when")
            self.conditions(trigger.conditions, f"{path}.conditions")
            self._consequences(trigger.consequences, f"{path}.consequences")
        quests = list(placed(f"{root}.quests", self.world.adventure.quests))
        self.unless_unique((f"{path}.id", quest.id) for path, quest in quests)
        for path, quest in quests:
            self._clause(quest.activation, f"{path}.activation")
            self._clause(quest.failure, f"{path}.failure")
            self._consequences(quest.rewards, f"{path}.rewards")
            objectives = list(placed(f"{path}.objectives", quest.objectives))
            self.unless_unique((f"{place}.id", objective.id) for place, objective in objectives)
            for place, objective in objectives:
                self._clause(objective.when, f"{place}.when")
                self._clause(objective.reveal_when, f"{place}.reveal_when")
                self.unless(objective.hidden or not objective.reveal_when, place, "only a hidden objective is revealed")

    def _clause(self, clause: story.Clause | None, path: str) -> None:
        if clause:
            self._pattern(clause.pattern, f"{path}.pattern")
            self.conditions(clause.conditions, f"{path}.conditions")

    def _pattern(self, pattern: story.Pattern, path: str) -> None:
        match pattern:
            case story.AreaEntered(dungeon_id, number, area_id):
                self._area_named((dungeon_id, number), area_id, path)
            case story.LevelEntered(dungeon_id, number):
                self.place((dungeon_id, number), None, path)
            case story.DungeonEntered(dungeon_id):
                self.unless_known(dungeon_id, self.dungeons, f"{path}.dungeon_id", "dungeon")
            case story.ItemAcquired(item_id):
                self.unless_known(item_id, self.items, f"{path}.item_id", "item")
            case story.TreasureSold(item_id):
                self.unless_known(item_id, self.valuables, f"{path}.item_id", "valuable")
                is_bought = any(each.offers("treasure_buyer") for each in self.world.towns)
                self.unless(is_bought, path, "nobody in town buys treasure")
            case story.HexEntered(at):
                self.hex(self.world.country, at, f"{path}.at")
            case story.TownEntered(str(town_id)):
                self._town_named(town_id, f"{path}.town_id")
            case story.FeatureUsed():
                self._feature_used(pattern, path)
            case story.DawnDusk():
                self.unless(len(self.world.adventure.daylight) < 24, path, "it is never night in this adventure")
        if isinstance(pattern, story.MemberPattern):
            self._companion_named(pattern.character_ref, path)
        elif isinstance(pattern, story.EncounterPattern | story.MonsterDefeated) and pattern.template_id:
            self.unless_known(pattern.template_id, self._foes, f"{path}.template_id", "monster")

    def _feature_used(self, pattern: story.FeatureUsed, path: str) -> None:
        if pattern.town_id:
            self.unless(not pattern.dungeon_id, path, "give either `town_id` or `dungeon_id`")
            town = self._town_named(pattern.town_id, f"{path}.town_id")
            features = [each for each in (town.features if town else ()) if each.id == pattern.feature_id]
            self.unless(features or not town, f"{path}.feature_id", "that town has no such feature")
        elif pattern.dungeon_id and pattern.level_number:
            named = self._feature_named((pattern.dungeon_id, pattern.level_number), pattern.feature_id, path)
            features = [named] if named else []
        else:
            alone = pattern.dungeon_id or pattern.level_number
            self.unless(not alone, path, "`dungeon_id` and `level_number` go together")
            self.unless_known(pattern.feature_id, self._features_by_id, f"{path}.feature_id", "feature")
            features = self._features_by_id.get(pattern.feature_id, [])
        if features and all(each.kind == "construction_trick" for each in features):
            self.unless(False, f"{path}.feature_id", "a trick of construction can't be used: make it `custom`")
        elif features and pattern.use_id:
            use_ids = [use.id for each in features for use in each.all_uses]
            self.unless_known(pattern.use_id, use_ids, f"{path}.use_id", "use of that feature")

    def _selectors(self, command: story.Consequence, path: str) -> None:
        allowed = [story.EVERYONE, story.LEADER, story.ACTOR, story.RETAINERS, *self.companions]
        field = next((each for each in ("character_ids", "target_id") if hasattr(command, each)), "character_id")
        for selector in story.selectors_in(command):
            if selector not in allowed and not (selector == story.CARRIER and isinstance(command, cmd.TakeItem)):
                fault = "a document names characters as '@party' or '@first' or '@actor', or by an id of `characters`"
                self.unless(False, f"{path}.{field}", fault + did_you_mean(selector, allowed))

    def _hidden_named(self, command: cmd.SetHiddenState, path: str) -> None:
        key = command.dungeon_id, command.level_number
        if command.feature_id:
            if feature := self._feature_named(key, command.feature_id, path):
                self.unless(feature.hidden, f"{path}.feature_id", "that feature is not `hidden`")
        elif level := self.place(key, None, path):
            ways = (each for each in level.transitions if each.position == (command.x, command.y))
            self.unless(any(each.hidden and each.side == command.side for each in ways), path, "no hidden way is there")

    def _consequences(self, consequences: Sequence[story.Consequence], path: str) -> None:
        for place, command in placed(path, consequences):
            self._selectors(command, place)
            match command:
                case cmd.GrantItem(item_id=item_id):
                    self.unless_known(item_id, self.goods, f"{place}.item_id", "item")
                    self.inscription(item_id, command.spell_ids, f"{place}.spell_ids")
                case cmd.GrantValuable(id=valuable_id) if valuable_id:
                    self.unless_free_id(valuable_id, f"{place}.id")
                    self.named_valuables.append((f"{place}.id", valuable_id))
                case cmd.ApplyHazard(effect=effect) if effect.transition:
                    self.slide(effect.transition, f"{place}.effect.transition")
                case cmd.LiftModifier(modifier_id=modifier_id):
                    self.unless_known(modifier_id, self._modifiers, f"{place}.modifier_id", "modifier")
                case cmd.JoinParty(character_ref) | cmd.LeaveParty(character_ref):
                    self._companion_named(character_ref, place)
                case cmd.ResolveArea(dungeon_id, number, area_id):
                    self._lair_named((dungeon_id, number), area_id, place)
                case cmd.SetTrapState(dungeon_id, number):
                    self._trap_named((dungeon_id, number), command.area_id, command.feature_id, place)
                case cmd.SetHiddenState():
                    self._hidden_named(command, place)
                case cmd.TakeItem(item_id=item_id):
                    self.unless_known(item_id, self.items, f"{place}.item_id", "item")
                case cmd.SpawnMonsters(template_id=template_id):
                    self.unless_known(template_id, self.monsters, f"{place}.template_id", "monster")
                case cmd.PlaceParty(cmd.Location(_, str(dungeon_id), int(number), position)):
                    self.place((dungeon_id, number), position, f"{place}.location")
                case cmd.PlaceParty(hex=str(at)):
                    self.hex(self.world.country, at, f"{place}.hex", dry=True)
                case cmd.PlaceParty(town_id=str(town_id)):
                    self._town_named(town_id, f"{place}.town_id")
                case cmd.SetDoorState(dungeon_id, number, x, y, direction):
                    level = self.place((dungeon_id, number), None, place)
                    if level and id(level) not in self.unmapped:
                        doors = self.world.floors[dungeon_id, number].doors
                        self.unless(edge_at((x, y), direction) in doors, place, "there is no door there")

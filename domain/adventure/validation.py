"""Checking that an adventure's parts fit together. Each fault comes with its place in the document."""

import re
from collections import Counter
from itertools import pairwise

from delvelog.domain.adventure.document import (
    Area,
    Described,
    Door,
    Feature,
    KeyedEncounter,
    Level,
    Person,
    Town,
    Trap,
    WanderingTable,
)
from delvelog.domain.adventure.wiring_faults import WiringFaults, placed
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.base.faults import Fault
from delvelog.domain.content.homebrew import Homebrew
from delvelog.domain.content.template_faults import row_faults
from delvelog.domain.content.terms import MAX_MONSTERS

_EDGE_KEY = re.compile(r"-?\d{1,4},-?\d{1,4}:(north|west)", re.ASCII)


class PartFaults(WiringFaults):
    """An adventure, or the parts that a setting has too."""

    def adventure(self, root: str) -> None:
        world, adventure = self.world, self.world.adventure
        rows = Homebrew(*(getattr(adventure, name) for name in Homebrew.__struct_fields__))
        self.extend(row_faults(rows, root, world.base_catalog))
        self.unless_unique((f"{path}.id", each.id) for path, each in placed(f"{root}.dungeons", adventure.dungeons))
        for path, dungeon in placed(f"{root}.dungeons", adventure.dungeons):
            self._texts(dungeon, path)
            levels = list(placed(f"{path}.levels", dungeon.levels))
            self.unless_unique((f"{place}.number", level.number) for place, level in levels)
            self.unless(dungeon.id in world.entrances, path, "no level of this dungeon has an entrance")
            for place, level in levels:
                self._level(level, place)
        self.town(adventure.town, f"{root}.town")
        self._people(adventure.characters, f"{root}.characters")
        for path, companion in placed(f"{root}.characters", adventure.characters):
            self.unless(not companion.id.startswith("@"), f"{path}.id", "only a selector begins with `@`")
            if companion.appears_as:
                self.unless_known(companion.appears_as, self.classes, f"{path}.appears_as", "class")
        self.unless(adventure.dawn_hour < adventure.dusk_hour, f"{root}.dusk_hour", "dusk comes after dawn")
        self.triggers_and_quests(root)
        self.unless_unique(self.named_valuables, self.goods)

    def _texts(self, part: Described, path: str) -> None:
        for place, variant in placed(f"{path}.description_when", part.description_when):
            self.condition(variant.condition, f"{place}.condition")

    def town(self, town: Town, path: str) -> None:
        self._texts(town, path)
        for name in town.travel_turns:
            self.unless_known(name, self.dungeons, f"{path}.travel_turns", "dungeon")
        self.unless(town.offers("temple") or not town.healing_prices, f"{path}.healing_prices", "there is no temple")
        features = list(placed(f"{path}.features", town.features))
        self.unless_unique((f"{place}.id", feature.id) for place, feature in features)
        for place, feature in features:
            is_plain = feature.kind == "custom" and not (feature.cell or feature.trap)
            self.unless(is_plain, place, "a feature of the town is `custom`, with no `cell` or `trap`")
            self._feature(feature, place)
        if town.retainers:
            place = f"{path}.retainers"
            self.unless(town.offers("hiring_hall"), place, "there is no hiring hall")
            most = self.unless_dice(town.retainers.applicants_dice, f"{place}.applicants_dice")
            self.unless(most <= 20, f"{place}.applicants_dice", "could be more than the limit of 20 applicants")
            self._people(town.retainers.candidates, f"{place}.candidates")

    def _people(self, people: tuple[Person, ...], path: str) -> None:
        self.unless_unique((f"{place}.id", each.id) for place, each in placed(path, people))
        for place, person in placed(path, people):
            self.unless_known(person.class_id, self.classes, f"{place}.class_id", "class")
            if kind := self.classes.get(person.class_id):
                self.unless_level(person.level, kind, f"{place}.level")
            for at, item_id in placed(f"{place}.item_ids", person.item_ids or ()):
                self.unless_known(item_id, self.goods, at, "item")

    def _level(self, level: Level, path: str) -> None:
        self._texts(level, path)
        self.cell(level, level.entrance, f"{path}.entrance")
        for key, boundary in level.edges.items():
            if boundary.door or boundary.kind == "door" or not _EDGE_KEY.fullmatch(key):
                place = f"{path}.edges[{key[:40]!r}]"
                if not _EDGE_KEY.fullmatch(key):
                    self.unmapped.add(id(level))
                    self.append(Fault("an edge is named 'x,y:north' or 'x,y:west'", place))
                self.unless(
                    (boundary.kind == "door") == bool(boundary.door), place, "kind 'door' and `door` go together"
                )
                if boundary.door:
                    self._door(boundary.door, f"{place}.door")
        areas = list(placed(f"{path}.areas", level.areas))
        self.unless_unique((f"{place}.id", area.id) for place, area in areas)
        features = list(placed(f"{path}.features", level.features))
        for place, feature in features:
            self.unless(feature.cell, place, "a feature outside an area needs a `cell`")
        for place, area in areas:
            self._area(level, area, place)
            features += placed(f"{place}.features", area.features)
        self.unless_unique(((f"{place}.id", feature.id) for place, feature in features), ["pile"])
        for place, feature in features:
            self.cell(level, feature.cell, f"{place}.cell")
            self._feature(feature, place)
        starts = Counter((each.position, each.side) for each in level.transitions)
        for place, transition in placed(f"{path}.transitions", level.transitions):
            is_alone = starts[transition.position, transition.side] == 1
            self.unless(is_alone or not transition.hidden, place, "a hidden way can't start where another does")
            self.cell(level, transition.position, f"{place}.position")
            self.unless((transition.kind == "passage") == bool(transition.side), place, "only a passage has a `side`")
            self.slide(transition, place)
            self.gate(transition.requires, f"{place}.requires")
        if level.wandering.table:
            self.table(level.wandering.table, f"{path}.wandering.table")

    def _door(self, door: Door, path: str) -> None:
        self.gate(door.requires, f"{path}.requires")
        if door.key_item_id:
            self.unless_known(door.key_item_id, self.items, f"{path}.key_item_id", "item")
            self.unless(door.locked, f"{path}.key_item_id", "only a door that is `locked` has a key")

    def _count(self, dice: str | None, fixed: int | None, path: str) -> int:
        self.unless((dice is None) != (fixed is None), path, "give either `count_dice` or `count_fixed`")
        return fixed or self.unless_dice(dice, f"{path}.count_dice")

    def _crowd(self, most: int, path: str) -> None:
        self.unless(most <= MAX_MONSTERS, path, "could be more than the limit of 1,000 monsters")

    def _area(self, level: Level, area: Area, path: str) -> None:
        self._texts(area, path)
        for place, cell in placed(f"{path}.cells", area.cells):
            self.cell(level, cell, place)
        self._trap(area.trap, "room", f"{path}.trap")
        if area.treasure:
            place = f"{path}.treasure"
            self.unless(bool(area.treasure.letters) != area.treasure.unguarded, place, "give `letters` or `unguarded`")
            for letter in area.treasure.letters:
                self.unless_treasure_type(letter, f"{place}.letters")
        if area.encounter:
            self._encounter(area.encounter, f"{path}.encounter")

    def _encounter(self, encounter: KeyedEncounter, path: str) -> None:
        self._texts(encounter, path)
        self.condition(encounter.requires, f"{path}.requires")
        self.unless(encounter.stance or not encounter.stance_fixed, path, "`stance_fixed` needs a `stance`")
        most, lines = 0, range(len(encounter.monsters))
        for index, (place, line) in enumerate(placed(f"{path}.monsters", encounter.monsters)):
            self.unless_known(line.template_id, self.monsters, f"{place}.template_id", "monster")
            most += self._count(line.count_dice, line.count_fixed, place)
            fits = line.hit_points is None or len(line.hit_points) == line.count_fixed
            self.unless(fits, f"{place}.hit_points", "give one figure for each of `count_fixed` monsters")
            is_led = line.leader_line is None or (line.leader_line in lines and line.leader_line != index)
            self.unless(is_led, f"{place}.leader_line", "it is the index, from 0, of another line of `monsters`")
        self._crowd(most, path)

    def _feature(self, feature: Feature, path: str) -> None:
        self._texts(feature, path)
        self._trap(feature.trap, "treasure", f"{path}.trap")
        self.unless(feature.coins.count <= 10**9, f"{path}.coins", "more than the limit of 1,000,000,000 coins")
        for place, item_id in placed(f"{path}.item_ids", feature.item_ids):
            self.unless_known(item_id, self.equipment, place, "item")
        for place, item_id in placed(f"{path}.magic_item_ids", feature.magic_item_ids):
            self.unless_known(item_id, self.magic_items, place, "magic item")
        for place, item in placed(f"{path}.magic_items", feature.magic_items):
            self.unless_known(item.template_id, self.magic_items, f"{place}.template_id", "magic item")
            self.inscription(item.template_id, item.spell_ids, f"{place}.spell_ids")
        for place, valuable in placed(f"{path}.valuables", feature.valuables):
            if valuable.id:
                self.unless_free_id(valuable.id, f"{place}.id")
                self.named_valuables.append((f"{place}.id", valuable.id))
        if feature.hidden or feature.description_emptied or not feature.guarded:
            fault = "only a cache has `hidden`, `guarded` or `description_emptied`"
            self.unless(feature.kind == "treasure_cache", path, fault)
        if feature.all_uses or feature.shown_when:
            self.unless(feature.kind == "custom", path, "only a `custom` feature has `use`, `uses` or `shown_when`")
            self._uses(feature, path)

    def _uses(self, feature: Feature, path: str) -> None:
        self.conditions(feature.shown_when, f"{path}.shown_when")
        self.unless(not (feature.use and feature.uses), path, "give either `use` or `uses`")
        uses = [(f"{path}.use", feature.use)] if feature.use else list(placed(f"{path}.uses", feature.uses))
        self.unless_unique((f"{place}.id", use.id) for place, use in uses if use.id)
        for place, use in uses:
            self.unless(use.id or len(uses) == 1, place, "each of several uses needs an `id`")
            self.conditions(use.shown_when, f"{place}.shown_when")
            self.gate(use.requires, f"{place}.requires")
            for at, item in placed(f"{place}.price.items", use.price.items if use.price else ()):
                self.unless_known(item.item_id, self.items, f"{at}.item_id", "item")

    def _trap(self, trap: Trap | None, kind: str, path: str) -> None:
        if trap:
            self.unless(trap.kind == kind, f"{path}.kind", f"only a {kind} trap can stand here")
            is_for_a_room = trap.resets or trap.trigger == "leave"
            self.unless(kind == "room" or not is_for_a_room, path, "only a room trap `resets`, or springs on `leave`")
            self.effect(trap.effect, f"{path}.effect")

    def table(self, table: WanderingTable, path: str) -> None:
        dice = parse_dice(table.dice) if table.dice and self.unless_dice(table.dice, f"{path}.dice") else None
        spans = table.spans(dice.least if dice else 1)
        self.unless(spans, f"{path}.rows", "a table needs a row")
        if spans:
            least, most = (dice.least, dice.most) if dice else (1, spans[-1].stop - 1)
            joined = all(spans) and all(one.stop == other.start for one, other in pairwise(spans))
            is_whole = joined and (spans[0].start, spans[-1].stop - 1) == (least, most)
            self.unless(is_whole, f"{path}.rows", f"the rows are the rolls {least} to {most} in order")
        for place, row in placed(f"{path}.rows", table.rows):
            entry = row.entry
            self._crowd(self._count(row.count_dice, row.count_fixed, place), place)
            self.unless(bool(entry.monster_ids) != bool(entry.party_kind), place, "give `monster_ids` or `party_kind`")
            self.unless_dice(entry.variant_dice, f"{place}.entry.variant_dice")
            self.condition(row.requires, f"{place}.requires")
            for name in entry.monster_ids:
                self.unless_known(name, self.monsters, f"{place}.entry.monster_ids", "monster")

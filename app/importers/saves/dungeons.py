"""Retelling what the party has done to each level. Only what players already knew goes into a public event."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Area, Feature
from delvelog.domain.base.grid import STEPS, Cell, LevelKey, edge_at
from delvelog.domain.content.character_faults import instance_ids
from delvelog.domain.content.goods import Goods, Hoard, Lot, UnfoundValuable
from delvelog.domain.rules.creatures.figures import gear
from delvelog.domain.rules.dungeon.traps import attempt_name
from delvelog.domain.rules.party.members import introduce, name_valuables, valuable_from
from delvelog.domain.rules.places.layout import known_door
from delvelog.importers.saves.alterations import Belief, retell_alterations, retell_doors, trap_beliefs, trap_refs
from delvelog.importers.saves.document import SavedKeyedGroup, SavedTreasure
from delvelog.importers.saves.lairs import retell_occupants
from delvelog.importers.saves.retelling import Retelling

# Stands for whoever found or sprang a trap, which a save does not record.
SOMEONE = "someone"
IMPORTED = "outside:imported"
_LEARNED: dict[Belief, type[ev.TrapEvent]] = {
    "found": ev.TrapFoundEvent,
    "sprung": ev.TrapSprungEvent,
    "removed": ev.TrapRemovedEvent,
}

# Retells one fact about the level that is being visited, given its reference less the level. False if it fits nothing.
FactReteller = Callable[[str], object]


def retell_dungeons(telling: Retelling) -> None:
    saved, state = telling.save.dungeon_state, telling.state
    retell_doors(telling)
    walked: dict[LevelKey, tuple[Cell, ...]] = {}
    for reference, cells in saved.explored.items():
        level, rest = telling.level_of(reference)
        if not level or rest or not all(map(state.world.levels[level].holds, cells)):
            raise telling.fault("dungeon_state.explored", "a cell is not in the adventure")
        walked[level] = cells
    visit = _Visit(telling)
    facts = visit.facts()
    for level, cells in walked.items():
        visit.enter(level, cells)
        for reference, rest, fact in facts.pop(level, ()):
            if not fact(rest):
                telling.stray(reference)
    for reference, _, _ in (each for unvisited in facts.values() for each in unvisited):
        telling.leave("what the save says of levels that the party has not walked", reference)
    retell_alterations(telling)
    telling.leave_unused(saved)
    if glimpsed := sum(len(set(cells) - set(saved.explored.get(key, ()))) for key, cells in saved.seen.items()):
        telling.leave(f"the cells that were seen but not walked ({glimpsed:,}), since the map holds walked cells")
    if saved.found_tricks:
        telling.leave("which tricks of construction were found", *saved.found_tricks)


class _Visit:
    """Most events speak of the party's level or cell, so the party is taken through each level that it has walked."""

    def __init__(self, telling: Retelling) -> None:
        self.telling, self.state = telling, telling.state
        self.areas: dict[str, Area] = {}
        self.features: dict[str, Feature] = {}
        characters = telling.save.characters
        self.instances = {name for each in characters for name in instance_ids(each)}

    def enter(self, level: LevelKey, cells: Iterable[Cell]) -> None:
        self.telling.emit(ev.LocationEnteredEvent("dungeon", level[0], *level, "placed"))
        for cell in cells:
            self._stand_on(cell)
        plan = self.state.floor.level
        self.areas = {area.id: area for area in plan.areas}
        features = (*plan.features, *(each for area in plan.areas for each in area.features))
        self.features = {each.id: each for each in features}

    def _stand_on(self, cell: Cell) -> None:
        # The turn's movement so far outlasts even a stay in town.
        self.telling.emit(ev.PartyMovedEvent(*cell, "north", self.telling.save.exploration.odometer_thirds))

    def facts(self) -> dict[LevelKey, list[tuple[str, str, FactReteller]]]:
        saved, exploration = self.telling.save.dungeon_state, self.telling.save.exploration
        listed: list[tuple[Iterable[str], FactReteller]] = [
            ((name for name, door in saved.doors.items() if door.opened_by_party), self.opened),
            (saved.emptied_caches, self.emptied),
            (saved.generated_treasure_areas, partial(self.noted, "stocked")),
            (saved.generated_lair_hoards, partial(self.noted, "hoarded")),
            (exploration.alerted_areas, partial(self.noted, "alerted")),
            (exploration.heard_areas, partial(self.noted, "heard")),
        ]
        facts = [(reference, fact) for references, fact in listed for reference in references]
        facts += [(reference, partial(self.trap, belief)) for reference, belief in trap_beliefs(saved).items()]
        facts += [(reference, partial(self.held, groups)) for reference, groups in saved.keyed_groups.items()]
        facts += [(reference, partial(self.pile, pile)) for reference, pile in saved.piles.items()]
        facts += [(each.cell_ref, partial(self.cache, name, each)) for name, each in saved.generated_caches.items()]
        facts += [(reference, partial(self.listened, who)) for reference, who in saved.listen_attempts.items()]
        facts += [(reference, partial(self.picked, who)) for reference, who in saved.lock_failures.items()]
        facts += [(reference, partial(self.searched, who)) for reference, who in saved.search_attempts.items()]
        for kind, attempts in (("inspect", saved.inspect_attempts), ("remove", saved.removal_attempts)):
            facts += [(reference, partial(self.handled, kind, who)) for reference, who in attempts.items()]
        by_level: dict[LevelKey, list[tuple[str, str, FactReteller]]] = {}
        for reference, fact in facts:
            level, rest = self.telling.level_of(reference)
            if not level:
                level, rest = self.telling.level_of(reference.removeprefix("cell:"))
            if level:
                by_level.setdefault(level, []).append((reference, rest, fact))
            else:
                self.telling.stray(reference)
        return by_level

    def opened(self, text: str) -> object:
        """A door that the party has once opened swings shut behind it."""
        edge = self.telling.edge_of(self.state.level, text)
        if edge and known_door(self.state.floor, self.state.here, edge):
            shut = not self.state.here.doors[edge].open
            self.telling.emit(ev.DoorOpenedEvent(*edge, None))
            if shut:
                self.telling.emit(ev.DoorClosedEvent(*edge))
        return edge

    def trap(self, belief: Belief, name: str) -> object:
        references = trap_refs(self.state.floor.level, name)
        for reference in references:
            self.telling.emit(_LEARNED[belief](reference, SOMEONE))
        return references

    def held(self, groups: tuple[SavedKeyedGroup, ...], name: str) -> object:
        area = self.areas.get(name)
        if area and area.encounter:
            retell_occupants(self.telling, area.id, area.encounter, groups)
        return area and area.encounter

    def emptied(self, name: str) -> object:
        if name in self.features:
            self.telling.emit(ev.CacheEmptiedEvent(name))
        return name in self.features

    def noted(self, note: Literal["heard", "alerted", "stocked", "hoarded"], name: str) -> object:
        if name in self.areas:
            self.telling.emit(ev.AreaNotedEvent(name, note))
        return name in self.areas

    def pile(self, pile: SavedTreasure, text: str) -> object:
        telling, state = self.telling, self.state
        cell = telling.cell_of(state.level, text)
        if not cell or cell not in state.here.explored:
            return False
        names = [*(each.instance_id for each in pile.valuables), *(each.item_id for each in pile.magic_items)]
        if (
            len(set(names)) < len(names)
            or not self.instances.isdisjoint(names)
            or state.catalog.equipment.keys() & names
        ):
            raise telling.fault("dungeon_state.piles", "two things share an id")
        self.instances.update(names)
        self._check_magic(pile, "dungeon_state.piles")
        for item in pile.magic_items:
            introduce(telling, item)
        for lot in pile.items:
            if not gear(state, lot.item_id):
                telling.leave("dropped items that neither the catalog nor the adventure describes", lot.item_id)
        lots = [Lot(each.item_id, each.quantity) for each in pile.items if gear(state, each.item_id)]
        lots += [Lot(each.item_id, each.quantity) for each in pile.magic_items if each.quantity]
        name_valuables(telling, pile.valuables)
        if goods := Goods(tuple(lots), pile.coins, tuple(map(valuable_from, pile.valuables))):
            self._stand_on(cell)
            telling.emit(ev.ItemsLeftBehindEvent(goods, IMPORTED, state.place("pile")))
            if pile.party_drops and pile.party_drops.brought_cp:
                telling.emit(ev.PileTalliedEvent(min(pile.party_drops.brought_cp, goods.value_cp)))
        return True

    def cache(self, name: str, cache: SavedTreasure, text: str) -> object:
        telling = self.telling
        if not (cell := telling.cell_of(self.state.level, text)):
            return False
        self._check_magic(cache, "dungeon_state.generated_caches")
        valuables = tuple(
            UnfoundValuable(kind=each.kind, name=each.name, value_gp=each.value_gp, weight_coins=each.weight_coins)
            for each in cache.valuables
        )
        magic = tuple(str(each.template_id) for each in cache.magic_items)
        telling.emit(ev.HoardGeneratedEvent(name, cell, Hoard(cache.coins, valuables, magic_item_ids=magic)))
        if magic:
            telling.leave("the charges and spells of magic items in unopened caches, which are rolled anew", name)
        # osrlib rolls a lair's hoard when its monsters are met, and it must not be rolled again when they are beaten.
        area = self.state.floor.areas.get(cell)
        if area and area.encounter and not (area.treasure and area.treasure.letters == cache.treasure_types):
            telling.emit(ev.AreaNotedEvent(area.id, "hoarded"))
        return True

    def _check_magic(self, treasure: SavedTreasure, place: str) -> None:
        for item in treasure.magic_items:
            if (
                item.template
                or item.template_id not in self.state.catalog.magic_items
                or item.base_item_id not in (None, *self.state.catalog.equipment)
            ):
                raise self.telling.fault(place, "a magic item is not in the catalog")

    def listened(self, who: Iterable[str], text: str) -> object:
        if edge := self.telling.edge_of(self.state.level, text):
            self._tried(who, "listen", *edge)
        return edge

    def picked(self, levels: dict[str, int], text: str) -> object:
        if edge := self.telling.edge_of(self.state.level, text):
            for thief, level in levels.items():
                self._tried([thief], "lock", *edge, level)
        return edge

    def searched(self, who: Iterable[str], text: str) -> object:
        state, (place, _, kind) = self.state, text.partition(":")
        if cell := self.telling.cell_of(state.level, place):
            doors = sum(bool(known_door(state.floor, state.here, edge_at(cell, side))) for side in STEPS)
            self._tried(who, kind, *cell, doors if kind == "room_traps" else 0)
        return cell

    def handled(self, kind: str, who: Iterable[str], name: str) -> object:
        self._tried(who, kind, f"cache:{name}")
        return True

    def _tried(self, who: Iterable[str], kind: str, *what: object) -> None:
        for each in who:
            self.telling.emit(ev.DetectionRolledEvent(each, kind, 0, None, False, attempt_name(each, kind, *what)))

"""A dungeon from a seed: rooms and corridors, stocked by the SRD's table, with a gate on each level and a prize."""

from itertools import pairwise, product
from random import Random

import msgspec
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import (
    Adventure,
    Area,
    Boundary,
    Door,
    Dungeon,
    Feature,
    IntendedParty,
    Level,
    Town,
    Transition,
)
from delvelog.domain.adventure.drawing import edge_name, plan_of
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import STEPS, Cell, Edge, edge_at, step
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.templates import ItemTemplate
from delvelog.importers.maps.conversion import TRAVEL_TURNS, adventure_text
from delvelog.importers.maps.stocking import stocked

MOST_LEVELS = 20
DUNGEON, PRIZE = "dungeon", "prize"
# A level is a grid of blocks, with one room in each. Corridors cross the margins between the rooms.
ACROSS, DOWN, BLOCK, ROOMS = 4, 3, 5, 10

_SITES = ("Vaults", "Barrows", "Cisterns", "Undercroft", "Warrens", "Catacombs", "Cellars", "Mines")
_EPITHETS = ("Drowned", "Ashen", "Silent", "Crooked", "Hollow", "Pale", "Iron", "Last")
_OWNERS = ("King", "Abbess", "Sorcerer", "Margrave", "Oracle", "Smith")
_PRIZES = ("Crown", "Chalice", "Seal", "Reliquary", "Sceptre", "Astrolabe")
_TOWNS = ("Aldwick", "Brackenford", "Caldmoor", "Dunhithe", "Elmstow", "Fernley")
_METALS = ("Brass", "Iron", "Bone", "Copper", "Pewter", "Jet")
_ROOMS = {
    "Guardroom": "Empty racks line the walls.",
    "Storeroom": "Burst barrels lie in a heap.",
    "Chapel": "Stumps of candles stand round a cracked altar.",
    "Crypt": "Niches are cut in the walls, three high.",
    "Cistern": "Black water fills a stone basin.",
    "Refectory": "A long table has rotted through.",
    "Forge": "The hearth is cold, and soot coats everything.",
    "Gallery": "The faces in the murals have been chipped away.",
    "Library": "The shelves sag under wet pulp.",
    "Cells": "Rusted chains hang from rings in the walls.",
    "Kitchen": "A cauldron lies on its side.",
    "Workshop": "Benches are strewn with broken tools.",
}


def generate(seed: int, levels: int) -> Adventure:
    if not 1 <= levels <= MOST_LEVELS:
        raise InputError(f"a generated dungeon has from 1 to {MOST_LEVELS} levels")
    dice = Random(seed)
    owner, town = f"the {dice.choice(_EPITHETS)} {dice.choice(_OWNERS)}", dice.choice(_TOWNS)
    name, prize = f"The {dice.choice(_SITES)} of {owner}", f"{dice.choice(_PRIZES)} of {owner}"
    plans = [_GeneratedLevel(number, dice) for number in range(1, levels + 1)]
    for upper, lower in pairwise(plans):
        upper.stairs.append(Transition("stairs_down", upper.end, DUNGEON, lower.number, lower.start, "north"))
        lower.stairs.append(Transition("stairs_up", lower.start, DUNGEON, upper.number, upper.end, "north"))
    hoard = Feature("strongbox", "treasure_cache", item_ids=(PRIZE,), coins=Coins(gp=dice.randint(2, 6) * 100))
    plans[-1].put(plans[-1].last, hoard)
    quest = story.Quest(
        "prize",
        f"The {prize}",
        (story.Objective("find", story.Clause(story.ItemAcquired(PRIZE)), f"Find the {prize}"),),
        rewards=(cmd.AwardXP(story.EVERYONE, 100 * levels),),
        concludes_adventure=True,
    )
    return Adventure(
        name,
        Town(town, travel_turns={DUNGEON: TRAVEL_TURNS}),
        (Dungeon(DUNGEON, tuple(plan.level() for plan in plans), name),),
        hooks=(f"The elders of {town} will honour whoever finds the {prize}.",),
        party=IntendedParty(1, levels + 1),
        items=(*(each for plan in plans for each in plan.keys), ItemTemplate("gear", PRIZE, prize)),
        triggers=tuple(each for plan in plans for each in plan.triggers),
        quests=(quest,),
    )


def generated_text(adventure: Adventure) -> bytes:
    """For an author to edit, with each level drawn. The drawing has its entrance, its stairs and its one gate."""
    document = msgspec.json.decode(msgspec.json.encode(adventure))
    written = document["dungeons"][0]["levels"]
    for index, level in enumerate(adventure.dungeons[0].levels):
        [gated] = (each.door for each in level.edges.values() if each.door and each.door.requires)
        areas = [{name: each for name, each in area.items() if name != "cells"} for area in written[index]["areas"]]
        written[index] = {"number": level.number, "map": plan_of(level), "doors": {"G": gated}, "areas": areas}
    return adventure_text(document)


class _GeneratedLevel:
    """One level. Its rooms form a tree from the first to the last, which a gate guards, and then get a few loops.

    The tree has no locked or secret door on the way to the last room or to what opens it, so any party can get there.
    """

    def __init__(self, number: int, dice: Random) -> None:
        self.number, self._dice = number, dice
        self.stairs: list[Transition] = []
        self.keys: list[ItemTemplate] = []
        self.triggers: list[story.Trigger] = []
        self._edges: dict[Edge, Boundary] = {}
        self._parents = self._tree()
        first, *others = self._parents
        self.last = max(others, key=lambda block: len(self._way_to(block)))
        names = dice.sample(list(_ROOMS), ROOMS)
        self._rooms = {block: self._room(block, index, names[index]) for index, block in enumerate(self._parents)}
        self.start, self.end = self._rooms[first].cells[0], self._rooms[self.last].cells[-1]
        for block in others:
            self._rooms[block] = stocked(self._rooms[block], number, dice)
        holder = dice.choice([block for block in others if block != self.last])
        needed = {*self._way_to(holder), *self._way_to(self.last)}
        for block in others:
            door = Door(requires=self._gate(holder)) if block == self.last else self._door(block in needed)
            self._join(self._way_to(block)[1], block, door)
        for one, other in dice.sample(spare := self._unjoined(), min(2, len(spare))):
            self._join(one, other, self._door(is_needed=False))

    def _tree(self) -> dict[Cell, Cell | None]:
        """Each block that has a room, with the one that leads to it."""
        blocks = list(product(range(ACROSS), range(DOWN)))
        parents: dict[Cell, Cell | None] = {self._dice.choice(blocks): None}
        while len(parents) < ROOMS:
            parent = self._dice.choice(list(parents))
            block = step(parent, self._dice.choice(list(STEPS)))
            if block in blocks:
                parents.setdefault(block, parent)
        return parents

    def _way_to(self, block: Cell | None) -> list[Cell]:
        """From it back to the first room."""
        return [block, *self._way_to(self._parents[block])] if block else []

    def _unjoined(self) -> list[tuple[Cell, Cell]]:
        pairs = [(block, step(block, side)) for block in self._parents for side in ("east", "south")]
        pairs = [pair for pair in pairs if pair[1] in self._parents and self.last not in pair]
        return [(one, other) for one, other in pairs if self._parents[one] != other and self._parents[other] != one]

    def _room(self, block: Cell, index: int, name: str) -> Area:
        """It covers the block's cell 1,1 or more, from which the corridors run."""
        columns, rows = (
            range(BLOCK * at + self._dice.randint(0, 1), BLOCK * at + self._dice.randint(3, BLOCK - 1)) for at in block
        )
        cells = tuple((x, y) for y in rows for x in columns)
        for cell, side in product(cells, STEPS):
            if step(cell, side) in cells:
                self._edges[edge_at(cell, side)] = Boundary("open")
        return Area(f"room-{self.number}-{index + 1}", cells, name, read_aloud=_ROOMS[name])

    def _door(self, is_needed: bool) -> Door | None:
        easy = [None, Door(), Door(), Door(), Door(stuck=True)]
        return self._dice.choice(easy if is_needed else [*easy, Door(locked=True), Door("secret")])

    def _join(self, start: Cell, end: Cell, door: Door | None) -> None:
        """A straight corridor, with the door at its end."""
        side = next(side for side in STEPS if step(start, side) == end)
        lane = self._dice.randint(1, 2)
        cell, leaves = (BLOCK * start[0] + lane, BLOCK * start[1] + lane), self._rooms[end].cells
        while cell not in leaves:
            is_last = step(cell, side) in leaves
            self._edges[edge_at(cell, side)] = Boundary("door", door) if door and is_last else Boundary("open")
            cell = step(cell, side)

    def _gate(self, holder: Cell) -> story.Gate:
        """A key or a lever in that room opens it."""
        metal, name = self._dice.choice(_METALS), f"level-{self.number}"
        if self._dice.random() < 0.5:
            self.keys.append(ItemTemplate("gear", f"{name}-key", f"{metal} key"))
            self.put(holder, Feature(f"{name}-coffer", "treasure_cache", item_ids=(f"{name}-key",)))
            refusal = f"Its lock is of {metal.lower()}, and only its own key will turn it."
            return story.Gate(story.HasItem(f"{name}-key"), narrative=story.Narrative(refusal))
        self.put(holder, Feature(f"{name}-lever", "custom"))
        told = story.Narrative(journal="Somewhere a bar grinds aside.")
        pulled = cmd.SetFlag(f"{name}-unbarred", True)
        self.triggers.append(
            story.Trigger(name, story.FeatureUsed(f"{name}-lever"), consequences=(pulled,), narrative=told)
        )
        refusal = "It is barred, and a chain runs from the bar into the wall."
        return story.Gate(story.FlagEquals(pulled.key, True), narrative=story.Narrative(refusal))

    def put(self, block: Cell, feature: Feature) -> None:
        self._rooms[block] = replace(self._rooms[block], features=(*self._rooms[block].features, feature))

    def level(self) -> Level:
        return Level(
            self.number,
            ACROSS * BLOCK,
            DOWN * BLOCK,
            {edge_name(edge): boundary for edge, boundary in self._edges.items()},
            tuple(self._rooms.values()),
            transitions=tuple(self.stairs),
            entrance=self.start if self.number == 1 else None,
        )

"""A game's state as the wiring sees it: what holds, and where the party can get to without changing that."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.outline import DoorKey, Watch, typed
from delvelog.domain.adventure.story import same_value
from delvelog.domain.rules.places.gates import catalog_id, holds
from delvelog.domain.rules.places.layout import UNTOUCHED, stands_open
from delvelog.domain.rules.story.quests import quest_status
from delvelog.domain.state import Member, State
from delvelog.replay.explore.atlas import FALSE_DOOR, Atlas, Way, Zone, spot_of
from delvelog.replay.explore.wiring import EVERY_ONE


def carried(state: State, members: Iterable[Member] | None = None) -> Counter[str]:
    """By these members, or by the whole party."""
    counts = Counter[str]()
    for member in state.party.values() if members is None else members:
        for item_id, bundles in member.inventory.pack.items():
            counts[catalog_id(state, item_id)] += sum(bundles)
        for each in member.inventory.equipped:
            counts[catalog_id(state, each.item_id)] += each.quantity
    return counts


class Outlook:
    """`effects` are the kinds that the party is taken to be able to raise when it likes."""

    def __init__(self, atlas: Atlas, state: State, effects: Collection[str]) -> None:
        self.atlas, self.wiring, self.state, self.effects = atlas, atlas.wiring, state, effects
        self.carried = carried(state)
        self.spot = spot_of(state)
        quests = state.world.quests
        self.won = any(each.completed and quests[name].concludes_adventure for name, each in state.quests.items())
        # Gated doors that will swing shut at the next step away. While there are any, each step counts.
        self.swinging = [
            (key, edge)
            for key, level in state.levels.items()
            for edge in level.ajar
            if self.is_tracked((key, edge)) and not level.doors[edge].wedged
        ]
        self.zones: list[Zone] = [atlas.zone(self.spot)]
        self.roams = not self.swinging and state.mode != "victory"
        # The zones, as bits.
        self.region = self._spread() if self.roams else 1 << self.zones[0].number
        self.facts = self._facts()
        self.key = self.facts, self.region, None if self.roams else self.spot

    def holds(self, condition: story.Requirement) -> bool:
        if isinstance(condition, story.HasItem):
            return (condition.item_id in self.carried) is not condition.negate
        if isinstance(condition, story.EffectActive):
            return (condition.kind in self.effects) is not condition.negate
        return holds(self.state, condition)

    def is_tracked(self, door: DoorKey) -> bool:
        """Whether it matters if a door stands open. It doesn't once the party can always open it."""
        gate = self.wiring.gated_doors.get(door)
        if gate is None:
            return False
        return self.wiring.is_fickle(gate) or not self.holds(gate) or door in self.wiring.trapped_doors

    def is_open(self, door: DoorKey) -> bool:
        key, edge = door
        drawn = self.state.world.floors[key].doors[edge]
        return stands_open(drawn, self.state.levels[key], edge) if key in self.state.levels else drawn.starts_open

    def is_wedged(self, door: DoorKey) -> bool:
        return door[0] in self.state.levels and self.state.levels[door[0]].doors.get(door[1], UNTOUCHED).wedged

    def is_passable(self, way: Way) -> bool:
        if way.kind == FALSE_DOOR:
            return False
        if not way.gate:
            return True
        return self.is_open(way.door) if way.door and self.is_tracked(way.door) else self.holds(way.gate)

    def is_armed(self, watch: Watch) -> bool:
        """Whether its event would set it off now."""
        state, owner = self.state, watch.owner
        if isinstance(owner, story.Trigger):
            waits = owner.repeatable or owner.id not in state.fired
        elif watch.objective:
            waits = quest_status(state, owner.id) == "active" and watch.objective.id not in state.quests[owner.id].done
        else:
            waits = quest_status(state, owner.id) == "inactive"
        return waits and all(map(self.holds, watch.conditions))

    def is_live(self, watch: Watch) -> bool:
        """Whether its event could change what holds."""
        if watch.where in self.wiring.idle or not self.is_armed(watch):
            return False
        return not watch.repeats or not all(map(self._changes_nothing, watch.consequences))

    def _changes_nothing(self, command: story.Consequence) -> bool:
        if isinstance(command, cmd.SetFlag) and same_value(self.state.flags.get(command.key), command.value):
            listeners = self.wiring.waiting.get(story.FlagSet(command.key), ())
            return all(each.where in self.wiring.idle or not self.is_armed(each) for each in listeners)
        return self.wiring.is_idle(command)

    def is_guarded(self, way: Way) -> bool:
        level = self.state.levels.get(way.end[0])
        return way.lair is not None and not (level and "cleared" in level.area_notes.get(way.lair.id, ()))

    def is_quiet(self, way: Way) -> bool:
        return not self.is_guarded(way) and not any(map(self.is_live, way.watches))

    def is_plain(self, way: Way) -> bool:
        """Whether the party can go that way and come back, with nothing changed."""
        return self.is_passable(way) and self.is_quiet(way) and self.atlas.is_safe(way)

    def _spread(self) -> int:
        region = 1 << self.zones[0].number
        for zone in self.zones:
            for way in zone.exits:
                beyond = self.atlas.zone(way.end)
                if not region >> beyond.number & 1 and self.is_plain(way):
                    region |= 1 << beyond.number
                    self.zones.append(beyond)
        return region

    def _facts(self) -> Hashable:
        state, wiring = self.state, self.wiring
        facts: list[Hashable] = [state.mode == "victory"]
        facts += [("flag", key, typed(value)) for key, value in state.flags.items() if key in wiring.flags]
        facts += [
            ("item", key, min(count, wiring.items[key])) for key, count in self.carried.items() if key in wiring.items
        ]
        facts += [
            ("at the front", key) for key in wiring.taken_from_the_first if key in carried(state, state.living[:1])
        ]
        facts += [("fired", name) for name in state.fired if name in wiring.marks]
        facts += [("quest", name, each.completed, frozenset(each.done)) for name, each in state.quests.items()]
        for key, level in state.levels.items():
            facts += [("emptied", key, name) for name in level.emptied if (key, name) in wiring.caches]
            facts += [("sprung", key, ref) for ref in level.traps if (key, ref) in wiring.chutes]
            for name, notes in level.area_notes.items():
                if "cleared" in notes and (key, name) in wiring.lairs:
                    facts.append(("cleared", key, name))
            for edge, door in level.doors.items():
                if self.is_tracked((key, edge)):
                    is_open = self.is_open((key, edge))
                    swings = door.swings and (is_open or (key, edge) in wiring.door_settings)
                    if door.wedged or swings or is_open != state.world.floors[key].doors[edge].starts_open:
                        facts.append(("door", key, edge, is_open, door.wedged, swings))
            for cell, pile in level.piles.items() if wiring.droppable else ():
                for lot in pile.items:
                    if (item_id := catalog_id(state, lot.item_id)) in wiring.droppable:
                        # Counting each heap of an endless supply would multiply the positions by the zones.
                        count = lot.quantity if wiring.items[item_id] == EVERY_ONE else 1
                        facts.append(("dropped", self.atlas.zone((key, cell)).number, item_id, count))
        return frozenset(facts)

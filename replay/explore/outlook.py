"""A game's state as the wiring sees it: what holds, and where the party can get to without changing that."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.outline import DoorKey, Watch, leaves, typed
from delvelog.domain.adventure.routes import IN_TOWN
from delvelog.domain.adventure.story import same_value
from delvelog.domain.base.grid import LevelKey
from delvelog.domain.base.values import FlagValue
from delvelog.domain.content.goods import Goods
from delvelog.domain.rules.places.gates import catalog_id, holds
from delvelog.domain.rules.places.layout import UNTOUCHED, stands_open
from delvelog.domain.rules.story.quests import quest_status
from delvelog.domain.state import Member, State
from delvelog.domain.state.model import DoorState, LevelState
from delvelog.replay.explore.atlas import FALSE_DOOR, Atlas, AtlasZone, Crossing, spot_of
from delvelog.replay.explore.means import coin_of, is_needed
from delvelog.replay.explore.readings import EVERY_ONE


def carried(state: State, members: Iterable[Member] | None = None) -> Counter[str]:
    """By these members, or by the whole party."""
    by_id: defaultdict[str, int] = defaultdict(int)
    for member in state.party.values() if members is None else members:
        inventory = member.inventory
        for item_id, bundles in inventory.pack.items():
            by_id[item_id] += sum(bundles)
        for each in inventory.equipped:
            by_id[each.item_id] += each.quantity
        for gem in inventory.valuables:
            by_id[gem.instance_id] += 1
    counts = Counter(by_id)
    for item_id in (*state.enchantments, *state.valuable_names):
        if item_id in by_id:
            counts[catalog_id(state, item_id)] += counts.pop(item_id)
    return counts


def counts_in(state: State, pile: Goods) -> Counter[str]:
    counts = Counter(catalog_id(state, gem.instance_id) for gem in pile.valuables)
    for lot in pile.items:
        counts[catalog_id(state, lot.item_id)] += lot.quantity
    return counts


def is_won(state: State) -> bool:
    return any(each.won for each in state.adventures)


class Outlook:
    def __init__(self, atlas: Atlas, state: State) -> None:
        self.atlas, self.wiring, self.state = atlas, atlas.wiring, state
        self.carried = carried(state)
        self.spot = spot_of(state)
        self.won = is_won(state)
        # Gated doors that will swing shut at the next step away. While there are any, each step counts.
        self.swinging = [
            (key, edge)
            for key, level in state.levels.items()
            for edge in level.ajar
            if self.is_tracked((key, edge)) and not level.doors[edge].wedged
        ]
        self.zones: list[AtlasZone] = [atlas.zone(self.spot)]
        self.roams = not self.swinging and state.mode != "victory"
        # The zones, as bits.
        self.region = self._spread() if self.roams else 1 << self.zones[0].number
        # The facts of what lies dropped.
        self.heaps = frozenset(self._heaps() if self.wiring.droppable else ())
        self.facts = self.heaps.union(self._facts())
        # All but the money, which a real game spends on torches too.
        self.story = self.facts, self.region, None if self.roams else self.spot
        self.money = self._money()
        self.key = self.story, self.money

    @property
    def objectives_done(self) -> int:
        return sum(len(each.done) for name, each in self.state.quests.items() if name in self.wiring.quests)

    def all_hold(self, conditions: Iterable[story.Requirement]) -> bool:
        """In the best of circumstances."""
        return all(map(self._holds, conditions))

    def _holds(self, condition: story.Requirement) -> bool:
        if isinstance(condition, story.HasItem):
            return (condition.item_id in self.carried) is not condition.negate
        if isinstance(condition, story.FlagEquals):
            return same_value(self.state.flags.get(condition.key), condition.value) is not condition.negate
        if isinstance(condition, story.AnyOf):
            return (all if condition.negate else any)(map(self._holds, leaves([condition])))
        return self.wiring.is_free(condition) or holds(self.state, condition)

    def is_tracked(self, door: DoorKey) -> bool:
        """Whether it matters if a door stands open. It doesn't once the party can always open it."""
        needs = self.wiring.gated_doors.get(door)
        if needs is None:
            return False
        is_sealed = door in self.wiring.sealed and not self.is_unsealed(door)
        return is_sealed or door in self.wiring.fickle_doors or not all(map(self._holds, needs))

    def _door(self, door: DoorKey) -> DoorState:
        return self.state.levels[door[0]].doors.get(door[1], UNTOUCHED) if door[0] in self.state.levels else UNTOUCHED

    def is_open(self, door: DoorKey) -> bool:
        key, edge = door
        drawn = self.state.world.floors[key].doors[edge]
        return stands_open(drawn, self.state.levels[key], edge) if key in self.state.levels else drawn.starts_open

    def is_wedged(self, door: DoorKey) -> bool:
        return self._door(door).wedged

    def is_found(self, door: DoorKey) -> bool:
        drawn = self.wiring.sealed.get(door)
        return not drawn or drawn.kind != "secret" or self.wiring.means.searches or self._door(door).discovered

    def is_unsealed(self, door: DoorKey) -> bool:
        if not (drawn := self.wiring.sealed.get(door)):
            return True
        means, now = self.wiring.means, self._door(door)
        is_unlocked = not drawn.locked or means.picks_locks or now.unlocked or drawn.key_item_id in self.carried
        is_spelled = drawn.wizard_lock_level if now.wizard_lock_level is None else now.wizard_lock_level
        return is_unlocked and (means.knocks or not is_spelled) and self.is_found(door)

    def is_passable(self, way: Crossing) -> bool:
        if not way.is_gated:
            return True
        if way.kind == FALSE_DOOR:
            return False
        if way.door:
            return not self.is_tracked(way.door) or (self.is_open(way.door) and self.is_found(way.door))
        return self.all_hold(way.needs)

    def is_pending(self, watch: Watch) -> bool:
        """Whether it has yet to act, or can act again."""
        state, owner = self.state, watch.owner
        if isinstance(owner, story.Trigger):
            return owner.repeatable or owner.id not in state.fired
        status = quest_status(state, owner.id)
        if status == "active" and watch.role != "activation":
            return not watch.objective or watch.objective.id not in state.quests[owner.id].done
        return status == "inactive"

    def is_armed(self, watch: Watch) -> bool:
        """Whether its event could set it off now."""
        is_begun = not watch.activation or watch.owner.id in self.state.quests
        return is_begun and self.is_pending(watch) and self.all_hold(watch.conditions)

    def awaited_members(self, watches: Iterable[Watch]) -> tuple[str, ...]:
        """The ids of those whose leaving or death would set off one of these. For any member, one who can be spared."""
        state = self.state
        living = [each.id for each in state.living]
        spare = min(reversed(state.living), key=lambda each: is_needed(state, each)).id if living else None
        refs = (getattr(each.pattern, "character_ref", None) for each in watches if self.is_armed(each))
        named = dict.fromkeys(state.companions.get(each) if each else spare for each in refs)
        return tuple(each for each in living if each in named) if len(living) > 1 else ()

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

    def is_guarded(self, way: Crossing) -> bool:
        level = self.state.levels.get(way.end[0])
        return way.lair is not None and not (level and "cleared" in level.area_notes.get(way.lair.id, ()))

    def is_quiet(self, way: Crossing) -> bool:
        if self.wiring.is_won_at_home and way.end == IN_TOWN and not self.won and self._is_fulfilled():
            return False
        return not (way.lair and self.is_guarded(way)) and not (way.watches and any(map(self.is_live, way.watches)))

    def _is_fulfilled(self) -> bool:
        quests = self.state.world.quests
        return any(each.completed and quests[name].concludes_adventure for name, each in self.state.quests.items())

    def is_plain(self, way: Crossing) -> bool:
        """Whether the party can go that way and come back, with nothing changed."""
        return self.is_passable(way) and self.is_quiet(way) and self.atlas.is_safe(way)

    def _spread(self) -> int:
        region = 1 << self.zones[0].number
        for zone in self.zones:
            for beyond, way in self.atlas.safe_exits(zone):
                if not region >> beyond.number & 1 and (not way or (self.is_passable(way) and self.is_quiet(way))):
                    region |= 1 << beyond.number
                    self.zones.append(beyond)
        return region

    def _money(self) -> tuple[int, int] | None:
        """The coins, and those with the valuables, as far as the party could have a use for them."""
        if not self.wiring.counts_coins:
            return None
        plenty = 2 * self.wiring.outlay if not self.wiring.fines else 10**12
        wealth = sum(each.inventory.value_cp for each in self.state.party.values())
        return min(coin_of(self.state), plenty), min(wealth, plenty)

    def _facts(self) -> Iterator[Hashable]:
        state, wiring = self.state, self.wiring
        yield state.mode == "victory", self.won
        yield from (
            ("flag", key, self._counted(key, value) if key in wiring.spans else typed(value))
            for key, value in state.flags.items()
            if key in wiring.flags
        )
        yield from (
            ("item", key, min(count, wiring.items[key])) for key, count in self.carried.items() if key in wiring.items
        )
        yield from (
            ("at the front", key) for key in wiring.taken_from_the_first if key in carried(state, state.living[:1])
        )
        yield from (("fired", name) for name in state.fired if name in wiring.marks)
        for name in filter(wiring.quests.__contains__, state.quests):
            yield "quest", name, quest_status(state, name), frozenset(state.quests[name].done)
        yield from (("holds", each) for each in wiring.observed if holds(state, each))
        yield from (
            ("joined", ref, each in state.party) for ref, each in state.companions.items() if wiring.minds_company
        )
        for door in wiring.sealed:
            yield "sealed", door, self.is_unsealed(door), self._door(door).unlocked and self.is_tracked(door)
        for key, level in state.levels.items():
            yield from self._facts_of_level(key, level)

    def _counted(self, key: str, value: FlagValue) -> Hashable:
        span = self.wiring.spans[key]
        return typed(min(max(value, span[0]), span[-1]) if type(value) is int else value)

    def _facts_of_level(self, key: LevelKey, level: LevelState) -> Iterator[Hashable]:
        state, wiring = self.state, self.wiring
        yield from (("emptied", key, name) for name in level.emptied if (key, name) in wiring.caches)
        yield from (("sprung", key, ref) for ref in level.traps if (key, ref) in wiring.chutes)
        for name, notes in level.area_notes.items():
            if "cleared" in notes and (key, name) in wiring.lairs:
                yield "cleared", key, name
        for name, occupants in level.occupants.items():
            if "cleared" not in level.area_notes.get(name, ()):
                left = Counter(each.template_id for group in occupants.groups for each in group)
                for kind in wiring.monsters.intersection(occupants.first_counts):
                    if kind and (not left[kind] or wiring.counts_heads(kind)):
                        yield "left", key, name, kind, left[kind]
        for edge, door in level.doors.items():
            if self.is_tracked((key, edge)):
                is_open = self.is_open((key, edge))
                swings = door.swings and (is_open or (key, edge) in wiring.door_settings)
                if door.wedged or swings or is_open != state.world.floors[key].doors[edge].starts_open:
                    yield "door", key, edge, is_open, door.wedged, swings

    def dropped(self) -> Counter[str]:
        piles = (pile for level in self.state.levels.values() for pile in level.piles.values())
        return counts_in(self.state, sum(piles, Goods()))

    def _heaps(self) -> Iterator[Hashable]:
        state, items, droppable = self.state, self.wiring.items, self.wiring.droppable
        if self.wiring.has_one_heap:
            yield from (
                ("dropped", name, min(n, items[name])) for name, n in self.dropped().items() if name in droppable
            )
            return
        for key, level in state.levels.items():
            for cell, pile in level.piles.items():
                zone = self.atlas.zone((key, cell)).number
                for name, count in counts_in(state, pile).items():
                    if name in droppable:
                        # Counting each pile of an endless supply would multiply the positions by the zones.
                        yield "dropped", zone, name, count if items[name] == EVERY_ONE else 1

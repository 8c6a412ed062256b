"""What an adventure's gates, triggers and quests can tell apart, and which of it can do no harm.

A deed is *harmless* if doing it sooner never closes a way to victory: taking a key, or pulling a lever whose flag
nothing takes back. The search does all such deeds at once and in one order, which is why a hundred keys cost it a
hundred steps and not 2 ** 100.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Area
from delvelog.domain.adventure.outline import DoorKey, Outline, Watch, door_set_by, features_of, traps_of, typed
from delvelog.domain.adventure.world import World
from delvelog.domain.base.grid import Cell, Edge, LevelKey, sides_of
from delvelog.domain.base.values import tag_of

# How many make a difference, of an item that can be lost and has a limited supply.
EVERY_ONE = 10**9


def trap_conditions(world: World) -> set[str]:
    traps = (trap for level in world.levels.values() for trap in traps_of(level).values())
    return {trap.effect.condition for trap in traps if trap.effect.condition}


def gifts(watch: Watch) -> Iterator[story.Consequence]:
    """Monsters that come and are at once counted as beaten are a gift of their XP."""
    has_spawned = False
    for command in watch.consequences:
        match command:
            case cmd.SpawnMonsters() | cmd.SpawnNpcParty():
                has_spawned = True
            case cmd.GrantCoins(coins=coins) if not coins or coins.count:
                yield command
            case cmd.AwardXP(amount=amount) if amount:
                yield command
            case cmd.EndEncounter(defeated=True) if has_spawned:
                yield command
            case cmd.GrantItem():
                yield command


class Wiring:
    def __init__(self, world: World) -> None:
        self.world = world
        self.outline = Outline(world)
        self.watches, self.consequences = self.outline.watches, self.outline.consequences
        self.gated_doors: dict[DoorKey, story.Requirement] = {
            (key, edge): door.requires.needs[0]
            for key in world.levels
            for edge, door in world.floors[key].doors.items()
            if door.requires
        }
        stairs = [each.requires for level in world.levels.values() for each in level.transitions]
        self.gates = [*self.gated_doors.values(), *(gate.needs[0] for gate in stairs if gate)]
        self.tolls = Counter(each.item_id for each in self.gates if isinstance(each, story.HasItem) and each.consumes)
        takings = [each for each in self.consequences if isinstance(each, cmd.TakeItem)]
        # How many of each item the consequences take away, if each acts once.
        self.taken = Counter[str]()
        for taking in takings:
            self.taken[taking.item_id] += taking.quantity

        # A flag or an item goes by the pattern that tells of its coming.
        self.waiting: defaultdict[story.Pattern, list[Watch]] = defaultdict(list)
        self.testing: defaultdict[story.Pattern, list[Watch]] = defaultdict(list)
        for watch in self.watches:
            self.waiting[subject_of(watch.pattern)].append(watch)
            for condition in watch.conditions:
                if not isinstance(condition, story.EffectActive):
                    self.testing[subject_of(condition)].append(watch)
        self.gate_counts = Counter(subject_of(each) for each in self.gates if not isinstance(each, story.EffectActive))
        read = list(dict.fromkeys((*self.waiting, *self.testing, *self.gate_counts)))
        self.flags = dict.fromkeys(each.key for each in read if isinstance(each, story.FlagSet))
        self.monsters = {each.template_id for each in read if isinstance(each, story.MonsterDefeated)}
        # How many of each item make a difference.
        self.items = {each.item_id: self._enough(each.item_id) for each in read if isinstance(each, story.ItemAcquired)}
        # Those that are taken only from the front of the party, so that it matters who carries them.
        self.taken_from_the_first = [
            item_id
            for item_id in self.items
            if any((each.item_id, each.character_id) == (item_id, story.LEADER) for each in takings)
        ]
        # Those of which it matters how several are shared out. The search does not try every way.
        self.taken_by_shares = [
            each.item_id
            for each in takings
            if each.item_id in self.items and (each.character_id == story.EVERYONE or each.quantity > 1)
        ]
        tested = [each for watch in self.watches for each in watch.conditions]
        self.effects = list(dict.fromkeys(each.kind for each in tested if isinstance(each, story.EffectActive)))
        self.all_effects = {*self.effects, *(each.kind for each in self.gates if isinstance(each, story.EffectActive))}

        self.values: defaultdict[str, set[object]] = defaultdict(set)
        self.door_settings: defaultdict[DoorKey, list[cmd.SetDoorState]] = defaultdict(list)
        for command in self.consequences:
            if isinstance(command, cmd.SetFlag):
                self.values[command.key].add(typed(command.value))
            elif isinstance(command, cmd.SetDoorState):
                self.door_settings[door_set_by(command)].append(command)
        self.placings = [each.location for each in self.consequences if isinstance(each, cmd.PlaceParty)]

        self.harmful: set[str] = set()
        self.droppable: list[str] = []
        self._find_the_harmful()
        # Triggers that the wiring can't tell to have fired, such as one that only writes in the journal.
        self.idle = {
            watch.where
            for watch in self.watches
            if isinstance(watch.owner, story.Trigger) and all(map(self.is_idle, watch.consequences))
        }
        self.marks = {
            watch.owner.id
            for watch in self.watches
            if isinstance(watch.owner, story.Trigger) and not watch.repeats and watch.where not in self.idle
        }
        self.caches = {
            (key, each.id)
            for key, level in world.levels.items()
            for each in features_of(level)
            if each.kind == "treasure_cache" and not self.items.keys().isdisjoint(each.item_ids + each.magic_item_ids)
        }
        # The traps that move the party, with where each puts it.
        self.chutes = {
            (key, ref): trap.effect.transition
            for key, level in world.levels.items()
            for ref, trap in traps_of(level).items()
            if trap.effect.transition
        }
        # Gated doors whose opening can spring one of those. Once such a door is wedged open, it never will.
        self.trapped_doors = {door for door in self.gated_doors if self._springs_a_chute(*door)}
        self.givers = [watch for watch in self.watches if watch.repeats and any(gifts(watch))]
        # The rooms whose monsters the wiring can tell to be beaten.
        self.lairs = {
            (key, area.id)
            for key, level in world.levels.items()
            for area in level.areas
            if area.encounter and self._fight_matters(key, area)
        }

    def _springs_a_chute(self, key: LevelKey, edge: Edge) -> bool:
        areas = map(self.world.floors[key].areas.get, sides_of(edge))
        return any(each and each.trap and each.trap.trigger == "open" and each.trap.effect.transition for each in areas)

    def _enough(self, item_id: str) -> int:
        losses = self.tolls[item_id] + self.taken[item_id]
        if not losses:
            return 1
        repeated = [each for watch in self.watches if watch.repeats for each in watch.consequences]
        granted = any(isinstance(each, cmd.GrantItem) and each.item_id == item_id for each in repeated)
        if granted or item_id in self.world.base_catalog.equipment:
            # The supply has no end. This pays each toll there and back, with some to spare.
            return 2 * losses + 2
        return EVERY_ONE

    def _find_the_harmful(self) -> None:
        """Harm spreads backwards, from what a consequence does to whatever can lead to it."""
        known = -1
        while known != len(self.harmful):
            known = len(self.harmful)
            # What it may pay to leave behind, since carrying it sets off something harmful or gets it taken.
            self.droppable = [each for each in self.items if self.taken[each] or self.is_a_burden(each)]
            for watch in self.watches:
                by_choice = any(isinstance(each, story.EffectActive) for each in watch.conditions)
                if by_choice or not (watch.concludes or all(map(self._is_harmless, watch.consequences))):
                    self.harmful.add(watch.where)

    def is_a_burden(self, item_id: str) -> bool:
        return not self.are_harmless(self.testing.get(story.ItemAcquired(item_id), []))

    def are_harmless(self, watches: list[Watch]) -> bool:
        return not any(watch.where in self.harmful for watch in watches)

    def is_welcome(self, subject: story.Pattern) -> bool:
        """Whether a flag, an item or a victory over a monster can't come too soon."""
        if isinstance(subject, story.ItemAcquired) and subject.item_id in self.items and self.taken[subject.item_id]:
            return False
        waiting = self.waiting.get(subject, [])
        harmless = self.are_harmless(waiting) and self.are_harmless(self.testing.get(subject, []))
        return harmless and not any(watch.can_be_missed for watch in waiting)

    def _is_harmless(self, command: story.Consequence) -> bool:
        match command:
            case cmd.SetFlag(key=key) if key in self.flags:
                return len(self.values[key]) == 1 and self.is_welcome(story.FlagSet(key))
            case cmd.GrantItem(item_id=item_id):
                return self.is_welcome(story.ItemAcquired(item_id))
            case cmd.TakeItem(item_id=item_id):
                return item_id not in self.items
            case cmd.SetDoorState() if gate := self.gated_doors.get(door_set_by(command)):
                settings = self.door_settings[door_set_by(command)]
                return not self.is_fickle(gate) and not any(each.open is False for each in settings)
            case cmd.SpawnMonsters() | cmd.SpawnNpcParty() | cmd.EndEncounter():
                # A fight makes the game drop a later `place_party` or spawn, and its end may beat or lose a monster.
                return not self.placings and not self.monsters
        return not isinstance(command, cmd.PlaceParty)

    def is_idle(self, command: story.Consequence) -> bool:
        match command:
            case cmd.SetFlag(key=key):
                return key not in self.flags
            case cmd.GrantItem(item_id=item_id):
                return item_id not in self.items
            case cmd.SetDoorState():
                return door_set_by(command) not in self.gated_doors
        return self._is_harmless(command)

    def is_fickle(self, condition: story.Requirement) -> bool:
        """Whether it can fail after it has held."""
        if isinstance(condition, story.HasItem):
            return bool(self.tolls[condition.item_id]) or condition.item_id in self.droppable
        return isinstance(condition, story.FlagEquals) and len(self.values[condition.key]) > 1

    def _fight_matters(self, key: LevelKey, area: Area) -> bool:
        assert area.encounter
        if any(line.template_id in self.monsters for line in area.encounter.monsters):
            return True
        if any((each.dungeon_id, each.level_number) == key and each.position in area.cells for each in self.placings):
            return True
        patterns: list[story.Pattern] = [story.AreaEntered(*key, area.id)]
        if not set(area.cells).isdisjoint(self._landings(key)):
            patterns += [story.LevelEntered(*key), story.DungeonEntered(key[0])]
        return not all(self.are_harmless(self.waiting.get(each, [])) for each in patterns)

    def _landings(self, key: LevelKey) -> Iterator[Cell | None]:
        yield self.world.levels[key].entrance
        stairs = [way for level in self.world.levels.values() for way in level.transitions]
        for way in (*stairs, *self.chutes.values()):
            if (way.to_dungeon_id, way.to_level_number) == key:
                yield way.to_position


def subject_of(part: story.Pattern | story.Requirement) -> story.Pattern:
    """The pattern that stands for a flag or an item, whatever is asked of it."""
    if isinstance(part, story.FlagSet | story.FlagEquals | story.FlagAtLeast):
        return story.FlagSet(part.key)
    if isinstance(part, story.HasItem):
        return story.ItemAcquired(part.item_id)
    return part if isinstance(part, story.Pattern) else story.FlagSet(tag_of(type(part)))

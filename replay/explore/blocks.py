"""Why an adventure can't be won: working back from its goal to the gates and objectives that are never passed."""

from collections import deque
from collections.abc import Iterator

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.outline import Watch, features_of
from delvelog.domain.adventure.routes import IN_TOWN, Spot, landing
from delvelog.domain.adventure.story import same_value
from delvelog.domain.base.values import Frozen
from delvelog.replay.explore import deeds
from delvelog.replay.explore.atlas import Way, Zone
from delvelog.replay.explore.search import Search

Need = story.Requirement | story.Pattern
MOST_SOURCES = 3


class Block(Frozen):
    where: str
    message: str
    # Where the party can stand to see it.
    spot: Spot | None = None


class Source(Frozen):
    """Somewhere that a need can be met: at any of some zones, or by a trigger or a quest."""

    words: str
    zones: list[Zone] = []
    watch: Watch | None = None


class Blocks:
    """For a search that has been everywhere."""

    def __init__(self, search: Search) -> None:
        self._search, self._atlas, self._wiring = search, search.atlas, search.atlas.wiring
        self._world = self._wiring.world
        self._barriers = self._first_barriers()

    def on_the_way_to(self, goals: list[Watch]) -> Iterator[Block]:
        """`goals` are the objectives of one quest."""
        quest = goals[0].owner
        unmet = [each for each in goals if each.objective and (quest.id, each.objective.id) not in self._search.done]
        if not unmet:
            message = f"Each objective of the quest {words.named(getattr(quest, 'name', ''), quest.id)} can be done"
            yield Block(goals[0].where.partition("/objectives")[0], f"{message}, but never all in one game.")
        for goal in unmet:
            gates = self._gates_before(goal)
            for way in gates:
                assert way.gate
                message = f"{deeds.way(way)} can never be passed. It needs {self._account(way.gate, way)}."
                pointer = f"{way.where}/requires"
                yield Block(pointer, words.sentence(message), way.start)
            if not gates:
                lacking = [each for each in self._needs(goal) if not self._is_at_hand(each)] or self._needs(goal)
                needs = "; and ".join(map(self._account, lacking))
                yield Block(goal.where, words.sentence(f"{words.watch(goal)} can never be done. It needs {needs}."))

    def _needs(self, watch: Watch) -> list[Need]:
        needs: list[Need] = [watch.pattern, *watch.conditions]
        if watch.objective and isinstance(watch.owner, story.Quest) and (clause := watch.owner.activation):
            needs += [clause.pattern, *clause.conditions]
        return needs

    def _gates_before(self, goal: Watch) -> list[Way]:
        """The gates that the party can get to and never pass, with something that the goal needs behind them."""
        gates: dict[str, Way] = {}
        needs, followed = deque(self._needs(goal)), {goal.where}
        while needs:
            need = needs.popleft()
            is_toll = isinstance(need, story.HasItem) and need.consumes
            for source in self._sources(need) if is_toll or not self._is_at_hand(need) else ():
                if source.watch and source.watch.where not in followed:
                    followed.add(source.watch.where)
                    needs += self._needs(source.watch)
                elif (way := self._barrier(source)) and way.gate and way.where not in gates:
                    gates[way.where] = way
                    needs.append(way.gate)
        return list(gates.values())

    def _is_at_hand(self, need: Need) -> bool:
        return any(
            self._has_acted(each.watch) if each.watch else any(map(self._is_reached, each.zones))
            for each in self._sources(need)
        )

    def _has_acted(self, watch: Watch) -> bool:
        if watch.objective:
            return (watch.owner.id, watch.objective.id) in self._search.done
        return watch.owner.id in self._search.fired

    def _is_reached(self, zone: Zone) -> bool:
        return bool(self._search.reached >> zone.number & 1)

    def _barrier(self, source: Source) -> Way | None:
        if any(map(self._is_reached, source.zones)):
            return None
        return next(filter(None, map(self._barriers.get, source.zones)), None)

    def _first_barriers(self) -> dict[Zone, Way | None]:
        """For each zone, the first gate that never opens on the way to it that has fewest such gates."""
        barriers: dict[Zone, Way | None] = {}
        pending: deque[tuple[Zone, Way | None]] = deque(
            (each, None) for each in self._atlas.zones if self._is_reached(each)
        )
        while pending:
            zone, barrier = pending.popleft()
            if zone in barriers:
                continue
            barriers[zone] = barrier
            for way in zone.exits:
                if way.gate and way.where not in self._search.opened:
                    pending.append((self._atlas.zone(way.end), barrier or way))
                else:
                    pending.appendleft((self._atlas.zone(way.end), barrier))
            refs = [f"cache:{name}" for name in zone.features] + ([f"area:{zone.area.id}"] if zone.area else [])
            for fall in filter(None, (self._wiring.chutes.get((zone.level, ref)) for ref in refs)):
                pending.appendleft((self._atlas.zone(landing(fall)), barrier))
        return barriers

    def _account(self, need: Need, gate: Way | None = None, depth: int = 0) -> str:
        """The need, and where it can be met."""
        sources = list(self._sources(need))
        places = [self._place(each, gate, depth) for each in sources[:MOST_SOURCES]]
        if isinstance(need, story.HasItem | story.ItemAcquired):
            supply = f"lies in {', or in '.join(places)}" if places else "nothing in the adventure supplies"
        elif isinstance(need, story.FlagEquals | story.FlagSet):
            supply = f"is set by {', or by '.join(places)}" if places else "only the referee can do, as no trigger does"
        elif isinstance(need, story.EffectActive):
            supply = "nothing in the game gives"
        else:
            return " or ".join(places) or f'the defeat of a "{getattr(need, "template_id", "")}", and none is placed'
        spent = isinstance(need, story.HasItem) and self._wiring.tolls[need.item_id] > need.consumes
        taken = isinstance(need, story.HasItem) and self._wiring.taken[need.item_id] > 0
        losses = ", and other gates use up" if spent else ", and a trigger or a quest takes away" if taken else ""
        return f"{words.requirement(self._world, need)}, which {supply}{losses}"

    def _place(self, source: Source, gate: Way | None, depth: int) -> str:
        if source.watch:
            if depth > 1:
                return source.words
            needs = " and ".join(self._account(each, gate, depth + 1) for each in self._needs(source.watch))
            return f"{source.words}, which needs {needs}"
        if any(map(self._is_reached, source.zones)):
            return source.words
        if not (barrier := self._barrier(source)):
            return f"{source.words}, where no way leads"
        behind = f"that same {barrier.kind}" if gate and barrier.where == gate.where else deeds.way(barrier)
        return f"{source.words}, behind {behind}"

    def _sources(self, need: Need) -> Iterator[Source]:
        zone = self._atlas.zone
        for watch in self._wiring.watches:
            if any(_meets(each, need) for each in watch.consequences) and not watch.where.endswith("/activation"):
                gift = isinstance(need, story.HasItem | story.ItemAcquired)
                yield Source(("the gift of " if gift else "") + words.watch(watch), watch=watch)
        item_id = need.item_id if isinstance(need, story.HasItem | story.ItemAcquired) else None
        if isinstance(need, story.TownEntered):
            yield Source("a return to town", [zone(IN_TOWN)])
        if item_id in self._world.base_catalog.equipment:
            yield Source("the town's shop", [zone(IN_TOWN)])
        for key, level in self._world.levels.items():
            if need in (story.LevelEntered(*key), story.DungeonEntered(key[0])):
                yield Source(f"a visit to {words.level(key)}", [each for each in self._barriers if each.level == key])
            rooms = {each.id: room for room in level.areas for each in room.features}
            for feature in features_of(level):
                holds = feature.kind == "treasure_cache" and item_id in feature.item_ids + feature.magic_item_ids
                if holds or need == story.FeatureUsed(feature.id):
                    room = rooms.get(feature.id)
                    cells = [feature.cell] if feature.cell else room.cells if room else []
                    place = f"in {words.area(key, room)}" if room else f"at {words.spot((key, cells[0]))}"
                    name = f'the cache "{feature.id}"' if holds else f'the use of "{feature.id}"'
                    yield Source(f"{name} {place}", [zone((key, cell)) for cell in cells])
            for room in level.areas:
                foes = (
                    [story.MonsterDefeated(line.template_id) for line in room.encounter.monsters]
                    if room.encounter
                    else []
                )
                if need == story.AreaEntered(*key, room.id) or need in foes:
                    name = "a victory in" if need in foes else "a visit to"
                    yield Source(f"{name} {words.area(key, room)}", [zone((key, cell)) for cell in room.cells])


def _meets(command: story.Consequence, need: Need) -> bool:
    if isinstance(command, cmd.SetFlag) and isinstance(need, story.FlagEquals | story.FlagSet):
        return command.key == need.key and (need.value is None or same_value(command.value, need.value))
    if isinstance(command, cmd.GrantItem) and isinstance(need, story.HasItem | story.ItemAcquired):
        return command.item_id == need.item_id
    return isinstance(command, cmd.SpawnMonsters) and need == story.MonsterDefeated(command.template_id)

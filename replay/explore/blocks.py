"""Why an adventure can't be won: working back from its goal to the gates and objectives that are never passed."""

from collections import deque
from collections.abc import Iterator, Sequence

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.outline import Offer, Watch, given_by, leaves, subject_of
from delvelog.domain.adventure.routes import IN_TOWN, Routes, Spot, landing
from delvelog.domain.adventure.story import same_value
from delvelog.domain.base.values import Frozen
from delvelog.replay.explore import deeds
from delvelog.replay.explore.atlas import AtlasZone, Crossing
from delvelog.replay.explore.search import PositionSearch

Precondition = story.Alternative | story.Pattern
MOST_SOURCES = 3
# How many needs one message traces to their sources.
MOST_TRACED = 12


class Block(Frozen):
    where: str
    message: str
    # Where the party can stand to see it.
    spot: Spot | None = None


class PreconditionSource(Frozen):
    """Somewhere that a need can be met: at any of some zones, perhaps by a use; or by a trigger or a quest."""

    words: str
    zones: list[AtlasZone] = []
    watch: Watch | None = None
    offer: Offer | None = None


class Blocks:
    """For a search that has been everywhere."""

    def __init__(self, search: PositionSearch) -> None:
        self._seen, self._atlas, self._wiring = search.seen, search.atlas, search.wiring
        self._world = self._wiring.world
        self._routes = Routes(list(filter(self._seen.has_reached, self._atlas.zones)), self._ways_on)
        self._zones = list(self._routes)

    def _ways_on(self, zone: AtlasZone) -> Iterator[tuple[Crossing | None, AtlasZone, int]]:
        """Only a gate that never opens costs anything."""
        for way in zone.exits:
            is_barrier = way.is_gated and way.where not in self._seen.opened
            yield way if is_barrier else None, self._atlas.zone(way.end), is_barrier
        refs = [f"cache:{name}" for name in zone.features] + ([f"area:{zone.area.id}"] if zone.area else [])
        for fall in filter(None, (self._wiring.chutes.get((zone.level, ref)) for ref in refs)):
            yield None, self._atlas.zone(landing(fall)), 0

    def on_the_way_to(self, quest: story.Quest) -> Iterator[Block]:
        watches = [each for each in self._wiring.watches if each.owner is quest]
        where = f"/quests/{self._world.adventure.quests.index(quest)}"
        unmet = [each for each in watches if each.objective and not self._seen.has_acted(each)]
        if quest.id in self._seen.failed:
            yield Block(f"{where}/failure", f"{words.quest(quest)} can fail, and no play completes it first.")
        if not unmet and quest.wins_on == "return" and quest.id in self._seen.completed:
            yield Block(where, f"{words.quest(quest)} can be completed, but the party can never get home after it.")
        elif not unmet:
            yield Block(where, f"Each objective of {words.quest(quest)} can be done, but never all in one game.")
        for goal in unmet:
            gates = self._gates_before(goal)
            yield from map(self._gate_block, gates)
            if not gates:
                yield Block(
                    goal.where, f"{words.watch(goal)} can never be done. It needs {self._lacking(self._needs(goal))}."
                )

    def _gate_block(self, way: Crossing) -> Block:
        door = self._wiring.sealed.get(way.door) if way.door else None
        needs = list(leaves(way.needs))
        if door and all(map(self._is_at_hand, needs)):
            key = f" Its key is {self._lacking([story.HasItem(door.key_item_id)], way)}." if door.key_item_id else ""
            why = "It is locked, and nobody in this party can pick it or open it by magic."
            return Block(way.where, f"{deeds.way(way)} can never be passed. {why}{key}", way.start)
        message = f"{deeds.way(way)} can never be passed. It needs {self._lacking(needs, way)}."
        return Block(f"{way.where}/requires", message, way.start)

    def _lacking(self, needs: Sequence[Precondition], gate: Crossing | None = None) -> str:
        lacking = [each for each in needs if not self._is_at_hand(each)] or needs
        return "; and ".join(self._account(each, gate, []) for each in lacking)

    def _needs(self, watch: Watch) -> list[Precondition]:
        start = watch.activation
        return [
            watch.pattern,
            *leaves(watch.conditions),
            *([start.pattern, *leaves(start.conditions)] if start else []),
        ]

    def _gates_before(self, goal: Watch) -> list[Crossing]:
        """The gates that the party can get to and never pass, with something that the goal needs behind them."""
        gates: dict[str, Crossing] = {}
        needs, followed = deque(self._needs(goal)), {goal.where}
        while needs:
            need = needs.popleft()
            is_toll = isinstance(need, story.HasItem) and need.consumes
            for source in self._sources(need) if is_toll or not self._is_at_hand(need) else ():
                if (way := self._barrier(source)) and way.where not in gates:
                    gates[way.where] = way
                    needs += leaves(way.needs)
                elif (part := source.watch or source.offer) and part.where not in followed:
                    followed.add(part.where)
                    needs += self._needs(part) if isinstance(part, Watch) else leaves(part.needs)
        return list(gates.values())

    def _is_at_hand(self, need: Precondition) -> bool:
        if isinstance(need, story.Alternative) and (need.negate or self._wiring.is_free(need)):
            return True
        return any(map(self._has_served, self._sources(need)))

    def _has_served(self, source: PreconditionSource) -> bool:
        if source.offer:
            return source.offer.where in self._seen.used
        return self._seen.has_acted(source.watch) if source.watch else any(map(self._seen.has_reached, source.zones))

    def _is_on_offer(self, source: PreconditionSource) -> bool:
        """Whether it is a use that nothing forbids, which the search may have passed over for doing nothing."""
        if not source.offer or source.offer.where in self._seen.unpaid:
            return False
        return any(map(self._seen.has_reached, source.zones)) and all(map(self._is_at_hand, leaves(source.offer.needs)))

    def _barrier(self, source: PreconditionSource) -> Crossing | None:
        """The first gate that never opens, on the way to it that has fewest such gates."""
        if any(map(self._seen.has_reached, source.zones)):
            return None
        return next((way for zone in source.zones for way in self._routes.to(zone) if way), None)

    def _account(self, need: Precondition, gate: Crossing | None, traced: list[Precondition]) -> str:
        """The need, and where it can be met, unless the message has `traced` it already."""
        name = words.need(self._world, need)
        if (isinstance(need, story.Alternative) and need.negate) or need in traced or len(traced) >= MOST_TRACED:
            return name
        traced.append(need)
        places = [self._place(each, gate, traced) for each in list(self._sources(need))[:MOST_SOURCES]]
        if isinstance(need, story.HasItem | story.ItemAcquired):
            supply = f"lies in {', or in '.join(places)}" if places else "nothing in the adventure supplies"
        elif isinstance(need, story.FlagEquals | story.FlagAtLeast | story.FlagSet):
            supply = f"is set by {', or by '.join(places)}" if places else "only the referee can do, as no trigger does"
        elif isinstance(need, story.EffectActive):
            supply = "nothing in the game gives"
        else:
            return " or ".join(places) or name + (
                ", and none is placed" if isinstance(need, story.MonsterDefeated) else ""
            )
        spent = isinstance(need, story.HasItem) and self._wiring.tolls[need.item_id] > need.consumes
        taken = isinstance(need, story.HasItem) and self._wiring.taken[need.item_id] > 0
        losses = ", and other gates use up" if spent else ", and a trigger or a quest takes away" if taken else ""
        return f"{name}, which {supply}{losses}"

    def _place(self, source: PreconditionSource, gate: Crossing | None, traced: list[Precondition]) -> str:
        if source.watch:
            return self._which_needs(source, self._needs(source.watch), gate, traced)
        if source.offer and source.offer.where in self._seen.unpaid and not self._has_served(source):
            return f"{source.words}, whose price of {words.gold(source.offer.price.value_cp)} the party can't raise"
        if any(map(self._seen.has_reached, source.zones)):
            return self._which_needs(source, list(leaves(source.offer.needs if source.offer else ())), gate, traced)
        if not (barrier := self._barrier(source)):
            return f"{source.words}, where no way leads"
        behind = f"that same {barrier.kind}" if gate and barrier.where == gate.where else deeds.way(barrier)
        return f"{source.words}, behind {behind}"

    def _which_needs(
        self, source: PreconditionSource, needs: list[Precondition], gate: Crossing | None, traced: list[Precondition]
    ) -> str:
        """Follows the first need that is never met, which leads to the cause."""
        if not needs or self._has_served(source):
            return source.words
        lacking = [each for each in needs if not self._is_at_hand(each)]
        # An event that has no source to follow, such as dusk, may well have come about.
        causes = [each for each in lacking if isinstance(each, story.Alternative) or any(self._sources(each))]
        if causes := [each for each in causes if not any(map(self._is_on_offer, self._sources(each)))] or causes:
            return f"{source.words}, which needs {self._account(causes[0], gate, traced)}"
        accounts = " and ".join(self._account(each, gate, traced) for each in lacking or needs)
        is_mistimed = len(needs) > 1 and not lacking
        return f"{source.words}, which needs {accounts}" + "; no play has these at the same moment" * is_mistimed

    def _sources(self, need: Precondition) -> Iterator[PreconditionSource]:
        zone, subject = self._atlas.zone, subject_of(need)
        is_item = isinstance(subject, story.ItemAcquired)
        for watch in self._wiring.watches:
            if any(_meets(each, need) for each in watch.consequences):
                yield PreconditionSource(("the gift of " if is_item else "") + words.watch(watch), watch=watch)
        if isinstance(need, story.TownEntered):
            yield PreconditionSource("a return to town", [zone(IN_TOWN)])
        if isinstance(subject, story.ItemAcquired) and subject.item_id in self._wiring.in_the_shop:
            is_unpaid = subject.item_id in self._seen.unpaid and subject.item_id not in self._seen.used
            yield PreconditionSource(
                "the town's shop" + ", at a price that the party can't raise" * is_unpaid, [zone(IN_TOWN)]
            )
        yield from self._features_for(need)
        for key, level in self._world.levels.items():
            if need in (story.LevelEntered(*key), story.DungeonEntered(key[0])):
                yield PreconditionSource(
                    f"a visit to {words.level(key)}", [each for each in self._zones if each.level == key]
                )
            for room in level.areas:
                kinds = [line.template_id for line in room.encounter.monsters] if room.encounter else []
                is_fight = getattr(need, "template_id", None) in kinds or subject == story.KeyedGroup(
                    *key, room.id, "gone"
                )
                if is_fight or need == story.AreaEntered(*key, room.id):
                    name = (
                        "a visit to"
                        if not is_fight
                        else "a victory in"
                        if isinstance(need, story.MonsterDefeated)
                        else "a meeting in"
                    )
                    yield PreconditionSource(
                        f"{name} {words.area(key, room)}", [zone((key, cell)) for cell in room.cells]
                    )

    def _features_for(self, need: Precondition) -> Iterator[PreconditionSource]:
        outline, item_id = self._wiring.outline, getattr(need, "item_id", None)
        for (key, name), fixture in outline.fixtures.items():
            offers = [
                each
                for each in outline.offers[key, name]
                if isinstance(need, story.FeatureUsed) and need.fits(each.happening(key))
            ]
            holds = fixture.feature.kind == "treasure_cache" and item_id in fixture.feature.holds_ids
            if (holds or offers) and fixture.spots:
                zones, room = list(map(self._atlas.zone, fixture.spots)), self._atlas.area_at(fixture.spots[0])
                place = f"in {words.area(key, room)}" if room else f"at {words.spot(fixture.spots[0])}"
                yield from [PreconditionSource(f'the cache "{name}" {place}', zones)] * holds
                yield from (PreconditionSource(f"{words.offer(each)} {place}", zones, offer=each) for each in offers)


def _meets(command: story.Consequence, need: Precondition) -> bool:
    if isinstance(command, cmd.SetFlag) and isinstance(need, story.FlagEquals | story.FlagSet):
        return command.key == need.key and (need.value is None or same_value(command.value, need.value))
    return given_by(command) is not None and given_by(command) == subject_of(need)

"""Going everywhere in an adventure, for the loops that pay without end and the parts that no play comes to."""

from collections.abc import Callable, Iterator

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.outline import Spawn, Watch, given_by
from delvelog.domain.adventure.prospects import Prospects
from delvelog.domain.adventure.routes import Routes
from delvelog.domain.adventure.world import World
from delvelog.domain.base.values import tag_of
from delvelog.replay.explore import deeds
from delvelog.replay.explore.inquiry import Finding, Inquiry
from delvelog.replay.explore.outlook import carried
from delvelog.replay.explore.performance import Performance
from delvelog.replay.explore.search import Node, SearchEdge, Trail, unrolled
from delvelog.replay.explore.sightings import is_followed
from delvelog.replay.explore.wiring import gifts

Belonging = story.ItemAcquired | story.MemberJoined
_VERBS = {"trigger": "fires", "activation": "brings about", "objective": "completes"}


class Surveyor:
    def __init__(self, inquiry: Inquiry, prospects: Callable[[], Prospects]) -> None:
        self._inquiry, self._search, self._wiring, self._prospects = inquiry, inquiry.search, inquiry.wiring, prospects
        # The repeatable triggers that may yet turn out to be farms.
        self._givers = {each.where: each for each in self._wiring.givers if each.where in prospects().acted}
        self._barren: set[tuple[str, str]] = set()

    def farms(self) -> Iterator[Finding]:
        """It goes on until all is seen. A loop of one edge is tried at once, and others when all are known."""
        search, paying = self._search, list[tuple[Node, SearchEdge]]()
        for node, edge in search.walk(search.first):
            if edge.end is node:
                yield from self._farms_on(node, edge)
            elif self._paid_on(edge):
                paying.append((node, edge))
            if search.has_risk and self._has_seen_it_all():
                return
        for node, edge in paying:
            search.clock.check()
            yield from self._farms_on(node, edge)

    def _has_seen_it_all(self) -> bool:
        return not self._givers.keys() - {where for where, _ in self._barren} and self._has_reached_all()

    def _has_reached_all(self) -> bool:
        """But what the prospects rule out."""
        return len(list(self.unreached())) == len(list(self.unreached(is_whole=False)))

    def go_everywhere(self) -> None:
        """For a survey that seeks no farms."""
        for _ in self._search.walk(self._search.first):
            if self._has_reached_all():
                return

    def _paid_on(self, edge: SearchEdge) -> list[Watch]:
        fired, first = {name for each in edge.line for name in each.upshot.fired}, edge.line[0].move.where
        return [
            each for each in self._givers.values() if each.owner.id in fired and (each.where, first) not in self._barren
        ]

    def _farms_on(self, node: Node, edge: SearchEdge) -> Iterator[Finding]:
        if not (givers := self._paid_on(edge)) or not (loop := _loop_through(node, edge)):
            return
        lead, first = unrolled(node.position.line), loop[0].move
        once, twice = self._inquiry.perform(lead + loop), self._inquiry.perform(lead + loop + loop)
        for giver in givers:
            if once and twice and _profits(giver, loop, once, twice):
                del self._givers[giver.where]
                deed = deeds.deed(self._wiring.world, first)
                message = f"{words.watch(giver)} pays without end, each time that the party {deed}."
                yield self._inquiry.finding("farm", giver.where, message, twice)
            elif twice and (len(loop) == 1 or _is_paid_for(loop)):
                self._barren.add((giver.where, first.where))

    def cut_off(self) -> Iterator[Finding]:
        sources = {each.source: each for each in self._wiring.watches}
        for source, line in self._search.cut_off.items():
            message = (
                f"{words.watch(sources[source])} is cut off, since too many triggers set each other off before it."
            )
            yield self._inquiry.finding(
                "dropped", sources[source].where, message, self._inquiry.perform(unrolled(line))
            )

    def always_dropped(self) -> Iterator[Finding]:
        """Of the consequences that the search saw dropped, those that want an item or a companion too soon."""
        for watch in {each.source: each for each in self._wiring.watches if each.consequences}.values():
            for index, (where, command) in enumerate(self._wiring.outline.consequences_of(watch).items()):
                for need in _wanted_by(command) if (watch.source, index) in self._search.seen.dropped else ():
                    if not self._may_come_before(need, watch, index):
                        owner = words.quest(watch.owner) if isinstance(watch.owner, story.Quest) else words.watch(watch)
                        message = (
                            f"`{tag_of(type(command))}` in {owner} is always dropped, "
                            f"since the party can't have {_name(self._wiring.world, need)} by then."
                        )
                        yield Finding("dropped", where, message)

    def _may_come_before(self, need: Belonging, watch: Watch, index: int) -> bool:
        """In play before the watch first acts, or by what its earlier consequences set off."""
        self._search.clock.check()
        wiring, prospects = self._wiring, self._prospects()
        others = [each for each in wiring.watches if each.owner is not watch.owner]
        of_players = story.FeatureUsed if wiring.placings else story.FeatureUsed | story.AreaEntered
        chained = (
            each for each in others if each.where in prospects.acted and not isinstance(each.pattern, of_players)
        )
        given = {given_by(each) for each in watch.consequences[:index]}
        given.update(given_by(command) for each in chained if index for command in each.consequences)
        people = wiring.world.adventure.characters
        kit = (item_id for each in people if story.MemberJoined(each.id) in given for item_id in each.item_ids or ())
        if need in given.union(map(story.ItemAcquired, kit)):
            return True
        return (prospects if watch.repeats else prospects.with_only(others)).may_be(need)

    def unreached(self, *, is_whole: bool = True) -> Iterator[Finding]:
        """Unless the search `is_whole`, only what the prospects rule out."""
        for where, message in (*self._unreached_watches(is_whole), *self._unreached_places(is_whole)):
            yield Finding("unreachable", where, message)

    def _unreached_watches(self, is_whole: bool) -> Iterator[tuple[str, str]]:
        wiring, seen = self._wiring, self._search.seen
        for watch in wiring.watches:
            if watch.role in _VERBS and not seen.has_acted(watch):
                was_tried = watch.where in seen.happened and watch.where not in wiring.idle
                if watch.where not in self._prospects().acted or (
                    is_whole and (was_tried or is_followed(watch, wiring))
                ):
                    yield watch.where, f"No play {_VERBS[watch.role]} {words.watch(watch)}."

    def _unreached_places(self, is_whole: bool) -> Iterator[tuple[str, str]]:
        outline, seen = self._wiring.outline, self._search.seen
        zones = list(filter(seen.has_reached, self._search.atlas.zones))
        areas = seen.entered | {(zone.level, zone.area.id) for zone in zones if zone.area}
        features = {(zone.level, name) for zone in zones for name in zone.features}
        for key, level in outline.world.levels.items():
            for area in level.areas:
                if (key, area.id) not in areas and (
                    is_whole or all((key, each) not in self._prospects().spots for each in area.cells)
                ):
                    yield outline.areas[key, area.id], f"No play reaches {words.area(key, area)}."
        for (key, name), fixture in outline.fixtures.items():
            is_unseen = fixture.feature.kind == "treasure_cache" and (key, name) not in features
            if is_unseen and (is_whole or self._prospects().spots.isdisjoint(fixture.spots)):
                yield fixture.where, f'No play reaches the cache "{name}" on {words.level(key)}.'


def _wanted_by(command: story.Consequence) -> Iterator[Belonging]:
    """What the party must have, or the game drops it."""
    if isinstance(command, cmd.TakeItem):
        yield story.ItemAcquired(command.item_id)
    named = (command.character_ref,) if isinstance(command, cmd.LeaveParty) else story.selectors_in(command)
    if len(named) == 1 and named[0] not in story.SELECTORS:
        yield story.MemberJoined(named[0])


def _name(world: World, need: Belonging) -> str:
    return (
        words.item(world, need.item_id) if isinstance(need, story.ItemAcquired) else f'"{need.character_ref}" with it'
    )


def _loop_through(start: Node, edge: SearchEdge) -> list[Trail] | None:
    """The moves of the shortest loop that begins with this edge, among the edges that are known."""
    routes = Routes([edge.end], lambda node: ((each, each.end, 1) for each in node.edges))
    back = routes.to_nearest(lambda node: node is start)
    return None if back is None else [line for each in (edge, *back) for line in each.line]


def _is_paid_for(loop: list[Trail]) -> bool:
    return any(each.move.offer and each.move.offer.price.value_cp for each in loop)


def _profits(giver: Watch, loop: list[Trail], once: Performance, twice: Performance) -> bool:
    """A trigger that only gives back the toll which its loop took is no farm, and nor is one that sells."""
    before, after = (sum(each.inventory.value_cp for each in played.state.party.values()) for played in (once, twice))
    if _is_paid_for(loop) and after <= before:
        return False
    source, gained, sent = f"trigger:{giver.owner.id}", carried(twice.state) - carried(once.state), len(once.batches)
    done = {type(step.command) for batch in twice.batches[sent:] for step in batch if step.command.source == source}
    is_beaten = any(isinstance(each, ev.MonsterDefeatedEvent) for each in twice.events_since(sent))
    return any(
        gift.item_id in gained if isinstance(gift, cmd.GrantItem) else is_beaten or not isinstance(gift, Spawn)
        for gift in gifts(giver)
        if type(gift) in done
    )

"""The search over positions, in which the party plays its best: it does every harmless deed as soon as it can."""

import heapq
import math
import time
from collections import Counter, deque
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.adventure import story
from delvelog.domain.adventure.routes import Routes
from delvelog.domain.content.goods import Coins, Goods
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.rules.story.happenings import WATCHED, happenings
from delvelog.domain.state import State, clone
from delvelog.replay.explore.atlas import Atlas, AtlasZone
from delvelog.replay.explore.meetings import Impossible
from delvelog.replay.explore.moves import Move, moves
from delvelog.replay.explore.outlook import Outlook
from delvelog.replay.explore.rehearsal import COUNT, Rehearsal, Stage
from delvelog.replay.explore.sightings import Sightings
from delvelog.replay.explore.variations import Upshot, is_group, variations

MOST_VARIATIONS = 300
# Each holds a game's state, so this bounds the memory that a long search takes.
MOST_POSITIONS, MOST_REMEMBERED = 50_000, 2_000
# How much the party can carry is left to the real game.
_UNBURDENED = Ruleset(encumbrance="none")


class OutOfTime(Exception):
    pass


class Deadline:
    """It counts this thread's processor time, so that a verdict doesn't depend on what else the machine is doing."""

    def __init__(self, seconds: float) -> None:
        self._deadline = time.thread_time() + seconds

    def check(self) -> None:
        if time.thread_time() >= self._deadline:
            raise OutOfTime

    def stop(self) -> None:
        self._deadline = -math.inf
        raise OutOfTime


class Trail(Struct, frozen=True):
    """A move, what came of it, and the moves before it."""

    before: "Trail | None"
    move: Move
    # The position that it led to, but for the money; and that.
    story: Hashable
    money: Hashable
    upshot: Upshot


def unrolled(line: Trail | None, since: Trail | None = None) -> list[Trail]:
    found = []
    while line and line is not since:
        found.append(line)
        line = line.before
    return found[::-1]


class Position(Struct, frozen=True):
    outlook: Outlook
    line: Trail | None = None


class Node:
    """A position with no harmless deed left to do."""

    def __init__(self, position: Position) -> None:
        self.position = position
        self.edges: list[SearchEdge] = []
        self.untried: Iterator[Position] | None = None
        # None until it is known.
        self.can_win: bool | None = position.outlook.won or None


class SearchEdge(Struct, frozen=True):
    """One move, and the harmless deeds that it allows."""

    end: Node
    line: list[Trail]


class FactsSeen:
    """The zones in which each fact has been seen to hold, for each state of the quests."""

    def __init__(self) -> None:
        self._regions: dict[Hashable, int] = {}

    def add_those_of(self, outlook: Outlook) -> bool:
        """Says whether any is new. Where things were dropped is not, since every zone would give more."""
        done, region, regions = outlook.objectives_done, outlook.region, self._regions
        new = [each for each in outlook.facts - outlook.heaps if region & ~regions.get((done, each), 0)]
        regions.update(((done, each), region | regions.get((done, each), 0)) for each in new)
        return bool(new)


class PositionSearch:
    def __init__(self, atlas: Atlas, opening: State, clock: Deadline) -> None:
        """`opening` is a fresh real game."""
        self.atlas, self.wiring, self.clock = atlas, atlas.wiring, clock
        self._nodes: dict[Hashable, Node] = {}
        self._can_win: dict[Hashable, bool] = {}
        self._harmless_made: dict[Hashable, Position | None] = {}
        self.moves_made = 0
        self.seen = Sightings(self.wiring)
        # Whether any move might be regretted. If none can, there is no dead end to look for.
        self.has_risk = False
        # By its source, the first line on which the game cut off each trigger or quest.
        self.cut_off: dict[str, Trail] = {}
        self._stage = Stage(self.wiring)
        self.start = self.position_of(opening)

    def _look(self, state: State) -> Outlook:
        outlook = Outlook(self.atlas, state)
        self.seen.note_position(outlook)
        return outlook

    def position_of(self, real: State) -> Position:
        """A real game's state, as the search sees it."""
        state = clone(real)
        state.world, state.ruleset = self._stage.world, _UNBURDENED
        if self.wiring.counts_coins and state.living:
            first, windfall = state.living[0], Coins(cp=self.wiring.means.windfall_cp)
            first.inventory = first.inventory.plus(Goods(coins=windfall))
        return Position(self._look(state))

    def moves(self, position: Position) -> Iterator[Move]:
        for move in moves(position.outlook):
            self.has_risk |= move.deed == "wedge" or not (move.harmless or move.idle)
            yield move

    def make(self, position: Position, move: Move) -> Position | None:
        self.clock.check()
        self.moves_made += 1
        if not move.harmless:
            return self._rehearse(position, move)
        # The search for dead ends comes to one position by many lines, and does the same harmless deeds from it.
        key = position.outlook.key, move.deed, move.spot, move.where, move.thing, id(move.way), move.timer, move.variant
        if key not in self._harmless_made:
            if len(self._harmless_made) >= MOST_REMEMBERED:
                self._harmless_made.clear()
            self._harmless_made[key] = self._rehearse(position, move)
        after = self._harmless_made[key]
        return Position(after.outlook, replace(after.line, before=position.line)) if after and after.line else None

    def _rehearse(self, position: Position, move: Move) -> Position | None:
        try:
            played = Rehearsal(self.atlas, self._stage, position.outlook.state, move)
        except Impossible as error:
            self.seen.note_failure(position.outlook, move, error)
            return None
        outlook = self._look(played.state)
        upshot = self._upshot(played, move, outlook)
        self.has_risk |= any(each == COUNT for each, _ in upshot.rolled) and any(
            map(self.wiring.counts_heads, upshot.met)
        )
        line = Trail(position.line, move, outlook.story, outlook.money, upshot)
        for source in upshot.cut_off:
            self.cut_off.setdefault(source, line)
        return Position(outlook, line)

    def _upshot(self, played: Rehearsal, move: Move, after: Outlook) -> Upshot:
        wiring, events = self.wiring, list(played.events_since(0))
        happened = [each for event in events if type(event) in WATCHED for each in happenings(played.state, event)]
        happened += [move.timer] if move.timer else []
        watches = {each.where: each for pattern in happened for each in wiring.set_off_by(pattern)}
        self.seen.note_move(move, events, watches, played.met)
        live = wiring.live(watches.values())
        fired = tuple(each.trigger_id for each in events if isinstance(each, ev.TriggerFiredEvent))
        notes = [each.text for each in events if isinstance(each, ev.NoteRecordedEvent)]
        presence = move.way.lair.encounter.requires if move.way and move.way.lair and move.way.lair.encounter else None
        asked = wiring.circumstances_in(
            [*(need for each in live for need in each.conditions), *filter(None, [presence])]
        )
        defeats = (each.template_id for each in happened if isinstance(each, story.MonsterDefeated))
        return Upshot(
            fired=fired,
            cut_off=tuple(each.partition(" was cut off")[0] for each in notes if " was cut off" in each),
            cut_short=bool(notes),
            met=sum(played.met, Counter[str]()),
            beaten=tuple(
                each for each in defeats if each in wiring.monsters or None in wiring.monsters or is_group(wiring, move)
            ),
            rolled=played.rolled(),
            mourned=after.awaited_members(wiring.live(wiring.mourning)) if played.met and wiring.mourning else (),
            asked=tuple(asked),
            fallible=tuple(
                where
                for each in live
                if not after.is_pending(each) or each.owner.id in fired
                for where in wiring.fallible(each)
            ),
            missed=tuple(
                each
                for each in live
                if each.owner.id not in fired and each.role != "failure" and after.is_pending(each)
            ),
        )

    def outcomes(self, position: Position, move: Move, *, at_its_best: bool = True) -> Iterator[Position]:
        """Each position that the move may lead to, by the dice, the circumstances and the party's tactic."""
        pending, tried, found = deque([move]), {move.variant}, set[Hashable]()
        while pending:
            if not (after := self.make(position, pending.popleft())) or not after.line:
                continue
            if after.outlook.key not in found:
                found.add(after.outlook.key)
                yield after
            for each in variations(self.wiring, after.line.move, after.line.upshot, at_its_best=at_its_best):
                if each.variant in tried:
                    continue
                if len(tried) >= MOST_VARIATIONS:
                    self.seen.cut_short.setdefault(move.where, move)
                    break
                tried.add(each.variant)
                pending.append(each)

    def gains(self, position: Position, move: Move) -> Position | None:
        """The position after a harmless move, if the move changes something and play goes on as before."""
        after = self.make(position, move) if move.harmless and not move.idle else None
        if (
            not after
            or not after.line
            or (after.outlook.facts, after.outlook.money) == (position.outlook.facts, position.outlook.money)
        ):
            return None
        if after.line.upshot.cut_short:
            self.has_risk = True
        ends = "victory" in (after.outlook.state.mode, position.outlook.state.mode)
        return None if ends or after.line.upshot.cut_short else after

    def settled(self, position: Position) -> Position:
        """After all the harmless deeds."""
        while position.outlook.key not in self._nodes:
            if not (after := self._next_gain(position)):
                break
            position = after
        return position

    def _next_gain(self, position: Position) -> Position | None:
        return next(filter(None, (self.gains(position, move) for move in self.moves(position))), None)

    def can_win(self, position: Position) -> bool:
        """Harmless deeds don't change the answer, so it is kept for each position on the way through them."""
        passed = []
        while (key := position.outlook.key) not in self._can_win:
            passed.append(key)
            if after := self._next_gain(position):
                position = after
            else:
                self._can_win[key] = self.way_to_win(self.node(position)) is not None
        self._can_win.update(dict.fromkeys(passed, self._can_win[key]))
        return self._can_win[key]

    def node(self, position: Position) -> Node:
        """For a position that is settled."""
        outlook = position.outlook
        if outlook.key not in self._nodes:
            if len(self._nodes) >= MOST_POSITIONS:
                self.clock.stop()
            self._nodes[outlook.key] = Node(position)
            self.seen.note_gates(outlook)
        return self._nodes[outlook.key]

    @cached_property
    def first(self) -> Node:
        return self.node(self.settled(self.start))

    def positions(self) -> Iterator[Position]:
        """Each settled one that play can come to, some more than once."""
        yield self.first.position
        yield from (edge.end.position for _, edge in self.walk(self.first))

    def position_in(self, zone: AtlasZone) -> Position | None:
        """The first that was found from which the party can walk to a zone."""
        positions = (each.position for each in self._nodes.values())
        return next((each for each in positions if each.outlook.roams and zone in each.outlook.zones), None)

    def _has_edge(self, node: Node, index: int) -> bool:
        """Moves are made only as they are needed, so that a search which is getting on need not try them all."""
        if node.untried is None:
            worthwhile = [move for move in self.moves(node.position) if not move.idle or self._is_worth_seeing(move)]
            node.untried = (each for move in worthwhile for each in self.outcomes(node.position, move))
        while index >= len(node.edges) and (after := next(node.untried, None)):
            end = self.settled(after)
            node.edges.append(SearchEdge(self.node(end), unrolled(end.line, node.position.line)))
        return index < len(node.edges)

    def _is_worth_seeing(self, move: Move) -> bool:
        return bool(self.wiring.givers) or not self.seen.fired.issuperset(move.sets_off)

    def walk(self, first: Node, *, to_win: bool = False) -> Iterator[tuple[Node, SearchEdge]]:
        """Every edge that play can come to.

        It goes on first from the positions that showed something new, and of those from wherever the party has seen and
        done most.
        """
        order = count()
        heap = [((False, 0), next(order), first, 0, first.position.outlook.region)]
        met, facts = {first}, FactsSeen()
        while heap:
            self.clock.check()
            rank, place, node, index, seen = heapq.heappop(heap)
            if not self._has_edge(node, index):
                continue
            heapq.heappush(heap, (rank, place, node, index + 1, seen))
            edge = node.edges[index]
            yield node, edge
            if edge.end not in met and not (to_win and edge.end.can_win is False):
                met.add(edge.end)
                outlook = edge.end.position.outlook
                seen |= outlook.region
                progress = seen.bit_count() + outlook.objectives_done
                heapq.heappush(heap, ((not facts.add_those_of(outlook), -progress), next(order), edge.end, 0, seen))

    def ends_within(self, most_moves: int) -> bool:
        """Whether the search for a win does. What it has found is kept."""
        edges = (edge for _, edge in self.walk(self.first, to_win=True))
        last = self.moves_made + most_moves
        end = next((each.end for each in edges if each.end.can_win or self.moves_made > last), None)
        return not end or bool(end.can_win)

    def way_to_win(self, first: Node) -> Node | None:
        """A node that is won, or known to lead to a win."""
        if first.can_win is not None:
            return first if first.can_win else None
        came_from: dict[Node, Node | None] = {first: None}
        for node, edge in self.walk(first, to_win=True):
            came_from.setdefault(edge.end, node)
            if edge.end.can_win:
                on_the_way: Node | None = node
                while on_the_way:
                    on_the_way.can_win, on_the_way = True, came_from[on_the_way]
                return edge.end
        for node in came_from:
            node.can_win = False
        return None

    def line_to_win(self, position: Position) -> list[Trail] | None:
        settled = self.first.position if position is self.start else self.settled(position)
        if not self.way_to_win(first := self.node(settled)):
            return None
        routes = Routes([first], lambda node: ((each, each.end, len(each.line)) for each in node.edges))
        edges = routes.to_nearest(lambda node: node.position.outlook.won) or []
        return [*unrolled(settled.line, position.line), *(line for each in edges for line in each.line)]

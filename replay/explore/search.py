"""The search over positions, in which the party plays its best: it does every harmless deed as soon as it can."""

import heapq
import time
from collections.abc import Collection, Hashable, Iterator
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.adventure import story
from delvelog.domain.base.grid import LevelKey
from delvelog.domain.state import State
from delvelog.replay.explore.atlas import Atlas
from delvelog.replay.explore.luck import Impossible
from delvelog.replay.explore.moves import Move, moves
from delvelog.replay.explore.outlook import Outlook
from delvelog.replay.explore.rehearsal import Rehearsal

# Each holds a game's state, so this bounds the memory that a long search takes.
MOST_POSITIONS = 50_000


class OutOfTime(Exception):
    pass


class Clock:
    def __init__(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self.deadline - time.monotonic()

    def check(self) -> None:
        if self.left < 0:
            raise OutOfTime


class Line(Struct, frozen=True):
    """A move, what came of it, and the moves before it."""

    before: "Line | None"
    move: Move
    key: Hashable
    # The ids of the triggers that fired.
    fired: tuple[str, ...]
    # Whether the game dropped a consequence or cut a cascade short.
    cut_short: bool
    # The kinds of monster that it beat, of those that the wiring waits for.
    beaten: tuple[str, ...]


def unrolled(line: Line | None, since: Line | None = None) -> list[Line]:
    found = []
    while line and line is not since:
        found.append(line)
        line = line.before
    return found[::-1]


class Position(Struct, frozen=True):
    outlook: Outlook
    line: Line | None = None


class Node:
    """A position with no harmless deed left to do."""

    def __init__(self, position: Position) -> None:
        self.position = position
        self.edges: list[Edge] = []
        self.untried: list[Move] | None = None
        # None until it is known.
        self.can_win: bool | None = position.outlook.won or None


class Edge(Struct, frozen=True):
    """One move, and the harmless deeds that it allows."""

    end: Node
    line: list[Line]


class Search:
    def __init__(self, atlas: Atlas, opening: State, effects: Collection[str], can_wedge: bool, clock: Clock) -> None:
        self.atlas, self.clock, self._effects, self._can_wedge = atlas, clock, effects, can_wedge
        self._nodes: dict[Hashable, Node] = {}
        self._can_win: dict[Hashable, bool] = {}
        self.moves_made = 0
        # What any play has shown: zones as bits, areas passed through, open gates, triggers and objectives.
        self.reached = 0
        self.entered: set[tuple[LevelKey, str]] = set()
        self.opened: set[str] = set()
        self.fired: set[str] = set()
        self.done: set[tuple[str, str]] = set()
        # Whether any move might be regretted. If none can, there is no dead end to look for.
        self.has_risk = False
        # The items that the party has had several of, where another way of sharing them out might lose more or fewer.
        self.shared: dict[str, None] = {}
        self.start = Position(self._look(opening))

    def _look(self, state: State) -> Outlook:
        outlook = Outlook(self.atlas, state, self._effects)
        self.reached |= outlook.region
        for item_id in self.atlas.wiring.taken_by_shares if len(state.party) > 1 else ():
            if outlook.carried[item_id] > 1:
                self.shared[item_id] = None
        return outlook

    def moves(self, position: Position) -> Iterator[Move]:
        for move in moves(position.outlook):
            if move.deed != "wedge" or self._can_wedge:
                self.has_risk |= move.deed == "wedge" or not (move.harmless or move.idle)
                yield move

    def make(self, position: Position, move: Move) -> Position | None:
        self.clock.check()
        self.moves_made += 1
        try:
            played = Rehearsal(self.atlas, position.outlook.state, move)
        except Impossible:
            return None
        fired, beaten, cut_short = [], [], False
        for event in (event for step in played.steps for event in step.events):
            match event:
                case ev.TriggerFiredEvent():
                    fired.append(event.trigger_id)
                case ev.NoteRecordedEvent():
                    cut_short = True
                case ev.ObjectiveCompletedEvent():
                    self.done.add((event.quest_id, event.objective_id))
                case ev.MonsterDefeatedEvent() if event.template_id in self.atlas.wiring.monsters:
                    beaten.append(event.template_id)
                case ev.LocationEnteredEvent("area", area_id, str(dungeon_id), int(number)):
                    self.entered.add(((dungeon_id, number), area_id))
        self.fired.update(fired)
        outlook = self._look(played.state)
        return Position(outlook, Line(position.line, move, outlook.key, tuple(fired), cut_short, tuple(beaten)))

    def outcomes(self, position: Position, move: Move, *, at_its_best: bool = True) -> Iterator[Position]:
        """The party may also leave monsters alive. At its best it does so only if beating them might do harm."""
        if (after := self.make(position, move)) and after.line:
            yield after
            is_welcome = self.atlas.wiring.is_welcome
            sparable = [
                each for each in after.line.beaten if not (at_its_best and is_welcome(story.MonsterDefeated(each)))
            ]
            if sparable and move.deed != "hunt":
                spared = (self.make(position, replace(move, spare=how)) for how in ("stay", "flee"))
                yield from filter(None, spared)

    def gains(self, position: Position, move: Move) -> Position | None:
        """The position after a harmless move, if the move changes something and play goes on as before."""
        after = self.make(position, move) if move.harmless and not move.idle else None
        if not after or not after.line or after.outlook.facts == position.outlook.facts:
            return None
        if after.line.cut_short:
            self.has_risk = True
        ends = "victory" in (after.outlook.state.mode, position.outlook.state.mode)
        return None if ends or after.line.cut_short else after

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
                raise OutOfTime
            self._nodes[outlook.key] = Node(position)
            gated = (way for zone in outlook.zones for way in zone.exits if way.gate)
            self.opened.update(way.where for way in gated if outlook.is_passable(way))
        return self._nodes[outlook.key]

    def _has_edge(self, node: Node, index: int) -> bool:
        """Moves are made only as they are needed, so that a search which is getting on need not try them all."""
        if node.untried is None:
            node.untried = [move for move in self.moves(node.position) if not move.idle or self._is_worth_seeing(move)]
            node.untried.reverse()
        while index >= len(node.edges) and node.untried:
            ends = [self.settled(each) for each in self.outcomes(node.position, node.untried[-1])]
            node.edges += [Edge(self.node(each), unrolled(each.line, node.position.line)) for each in ends]
            node.untried.pop()
        return index < len(node.edges)

    def _is_worth_seeing(self, move: Move) -> bool:
        return bool(self.atlas.wiring.givers) or not self.fired.issuperset(move.sets_off)

    def walk(self, first: Node, *, to_win: bool = False) -> Iterator[tuple[Node, Edge]]:
        """Every edge that play can come to, going on first from wherever the party has seen and done most."""
        order = count()
        heap = [(0, next(order), first, 0, first.position.outlook.region)]
        met = {first}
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
                progress = seen.bit_count() + sum(len(quest.done) for quest in outlook.state.quests.values())
                heapq.heappush(heap, (-progress, next(order), edge.end, 0, seen))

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

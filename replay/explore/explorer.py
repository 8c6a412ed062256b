"""One exploration from start to end: the verdict, its witness, and the findings."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Literal

from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.outline import Watch
from delvelog.domain.adventure.routes import Spot
from delvelog.domain.base.dice import seed_text
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import AnyCommand, Command, GrantItem
from delvelog.domain.content.character import Character
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import StartSession
from delvelog.domain.game import Game
from delvelog.domain.rules.dungeon.doors import SPIKES
from delvelog.domain.state import State, clone, opening
from delvelog.replay.explore import deeds
from delvelog.replay.explore.atlas import Atlas
from delvelog.replay.explore.blocks import Blocks
from delvelog.replay.explore.dead_ends import dead_ends
from delvelog.replay.explore.farms import loop_through, pays
from delvelog.replay.explore.luck import Impossible
from delvelog.replay.explore.outlook import carried
from delvelog.replay.explore.performance import LIGHT, Performance, effects_on_offer
from delvelog.replay.explore.rehearsal import without_dangers
from delvelog.replay.explore.search import Clock, Edge, Line, Node, OutOfTime, Position, Search, unrolled
from delvelog.replay.explore.unreached import unreached
from delvelog.replay.explore.wiring import Wiring, gifts

SEED = 0
Verdict = Literal["winnable", "unwinnable", "no_goal", "unknown"]
Kind = Literal["blocked", "dead_end", "farm", "unreachable"]


class Finding(Frozen):
    kind: Kind
    # A JSON Pointer into the document.
    where: str
    message: str
    # Those that lead there from a fresh session.
    commands: tuple[AnyCommand, ...] = ()


class Exploration(Frozen):
    verdict: Verdict
    witness: tuple[AnyCommand, ...] | None
    findings: tuple[Finding, ...]
    party: tuple[Character, ...]
    seed: int
    # What the search could not settle, in words. If there is nothing, no kind of finding was missed.
    unsettled: tuple[str, ...] = ()


def explore(adventure: Adventure, party: tuple[Character, ...], seconds: float) -> Exploration:
    clock = Clock(seconds)
    state = _fresh(adventure, party)
    wiring = Wiring(state.world)
    effects = wiring.all_effects & effects_on_offer(state.world) if wiring.all_effects else set()
    explorer = _Explorer(wiring, state, party, effects, clock)
    explorer.run()
    if explorer.verdict == "unknown" and not effects <= {LIGHT}:
        # The win that was found needs magic that this party lacks. There may be one that needs none.
        plain = _Explorer(wiring, state, party, effects & {LIGHT}, clock)
        with suppress(OutOfTime):
            plain.seek_a_win()
        if plain.witness is not None:
            explorer.verdict, explorer.witness = "winnable", plain.witness
            explorer.unsettled = ["Dead ends that magic might get the party out of were not looked for."]
    explorer.admit_doubts()
    findings = tuple(explorer.findings.values())
    return Exploration(explorer.verdict, explorer.witness, findings, party, SEED, tuple(explorer.unsettled))


def _fresh(adventure: Adventure, party: tuple[Character, ...]) -> State:
    start = StartSession("explore", seed_text(SEED), Ruleset(), party, adventure)
    game = Game(opening(start))
    game.play(start)
    return game.state


class _Explorer:
    def __init__(
        self, wiring: Wiring, state: State, party: tuple[Character, ...], effects: Collection[str], clock: Clock
    ) -> None:
        self._wiring, self._opening, self._effects, self._clock = wiring, state, effects, clock
        self._atlas = Atlas(wiring)
        price = state.catalog.equipment[SPIKES].cost_gp * 100
        can_wedge = SPIKES in carried(state) or any(each.inventory.purse.value_cp >= price for each in state.living)
        self._search = Search(self._atlas, _fresh(without_dangers(wiring), party), effects, can_wedge, clock)
        self._goals = [each for each in wiring.watches if each.concludes and each.objective]
        self._nodes: dict[Node, None] = {}
        self._paying: list[tuple[Node, Edge]] = []
        self.verdict: Verdict = "unknown" if self._goals else "no_goal"
        self.witness: tuple[AnyCommand, ...] | None = None
        self.findings: dict[tuple[Kind, str], Finding] = {}
        self.unsettled: list[str] = []

    def run(self) -> None:
        try:
            self.seek_a_win()
        except OutOfTime:
            self.unsettled.append("The search ran out of time before it found a win or had tried everything.")
            return
        survey = self._survey()
        if self.verdict == "winnable":
            try:
                if self._search.has_risk or any(self._search.has_risk for _ in survey):
                    self._seek_dead_ends()
            except OutOfTime:
                self.unsettled.append("The search ran out of time, so there may be dead ends that it did not find.")
        try:
            for _ in survey:
                if self._search.has_risk and self.verdict != "unwinnable" and self._has_seen_it_all():
                    return
            self._conclude()
        except OutOfTime:
            self.unsettled.append("The search ran out of time, so it can't say what is unreachable or can be farmed.")

    def admit_doubts(self) -> None:
        for item_id in self._search.shared:
            name = words.item(self._wiring.world, item_id)
            self.unsettled.append(f"The search did not try every way of sharing out {name}, which `take_item` takes.")
        if self._search.shared:
            self.findings = {key: each for key, each in self.findings.items() if each.kind == "farm"}
            if self.verdict == "unwinnable":
                self.verdict = "unknown"

    def seek_a_win(self) -> None:
        self._first = self._search.node(self._search.settled(self._search.start))
        if not self._goals:
            return
        if not (won := self._search.way_to_win(self._first)):
            self.verdict = "unwinnable"
        elif played := self._perform(unrolled(won.position.line)):
            self.verdict, self.witness = "winnable", self._replayed(played)
        else:
            self.unsettled.append("The wiring allows a win, but this party could not be led through it in a real game.")

    def _perform(self, line: Sequence[Line], then: Spot | None = None) -> Performance | None:
        played = Performance(self._atlas, self._opening, self._effects, self._clock)
        try:
            played.stock_up(line)
            played.follow(line)
            if then:
                played.walk(played.outlook(), then)
        except Impossible:
            return None
        return played

    def _replayed(self, played: Performance) -> tuple[AnyCommand, ...]:
        """A performance goes back on bad luck, so its commands are played once more from the start, as a user would."""
        game = Game(clone(self._opening))
        refused: list[Command] = [each for each in played.commands if game.execute(each).rejections]
        assert not refused and game.state.mode == played.state.mode, refused
        return tuple(played.commands)

    def _report(self, kind: Kind, where: str, message: str, played: Performance | None = None) -> None:
        self.findings[kind, where] = Finding(
            kind, where, words.sentence(message), self._replayed(played) if played else ()
        )

    def _seek_dead_ends(self) -> None:
        unplayed = False
        for before, after in dead_ends(self._search):
            where, cause = self._blame(before, after)
            if ("dead_end", where) in self.findings:
                continue
            if played := self._perform(unrolled(after.line)):
                self._report("dead_end", where, f"The adventure can no longer be won once {cause}.", played)
            else:
                unplayed = True
        if unplayed and not any(kind == "dead_end" for kind, _ in self.findings):
            self.unsettled.append("The wiring has a dead end, but this party could not be led into it in a real game.")

    def _blame(self, before: Position, after: Position) -> tuple[str, str]:
        assert after.line
        move, world = after.line.move, self._wiring.world
        deed = f"the party {deeds.deed(world, move)}"
        for watch in self._wiring.watches:
            is_trigger = isinstance(watch.owner, story.Trigger)
            if is_trigger and watch.owner.id in after.line.fired and watch.where in self._wiring.harmful:
                return watch.where, f"{deed}, and {words.watch(watch)} fires"
        for door in before.outlook.swinging:
            if not after.outlook.is_open(door):
                place = words.spot((door[0], door[1][:2]))
                shuts = f"the door to the {door[1][2]} of {place} swings shut, unwedged"
                return self._atlas.outline.doors[door], f"{deed}, and {shuts}"
        return move.where, deed

    def _survey(self) -> Iterator[None]:
        """Go everywhere, an edge at a time. A loop of one edge is a farm at once; others wait until all are known."""
        self._nodes[self._first] = None
        for node, edge in self._search.walk(self._first):
            self._nodes[edge.end] = None
            if any(pays(edge, giver.owner.id) for giver in self._wiring.givers):
                if edge.end is node:
                    self._try_farm(node, edge)
                else:
                    self._paying.append((node, edge))
            yield None

    def _try_farm(self, node: Node, edge: Edge) -> None:
        givers = [each for each in self._wiring.givers if pays(edge, each.owner.id)]
        givers = [each for each in givers if ("farm", each.where) not in self.findings]
        if not givers or not (loop := loop_through(node, edge)):
            return
        lead = unrolled(node.position.line)
        once, twice = self._perform(lead + loop), self._perform(lead + loop + loop)
        for giver in givers if once and twice else ():
            assert once and twice
            if _profits(giver, once.state, twice.state):
                deed = deeds.deed(self._wiring.world, loop[0].move)
                self._report(
                    "farm",
                    giver.where,
                    f"{words.watch(giver)} pays without end, each time that the party {deed}.",
                    twice,
                )

    def _has_seen_it_all(self) -> bool:
        all_farms = all(("farm", each.where) in self.findings for each in self._wiring.givers)
        return all_farms and next(unreached(self._search), None) is None

    def _conclude(self) -> None:
        if self.verdict == "unwinnable":
            self._explain()
        for node, edge in self._paying:
            self._clock.check()
            self._try_farm(node, edge)
        for where, message in unreached(self._search):
            self._report("unreachable", where, message)

    def _explain(self) -> None:
        blocks = Blocks(self._search)
        for quest_id in dict.fromkeys(each.owner.id for each in self._goals):
            for block in blocks.on_the_way_to([each for each in self._goals if each.owner.id == quest_id]):
                played = None
                if block.spot:
                    zone = self._atlas.zone(block.spot)
                    near = (each.position for each in self._nodes if each.position.outlook.roams)
                    if there := next((each for each in near if zone in each.outlook.zones), None):
                        played = self._perform(unrolled(there.line), block.spot)
                self._report("blocked", block.where, block.message, played)


def _profits(giver: Watch, once: State, twice: State) -> bool:
    """A trigger that only gives back the toll which its loop took is no farm."""
    gained = carried(twice) - carried(once)
    return any(not isinstance(each, GrantItem) or each.item_id in gained for each in gifts(giver))

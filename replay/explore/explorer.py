"""One exploration from start to end: the verdict, its witness, and the findings."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from delvelog.domain.adventure import lint, story, words
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.outline import Outline
from delvelog.domain.adventure.prospects import Prospects
from delvelog.domain.adventure.routes import Spot
from delvelog.domain.base.dice import seed_text
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import AnyCommand, Command
from delvelog.domain.content.character import Character
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import StartSession
from delvelog.domain.game import Game
from delvelog.domain.rules.places.gates import holds
from delvelog.domain.state import State, clone, opening
from delvelog.replay.explore import deeds
from delvelog.replay.explore.atlas import Atlas
from delvelog.replay.explore.blame import blame
from delvelog.replay.explore.blocks import Blocks
from delvelog.replay.explore.dead_ends import dead_ends
from delvelog.replay.explore.farms import loop_through, pays, profits
from delvelog.replay.explore.luck import Impossible
from delvelog.replay.explore.means import Means, has_rolled_treasure, hoped_means, passes_walls, sure_means
from delvelog.replay.explore.outlook import carried
from delvelog.replay.explore.performance import Performance
from delvelog.replay.explore.rehearsal import Stage
from delvelog.replay.explore.search import Clock, Edge, Line, Node, OutOfTime, Search, unrolled
from delvelog.replay.explore.sightings import Doubt
from delvelog.replay.explore.unreached import unreached
from delvelog.replay.explore.wiring import Wiring

SEED = 0
Outcome = Literal["winnable", "unwinnable", "no_goal", "unknown"]
Kind = Literal["blocked", "dead_end", "missable", "farm", "unreachable", "bypass", "dropped", "price"]
_FROM_THE_LINT: dict[Kind, Callable[[lint.Draft], Iterator[lint.Flaw]]] = {
    "bypass": lint.bypasses,
    "dropped": lint.dropped_consequences,
    "price": lint.high_prices,
}


class Finding(Frozen):
    kind: Kind
    # A JSON Pointer into the document.
    where: str
    message: str
    # Those that lead there from a fresh session.
    commands: tuple[AnyCommand, ...] = ()


class Exploration(Frozen):
    verdict: Outcome
    witness: tuple[AnyCommand, ...] | None
    findings: tuple[Finding, ...]
    party: tuple[Character, ...]
    seed: int
    # What the search could not settle, in words. If there is nothing, no kind of finding was missed.
    unsettled: tuple[str, ...] = ()


def explore(adventure: Adventure, party: tuple[Character, ...], seconds: float) -> Exploration:
    explorer = _Explorer(adventure, party, Clock(seconds))
    explorer.run()
    findings = tuple(explorer.findings.values())
    return Exploration(explorer.verdict, explorer.witness, findings, party, SEED, tuple(explorer.unsettled))


def _fresh(adventure: Adventure, party: tuple[Character, ...], ruleset: Ruleset) -> State:
    start = StartSession("explore", seed_text(SEED), ruleset, party, adventure)
    game = Game(opening(start))
    game.play(start)
    return game.state


class _Explorer:
    def __init__(self, adventure: Adventure, party: tuple[Character, ...], clock: Clock) -> None:
        self._party, self._clock, self._opening = party, clock, _fresh(adventure, party, Ruleset())
        world = self._world = self._opening.world
        self._outline = Outline(world)
        self._search = self._search_with(hoped_means(self._opening, self._outline))
        self._wiring, base = self._search.wiring, world.base_catalog
        self._prospects = Prospects(self._outline, {*base.equipment, *base.magic_items, *carried(self._opening)})
        self._goals = [each for each in adventure.quests if each.concludes_adventure]
        self._nodes: dict[Node, None] = {}
        self._paying: list[tuple[Node, Edge]] = []
        # The triggers that were found to pay nothing, each with the move that sets it off.
        self._barren: set[tuple[str, str]] = set()
        self.verdict: Outcome = "unknown" if self._goals else "no_goal"
        self.witness: tuple[AnyCommand, ...] | None = None
        self.findings: dict[tuple[str, str], Finding] = {}
        self.unsettled: list[str] = []

    def _search_with(self, means: Means) -> Search:
        """The load that a party can carry is left to the real game."""
        wiring = Wiring(self._outline, means, self._opening)
        return Search(
            Atlas(wiring), _fresh(Stage(wiring).adventure, self._party, Ruleset(encumbrance="none")), self._clock
        )

    def run(self) -> None:
        task = "it found a win or had tried everything"
        try:
            self._seek_a_win()
            task = "it had found every dead end, farm and unreachable part"
            self._look_everywhere()
        except OutOfTime:
            self.unsettled.append(f"The search ran out of time before {task}.")
        self._admit_doubts()
        draft = lint.Draft(self._outline)
        for kind, check in _FROM_THE_LINT.items():
            for flaw in check(draft):
                self._report(kind, flaw.where, f"{flaw.message}.")

    def _seek_a_win(self) -> None:
        if not self._goals:
            return
        if (line := self._search.line_to_win(self._search.start)) is None:
            self.verdict = "unwinnable"
            return
        played = Performance(self._search, self._opening)
        if not self._wins(played, line):
            # That win needs something that the party might have had, and lacks. There may be one that doesn't.
            sure = self._search_with(sure_means(self._opening))
            if not (line := sure.line_to_win(sure.start)) or not self._wins(Performance(sure, self._opening), line):
                self.unsettled.append(
                    f"The wiring allows a win, but this party could not be led through it{self._hitch(played)}."
                )

    def _wins(self, played: Performance, line: list[Line]) -> bool:
        with suppress(Impossible):
            played.win(line)
            self.verdict, self.witness = "winnable", self._replayed(played)
        return self.witness is not None

    def _hitch(self, played: Performance) -> str:
        if played.overtaken_by and not played.can_win():
            return f" in time: it takes only {words.need(self._world, played.overtaken_by)} for the way to close"
        if not (move := played.move):
            return ""
        needs = move.way.needs if move.way else move.offer.needs if move.offer else ()
        lacking = " and ".join(words.need(self._world, each) for each in needs if not holds(played.state, each))
        return f": it fails where it {deeds.deed(self._world, move)}" + (f", which needs {lacking}" if lacking else "")

    def _perform(self, line: Sequence[Line], then: Spot | None = None) -> Performance | None:
        played = Performance(self._search, self._opening)
        try:
            played.play(line)
            if then:
                played.walk(then)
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

    def _look_everywhere(self) -> None:
        search, survey = self._search, self._survey()
        if self.verdict == "winnable" and (search.has_risk or any(search.has_risk for _ in survey)):
            self.seek_dead_ends()
        for _ in survey:
            if search.has_risk and self.verdict != "unwinnable" and self._has_seen_it_all():
                break
        else:
            self._conclude()
        for source, line in search.cut_off.items():
            watch = next(
                each
                for each in self._outline.watches
                if f"{'trigger' if each.role == 'trigger' else 'quest'}:{each.owner.id}" == source
            )
            message = f"{words.watch(watch)} is cut off, since too many triggers set each other off before it."
            self._report("dropped", watch.where, message, self._perform(unrolled(line)))
        for quest in self._world.adventure.quests:
            if quest.activation and not quest.concludes_adventure and quest.id in search.seen.completed:
                self._seek_misses(quest)

    def seek_dead_ends(self, of: story.Quest | None = None) -> None:
        """With `of`, only those in which something came about before that quest had begun."""
        unplayed = False
        for before, after in dead_ends(self._search):
            assert after.line
            missed = after.line.upshot.missed
            is_spent = self._wiring.counts_coins and after.outlook.money != before.outlook.money
            if (is_spent and has_rolled_treasure(self._outline)) or (
                of and (of.id in after.outlook.state.quests or not missed)
            ):
                continue
            where, cause = blame(self._search, before, after)
            if ("dead_end", where) in self.findings:
                continue
            if (played := self._perform(unrolled(after.line))) and not played.can_win():
                lost = f"{words.quest(of)} can no longer be completed" if of else "The adventure can no longer be won"
                self._report("dead_end", where, f"{lost} once {cause}.", played)
            else:
                unplayed = True
        if unplayed and not any(kind == "dead_end" for kind, _ in self.findings):
            self.unsettled.append("The wiring has a dead end, but this party could not be led into it in a real game.")

    def _seek_misses(self, errand: story.Quest) -> None:
        """They are dead ends of the same adventure with that quest as its goal."""
        adventure = self._world.adventure
        quests = tuple(
            replace(each, concludes_adventure=each is errand, wins_on="completion") for each in adventure.quests
        )
        inner = _Explorer(replace(adventure, quests=quests), self._party, self._clock)
        inner.seek_dead_ends(of=errand)
        for found in inner.findings.values() if inner.is_without_doubt() else ():
            game = Game(clone(self._opening))
            if not any(game.execute(each).rejections or game.state.mode == "victory" for each in found.commands):
                self.findings["missable", found.where] = replace(found, kind="missable")

    def _survey(self) -> Iterator[None]:
        """Go everywhere, an edge at a time. A loop of one edge is a farm at once; others wait until all are known."""
        first = self._search.node(self._search.settled(self._search.start))
        self._nodes[first] = None
        for node, edge in self._search.walk(first):
            self._nodes[edge.end] = None
            if any(pays(edge, giver.owner.id) for giver in self._wiring.givers):
                if edge.end is node:
                    self._try_farm(node, edge)
                else:
                    self._paying.append((node, edge))
            yield None

    def _try_farm(self, node: Node, edge: Edge) -> None:
        givers = [each for each in self._wiring.givers if pays(edge, each.owner.id)]
        givers = [
            each
            for each in givers
            if ("farm", each.where) not in self.findings and (each.where, edge.line[0].move.where) not in self._barren
        ]
        if not givers or not (loop := loop_through(node, edge)):
            return
        lead = unrolled(node.position.line)
        once, twice = self._perform(lead + loop), self._perform(lead + loop + loop)
        for giver in givers if once and twice else ():
            assert once and twice
            if profits(giver, loop, once, twice):
                deed = deeds.deed(self._world, loop[0].move)
                self._report(
                    "farm",
                    giver.where,
                    f"{words.watch(giver)} pays without end, each time that the party {deed}.",
                    twice,
                )
            elif len(loop) == 1:
                self._barren.add((giver.where, loop[0].move.where))

    def _has_seen_it_all(self) -> bool:
        barren = {where for where, _ in self._barren}
        all_farms = all(("farm", each.where) in self.findings or each.where in barren for each in self._wiring.givers)
        return all_farms and next(unreached(self._search, self._prospects), None) is None

    def _conclude(self) -> None:
        if self.verdict == "unwinnable":
            self._explain()
        for node, edge in self._paying:
            self._clock.check()
            self._try_farm(node, edge)
        for where, message in unreached(self._search, self._prospects):
            self._report("unreachable", where, message)

    def _explain(self) -> None:
        blocks = Blocks(self._search)
        for block in (each for quest in self._goals for each in blocks.on_the_way_to(quest)):
            played = None
            if block.spot:
                zone = self._search.atlas.zone(block.spot)
                near = (each.position for each in self._nodes if each.position.outlook.roams)
                if there := next((each for each in near if zone in each.outlook.zones), None):
                    played = self._perform(unrolled(there.line), block.spot)
            self._report("blocked", block.where, block.message, played)

    def _doubts(self) -> list[Doubt]:
        doubts = self._search.seen.doubts(self._prospects)
        return [*doubts, _THROUGH_WALLS] if passes_walls(self._opening, self._outline) else doubts

    def is_without_doubt(self) -> bool:
        return all(each.is_slight for each in self._doubts())

    def _admit_doubts(self) -> None:
        """The prospects leave nothing out but magic that passes walls, so what they rule out is beyond doubt."""
        doubts = self._doubts()
        has_proofs = _THROUGH_WALLS not in doubts
        is_hopeless = has_proofs and self._goals and not any(map(self._prospects.may_complete, self._goals))
        is_unsure = self.verdict == "unwinnable" and bool(doubts) and not is_hopeless
        self.verdict = "unwinnable" if is_hopeless else "unknown" if is_unsure else self.verdict
        if not self.is_without_doubt():
            kept = ("farm", "dropped", "blocked") if is_hopeless else ("farm", "dropped")
            found, self.findings = (
                self.findings,
                {key: each for key, each in self.findings.items() if each.kind in kept},
            )
            for where, message in unreached(self._search, self._prospects, is_whole=False) if has_proofs else ():
                self._report("unreachable", where, message)
            is_unsure |= found.keys() != self.findings.keys()
        self.unsettled += dict.fromkeys(each.reason for each in doubts if is_unsure)
        for link in (
            self._prospects.barred if is_hopeless and not any(kind == "blocked" for kind, _ in self.findings) else ()
        ):
            self._report(
                "blocked", f"{self._outline.where_is(link)}/requires", f"{words.link(link)} can never be passed."
            )


_THROUGH_WALLS = Doubt("The party has magic that passes walls, or can find some, and the search doesn't follow it.")

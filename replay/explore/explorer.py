"""One exploration from start to end: the verdict, its witness, and the findings."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Literal

from msgspec.structs import replace

from delvelog.domain.adventure import lint, story, words
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.outline import Outline, candidates_of
from delvelog.domain.adventure.prospects import Prospects
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import AnyCommand
from delvelog.domain.content.character import Character
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.game import Game
from delvelog.domain.rules.places.gates import holds
from delvelog.domain.state import clone
from delvelog.replay.explore import deeds
from delvelog.replay.explore.blame import blame
from delvelog.replay.explore.blocks import Blocks
from delvelog.replay.explore.dead_ends import dead_ends
from delvelog.replay.explore.inquiry import SEED, Finding, FindingKind, Inquiry, fresh_game
from delvelog.replay.explore.means import hoped_means, passes_walls, sure_means
from delvelog.replay.explore.meetings import Impossible
from delvelog.replay.explore.outlook import carried
from delvelog.replay.explore.performance import Performance
from delvelog.replay.explore.search import Deadline, OutOfTime, unrolled
from delvelog.replay.explore.sightings import Doubt
from delvelog.replay.explore.survey import Surveyor
from delvelog.replay.explore.wiring import Wiring, bearing_on_victory

Winnability = Literal["winnable", "unwinnable", "no_goal", "unknown"]
_FROM_THE_LINT: dict[FindingKind, Callable[[lint.Draft], Iterator[lint.Flaw]]] = {
    "unreachable": lint.unreachable_sites,
    "stranded": lint.no_ways_home,
    "bypass": lint.bypasses,
    "dropped": lint.dropped_consequences,
    "price": lint.high_prices,
}
_THROUGH_WALLS = Doubt("The party has magic that passes walls, or can find some, and the search doesn't follow it.")


class Exploration(Frozen):
    verdict: Winnability
    witness: tuple[AnyCommand, ...] | None
    findings: tuple[Finding, ...]
    party: tuple[Character, ...]
    seed: int
    # What the search could not settle, in words. If there is nothing, no kind of finding was missed.
    unsettled: tuple[str, ...] = ()


def explore(adventure: Adventure, party: tuple[Character, ...], seconds: float) -> Exploration:
    explorer = _Explorer(adventure, party, Deadline(seconds))
    explorer.run()
    findings = tuple(explorer.findings.values())
    return Exploration(explorer.verdict, explorer.witness, findings, party, SEED, tuple(explorer.unsettled))


class _Explorer:
    """Victory and dead ends are sought in the wiring that bears on victory, so that side quests don't multiply them."""

    def __init__(self, adventure: Adventure, party: tuple[Character, ...], clock: Deadline) -> None:
        self._party, self._clock, self._real = party, clock, fresh_game(adventure, party, Ruleset())
        self._world, base = self._real.world, self._real.world.base_catalog
        self._outline = Outline(self._world)
        self._wiring = Wiring(self._outline, hoped_means(self._real, self._outline), self._real)
        self._core = self._inquiry(bearing_on_victory(self._wiring, self._real))
        items = {*base.equipment, *base.magic_items, *carried(self._real)}
        items.update(item_id for each in candidates_of(self._world) for item_id in each.item_ids or ())
        self._prospects = cache(lambda: Prospects(self._outline, items))
        self._passes_walls = passes_walls(self._real, self._outline)
        self._goals = [each for each in adventure.quests if each.concludes_adventure]
        self.verdict: Winnability = "unknown" if self._goals else "no_goal"
        self.witness: tuple[AnyCommand, ...] | None = None
        self.findings: dict[tuple[str, str], Finding] = {}
        left_out = self._outline.overland.left_out()
        self.unsettled = {f"The search doesn't follow {each}.": None for each in left_out}
        self._doubts_of_the_map = [*map(Doubt, self.unsettled), *self._doubts_of_the_wilds()]

    def _doubts_of_the_wilds(self) -> Iterator[Doubt]:
        """What the setting may supply matters only where the search finds something lacking."""
        if not self._world.country:
            return
        if any(self._outline.overland.may_bring(each.pattern) for each in self._outline.watches):
            yield Doubt("The search doesn't follow what the party may meet in the wilderness.")
        if self._world.home_town.offered_services and len(self._world.towns) > 1:
            yield Doubt("The search doesn't follow what other towns sell.")

    def _inquiry(self, wiring: Wiring) -> Inquiry:
        return Inquiry(wiring, self._real, self._party, self._clock)

    def _report(self, findings: Iterable[Finding]) -> None:
        for each in findings:
            self.findings.setdefault((each.kind, each.where), each)

    def _doubts(self, inquiry: Inquiry) -> list[Doubt]:
        doubts = inquiry.search.seen.doubts(self._prospects)
        return [*doubts, *self._doubts_of_the_map, *[_THROUGH_WALLS] * self._passes_walls]

    def _is_trusted(self, inquiry: Inquiry) -> bool:
        """Whether its findings stand. If they don't, the reasons are left unsettled."""
        reasons = dict.fromkeys(each.reason for each in self._doubts(inquiry) if not each.is_slight)
        self.unsettled |= reasons
        return not reasons

    def _is_hopeless(self) -> bool:
        """The prospects leave out nothing but magic that passes walls, so what they rule out needs no search."""
        return not self._passes_walls and not any(map(self._prospects().may_complete, self._goals))

    def run(self) -> None:
        task = "found a win or tried everything"
        try:
            if self._goals:
                self._seek_a_win()
            task = "found every dead end"
            if self.verdict == "winnable":
                self._report(self.dead_ends())
            task = "found every farm and every part that is unreachable"
            self._survey()
        except OutOfTime:
            self.unsettled[f"The search ran out of time before it had {task}."] = None
        if self.verdict == "unknown" and self._is_hopeless():
            self.verdict = "unwinnable"
            for link in self._prospects().barred:
                where = f"{self._outline.where_is(link)}/requires"
                self._report([self._core.finding("blocked", where, f"{words.link(link)} can never be passed.")])
        draft = lint.Draft(self._outline)
        for kind, check in _FROM_THE_LINT.items():
            self._report(self._core.finding(kind, each.where, f"{each.message}.") for each in check(draft))

    def _seek_a_win(self) -> None:
        search = self._core.search
        if (line := search.line_to_win(search.start)) is None:
            doubts = self._doubts(self._core)
            doubts = [] if doubts and self._is_hopeless() else doubts
            self.verdict = "unknown" if doubts else "unwinnable"
            self.unsettled |= dict.fromkeys(each.reason for each in doubts)
            if all(each.is_slight for each in doubts):
                self._report(self._blocks())
            return
        played = self._core.performance()
        with suppress(Impossible):
            played.win(line)
            self.verdict, self.witness = "winnable", self._core.commands_of(played)
            return
        # That win needs something that the party might have had, and lacks. There may be one that doesn't.
        sure = self._inquiry(bearing_on_victory(Wiring(self._outline, sure_means(self._real), self._real), self._real))
        again = sure.performance()
        with suppress(Impossible):
            if line := sure.search.line_to_win(sure.search.start):
                again.win(line)
                self.verdict, self.witness = "winnable", sure.commands_of(again)
                return
        self.unsettled[f"The wiring allows a win, but this party could not be led through it{self._hitch(played)}."] = (
            None
        )

    def _hitch(self, played: Performance) -> str:
        if played.overtaken_by and not played.can_win():
            return f" in time: it takes only {words.need(self._world, played.overtaken_by)} for the way to close"
        if not (move := played.move):
            return ""
        needs = move.way.needs if move.way else move.offer.needs if move.offer else ()
        lacking = [words.need(self._world, each) for each in needs if not holds(played.state, each)]
        lacking += [words.gold(move.offer.price.value_cp)] if move.offer and move.offer.price.value_cp else []
        return f": it fails where it {deeds.deed(self._world, move)}" + f", which needs {' and '.join(lacking)}" * bool(
            lacking
        )

    def _blocks(self) -> Iterator[Finding]:
        search, blocks = self._core.search, Blocks(self._core.search)
        for block in (each for quest in self._goals for each in blocks.on_the_way_to(quest)):
            there = block.spot and search.position_in(search.atlas.zone(block.spot))
            played = self._core.perform(unrolled(there.line), block.spot) if there else None
            yield self._core.finding("blocked", block.where, block.message, played)

    def dead_ends(self, of: story.Quest | None = None) -> Iterator[Finding]:
        """With `of`, only those in which something came about before that quest had begun."""
        search, shown, unplayed = self._core.search, set[str](), False
        for before, after in dead_ends(search):
            assert after.line
            if of and (of.id in after.outlook.state.quests or not after.line.upshot.missed):
                continue
            if not self._is_trusted(self._core):
                return
            where, cause = blame(search, before, after)
            if where in shown:
                continue
            if (played := self._core.perform(unrolled(after.line))) and not played.can_win():
                shown.add(where)
                lost = f"{words.quest(of)} can no longer be completed" if of else "The adventure can no longer be won"
                yield self._core.finding("missable" if of else "dead_end", where, f"{lost} once {cause}.", played)
            else:
                unplayed = True
        if unplayed and not shown:
            self.unsettled["The wiring has a dead end, but this party could not be led into it in a real game."] = None

    def _survey(self) -> None:
        whole = self._core if self._core.wiring is self._wiring else self._inquiry(self._wiring)
        survey = Surveyor(whole, self._prospects)
        try:
            self._report(survey.farms())
        except OutOfTime:
            self._report(() if self._passes_walls else survey.unreached(is_whole=False))
            raise
        proved, found = list(() if self._passes_walls else survey.unreached(is_whole=False)), list(survey.unreached())
        self._report(found if found == proved or self._is_trusted(whole) else proved)
        self._report(survey.cut_off())
        for quest in self._world.adventure.quests:
            if quest.activation and not quest.concludes_adventure and quest.id in whole.search.seen.completed:
                self._report(self._misses(quest))

    def _misses(self, errand: story.Quest) -> Iterator[Finding]:
        """The dead ends of the same adventure with that quest as its goal, that the real one leads to as well."""
        adventure = self._world.adventure
        quests = tuple(
            replace(each, concludes_adventure=each is errand, wins_on="completion") for each in adventure.quests
        )
        for found in _Explorer(replace(adventure, quests=quests), self._party, self._clock).dead_ends(of=errand):
            game = Game(clone(self._real))
            if not any(game.execute(each).rejections or game.state.mode == "victory" for each in found.commands):
                yield found

"""One exploration from start to end: the verdict, its witness, and the findings."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Literal

from msgspec.structs import replace

from delvelog.domain.adventure import lint, story, words
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.outline import Outline, candidates_of
from delvelog.domain.adventure.prospects import Prospects
from delvelog.domain.adventure.world import World
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import AnyCommand
from delvelog.domain.content.character import Character
from delvelog.domain.game import Game
from delvelog.domain.state import State, clone
from delvelog.replay.explore.blame import blame
from delvelog.replay.explore.blocks import Block, Blocks
from delvelog.replay.explore.dead_ends import dead_ends
from delvelog.replay.explore.inquiry import SEED, Finding, FindingKind, Inquiry, fresh_game
from delvelog.replay.explore.means import Means, hoped_means, passes_walls
from delvelog.replay.explore.outlook import carried
from delvelog.replay.explore.search import Deadline, OutOfTime, unrolled
from delvelog.replay.explore.sightings import Doubt
from delvelog.replay.explore.survey import Surveyor
from delvelog.replay.explore.usual_party import usual_party
from delvelog.replay.explore.wiring import Wiring, bearing_on_victory
from delvelog.replay.explore.witness import Unplayable, witness_of

# Most searches for a win are over within this many moves.
FIRST_MOVES = 200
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


def explore(
    adventure: Adventure, party: tuple[Character, ...] | None, seconds: float, *, finds: bool = True
) -> Exploration:
    """Unless it `finds`, it stops at the verdict and its witness, which take a small part of the time."""
    outline = Outline(World(adventure))
    party = party or usual_party(outline)
    explorer = _Explorer(outline, fresh_game(adventure, party), Deadline(seconds))
    explorer.decide()
    if finds:
        explorer.find()
    findings = tuple(explorer.findings.values())
    return Exploration(explorer.verdict, explorer.witness, findings, party, SEED, tuple(explorer.unsettled))


class _Explorer:
    """Victory and dead ends are sought in the wiring that bears on victory, so that side quests don't multiply them."""

    def __init__(self, outline: Outline, fresh: State, clock: Deadline) -> None:
        """`fresh` is a game that has just begun. The outline's adventure takes the place of its own."""
        self._outline, self._clock, self._real = outline, clock, clone(fresh)
        self._world = self._real.world = outline.world
        adventure, base = self._world.adventure, self._world.base_catalog
        self._wiring = Wiring(self._outline, hoped_means(self._real, self._outline), self._real)
        self._core = self._inquiry(bearing_on_victory(self._wiring, self._real))
        items = {*base.equipment, *base.magic_items, *carried(self._real)}
        items.update(item_id for each in candidates_of(self._world) for item_id in each.item_ids or ())
        self._prospects = cache(lambda: Prospects(self._outline, items))
        self._passes_walls = passes_walls(self._real, self._outline)
        self._goals = [each for each in adventure.quests if each.concludes_adventure]
        self.verdict: Winnability = "unknown" if self._goals else "no_goal"
        self.witness: tuple[AnyCommand, ...] | None = None
        self._is_out_of_time = False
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
        return Inquiry(wiring, self._real, self._clock)

    def _report(self, findings: Iterable[Finding]) -> None:
        for each in findings:
            self.findings.setdefault((each.kind, each.where), each)

    def _doubts(self, inquiry: Inquiry) -> list[Doubt]:
        doubts = inquiry.search.seen.doubts(self._prospects)
        return [*doubts, *self._doubts_of_the_map, *[_THROUGH_WALLS] * self._passes_walls]

    def _is_trusted(self, inquiry: Inquiry) -> bool:
        """Whether its dead ends stand. If they don't, the reasons are left unsettled."""
        reasons = dict.fromkeys(each.reason for each in self._doubts(inquiry) if not each.is_slight)
        self.unsettled |= reasons
        return not reasons

    def _indulged_beside(self, inquiry: Inquiry) -> Inquiry | None:
        """A search of the same wiring that would settle all the doubts of this one, if there is such."""
        wiring = inquiry.wiring
        if not set(self._doubts(inquiry)).issubset(inquiry.search.seen.doubts_of_consequences()):
            return None
        return self._inquiry(Wiring(wiring.outline, replace(wiring.means, is_indulged=True), self._real))

    def _is_hopeless(self) -> bool:
        """The prospects leave out nothing but magic that passes walls, so what they rule out needs no search."""
        return not self._passes_walls and not any(map(self._prospects().may_complete, self._goals))

    def decide(self) -> None:
        if self._goals:
            with self._task("found a win or tried everything"):
                self._seek_a_win()
        if self.verdict == "unknown" and self._is_hopeless():
            self.verdict = "unwinnable"

    @contextmanager
    def _task(self, done: str) -> Iterator[None]:
        try:
            yield
        except OutOfTime:
            self._is_out_of_time = True
            self.unsettled[f"The search ran out of time before it had {done}."] = None

    def find(self) -> None:
        """After `decide`."""
        if self.verdict == "unwinnable" and not self._is_out_of_time:
            with self._task("traced what blocks the way"):
                self._report(self._sure_blocks())
        if self.verdict == "winnable":
            with self._task("found every dead end"):
                self._report(self.dead_ends())
        if not self._is_out_of_time:
            with self._task("found every farm and every part that is unreachable"):
                self._survey()
        if self.verdict == "unwinnable" and not any(each.kind == "blocked" for each in self.findings.values()):
            self._report(self._evident_blocks())
        draft = lint.Draft(self._outline)
        for kind, check in _FROM_THE_LINT.items():
            self._report(self._core.finding(kind, each.where, f"{each.message}.") for each in check(draft))

    def _seek_a_win(self) -> None:
        """A search that is not soon over is begun again without the wiring that the prospects rule out."""
        inquiry = self._core
        if not inquiry.search.ends_within(FIRST_MOVES):
            if (doubts := [] if self._is_hopeless() else self._indulged_doubts) is not None:
                self._judge(doubts)
                return
            inquiry = self._inquiry(self._lean_wiring(self._wiring.means))
        if line := inquiry.search.line_to_win(inquiry.search.start):
            try:
                self.witness = witness_of(inquiry, line, self._outline)
                self.verdict, self._core = "winnable", inquiry
            except Unplayable as error:
                self.unsettled[str(error)] = None
            return
        doubts = self._doubts(inquiry)
        is_beyond_hope = doubts and (self._is_hopeless() or self._indulged_doubts == [])
        self._judge([] if is_beyond_hope else doubts)

    def _judge(self, doubts: list[Doubt]) -> None:
        """When no win was found."""
        self.verdict = "unknown" if doubts else "unwinnable"
        self.unsettled |= dict.fromkeys(each.reason for each in doubts)

    def _lean_wiring(self, means: Means) -> Wiring:
        outline = self._outline if self._passes_walls else self._prospects().outline_of_the_possible()
        return bearing_on_victory(Wiring(outline, means, self._real), self._real)

    @cached_property
    def _indulged_doubts(self) -> list[Doubt] | None:
        """None if an indulged party can win. Its search has fewer positions, and leaves out less."""
        indulged = self._inquiry(self._lean_wiring(replace(self._wiring.means, is_indulged=True)))
        return None if indulged.search.way_to_win(indulged.search.first) else self._doubts(indulged)

    def _evident_blocks(self) -> Iterator[Finding]:
        """For a search that could not trace them."""
        for link in self._prospects().barred:
            where = f"{self._outline.where_is(link)}/requires"
            yield self._core.finding("blocked", where, f"{words.link(link)} can never be passed.")
        for quest in () if self._prospects().barred else self._goals:
            where = f"/quests/{self._world.adventure.quests.index(quest)}"
            yield self._core.finding("blocked", where, f"No play wins by {words.quest(quest)}.")

    def _sure_blocks(self) -> Iterator[Finding]:
        """A search that has left something out gives only those that the prospects bear out."""
        inquiry, prospects = self._core, self._prospects
        blocks = self._blocks(inquiry)
        if self._doubts(inquiry):
            proved = {f"{self._outline.where_is(each)}/requires" for each in prospects().barred}
            proved.update(each.where for each in self._outline.watches if each.where not in prospects().acted)
            if any(each.where not in proved for each in blocks) and (indulged := self._indulged_beside(inquiry)):
                inquiry, blocks = indulged, self._blocks(indulged)
            blocks = [each for each in blocks if each.where in proved] if self._doubts(inquiry) else blocks
        for block in blocks:
            there = block.spot and inquiry.search.position_in(inquiry.search.atlas.zone(block.spot))
            played = inquiry.perform(unrolled(there.line), block.spot) if there else None
            yield inquiry.finding("blocked", block.where, block.message, played)

    def _blocks(self, inquiry: Inquiry) -> list[Block]:
        if inquiry.search.way_to_win(inquiry.search.first):
            return []
        blocks = Blocks(inquiry.search)
        return [each for quest in self._goals for each in blocks.on_the_way_to(quest)]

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
        is_sure = found == proved or not self._doubts(whole)
        self._report(found if is_sure else proved)
        self._report(survey.cut_off())
        self._report(() if self._passes_walls else survey.always_dropped())
        for quest in self._world.adventure.quests:
            if quest.activation and not quest.concludes_adventure and quest.id in whole.search.seen.completed:
                self._report(self._misses(quest))
        if not is_sure:
            self._report(self._unreached_by_any_luck(whole))

    def _unreached_by_any_luck(self, whole: Inquiry) -> Iterator[Finding]:
        """For a survey that has doubts. Any that it can't settle withholds its findings."""
        if indulged := self._indulged_beside(whole):
            survey = Surveyor(indulged, self._prospects)
            survey.go_everywhere()
            if not self._doubts(indulged):
                yield from survey.unreached()
                return
        self.unsettled |= dict.fromkeys(each.reason for each in self._doubts(whole) if not each.is_slight)

    def _misses(self, errand: story.Quest) -> Iterator[Finding]:
        """The dead ends of the same adventure with that quest as its goal, that the real one leads to as well."""
        adventure = self._world.adventure
        quests = tuple(
            replace(each, concludes_adventure=each is errand, wins_on="completion") for each in adventure.quests
        )
        outline = Outline(self._world.holding(replace(adventure, quests=quests)))
        for found in _Explorer(outline, self._real, self._clock).dead_ends(of=errand):
            game = Game(clone(self._real))
            if not any(game.execute(each).rejections or game.state.mode == "victory" for each in found.commands):
                yield found

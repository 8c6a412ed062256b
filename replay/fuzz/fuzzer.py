"""A run of the fuzzer: the corpus's faults, then its games, then new games on all cores, until a promise breaks."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from itertools import chain, count, islice, repeat

from msgspec import Struct
from msgspec.structs import replace

from delvelog.domain.base.errors import DelvelogError
from delvelog.domain.base.values import Frozen
from delvelog.replay.bulk import Failure, run_all
from delvelog.replay.fuzz.corpus import Corpus
from delvelog.replay.fuzz.coverage import CoverageCounts, Sight
from delvelog.replay.fuzz.plan import GAME_LENGTH, KeptGame, Plan
from delvelog.replay.fuzz.promises.broken import Broken
from delvelog.replay.fuzz.promises.hash_seeds import SecondInterpreter
from delvelog.replay.fuzz.report import FuzzReport, report_of
from delvelog.replay.fuzz.rig import Rigger, Setup
from delvelog.replay.fuzz.shrinker import FuzzFault, fault_of, replay_closely, shrink, unverified
from delvelog.replay.fuzz.trial import Branch, Trial
from delvelog.replay.pool import check_jobs, processes_for
from delvelog.stores.files import FilePath

STRIDE = 25
# A job ends by starting a second interpreter, which is worth it for this many games. The first is shorter, so that a
# fault that only the second interpreter sees is found early.
FIRST_JOB, GAMES_A_JOB = 4, 10


class Limits(Frozen):
    seconds: float | None
    games: int | None
    first_game: int


class _Find(Frozen):
    """A game as far as its last new sight."""

    game: KeptGame
    sights: frozenset[Sight]


class _GamesPlayed(Struct):
    """What came of some games."""

    reach: CoverageCounts
    finds: list[_Find] = []
    fault: tuple[FuzzFault, Setup] | None = None


class _Job(Frozen):
    plan: Plan
    rigger: Rigger
    games: tuple[int, ...]
    deadline: float | None
    # What the corpus reaches, if there is one.
    known: frozenset[Sight] | None


class FuzzRun:
    def __init__(
        self, plan: Plan, rigger: Rigger, corpus: FilePath | None, progress: Callable[[int], object] | None
    ) -> None:
        self._plan, self._rigger, self._progress = plan, rigger, progress
        self._corpus = None if corpus is None else Corpus(corpus, plan)
        self._reach, self._known, self._replayed = CoverageCounts(), set[Sight](), 0

    def hunt(self, limits: Limits, executor: Executor | None, jobs: int | None) -> FuzzReport:
        check_jobs(jobs)
        deadline = None if limits.games and not limits.seconds else time.time() + (limits.seconds or 10)
        fault = self._kept_fault()
        if not fault and (found := self._play_kept_games(deadline) or self._play(limits, deadline, executor, jobs)):
            fault = shrink(*found, self._rigger, self._plan.invariants)
            if self._corpus:
                self._corpus.keep("faults", KeptGame(found[1], fault.commands))
        return report_of(self._plan, self._reach, fault, self._replayed)

    def _kept_fault(self) -> FuzzFault | None:
        for game in self._corpus.read("faults") if self._corpus else ():
            self._replayed += 1
            if fault := replay_closely(game, self._rigger, self._plan.invariants):
                return fault
        return None

    def _play_kept_games(self, deadline: float | None) -> tuple[FuzzFault, Setup] | None:
        """They met the engine's promises when they were first played, so now they are put only to the invariants."""
        kept = self._corpus.read("games") if self._corpus else []
        self._plan = replace(self._plan, kept=tuple(kept))
        for game in kept:
            if _is_past(deadline):
                break
            self._replayed += 1
            with closing(Trial(self._rigger(game.setup), self._plan.invariants, thorough=False)) as trial:
                try:
                    for command in game.replayed(trial):
                        trial.send(command)
                    trial.end()
                except Broken as broken:
                    return fault_of(None, trial, broken), game.setup
                finally:
                    self._count(replace(trial.reach, games=0), self._plan.prefix(game.setup.adventure))
                self._known |= _sights_of(self._plan, game.setup, trial.branches[-1]).keys()
        return None

    def _play(
        self, limits: Limits, deadline: float | None, executor: Executor | None, jobs: int | None
    ) -> tuple[FuzzFault, Setup] | None:
        numbers = islice(count(limits.first_game), limits.games)
        sizes = chain([min(FIRST_JOB, GAMES_A_JOB)], repeat(GAMES_A_JOB))
        batches = iter(lambda: tuple(islice(numbers, next(sizes))), ())
        known = frozenset(self._known) if self._corpus else None
        if not all(getattr(each, "path", None) for each in self._plan.extensions):
            jobs = 1  # no other process can import them
        at_once = processes_for(jobs) if deadline else None
        while work := [_Job(self._plan, self._rigger, batch, deadline, known) for batch in islice(batches, at_once)]:
            for haul in run_all(_run, work, executor, jobs):
                if isinstance(haul, Failure):
                    raise DelvelogError(f"a worker of the fuzzer failed: {haul.traceback or haul.message}")
                self._count(haul.reach)
                for find in haul.finds:
                    if self._corpus and not find.sights <= self._known:
                        self._known |= find.sights
                        self._corpus.keep("games", find.game)
                if haul.fault:
                    return haul.fault
            if _is_past(deadline):
                break
        return None

    def _count(self, reach: CoverageCounts, prefix: str = "") -> None:
        self._reach.add(reach, prefix)
        if self._progress:
            self._progress(self._reach.sent)


def _is_past(deadline: float | None) -> bool:
    return deadline is not None and time.time() > deadline


def _run(job: _Job) -> _GamesPlayed:
    plan, haul, logged = job.plan, _GamesPlayed(CoverageCounts()), list[tuple[int, Setup, Branch]]()
    for game in job.games:
        setup = plan.setup(game)
        with closing(Trial(job.rigger(setup), plan.invariants, STRIDE, plan.is_thorough(game))) as trial:
            try:
                for command in plan.commands(game, trial):
                    trial.send(command)
                    if trial.reach.sent > GAME_LENGTH and _is_past(job.deadline):
                        break
                trial.end()
            except Broken as broken:
                haul.fault = fault_of(game, trial, broken), setup
                return haul
            finally:
                haul.reach.add(trial.reach, plan.prefix(setup.adventure))
        logged += [(game, setup, branch) for branch in trial.branches if branch.log]
        haul.finds += _finds(job, setup, trial.branches)
        if _is_past(job.deadline):
            break
    with closing(SecondInterpreter(plan.extensions)) as second:
        for game, setup, branch in logged:
            if detail := second.first_difference(branch.log):
                haul.fault = unverified(game, branch, detail, plan.extensions), setup
                break
    return haul


def _finds(job: _Job, setup: Setup, branches: list[Branch]) -> Iterator[_Find]:
    """The refused commands are left out, since they change nothing."""
    for branch in branches if job.known is not None else ():
        sights = _sights_of(job.plan, setup, branch)
        if new := {sight: seq for sight, seq in sights.items() if sight not in (job.known or ())}:
            last = max(new.values())
            steps = zip(branch.commands, (0, *branch.seqs), branch.seqs, strict=False)
            commands = tuple(command for command, before, after in steps if before < after and before < last)
            yield _Find(KeptGame(setup, commands), frozenset(new))


def _sights_of(plan: Plan, setup: Setup, branch: Branch) -> dict[Sight, int]:
    """The parts of a generated adventure are no news, since no other game plays it."""
    prefix = plan.prefix(setup.adventure)
    return {
        (kind, prefix + name): seq
        for (kind, name), seq in branch.sights.items()
        if plan.adventures or kind in ("events", "sometimes")
    }

"""The fuzzer: many seeded games of random commands, each held to the engine's promises."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from itertools import count, islice
from random import Random

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World
from delvelog.domain.base.errors import DelvelogError
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import COMMANDS, REJECTION_LINES, Command, PlayerCommand
from delvelog.domain.content.character import Character
from delvelog.domain.events import EVENTS
from delvelog.replay.bulk import Failure, run_all
from delvelog.replay.fuzz.coverage import PARTS, Coverage, Reach, coverage, parts_of
from delvelog.replay.fuzz.depth import Descent
from delvelog.replay.fuzz.generators import Temper, random_adventure, random_party, random_ruleset
from delvelog.replay.fuzz.promises.broken import Broken
from delvelog.replay.fuzz.promises.hash_seeds import first_differences
from delvelog.replay.fuzz.rig import Rigger, Setup
from delvelog.replay.fuzz.shrinker import Fault, fault_of, shrink, unverified
from delvelog.replay.fuzz.trial import Ending, Invariant, Trial

GAME_LENGTH = 1_000
# A game that keeps reaching new things goes on, as far as this.
LONGEST_GAME = 10_000
AFTER_VICTORY = 50
STRIDE = 25
# A job ends by starting a second interpreter, which is worth it for this many games.
GAMES_A_JOB = 10


class FuzzReport(Frozen):
    ok: bool
    seed: int
    games: int
    sent: int
    accepted: int
    # A type of command is reached once it is accepted.
    commands: Coverage
    events: Coverage
    rejections: Coverage
    # That of the first game to fail, shrunk.
    fault: Fault | None
    # The parts of the adventures that were given. An area is `dungeon/level/area`, and an objective `quest/objective`.
    areas: Coverage = Coverage({}, ())
    triggers: Coverage = Coverage({}, ())
    objectives: Coverage = Coverage({}, ())


class Plan(Frozen):
    """With a game's number, all that decides that game."""

    seed: int
    adventures: tuple[Adventure, ...] = ()
    party: tuple[Character, ...] | None = None
    invariants: tuple[Invariant, ...] = ()
    player: bool = False

    def setup(self, game: int) -> Setup:
        random = Random(f"table:{self.seed}:{game}")
        ruleset, seed = random_ruleset(random), random.getrandbits(64)
        adventure = self.adventures[game % len(self.adventures)] if self.adventures else random_adventure(random)
        return Setup(adventure, self.party or random_party(random, World(adventure).catalog), ruleset, seed)

    def commands(self, game: int, trial: Trial) -> Iterator[Command]:
        """Each is drawn for the state that the last one left."""
        random, left = Random(f"commands:{self.seed}:{game}"), GAME_LENGTH
        temper = Temper(random, campaigns=not self.adventures, player=self.player)
        descent = Descent(random, trial) if self._is_guided(game) else None
        while left:
            state = trial.state
            with trial.promising("nothing raises"):  # a generator may try a command's check
                command = (descent and descent.command(state)) or temper.command(state)
            yield command
            if descent and descent.notice(trial.state):
                left = max(left, min(GAME_LENGTH // 2, LONGEST_GAME - trial.reach.sent + 1))
            elif not descent and state.mode == "victory":
                left = min(left, AFTER_VICTORY)
            left -= 1

    def prefix(self, game: int) -> str:
        """What tells the parts of a game's adventure from those of the others."""
        return f"{self.adventures[game % len(self.adventures)].name}: " if len(self.adventures) > 1 else ""

    def _is_guided(self, game: int) -> bool:
        """A referee gets about a small generated map unaided, and unguided games pile up more history."""
        return self.player or (bool(self.adventures) and game // len(self.adventures) % 2 == 0)


class _Job(Frozen):
    plan: Plan
    rigger: Rigger
    games: tuple[int, ...]
    deadline: float | None

    def is_overdue(self) -> bool:
        return self.deadline is not None and time.time() > self.deadline


def hunt(
    plan: Plan,
    rigger: Rigger,
    seconds: float | None,
    games: int | None,
    first_game: int,
    executor: Executor | None,
    jobs: int | None,
    progress: Callable[[int], object] | None,
) -> FuzzReport:
    deadline = None if games and not seconds else time.time() + (seconds or 10)
    numbers = islice(count(first_game), games)
    batches = iter(lambda: tuple(islice(numbers, GAMES_A_JOB)), ())
    at_once = (jobs or os.cpu_count() or 1) if deadline else None
    reach, fault = Reach(), None
    while not fault and (work := [_Job(plan, rigger, batch, deadline) for batch in islice(batches, at_once)]):
        for result in run_all(_run, work, executor, jobs):
            if isinstance(result, Failure):
                raise DelvelogError(f"a worker of the fuzzer failed: {result.traceback or result.message}")
            reach.add(result[0])
            if progress:
                progress(reach.sent)
            if fault := result[1]:
                break
        if deadline and time.time() > deadline:
            break
    sendable = [name for name, kind in COMMANDS.items() if not plan.player or issubclass(kind, PlayerCommand)]
    return FuzzReport(
        ok=not fault,
        seed=plan.seed,
        games=reach.games,
        sent=reach.sent,
        accepted=sum(reach.commands.values()),
        commands=coverage(reach.commands, sendable),
        events=coverage(reach.events, EVENTS),
        rejections=coverage(reach.rejections, REJECTION_LINES),
        fault=fault and shrink(fault, partial(rigger, plan.setup(fault.game)), plan.invariants),
        **{kind: _coverage_of_parts(kind, reach, plan) for kind in PARTS},
    )


def _coverage_of_parts(kind: str, reach: Reach, plan: Plan) -> Coverage:
    known = {plan.prefix(game) + name for game, each in enumerate(plan.adventures) for name in parts_of(each)[kind]}
    return coverage({name: reach.parts[kind, name] for name in known if reach.parts[kind, name]}, known)


def _run(job: _Job) -> tuple[Reach, Fault | None]:
    reach, endings = Reach(), list[tuple[int, Ending]]()
    for game in job.games:
        with closing(Trial(job.rigger(job.plan.setup(game)), job.plan.invariants, STRIDE)) as trial:
            try:
                for command in job.plan.commands(game, trial):
                    trial.send(command)
                    if trial.reach.sent > GAME_LENGTH and job.is_overdue():
                        break
                trial.end()
            except Broken as broken:
                trial.count_the_rest()
                return reach, fault_of(game, trial, broken)
            finally:
                reach.add(trial.reach, job.plan.prefix(game))
        endings += [(game, ending) for ending in trial.endings]
        if job.is_overdue():
            break
    other_seed = 2 if os.environ.get("PYTHONHASHSEED") == "1" else 1
    differences = first_differences([ending.log for _, ending in endings], other_seed)
    for (game, ending), detail in zip(endings, differences, strict=True):
        if detail:
            return reach, unverified(game, ending, detail)
    return reach, None

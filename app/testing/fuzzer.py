"""The fuzzer: many seeded games of random commands, each held to the engine's promises."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from itertools import count, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World
from delvelog.domain.base.dice import seed_text
from delvelog.domain.base.errors import DelvelogError, InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import COMMANDS, REJECTION_LINES, Command
from delvelog.domain.content.character import Character
from delvelog.domain.events import EVENTS
from delvelog.files import load_adventure, load_party
from delvelog.replay.bulk import Failure, run_all
from delvelog.replay.fuzzing import Temper, random_adventure, random_party, random_ruleset
from delvelog.replay.fuzzing.blinding import marked
from delvelog.testing.hashing import first_differences
from delvelog.testing.shrinking import HASHING, Fault, fault_of, shrink
from delvelog.testing.trial import Broken, Invariant, Reach, Table, Trial

GAME_LENGTH = 1_000
AFTER_VICTORY = 50
STRIDE = 25
# A job ends by starting a second interpreter, which is worth it for this many games.
GAMES_A_JOB = 10


class Coverage(Frozen):
    reached: dict[str, int]
    missed: tuple[str, ...]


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


class Plan(Frozen):
    """With a game's number, all that decides that game."""

    seed: int
    adventures: tuple[Adventure, ...] = ()
    party: tuple[Character, ...] | None = None
    invariants: tuple[Invariant, ...] = ()

    def table(self, game: int) -> Table:
        random = Random(f"table:{self.seed}:{game}")
        ruleset, seed = random_ruleset(random), random.getrandbits(64)
        adventure = self.adventures[game % len(self.adventures)] if self.adventures else random_adventure(random)
        return Table(adventure, self.party or random_party(random, World(adventure).catalog), ruleset, seed)

    def commands(self, game: int, trial: Trial) -> Iterator[Command]:
        """Each is drawn for the state that the last one left."""
        temper, left = Temper(Random(f"commands:{self.seed}:{game}"), campaigns=not self.adventures), GAME_LENGTH
        while left:
            state = trial.state
            with trial.promising("nothing raises"):  # a generator may try a command's check
                command = temper.command(state)
            yield command
            left = min(left, AFTER_VICTORY) - 1 if state.mode == "victory" else left - 1


class _Job(Frozen):
    plan: Plan
    games: tuple[int, ...]
    deadline: float | None


def fuzz(
    *adventures: object,
    party: object = None,
    seed: int | None = None,
    seconds: float | None = None,
    games: int | None = None,
    first_game: int = 0,
    invariants: Sequence[Invariant] = (),
    executor: Executor | None = None,
    jobs: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> FuzzReport:
    """Play the adventures in turn, or generated ones, until a promise breaks or `games` or `seconds` run out.

    With neither limit it runs for ten seconds. Each invariant is called with the session after every command.
    """
    if (seconds is not None and not seconds > 0) or (games is not None and games < 1) or first_game < 0:
        raise InputError("`seconds` and `games` are above 0, and games count from 0")
    loaded = tuple(marked(load_adventure(each)) for each in adventures)
    plan = Plan(
        int(seed_text(seed)) if seed is not None else Random().randrange(10**9),
        loaded,
        None if party is None else load_party(party, adventure=next(iter(loaded), None)),
        tuple(invariants),
    )
    deadline = None if games and not seconds else time.time() + (seconds or 10)
    numbers = islice(count(first_game), games)
    batches = iter(lambda: tuple(islice(numbers, GAMES_A_JOB)), ())
    at_once = (jobs or os.cpu_count() or 1) if deadline else None
    reach, fault = Reach(), None
    while not fault and (work := [_Job(plan, batch, deadline) for batch in islice(batches, at_once)]):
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
    return FuzzReport(
        ok=not fault,
        seed=plan.seed,
        games=reach.games,
        sent=reach.sent,
        accepted=sum(reach.commands.values()),
        commands=_coverage(reach.commands, list(COMMANDS)),
        events=_coverage(reach.events, list(EVENTS)),
        rejections=_coverage(reach.rejections, list(REJECTION_LINES)),
        fault=fault and shrink(fault, plan.table(fault.game), plan.invariants),
    )


def _coverage(counts: dict[str, int], known: list[str]) -> Coverage:
    return Coverage(dict(sorted(counts.items())), tuple(sorted(name for name in known if name not in counts)))


def _run(job: _Job) -> tuple[Reach, Fault | None]:
    reach, played = Reach(), dict[Path, tuple[int, list[Command]]]()
    with TemporaryDirectory() as folder:
        for game in job.games:
            sent: list[Command] = []
            with closing(Trial(job.plan.table(game), job.plan.invariants, STRIDE)) as trial:
                try:
                    for command in job.plan.commands(game, trial):
                        sent.append(command)
                        trial.send(command)
                    trial.conclude()
                except Broken as broken:
                    return reach, fault_of(game, trial, sent, broken)
                finally:
                    reach.add(trial.reach)
                trial.session.export(log := Path(folder, f"{game}.jsonl"))
            played[log] = game, sent
            if job.deadline and time.time() > job.deadline:
                break
        other_seed = 2 if os.environ.get("PYTHONHASHSEED") == "1" else 1
        for log, detail in zip(played, first_differences(list(played), other_seed), strict=True):
            if detail:
                game, sent = played[log]
                return reach, Fault(game, HASHING, detail, tuple(sent), log.read_text("utf-8"), "")
    return reach, None

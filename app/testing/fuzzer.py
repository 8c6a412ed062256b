"""The fuzzer's public face: it reads the documents, and supplies the engine."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from random import Random

from delvelog.domain.base.dice import seed_text
from delvelog.domain.base.errors import InputError
from delvelog.domain.rulebook import STANDARD, Extending
from delvelog.importers.documents import load_adventure, load_party
from delvelog.replay.fuzz.fuzzer import FuzzRun, Limits
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.promises.leaks import marked
from delvelog.replay.fuzz.properties import Invariant, checked
from delvelog.replay.fuzz.report import FuzzReport
from delvelog.stores.files import FilePath
from delvelog.testing.rig import MemoryRig


def fuzz(
    *adventures: object,
    party: object = None,
    seed: int | None = None,
    seconds: float | None = None,
    games: int | None = None,
    first_game: int = 0,
    invariants: Iterable[Invariant] = (),
    executor: Executor | None = None,
    jobs: int | None = None,
    progress: Callable[[int], object] | None = None,
    player: bool = False,
    corpus: FilePath | None = None,
    extensions: Iterable[Extending] = (),
) -> FuzzReport:
    """Play the adventures in turn, or generated ones, until a promise breaks or `games` or `seconds` run out.

    With neither limit it runs for ten seconds. After every command, an invariant that is marked with `always` or
    `sometimes` is given the step, and any other the session. With `player`, it sends only players' commands. `corpus`
    is a folder that keeps each fault, and the games that reached something new, for the next run to begin with.
    """
    if (seconds is not None and not seconds > 0) or (games is not None and games < 1) or first_game < 0:
        raise InputError("`seconds` and `games` are above 0, and games count from 0")
    loaded = tuple(marked(load_adventure(each)) for each in adventures)
    plan = Plan(
        int(seed_text(seed)) if seed is not None else Random().randrange(10**9),
        loaded,
        None if party is None else load_party(party, adventure=next(iter(loaded), None)),
        checked(invariants),
        bool(player),
        tuple(STANDARD.extended(extensions).extensions.values()),
    )
    return FuzzRun(plan, MemoryRig, corpus, progress).hunt(Limits(seconds, games, first_game), executor, jobs)

"""Many jobs at once, on any `concurrent.futures.Executor`."""

import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import partial
from typing import TypeVar, cast

from delvelog.domain.base.errors import DelvelogError, InputError
from delvelog.domain.base.values import Frozen
from delvelog.replay.history import History
from delvelog.replay.pool import pool_of, processes_for
from delvelog.replay.replayer import LogSource
from delvelog.replay.verifier.verdicts import Verdict
from delvelog.replay.verifier.verification import verify

T = TypeVar("T")
R = TypeVar("R")

# Enough work in hand to keep a cluster busy, while memory stays flat.
_AHEAD = 1_024


class Failure(Frozen):
    """Stands in for the result of a job that raised, or whose worker died."""

    error: str
    message: str
    # Empty for a `DelvelogError`, whose message says all.
    traceback: str = ""
    ok: bool = False


def run_all(
    job: Callable[[T], R], items: Iterable[T], executor: Executor | None = None, jobs: int | None = None
) -> Iterator[R | Failure]:
    """Yield `job(item)` for each item, in order. The job, the items and the results must be picklable.

    Without an executor, `jobs` processes do the work, one for each core by default. A single job runs in this
    process, and so does all the work where no other can be started.
    """
    waiting = deque(items)
    workers = min(processes_for(jobs), len(waiting))
    if executor:
        return _on(executor, job, waiting)
    return _on_own_pool(workers, job, waiting) if workers > 1 else (_attempt(job, item) for item in waiting)


def verify_all(
    sources: Iterable[LogSource], *, executor: Executor | None = None, jobs: int | None = None
) -> list[Verdict | Failure]:
    """Verify many logs. Files go to the workers; an open session can't travel, and is verified here."""
    if isinstance(sources, str):
        raise InputError("`sources` is a list of logs")
    sources = list(sources)
    paths = [each for each in sources if not isinstance(each, History)]
    has_every_core = len(paths) == 1 and not executor
    files = run_all(partial(verify, jobs=jobs if has_every_core else 1), paths, executor, jobs)
    return [_attempt(verify, each) if isinstance(each, History) else next(files) for each in sources]


def _attempt(job: Callable[[T], R], item: T) -> R | Failure:
    try:
        return job(item)
    except Exception as error:
        return _failure(error)


def _failure(error: BaseException) -> Failure:
    trace = "" if isinstance(error, DelvelogError) else "".join(traceback.format_exception(error))
    return Failure(
        "BrokenProcessPool" if isinstance(error, BrokenExecutor) else type(error).__name__, str(error), trace
    )


def _on(
    executor: Executor, job: Callable[[T], R], waiting: deque[T], stops_on: tuple[type[Exception], ...] = ()
) -> Iterator[R | Failure]:
    """An item leaves `waiting` only with its result."""
    sent: deque[Future[R | Failure]] = deque()
    try:
        while waiting:
            while len(sent) < min(_AHEAD, len(waiting)):
                sent.append(_submit(executor, job, waiting[len(sent)]))
            try:
                result = sent.popleft().result()
            except stops_on:
                return
            except Exception as error:
                result = _failure(error)
            waiting.popleft()
            yield result
    finally:
        for future in sent:
            future.cancel()


def _submit(executor: Executor, job: Callable[[T], R], item: T) -> Future[R | Failure]:
    try:
        return executor.submit(_attempt, job, item)
    except Exception as error:
        refused: Future[R | Failure] = Future()
        refused.set_exception(error)
        return refused


def _on_own_pool(workers: int, job: Callable[[T], R], waiting: deque[T]) -> Iterator[R | Failure]:
    while waiting:
        with pool_of(workers) as pool:
            if not pool:
                yield from (_attempt(job, item) for item in waiting)
                return
            yield from _on(pool, job, waiting, stops_on=(BrokenExecutor,))
        if waiting:
            # A worker died and took the pool with it. Run alone, the next item can fail no other.
            with pool_of(1) as pool:
                yield from _on(cast(Executor, pool), job, deque([waiting.popleft()]))

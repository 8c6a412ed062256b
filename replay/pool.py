"""The pool of processes that all bulk work uses.

Its workers are loky's, which are fresh interpreters. Those of `multiprocessing` would run the caller's script again, or
fork its threads.
"""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from delvelog.domain.base.errors import InputError

# Windows can wait for no more.
_MOST_ON_WINDOWS = 61


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and (type(jobs) is not int or jobs < 1):
        raise InputError("`jobs` is a number of processes, 1 or more")


def processes_for(jobs: int | None) -> int:
    """By default one for each core, but one alone in another pool's worker, whose fellows have the other cores."""
    check_jobs(jobs)
    multiprocessing = sys.modules.get("multiprocessing.process")
    if multiprocessing and multiprocessing.current_process().daemon:  # as Celery's workers are: they may start none
        return 1
    if hasattr(sys, "frozen") or not os.path.basename(sys.executable or "").lower().startswith("python"):
        return 1  # in a frozen program, or in a server that embeds Python, `sys.executable` is that program
    is_a_worker = multiprocessing and multiprocessing.parent_process()
    wanted = jobs or (1 if is_a_worker else cores())
    return min(wanted, _MOST_ON_WINDOWS) if sys.platform == "win32" else wanted


def cores() -> int:
    """Those that this process may run on."""
    if hasattr(os, "process_cpu_count"):  # Python 3.13, where PYTHON_CPU_COUNT can lower it
        return os.process_cpu_count() or 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def pool_of(workers: int) -> Iterator[Executor | None]:
    """None on a platform without semaphores, such as AWS Lambda. No worker outlives an error or an interruption."""
    import loky  # type: ignore[import-untyped]  # slow to import

    try:
        pool = loky.ProcessPoolExecutor(workers)
    except (OSError, NotImplementedError):
        yield None
        return
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)

"""How many processes a job may use."""

import os
import sys

from delvelog.domain.base.errors import InputError


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and (type(jobs) is not int or jobs < 1):
        raise InputError("`jobs` is a number of processes, 1 or more")


def cores() -> int:
    """Those that this process may run on, as a process pool counts them."""
    if hasattr(os, "process_cpu_count"):  # Python 3.13, where PYTHON_CPU_COUNT can lower it
        return os.process_cpu_count() or 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def is_a_worker() -> bool:
    """A pool's worker, whose fellows have the other cores."""
    multiprocessing = sys.modules.get("multiprocessing.process")
    return multiprocessing is not None and multiprocessing.parent_process() is not None


def can_have_workers() -> bool:
    """A daemonic process may start none. The workers of `multiprocessing.Pool` and of Celery are daemonic."""
    multiprocessing = sys.modules.get("multiprocessing.process")
    return multiprocessing is None or not multiprocessing.current_process().daemon


def can_start_python() -> bool:
    """In a frozen program, or in a server that embeds Python, `sys.executable` is that program."""
    return not hasattr(sys, "frozen") and os.path.basename(sys.executable or "").lower().startswith("python")

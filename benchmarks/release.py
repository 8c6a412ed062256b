"""Today's engine beside release 2, which is installed in the Python that `DELVELOG_RELEASE_2_PYTHON` names."""

import os
import subprocess
import sys
from functools import partial
from statistics import median

from benchmarks.turns import in_turns

ROUNDS, FUZZING_ROUNDS = 9, 3
JOBS = [
    *(f"{game} {job}" for game in ("walk", "caves") for job in ("rebuild", "verify", "execute", "view")),
    "generated fuzz",
]


def worker(python, name):
    command = [python, "-m", "benchmarks.timing", name]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def ask(job, process):
    print(job, file=process.stdin, flush=True)
    if answer := process.stdout.readline():
        return float(answer)
    raise SystemExit(f"{process.args[-1]} failed at: {job}")


def main():
    with worker(sys.executable, "today") as today, worker(os.environ["DELVELOG_RELEASE_2_PYTHON"], "release 2") as old:
        for job in JOBS:
            ours, theirs = in_turns(FUZZING_ROUNDS if "fuzz" in job else ROUNDS, partial(ask, job), (today, old))
            paired = median(now / then for now, then in zip(ours, theirs, strict=True))
            best, their_best = min(ours), min(theirs)
            print(
                f"  {job:15}{best / their_best:6.2f} of release 2's time at best, {paired:.2f} in the median round  "
                f"({1 / best:,.0f} against {1 / their_best:,.0f} a second)"
            )

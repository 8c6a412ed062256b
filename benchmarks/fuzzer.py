"""How soon the fuzzer gets to the far end of twelve locks, with players' commands alone, on one core."""

import os
from contextlib import suppress
from statistics import median

from benchmarks.explorer import KINDS
from delvelog.testing import fuzz
from tests.exploring.dungeons import corridor

LOCKS, SEEDS, SECONDS = 12, 10, 20


def processor_seconds():
    """The fuzzer's second interpreter is counted too."""
    return sum(os.times()[:4])


def with_wanderers():
    adventure = corridor(LOCKS)
    adventure["dungeons"][0]["levels"][0]["wandering"] = {"chance_in_six": 1}
    return adventure


class Stop(BaseException):
    """Ends a run at once. The fuzzer would take an `Exception` for a fault, and shrink it."""


def seconds_to_the_end(adventure, seed):
    """A host's invariant watches the clock, so what is timed is how soon one is tried there. It gives up in time."""
    began = processor_seconds()

    def watch(session):
        if session.view().location.position == (2 * LOCKS + 1, 0) or processor_seconds() - began > SECONDS:
            raise Stop

    with suppress(Stop):
        report = fuzz(adventure, player=True, seed=seed, games=1_000, jobs=1, invariants=[watch])
        raise SystemExit(f"the fuzzer stopped early: {report.fault}")
    return processor_seconds() - began


def main():
    dungeons = {name: corridor(LOCKS, **shape) for name, shape in KINDS.items()} | {"with wanderers": with_wanderers()}
    for name, adventure in dungeons.items():
        times = [seconds_to_the_end(adventure, seed) for seed in range(SEEDS)]
        print(
            f"fuzz, {name}: {sum(each <= SECONDS for each in times)} of {SEEDS} seeds arrive within {SECONDS} s; "
            f"median {median(times):.2f} s, slowest {max(times):.2f} s"
        )

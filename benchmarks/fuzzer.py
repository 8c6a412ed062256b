"""How soon the fuzzer gets to the far end of twelve locks, with players' commands alone, on one core."""

import os
from itertools import count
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


def seconds_to_the_end(adventure, seed):
    """A host's invariant notes the time, so what is timed is how soon one is tried there."""
    began, arrivals = processor_seconds(), []

    def note_arrival(session):
        if not arrivals and session.view().location.position == (2 * LOCKS + 1, 0):
            arrivals.append(processor_seconds() - began)

    for game in count():
        report = fuzz(adventure, player=True, seed=seed, first_game=game, games=1, jobs=1, invariants=[note_arrival])
        assert report.ok, report.fault
        if arrivals or processor_seconds() - began > SECONDS:
            break
    return arrivals[0] if arrivals else float("inf")


def main():
    dungeons = {name: corridor(LOCKS, **shape) for name, shape in KINDS.items()} | {"with wanderers": with_wanderers()}
    for name, adventure in dungeons.items():
        times = [seconds_to_the_end(adventure, seed) for seed in range(SEEDS)]
        print(
            f"fuzz, {name}: {sum(each <= SECONDS for each in times)} of {SEEDS} seeds arrive within {SECONDS} s; "
            f"median {median(times):.2f} s, slowest {max(times):.2f} s"
        )

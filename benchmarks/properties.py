"""How many commands a second an author's invariant is checked on, beside release 2. Each runs in its own process."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import msgspec

from benchmarks.fuzzer import with_wanderers
from benchmarks.turns import in_turns

ROUNDS = 3
PROGRAM = """
import os, sys
from delvelog.testing import fuzz

def time_runs(session):
    assert session.view().clock_rounds >= 0

began = sum(os.times()[:4])
report = fuzz(sys.argv[1], player=sys.argv[2] == "player", seed=1, games=2, jobs=1, invariants=[time_runs])
assert report.ok, report.fault
print(report.sent / (sum(os.times()[:4]) - began))
"""


def rate(adventure, role, python):
    return float(subprocess.check_output([python, "-P", "-c", PROGRAM, adventure, role]))


def main():
    pythons = sys.executable, os.environ["DELVELOG_RELEASE_2_PYTHON"]
    with TemporaryDirectory() as folder:
        (locks := Path(folder, "locks.json")).write_bytes(msgspec.json.encode(with_wanderers()))
        corpus = Path(os.environ.get("DELVELOG_CORPUS", folder), "adventures")
        compare([locks, *corpus.glob("root-cellar.json"), *corpus.glob("chaotic-caves.json")], pythons)


def compare(adventures, pythons):
    for adventure in adventures:
        for role in ("player", "referee"):
            ours, theirs = in_turns(ROUNDS, partial(rate, adventure, role), pythons)
            ratio = median(now / then for now, then in zip(ours, theirs, strict=True))
            print(f"  {adventure.stem}, {role}: {ratio:.1f}x ({max(ours):,.0f} against {max(theirs):,.0f} a second)")

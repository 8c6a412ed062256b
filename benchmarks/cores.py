"""How much faster `verify` of one long log is on every core than on one, by the clock on the wall."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter

import delvelog
from benchmarks import caves, games
from benchmarks.growth import laps
from benchmarks.turns import in_turns
from delvelog.replay import verify
from delvelog.replay.bot import autoplay
from delvelog.replay.pool import cores

ROUNDS = 3
WALK, CAVES = 400_000, 50_000


def long_walk(engine, size):
    walk = games.walk()
    session = engine.start("walk", walk.adventure, walk.party, seed=walk.seed)
    commands, seq = laps(session, walk), 0
    while seq + 1 < size:
        seq = session.execute(next(commands)).last_seq or seq
    return session


def long_caves(engine, size):
    session = engine.start("caves", games.module(), caves.party(1), seed=1)
    autoplay(session, size, seed=1)
    return session


def timed(log, jobs):
    began = perf_counter()
    verdict = verify(log, jobs=jobs)
    return perf_counter() - began, verdict


def main(walk=WALK, in_caves=CAVES):
    for name, play, size in (("walk", long_walk, walk), ("caves", long_caves, in_caves)):
        with tempfile.TemporaryDirectory() as folder:
            with delvelog.open("memory://") as engine:
                play(engine, size).export(log := Path(folder, "long.jsonl"))
            rounds = in_turns(ROUNDS, partial(timed, log), (1, None))
            (alone, verdict), (shared, same) = (min(each, key=lambda run: run[0]) for each in rounds)
            assert verdict.ok and verdict == same
            print(
                f"cores: {name}, {verdict.entries:,} entries in {log.stat().st_size / 2**20:.0f} MiB, verifies "
                f"{alone / shared:.2f} times as fast on {cores()} cores  ({shared:.2f} against {alone:.2f} s)"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

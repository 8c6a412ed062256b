"""What undos cost a rebuild, and whether an undo or a projection costs more as a log grows."""

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from random import Random
from statistics import median

import delvelog
from benchmarks import games
from benchmarks.growth import laps
from benchmarks.turns import in_turns
from delvelog.domain.commands import TurnParty, Undo
from delvelog.replay import rebuild

SHORT, LONG = 1_000, 100_000
UNDO_EVERY, DEEPEST = 50, 10


def played(engine, name, size, *, undos=False):
    """The walk, in laps. Each undo takes back up to ten commands, which are then sent again."""
    walk, random = games.walk(), Random(1)
    session = engine.start(name, walk.adventure, walk.party, seed=walk.seed)
    commands, recent, seq, due = laps(session, walk), [], 0, UNDO_EVERY
    while seq + 1 < size:
        recent.append((seq, command := next(commands)))
        seq = session.execute(command).last_seq or seq
        if undos and seq >= due:
            again = recent[-random.randint(1, DEEPEST) :]
            seq = session.execute(Undo(again[0][0])).last_seq or seq
            due, recent = seq + UNDO_EVERY, []
            for _, command in again:
                seq = session.execute(command).last_seq or seq
    return session


def seconds(job):
    began = time.process_time()
    job()
    return time.process_time() - began


def peak_megabytes(log):
    tracemalloc.start()
    rebuild(log)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def after_a_command(job):
    def measure(session):
        session.execute(TurnParty("north")).accepted or session.execute({"command_type": "rest", "kind": "turn"})
        return seconds(lambda: job(session))

    return measure


JOBS = {
    "project('party')": lambda session: session.project("party"),
    "why('entry', last)": lambda session: session.why("entry", session.seq),
    "a live undo": lambda session: session.execute(Undo()),
}


def main(long=LONG):
    with tempfile.TemporaryDirectory() as folder, delvelog.open("memory://") as engine:
        sessions = [played(engine, "short", SHORT), played(engine, "plain", long)]
        logs = [Path(folder, name) for name in ("plain.jsonl", "undone.jsonl", "tenth.jsonl")]
        sessions[1].export(logs[0])
        (undone := played(engine, "undone", long, undos=True)).export(logs[1])
        undone.export(logs[2], until=long // 10)
        plain, with_undos = map(min, in_turns(7, lambda log: seconds(lambda: rebuild(log)), logs[:2]))
        undos = sum(1 for _ in undone.log(code="session.undone"))
        print(f"undo: {long:,} entries with {undos:,} undos rebuild in {with_undos / plain:.2f} times those with none")
        print(f"undo: in {peak_megabytes(logs[1]):.1f} MB, and a tenth of them in {peak_megabytes(logs[2]):.1f} MB")
        for name, job in JOBS.items():
            # The cost of an undo rises and falls with the distance to the last snapshot, so it takes many rounds.
            small, large = map(median, in_turns(500, after_a_command(job), sessions))
            print(f"undo: {name} costs {large / small:.2f} times at {long:,} entries what it does at {SHORT:,}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

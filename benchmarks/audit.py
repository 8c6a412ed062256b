"""What checkpoints and proofs cost as a log grows, and what a command costs in an erasable session."""

import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from random import Random
from statistics import fmean, median
from time import perf_counter

import delvelog
from benchmarks import games
from benchmarks.turns import in_turns
from delvelog import audit
from delvelog.domain.commands import AddJournalEntry, RollDice, parse_command
from tests.postgres import Postgres, find_binaries

SHORT, LONG = 1_000, 100_000
ROUNDS = 200
ROLL = RollDice("3d6")
PRIVATE, _ = audit.generate_key("games.example.org")


def timed(job, *arguments, **options):
    began = perf_counter()
    job(*arguments, **options)
    return perf_counter() - began


def start(engine, name, **options):
    walk = games.walk()
    return engine.start(name, walk.adventure, walk.party, seed=walk.seed, **options)


def write_logs(folder, sizes):
    session = start(delvelog.open("memory://"), "game")
    for size in sizes:
        for _ in range(size - 1 - session.seq):
            session.execute(ROLL)
        session.export(folder / f"{size}.jsonl")
    return [folder / f"{size}.jsonl" for size in sizes]


def proofs(kind, stores, logs):
    random = Random(1)

    def checkpoint(_, session):
        session.execute(ROLL)
        return timed(session.checkpoint, PRIVATE)

    def first_checkpoint(store, session):
        """A new engine knows only what the store holds, as a new process does."""
        session.execute(ROLL)
        with delvelog.open(store) as engine:
            return timed(engine.session("game").checkpoint, PRIVATE)

    def consistency(_, session):
        return timed(session.prove_consistency, *sorted(random.randint(1, session.seq) for _ in range(2)))

    def disclosure(_, session):
        return timed(session.disclose, random.randint(1, session.seq))

    # Proofs come first, while the short log is still of its stated size.
    jobs = [
        ("a consistency proof between any two sizes", consistency, ROUNDS),
        ("a disclosure of any entry", disclosure, ROUNDS),
        ("a checkpoint after one more command", checkpoint, 64),
        ("the same in a new engine", first_checkpoint, 32),
    ]
    with ExitStack() as stack:
        engines = [stack.enter_context(delvelog.open(store)) for store in stores]
        sessions = [engine.import_log(log, "game").session for engine, log in zip(engines, logs, strict=True)]
        size, (_, first) = sessions[1].seq + 1, [timed(session.checkpoint, PRIVATE) for session in sessions]
        print(f"audit, {kind}: the first checkpoint of {size:,} entries takes {first:.2f} s")
        for name, job, rounds in jobs:
            times = in_turns(rounds, lambda pair, job=job: job(*pair), list(zip(stores, sessions, strict=True)))
            short, long = map(median, times)
            print(f"audit, {kind}: {name} costs {long / short:.2f} x that at {SHORT:,} entries  ({1e3 * long:.2f} ms)")


def erasable(kind, store):
    """Every command has an actor, a request id and metadata. The mean counts the snapshots too."""
    commands = [parse_command(command) for command in games.walk().commands[: 10 * ROUNDS]]
    for place in range(len(commands), 0, -10):
        commands.insert(place, AddJournalEntry("We rest by the well, and count our torches."))
    ids = map(str, count())

    def send(command, session):
        return timed(session.execute, command, actor="user-42", request_id=next(ids), metadata={"trace": "4bf9"})

    with delvelog.open(store) as engine:
        sessions = [start(engine, "plain"), start(engine, "erasable", erasable=True)]
        rounds = [list(map(partial(send, command), sessions)) for command in commands]
        assert sessions[0].seq == sessions[1].seq > len(commands) / 2
    plain, costlier = map(fmean, zip(*rounds, strict=True))
    print(f"audit, {kind}: an erasable command costs {costlier / plain:.2f} x a plain one  ({1e6 * costlier:.0f} µs)")


def main(long=LONG):
    # Not in the temporary folder, which may be in memory, where fsync is free.
    with tempfile.TemporaryDirectory(dir=".") as name:
        folder = Path(name).resolve()
        logs = write_logs(folder, (SHORT, long))
        proofs("SQLite", [folder / "short.db", folder / "long.db"], logs)
        erasable("SQLite", folder / "erasable.db")
        if not (binaries := find_binaries()):
            print("PostgreSQL is not installed, so it was not measured")
            return
        with Postgres(binaries) as server:
            proofs("PostgreSQL", [server.url(), server.url()], logs)
            erasable("PostgreSQL", server.url())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

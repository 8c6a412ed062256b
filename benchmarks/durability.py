"""What a durable store costs: as a session grows, beside the bare driver and osrlib's saves, and at its ceiling."""

import json
import os
import sqlite3
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from itertools import count, cycle
from pathlib import Path
from statistics import fmean, median
from time import perf_counter

from osrlib.crawl import commands as osr_commands
from osrlib.persistence import load_game, save_game

import delvelog
from benchmarks import games, peer
from benchmarks.turns import in_turns
from delvelog.domain.commands import RollDice, parse_command
from delvelog.replay import rebuild
from tests.postgres import Postgres, find_binaries

SIZES = (1_000, 100_000)
ROLL = RollDice("3d6")
WRITERS = 4
SECONDS = 2


def timed(job, *arguments, **options):
    began = perf_counter()
    job(*arguments, **options)
    return perf_counter() - began


def by_turns(rounds, *jobs):
    return [median(times) for times in in_turns(rounds, timed, jobs)]


def start(engine, game, name="game"):
    return engine.start(name, game.adventure, game.party, seed=game.seed)


def reopen(store):
    with delvelog.open(store) as engine:
        engine.session("game").view()


def write_logs(folder):
    walk = games.walk()
    session, commands = start(delvelog.open("memory://"), walk), cycle(map(parse_command, walk.commands))
    for size in SIZES:
        while session.seq + 1 < size:
            session.execute(next(commands))
        session.export(folder / f"{size}.jsonl")
    return [folder / f"{size}.jsonl" for size in SIZES]


def growth(kind, stores, logs):
    ids = map(str, count())
    with ExitStack() as stack:
        engines = [stack.enter_context(delvelog.open(store)) for store in stores]
        sessions = [engine.import_log(log, "game").session for engine, log in zip(engines, logs, strict=True)]
        # This ends half way between two snapshots.
        commands = by_turns(250, *(lambda each=each: each.execute(ROLL, request_id=next(ids)) for each in sessions))
    openings = by_turns(15, *(partial(reopen, store) for store in stores))
    for job, (short, long) in (("a durable command", commands), ("opening", openings)):
        print(f"{kind}: {job} at 100,000 entries costs {long / short:.2f} x one at 1,000  ({1e3 * long:.2f} ms)")


def against_a_file(store, log):
    with delvelog.open(store) as engine:
        stored, filed = by_turns(21, partial(rebuild, engine.session("game"), SIZES[-1] - 1), partial(rebuild, log))
    print(f"SQLite: rebuild runs at {filed / stored:.2f} of its rate from a file")


def against_the_driver(folder):
    """The same lines into the same kind of table, each in a transaction of its own. Snapshots are counted."""
    walk, log = games.walk(), folder / "walk.jsonl"
    commands = [parse_command(command) for command in walk.commands[:3000]]
    rehearsal = start(delvelog.open("memory://"), walk)
    for command in commands:
        rehearsal.execute(command)
    rehearsal.export(log)
    with delvelog.open(folder / "walk.db") as engine, closing(sqlite3.connect(folder / "raw.db")) as raw:
        raw.isolation_level = None
        raw.executescript("""PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;
            CREATE TABLE entries (stream TEXT, seq INTEGER, line BLOB, PRIMARY KEY (stream, seq))""")
        session, ours, bare = start(engine, walk), 0, 0
        for seq, (command, line) in enumerate(zip(commands, log.read_bytes().splitlines()[1:], strict=False)):
            ours += timed(session.execute, command)
            bare += timed(raw.execute, "INSERT INTO entries VALUES ('game', ?, ?)", (seq, line))
    print(f"SQLite: a durable command costs {ours / bare:.2f} x a raw insert  ({1e6 * ours / len(commands):.0f} µs)")


def against_osrlib(folder, ours, theirs):
    """Each engine makes the last commands of its game durable, and opens the result."""
    store, save = folder / "caves.db", folder / "save.json"
    with delvelog.open(store) as engine:
        session = start(engine, ours)
        our_command = fmean([timed(session.execute, command) for command in ours.commands][-1000:])
        entries = session.seq + 1
    rival = peer.start(theirs)

    def execute_and_save(command):
        rival.execute(command)
        with save.open("w") as file:
            file.write(json.dumps(save_game(rival)))
            file.flush()
            os.fsync(file.fileno())

    *earlier, a, b, c = map(osr_commands.parse_command, theirs.commands)
    assert entries > len(ours.commands) and all(rival.execute(command).accepted for command in earlier)
    their_command = min(timed(execute_and_save, command) for command in (a, b, c))
    our_open, their_open = by_turns(5, partial(reopen, store), lambda: load_game(json.loads(save.read_bytes())))
    for job, us, them in (("a durable command", our_command, their_command), ("opening", our_open, their_open)):
        times = f"{1e3 * us:.2f} against {1e3 * them:.0f} ms"
        print(f"SQLite, {ours.adventure['name']}, {entries:,} entries: {job} {them / us:.0f} x osrlib  ({times})")


def write_until(store, name, begin):
    with delvelog.open(store) as engine:
        session = start(engine, games.walk(), name)
        time.sleep(max(0, begin - time.time()))
        while time.time() < begin + SECONDS:
            session.execute(ROLL, request_id=os.urandom(8).hex())
        return session.seq


def ceiling(kind, store):
    """Every command has a request id, and every process a session of its own in the one table."""
    for writers in (1, WRITERS):
        with ProcessPoolExecutor(writers) as pool:
            names = [f"{writer} of {writers}" for writer in range(writers)]
            done = sum(pool.map(partial(write_until, store, begin=time.time() + 5), names))
        print(f"{kind}: {writers} writing to one table store {done / SECONDS:,.0f} commands a second")


def main():
    # Not in the temporary folder, which may be in memory, where fsync is free.
    with tempfile.TemporaryDirectory(dir=".") as name:
        folder = Path(name).resolve()
        logs, stores = write_logs(folder), [folder / f"{size}.db" for size in SIZES]
        growth("SQLite", stores, logs)
        against_a_file(stores[-1], logs[-1])
        against_the_driver(folder)
        against_osrlib(folder, *peer.caves_in_both())
        ceiling("SQLite", folder / "ceiling.db")
        if not (binaries := find_binaries()):
            print("PostgreSQL is not installed, so it was not measured")
            return
        with Postgres(binaries) as server:
            growth("PostgreSQL", [server.url() for _ in SIZES], logs)
            ceiling("PostgreSQL", server.url())

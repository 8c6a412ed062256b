"""Whether rates hold and memory stays flat from 100,000 entries to 1,000,000. Each job runs in a process of its own."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import delvelog
from benchmarks import games
from benchmarks.turns import in_turns
from delvelog.domain.commands import TakeCoins, TakeItem, parse_command

SIZES = (100_000, 1_000_000)
ROUNDS = 3
JOBS = {
    "rebuild": "rebuild(log)",
    "verify": "assert verify(log, jobs=1).ok",
    "export": "engine.session('long').export(log + '.out.jsonl', replace=True)",
}
# The kernel's high-water mark, since `ru_maxrss` would count the parent's memory from before the exec.
PROBE = """
import re, sys, time, delvelog
from delvelog.replay import rebuild, verify
log, engine = sys.argv[1], delvelog.open(sys.argv[2])
began = time.perf_counter()
{job}
print(time.perf_counter() - began, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024)
"""


def laps(session, walk):
    """The walk again and again. The party hands in its goods after each, or its load would soon stop it."""
    commands = [parse_command(command) for command in walk.commands]
    while True:
        yield from commands
        for member in session.view().party:
            pack = member.inventory
            yield TakeCoins(member.id, pack.purse)
            for item in filter(None, (*pack.items, *pack.wielded, pack.worn_armour, pack.shield)):
                yield TakeItem(member.id, item.item_id, item.quantity)


def write_logs(folder):
    walk = games.walk()
    with delvelog.open("memory://") as engine:
        session = engine.start("long", walk.adventure, walk.party, seed=walk.seed)
        commands, seq = laps(session, walk), 0
        for size in SIZES:
            while seq + 1 < size:
                seq = session.execute(next(commands)).last_seq or seq
            session.export(folder / f"{size}.jsonl")
            with delvelog.open(folder / f"{size}.db") as stored:
                stored.import_log(folder / f"{size}.jsonl", "long")


def measure(job, folder, size):
    """The small log is read ten times over, since a short run can fall inside a fast spell of the machine's."""
    probe = [sys.executable, "-c", PROBE.format(job=job), folder / f"{size}.jsonl", folder / f"{size}.db"]
    runs = [map(float, subprocess.check_output(probe).split()) for _ in range(max(SIZES) // size)]
    seconds, megabytes = zip(*runs, strict=True)
    return max(SIZES) / sum(seconds), max(megabytes)


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_logs(Path(folder))
        for name, job in JOBS.items():
            turns = in_turns(ROUNDS, partial(measure, job, Path(folder)), SIZES)
            (small, _), (large, megabytes) = map(max, turns)
            rate = f"{large:,.0f} entries a second"
            print(f"growth: {name:8} keeps {large / small:.2f} of its rate ({rate}), in {megabytes:.0f} MB")

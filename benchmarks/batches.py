"""`execute`, and `execute_all` in hundreds, beside the `execute` of the release in `DELVELOG_RELEASE_2_PYTHON`."""

import os
import sys
from functools import partial
from statistics import median
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory

import delvelog
from benchmarks import games
from benchmarks.release import ask
from benchmarks.timing import seconds_for
from benchmarks.turns import in_turns
from delvelog.domain.commands import parse_command

ROUNDS, BATCH = 9, 100
# A commit for each command is slow on a disk, and takes the same time for each.
MOST_COMMITS = 2_000


def time_of(game, store, call):
    """Processor seconds for one command."""
    is_batched = call == "execute_all" and hasattr(delvelog.Session, call)
    commands = list(map(parse_command, game.commands[: None if is_batched or store == "memory" else MOST_COMMITS]))
    sent = [commands[at : at + BATCH] for at in range(0, len(commands), BATCH)] if is_batched else commands
    with (
        TemporaryDirectory() as folder,
        delvelog.open("memory://" if store == "memory" else f"{folder}/a.db") as engine,
    ):
        session = engine.start("game", game.adventure, game.party, seed=game.seed)
        send = session.execute_all if is_batched else session.execute
        seconds = seconds_for(lambda: [send(each).accepted for each in sent])
        assert session.seq >= len(commands)
    return seconds / len(commands)


def worker(python):
    return Popen([python, "-m", "benchmarks.batches"], stdin=PIPE, stdout=PIPE, encoding="utf-8")


def main():
    with worker(sys.executable) as today, worker(os.environ["DELVELOG_RELEASE_2_PYTHON"]) as old:
        for job in ("memory execute", "memory execute_all", "sqlite execute", "sqlite execute_all"):
            ours, theirs = in_turns(ROUNDS, partial(ask, job), (today, old))
            paired = median(then / now for now, then in zip(ours, theirs, strict=True))
            print(
                f"  {job:20}{min(theirs) / min(ours):6.2f}x release 2's rate at best, {paired:.2f}x in the median  "
                f"({1e6 * min(ours):.1f} against {1e6 * min(theirs):.1f} µs)"
            )


if __name__ == "__main__":
    walk = games.walk()
    for line in sys.stdin:
        print(time_of(walk, *line.split()), flush=True)

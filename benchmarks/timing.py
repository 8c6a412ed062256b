"""Times one engine's jobs on request. Each release runs this in its own Python, so it uses only release 1's API.

A line of input names a game and a job, and the answer is the processor seconds that one unit of that job took.
"""

import gc
import os
import sys
from contextlib import redirect_stdout
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import delvelog
from benchmarks import caves, games
from delvelog.domain.commands import parse_command
from delvelog.replay import rebuild, verify
from delvelog.testing import fuzz

VIEW_EVERY = 20
REBUILDS = 5
FUZZED_GAMES = 10


def seconds_for(job):
    gc.collect()
    began = process_time()
    job()
    return process_time() - began


class Jobs:
    """The jobs on one game. They read a log that this engine wrote, since the other's rules may differ."""

    def __init__(self, game, folder):
        self.game, self.log = game, Path(folder, "game.jsonl")
        self.commands = [parse_command(command) for command in game.commands]
        session = self._session()
        assert all(session.execute(command).accepted for command in self.commands)
        session.export(self.log)
        assert verify(self.log).ok

    def _session(self):
        return delvelog.open("memory://").start("game", self.game.adventure, self.game.party, seed=self.game.seed)

    def rebuild(self):
        return min(seconds_for(partial(rebuild, self.log)) for _ in range(REBUILDS)) / len(self.commands)

    def verify(self):
        return seconds_for(partial(verify, self.log)) / len(self.commands)

    def execute(self):
        execute = self._session().execute
        return seconds_for(lambda: [execute(command).accepted for command in self.commands]) / len(self.commands)

    def view(self):
        """Each view is the first after some commands, so that no cache is asked the same thing twice."""
        session, times = self._session(), []
        view = session.player().view
        for index, command in enumerate(self.commands):
            session.execute(command)
            if index % VIEW_EVERY == 0:
                began = process_time()
                view()
                times.append(process_time() - began)
        return sum(times) / len(times)


def fuzzing():
    """The fuzzer's second interpreter is counted too."""
    began = sum(os.times()[:4])
    report = fuzz(seed=1, games=FUZZED_GAMES, jobs=1)
    assert report.ok, report.fault
    return (sum(os.times()[:4]) - began) / report.sent


@cache
def jobs_on(name, folder):
    with redirect_stdout(sys.stderr):
        game = games.walk() if name == "walk" else caves.ours()
    Path(folder, name).mkdir()
    return Jobs(game, Path(folder, name))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for line in sys.stdin:
            game_name, job_name = line.split()
            print(fuzzing() if job_name == "fuzz" else getattr(jobs_on(game_name, scratch), job_name)(), flush=True)

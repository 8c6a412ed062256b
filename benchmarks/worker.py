"""A process that uses a store on request. Each release runs this in its own Python, so it uses only release 1's API.

A line of input is a method's name and arguments, as a JSON list, and the answer is a line of JSON.
"""

import json
import os
import subprocess
import sys
import time
from collections import deque
from contextlib import ExitStack, contextmanager
from functools import cache

import delvelog
from benchmarks import games
from delvelog.domain.commands import RollDice
from delvelog.replay import rebuild

ROLL = RollDice("3d6")


@cache
def walk():
    return games.walk()._replace(commands=[])


def start(engine, name, **options):
    return engine.start(name, walk().adventure, walk().party, seed=1, **options)


def unique():
    return os.urandom(8).hex()


class Worker:
    engine = None

    def open(self, store, name, entries=0):
        """Sits down at a session, which it starts if nobody has."""
        if self.engine:
            self.engine.close()
        self.store, self.engine = store, delvelog.open(store)
        try:
            self.session = start(self.engine, name)
        except delvelog.SessionExistsError:
            self.session = self.engine.session(name)
        for _ in range(max(entries, 3)):
            self.command()

    def command(self):
        self.session.execute(ROLL, request_id=unique())

    def write(self, begin, seconds):
        """How many commands it stored, and the longest that one took."""
        time.sleep(max(0, begin - time.time()))
        count, longest = 0, 0
        while (now := time.time()) < begin + seconds:
            self.command()
            count, longest = count + (time.time() < begin + seconds), max(longest, time.time() - now)
        return count, longest

    def commit_at(self, moment):
        """Stores something that a seat is told of, and says when its receipt came."""
        time.sleep(max(0, moment - time.time()))
        self.session.execute({"command_type": "add_journal_entry", "text": "A bell rings."})
        return time.time()

    def time(self, job, repeats):
        call = {
            "command": self.command,
            "view": self.session.view,
            "start": lambda: start(self.engine, unique()),
            "open": self.reopen,
            "rebuild": lambda: rebuild(self.session),
            "import": lambda: self.engine.import_log(self.session, unique()),
            "feed": lambda: deque(self.engine.feed(), maxlen=0),
        }[job]
        began = time.perf_counter()
        for _ in range(repeats):
            call()
        return (time.perf_counter() - began) / repeats

    def reopen(self):
        with delvelog.open(self.store) as engine:
            engine.session(self.session.name).view()


class Remote:
    def __init__(self, process):
        self.process = process

    def send(self, *request):
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def answer(self):
        if line := self.process.stdout.readline():
            return json.loads(line)
        raise SystemExit("a worker failed")

    def ask(self, *request):
        self.send(*request)
        return self.answer()


@contextmanager
def workers(python, count):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with ExitStack() as stack:
        command = [python, "-m", "benchmarks.worker"]
        crew = [Remote(stack.enter_context(subprocess.Popen(command, **pipes))) for _ in range(count)]
        for worker in crew:
            worker.ask("open", "memory://", "warm-up")  # so that none is still starting while another is timed
        yield crew


if __name__ == "__main__":
    worker = Worker()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(worker, method)(*arguments)), flush=True)

"""Times the reading of long logs on request. Release 2 runs this too, so it uses only that release's API.

A line of input names a job, `file` or `store`, and a number of entries. The answer is in processor seconds.
"""

import os
import sys
from functools import cache, partial
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory

import delvelog
from benchmarks import games
from benchmarks.timing import seconds_for
from delvelog.replay import diff, rebuild
from delvelog.replay.bot import autoplay, roll_party

SEED, PLACES = 5, 8


class Reader:
    def __init__(self, log, scratch, in_store):
        self.log, self.scratch, self.in_store = log, Path(scratch), in_store
        self.store = str(self.scratch / f"{log.stem}.db") if in_store else "memory://"
        self.engine, self.random = delvelog.open(self.store), Random(1)
        self.game = self.engine.import_log(log, "game").session if in_store else rebuild(log)
        self.source, self.last = self.game if in_store else log, self.game.seq
        self.game.project("party")  # the one pass

    def anywhere(self, read):
        """One entry from each part of the log, in no order."""
        places = [int((part + self.random.random()) * self.last / PLACES) for part in range(PLACES)]
        self.random.shuffle(places)
        return mean(seconds_for(partial(read, at)) for at in places)

    def view(self):
        return self.anywhere(self.game.view)

    def party(self):
        return self.anywhere(partial(self.game.project, "party"))

    def treasure(self):
        return self.anywhere(partial(self.game.project, "treasure"))

    def why_entry(self):
        return self.anywhere(partial(self.game.why, "entry"))

    def why_xp(self):
        self.game.why("xp")
        return self.anywhere(lambda at: self.game.why("xp", at=at))

    def last_lines(self, game=None):
        game = game or self.game
        return seconds_for(lambda: [game.describe(entry) for entry in game.log(after=self.last - 20)])

    def rebuild(self):
        return seconds_for(partial(rebuild, self.log))

    def why_xp_first(self):
        return seconds_for(partial(rebuild(self.log).why, "xp"))

    def describe_first(self):
        return self.last_lines(rebuild(self.log))

    def first(self):
        return seconds_for(partial(self.game.first, lambda view: view.party and view.party[0].xp < 0))

    def fresh(self, read):
        def opened():
            with delvelog.open(self.store) as engine:
                read(engine.session("game"))

        return seconds_for(opened)

    def fresh_view(self):
        return self.fresh(lambda game: game.view(self.last // 2))

    def fresh_party(self):
        return self.fresh(lambda game: game.project("party"))

    def fresh_why_entry(self):
        return self.fresh(lambda game: game.why("entry", self.last // 2))

    def fresh_last_lines(self):
        return self.fresh(self.last_lines)

    def forked(self):
        return self.engine.fork(self.game, os.urandom(4).hex(), at=self.last - 10)

    def fork(self):
        return seconds_for(lambda: self.forked().view())

    def diff(self):
        return seconds_for(partial(diff, self.game, self.forked()))


def play(log, entries, seed=SEED):
    if not log.exists():
        with delvelog.open("memory://") as engine:
            session = engine.start("game", games.module(), roll_party(seed, 6), seed=seed)
            while session.seq < entries and autoplay(session, entries - session.seq, seed=session.seq):
                pass
            session.export(log)
    return 0


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        reader = cache(lambda log, where: Reader(log, scratch, where == "store"))
        for line in sys.stdin:
            job, where, entries = line.split()
            log = Path(sys.argv[1], f"{entries}-2.jsonl").resolve()
            if job == "play":
                print(play(log, int(entries)), flush=True)
            else:
                print(getattr(reader(log, where), job)(), flush=True)

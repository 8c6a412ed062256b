"""Writers far from their store, beside it, and many at one session. `DELVELOG_ROUNDS` turns the size down.

`python -m benchmarks.writers [PART ...]` runs some parts. `DELVELOG_RELEASE_1_PYTHON` has release 1 and its extra.
"""

import os
import sys
import time
from functools import partial
from statistics import median

import psycopg

from benchmarks.distance import away
from benchmarks.stores import durable_stores, timed
from benchmarks.turns import in_turns
from benchmarks.worker import unique, workers

WRITERS = 16
SECONDS = 2
ROUNDS = int(os.environ.get("DELVELOG_ROUNDS", 3))
# How often each job is done in a round, on a session of 3,000 entries. Those that add to the store come last.
JOBS = {"view": 300, "open": 5, "rebuild": 2, "feed": 2, "import": 1, "command": 200, "start": 20}


def write_together(crew, store, name=None):
    """Each writer's commands a second, and its longest wait. Without a name, each has a session of its own."""
    for worker in crew:
        worker.send("open", store, name or unique())
    for worker in crew:
        worker.answer()
    begin = time.time() + 0.2
    for worker in crew:
        worker.send("write", begin, SECONDS)
    counts, waits = zip(*(worker.answer() for worker in crew), strict=True)
    return [count / SECONDS for count in counts], max(waits)


def rates(store, *crews):
    return map(median, in_turns(ROUNDS, lambda crew: sum(write_together(crew, store())[0]), crews))


def far(server, _):
    with workers(sys.executable, WRITERS) as today, workers(os.environ["DELVELOG_RELEASE_1_PYTHON"], WRITERS) as old:
        with away(server.port, 0.020) as port:
            with psycopg.connect(server.url(port=port).partition("?")[0], autocommit=True) as connection:
                trip = min(timed(lambda: connection.execute("SELECT 1")) for _ in range(25))
            one, many = rates(partial(server.url, port=port), today[:1], today)
        print(f"PostgreSQL 20 ms away: a command costs {1 / one / trip:.2f} round trips  ({1e3 / one:.1f} ms)")
        print(f"  {WRITERS} writers do {many / one:.1f} x the work of one  ({many:,.0f} commands a second)")
        with away(server.port, 0.004) as port:
            ours, theirs = rates(partial(server.url, port=port), today, old)
        print(f"PostgreSQL 4 ms away: {WRITERS} writers do {ours / theirs:.1f} x release 1's", end="  ")
        print(f"({ours:,.0f} against {theirs:,.0f} commands a second)")


def beside(_, stores):
    with workers(sys.executable, 1) as [today], workers(os.environ["DELVELOG_RELEASE_1_PYTHON"], 1) as [old]:
        for kind, store in stores.items():
            for worker in (today, old):
                worker.ask("open", store(), "game", 3_000)
            print(f"{kind}, beside the engine, in release 1's time:")
            for job, repeats in JOBS.items():
                ours, theirs = in_turns(3 * ROUNDS, lambda worker: worker.ask("time", job, repeats), (today, old))  # noqa: B023
                ratio = median(now / then for now, then in zip(ours, theirs, strict=True))
                print(f"  {job:8}{ratio:5.2f}  ({1e3 * median(ours):.2f} against {1e3 * median(theirs):.2f} ms)")


def contending(_, stores):
    with workers(sys.executable, WRITERS) as crew:
        for kind, store in stores.items():
            alone, together = in_turns(ROUNDS, lambda some: write_together(some, store(), "table"), (crew[:1], crew))  # noqa: B023
            one, total = (median(sum(each) for each, _ in rounds) for rounds in (alone, together))
            share = min(WRITERS * min(each) / sum(each) for each, _ in together)
            print(f"{kind}: {WRITERS} processes on one session do {total / one:.2f} of one writer's work", end="  ")
            print(f"({total:,.0f} a second)")
            print(
                f"  the slowest gets {share:.2f} of its share; the longest wait is {max(w for _, w in together):.2f} s"
            )


PARTS = {part.__name__: part for part in (far, beside, contending)}


def main(names=PARTS):
    with durable_stores() as (server, stores):
        for name in names:
            PARTS[name](server, stores)


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)

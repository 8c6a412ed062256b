"""What a seat's options cost in the Caves, beside its view."""

import sys
import time
from collections import defaultdict
from statistics import median

import delvelog
from benchmarks import caves

MOMENTS = 3_000


def milliseconds(job):
    began = time.thread_time()
    job()
    return 1_000 * (time.thread_time() - began)


def main(moments=MOMENTS):
    """Each is timed once after each of the bot's commands, as a client that redraws its buttons would ask."""
    game = caves.ours()
    session = delvelog.open("memory://").start("caves", game.adventure, game.party, seed=game.seed)
    seat, by_mode, views = session.player(), defaultdict(list), []
    for command in game.commands[:moments]:
        views.append(milliseconds(seat.view))
        by_mode[seat.view().mode].append(milliseconds(seat.options))
        session.execute(command)
    overall = median(each for times in by_mode.values() for each in times)
    print(
        f"options: {overall:.2f} ms at the median of {len(views):,} moments, {overall / median(views):.1f} times a view"
    )
    for mode, times in by_mode.items():
        print(f"options: {median(times):.2f} ms in the mode {mode}, at the median of {len(times):,}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Reading any moment of a long game, beside release 2, whose Python `DELVELOG_RELEASE_2_PYTHON` names.

Release 2's bot plays the games, and both releases read the same logs. Each runs `benchmarks.reader` on them in turn.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.turns import in_turns

SHORT, LONG, ROUNDS = 3_000, 30_000, 3
NEAR = ("view", "party", "treasure", "why_entry", "last_lines")
OTHERS = ("rebuild", "why_xp_first", "why_xp", "describe_first", "fork", "diff")
FRESH = ("fresh_view", "fresh_party", "fresh_why_entry", "fresh_last_lines")


def ask(job, process):
    print(job, file=process.stdin, flush=True)
    if answer := process.stdout.readline():
        return float(answer)
    raise SystemExit(f"a reader failed at: {job}")


def main(wanted=()):
    with ExitStack() as stack:
        logs = os.environ.get("DELVELOG_BENCH_LOGS") or stack.enter_context(TemporaryDirectory())

        def reader(python):
            command = [python, "-m", "benchmarks.reader", str(Path(logs))]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
            return stack.enter_context(subprocess.Popen(command, **pipes))

        today, old = reader(sys.executable), reader(os.environ["DELVELOG_RELEASE_2_PYTHON"])
        for entries in (SHORT, LONG):
            ask(f"play file {entries}", old)

        def compare(job, where, rounds=ROUNDS):
            if wanted and job not in wanted:
                return
            ours, theirs = map(min, in_turns(rounds, partial(ask, f"{job} {where} {LONG}"), (today, old)))
            line = f"  {job:17}{where:6}{ours * 1e3:9.1f} ms, {theirs / ours:6.1f} times release 2's speed"
            if job in NEAR:
                short = min(ask(f"{job} {where} {SHORT}", today) for _ in range(rounds))
                line += f", {ours / short:.1f} times its cost at {SHORT:,} entries"
            print(line, flush=True)

        for job in (*NEAR, *OTHERS):
            compare(job, "file")
        for job in (*NEAR, *FRESH, "fork", "diff"):
            compare(job, "store", rounds=2)
        if not wanted or "first" in wanted:
            first, rebuild = (min(ask(f"{job} file {LONG}", today) for _ in range(2)) for job in ("first", "rebuild"))
            print(f"  first over the whole log costs {first / rebuild:.1f} rebuilds")


if __name__ == "__main__":
    main(sys.argv[1:])

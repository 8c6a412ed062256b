"""The verbs that read a log, in processor time, beside release 2, whose Python `DELVELOG_RELEASE_2_PYTHON` names.

Each release's bot plays its own game in the Caves, from one seed. A verb's worker processes count towards its time.
"""

import os
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.turns import in_turns

SEED, SHORT, LONG = 11, 300, 30_000
# Each verb's words, and how many rounds it gets. `show` reads the short log.
VERBS = {
    "show": ("show short.jsonl", 15),
    "report": ("report long.jsonl -o out.html", 2),
    "scrub": ("scrub long.jsonl -o out.jsonl --replace Chaotic=Quiet", 2),
    "log": ("log long.jsonl", 2),
    "recap": ("recap long.jsonl", 2),
    **{
        f"rows {kind}": (f"rows {kind} long.jsonl", 1)
        for kind in ("attacks", "deaths", "xp", "treasure", "encounters", "rolls")
    },
}
PLAY = "import sys, pathlib, benchmarks.reader as r; r.play(pathlib.Path(sys.argv[1]), *map(int, sys.argv[2:]))"


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def seconds_for(words, release):
    """As a user runs it: with its bytecode cached and its output buffered."""
    python, folder = release
    for old in folder.glob("out.*"):
        old.unlink()
    env = {key: each for key, each in os.environ.items() if key not in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")}
    env["PYTHONPYCACHEPREFIX"], began = str(folder / "bytecode"), children_seconds()
    subprocess.run([python, "-m", "delvelog", *words], check=True, stdout=subprocess.DEVNULL, cwd=folder, env=env)
    return children_seconds() - began


def main(wanted=()):
    with TemporaryDirectory() as scratch:
        logs, old = Path(os.environ.get("DELVELOG_BENCH_LOGS") or scratch), os.environ["DELVELOG_RELEASE_2_PYTHON"]
        releases = [(sys.executable, logs.resolve() / "today"), (old, logs.resolve() / "release-2")]
        for python, folder in releases:
            folder.mkdir(parents=True, exist_ok=True)
            for name, entries in (("short", SHORT), ("long", LONG)):
                subprocess.run([python, "-c", PLAY, folder / f"{name}.jsonl", str(entries), str(SEED)], check=True)
        for name, (line, rounds) in VERBS.items():
            if wanted and name not in wanted:
                continue
            for release in releases:  # so that what the verb imports is compiled
                seconds_for(line.replace("long", "short").split(), release)
            ours, theirs = map(min, in_turns(rounds, partial(seconds_for, line.split()), releases))
            print(
                f"  {name:16}{ours:6.2f} s, {ours / theirs:.2f} of release 2's time: {theirs / ours:.1f} times as fast",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])

"""How long `explore` takes to settle an adventure, witnesses included."""

import os
import time
from pathlib import Path

from delvelog.testing import explore
from tests.exploring.dungeons import corridor

KINDS = {"sound": {}, "all keys by the entrance": {"hub": True}, "keys used up": {"consumes": True}}


def seconds_to_settle(adventure):
    began = time.perf_counter()
    found = explore(adventure)
    assert not found.unsettled, found.unsettled
    return time.perf_counter() - began


def main():
    for name, shape in (KINDS | {"a key behind its door": {"misplaced": 10}}).items():
        few, many = (seconds_to_settle(corridor(locks, **shape)) for locks in (12, 100))
        print(f"explore, {name}: 12 locks in {few:.2f} s, and 100 in {many:.2f} s")
    if corpus := os.environ.get("DELVELOG_CORPUS"):
        seconds, name = max((seconds_to_settle(each), each.stem) for each in Path(corpus, "adventures").glob("*.json"))
        print(f"explore: the slowest adventure of the corpus, {name}, in {seconds:.2f} s")

"""Verifying logs in another interpreter, whose sets come in another order."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from delvelog.replay import verify

_PROGRAM = "from delvelog.testing.hashing import main; main()"


def first_differences(logs: Sequence[Path], hash_seed: int) -> list[str | None]:
    """For each log, what first comes out otherwise under that `PYTHONHASHSEED`."""
    environment = os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": os.pathsep.join(sys.path)}
    child = subprocess.run([sys.executable, "-c", _PROGRAM, *logs], env=environment, stdout=subprocess.PIPE, check=True)
    return msgspec.json.decode(child.stdout, type=list[str | None])


def main() -> None:
    firsts = [next(iter(verify(log).differences), None) for log in sys.argv[1:]]
    sys.stdout.buffer.write(msgspec.json.encode([each and f"entry {each.seq}: {each.detail}" for each in firsts]))

"""Verifying logs in another interpreter, whose sets come in another order."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from delvelog.replay import verify

_PROGRAM = f"from {__name__} import main; main()"


def first_differences(logs: Sequence[str], hash_seed: int) -> list[str | None]:
    """For the text of each log, what first comes out otherwise under that `PYTHONHASHSEED`."""
    environment = os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": os.pathsep.join(sys.path)}
    command, given = [sys.executable, "-c", _PROGRAM], msgspec.json.encode(logs)
    child = subprocess.run(command, input=given, env=environment, stdout=subprocess.PIPE, check=True)
    return msgspec.json.decode(child.stdout, type=list[str | None])


def first_difference(log: str) -> str | None:
    """In this interpreter."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "game.jsonl")).write_bytes(log.encode())
        try:
            differences = verify(path).differences
        except Exception as error:
            return f"{type(error).__name__}: {error}"
    return f"entry {differences[0].seq}: {differences[0].detail}" if differences else None


def main() -> None:
    logs = msgspec.json.decode(sys.stdin.buffer.read(), type=list[str])
    sys.stdout.buffer.write(msgspec.json.encode(list(map(first_difference, logs))))

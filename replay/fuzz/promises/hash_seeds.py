"""Verifying logs in another interpreter, whose sets come in another order."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from delvelog.domain.base.errors import DelvelogError
from delvelog.domain.rulebook import Extending
from delvelog.replay.verifier.verification import verify

# Collecting garbage during the imports would find none.
_PROGRAM = f"import gc; gc.disable(); from {__name__} import serve; gc.freeze(); gc.enable(); serve()"


class SecondInterpreter:
    """It is started for the first log. Where it can't be, or can't import an extension, this one stands in for it."""

    def __init__(self, extensions: Sequence[Extending], hash_seed: int | None = None) -> None:
        self._extensions = tuple(extensions)
        self._hash_seed = hash_seed or (2 if os.environ.get("PYTHONHASHSEED") == "1" else 1)
        self._child: subprocess.Popen[bytes] | None = None

    def first_difference(self, log: str) -> str | None:
        if not _can_start_python() or not all(getattr(each, "path", None) for each in self._extensions):
            return first_difference(log, self._extensions)
        if not self._child:
            given = {"PYTHONHASHSEED": str(self._hash_seed), "PYTHONPATH": os.pathsep.join(sys.path)}
            command, pipe = [sys.executable, "-c", _PROGRAM], subprocess.PIPE
            self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | given)
        assert self._child.stdin and self._child.stdout
        pickle.dump((log, self._extensions), self._child.stdin)
        self._child.stdin.flush()
        if not (answer := self._child.stdout.readline()):
            raise DelvelogError("the second interpreter ended before it had verified a log")
        return msgspec.json.decode(answer) or None

    def close(self) -> None:
        if self._child:
            self._child.communicate()


def first_difference(log: str, extensions: Sequence[Extending]) -> str | None:
    """For the text of a log, what first comes out otherwise in this interpreter."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "game.jsonl")).write_bytes(log.encode())
        try:
            differences = verify(path, jobs=1, extensions=extensions).differences
        except Exception as error:
            return f"{type(error).__name__}: {error}"
    return f"entry {differences[0].seq}: {differences[0].detail}" if differences else None


def _can_start_python() -> bool:
    """In a frozen program, or in a server that embeds Python, `sys.executable` is that program."""
    return not hasattr(sys, "frozen") and os.path.basename(sys.executable or "").lower().startswith("python")


def serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr  # an extension may print
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        answers.write(msgspec.json.encode(first_difference(*pickle.load(sys.stdin.buffer))) + b"\n")
        answers.flush()

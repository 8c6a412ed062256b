"""Sharing the `verify` of one long file among cores.

Folding is several times as fast as playing. So while the caller plays the first share of the log, each helper folds
its way to a later share, and plays that. A helper's findings count only if it began from the very game that the share
before it ended with. If one did not, or failed, the caller plays on by itself, so the verdict never depends on them.

Helpers are fresh interpreters. Those of `multiprocessing` would run the caller's script again, or fork its threads.
"""

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise
from math import inf
from subprocess import DEVNULL, PIPE, Popen

from delvelog.domain.base.values import Frozen
from delvelog.replay.verifier.passes import Pass
from delvelog.replay.verifier.verdicts import Ending, Findings
from delvelog.stores.log.files import read_log
from delvelog.stores.proofs.signed_logs import CheckpointCheck

# What folding a part of a log costs, against playing it.
_FOLDING = 0.22


class Share(Frozen):
    path: str
    start: float
    stop: float
    expected: str | None
    signed: CheckpointCheck


class Report(Frozen):
    # Digests of the game before the share and after it.
    began: bytes | None
    ended: bytes | None
    found: Findings
    # Only if the log ends in this share, or is damaged there.
    ending: Ending | None


def play_shared(own: Pass, path: str, expected: str | None, signed: CheckpointCheck, processes: int) -> Ending | None:
    """Play the first share, and add the helpers' findings. None leaves the rest of the log to the caller."""
    cuts = cuts_of(os.path.getsize(path), processes)
    with ExitStack() as stack:
        try:
            helpers = [
                stack.enter_context(_helper(Share(path, start, stop, expected, signed)))
                for start, stop in pairwise([*cuts, inf])
            ]
        except OSError:
            return None
        own.play(cuts[0])
        digest, later = own.digest(), Findings()
        for helper in helpers:
            report = _report_of(helper) if digest else None
            if not report or report.began != digest:
                break
            digest = report.ended
            later.extend(report.found)
            if report.ending:
                own.found.extend(later)
                return report.ending
    return None


def cuts_of(size: int, processes: int) -> list[float]:
    """Where each helper's share begins. A later share is smaller, since there is more to fold before it."""
    kept = 1 - _FOLDING
    return [size * (1 - kept**number) / (1 - kept**processes) for number in range(1, processes)]


@contextmanager
def _helper(share: Share) -> Iterator[Popen[bytes]]:
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    no_window = 0x08000000 if sys.platform == "win32" else 0
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment, creationflags=no_window) as helper:
        try:
            assert helper.stdin
            with helper.stdin:
                pickle.dump(share, helper.stdin)
            yield helper
        finally:
            helper.kill()


def _report_of(helper: Popen[bytes]) -> Report | None:
    assert helper.stdout
    with suppress(Exception):  # it died, or met an error that the caller will now meet for itself
        report: Report = pickle.load(helper.stdout)
        return report
    return None


def serve() -> None:
    """A helper's whole life."""
    pickle.dump(report_on(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    sys.stdout.flush()


def report_on(share: Share) -> Report:
    # An offset in the file counts line ends too, so all that is trusted lies in earlier shares.
    own = Pass(share.path, read_log(share.path), share.expected, share.signed)
    own.skip(share.start)
    began = own.digest()
    own.play(share.stop)
    return Report(began, own.digest(), own.found, own.ending() if own.is_over else None)

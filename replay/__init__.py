"""Replaying, comparing and simulating games."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from delvelog.replay.bulk import Failure, verify_all
    from delvelog.replay.differences import Diff, diff
    from delvelog.replay.replayer import Replay, rebuild
    from delvelog.replay.scrubber import Scrubbed, scrub
    from delvelog.replay.simulation import Comparison, Simulation, compare, simulate
    from delvelog.replay.verifier.verdicts import Verdict
    from delvelog.replay.verifier.verification import verify
else:
    # Each is imported when it is first used, so that a program waits only for what it needs.
    _LATE = {
        "Diff": "differences",
        "diff": "differences",
        "Replay": "replayer",
        "rebuild": "replayer",
        "Verdict": "verifier.verdicts",
        "verify": "verifier.verification",
        "Failure": "bulk",
        "verify_all": "bulk",
        "Scrubbed": "scrubber",
        "scrub": "scrubber",
        "Comparison": "simulation",
        "Simulation": "simulation",
        "compare": "simulation",
        "simulate": "simulation",
    }

    def __getattr__(name):
        if name not in _LATE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LATE[name]}"), name)


__all__ = [
    "Comparison",
    "Diff",
    "Failure",
    "Replay",
    "Scrubbed",
    "Simulation",
    "Verdict",
    "compare",
    "diff",
    "rebuild",
    "scrub",
    "simulate",
    "verify",
    "verify_all",
]

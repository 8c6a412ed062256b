"""Replaying logs and driving games."""

from delvelog.replay.bulk import Failure, run_all, verify_all
from delvelog.replay.diffing import Diff, diff
from delvelog.replay.rebuilding import Replay, rebuild
from delvelog.replay.scenes import Scene
from delvelog.replay.simulating import Simulation, simulate
from delvelog.replay.verifying import Verdict, verify

__all__ = [
    "Diff",
    "Failure",
    "Replay",
    "Scene",
    "Simulation",
    "Verdict",
    "diff",
    "rebuild",
    "run_all",
    "simulate",
    "verify",
    "verify_all",
]

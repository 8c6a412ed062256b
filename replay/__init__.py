"""Replaying logs and driving games."""

from delvelog.replay.bulk import Failure, run_all, verify_all
from delvelog.replay.diffing import Diff, diff
from delvelog.replay.rebuilding import Replay, rebuild
from delvelog.replay.scenes import Scene
from delvelog.replay.verifying import Verdict, verify

__all__ = ["Diff", "Failure", "Replay", "Scene", "Verdict", "diff", "rebuild", "run_all", "verify", "verify_all"]

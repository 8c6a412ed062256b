"""Replaying logs and driving games."""

from delvelog.replay.bulk import Failure, run_all, verify_all
from delvelog.replay.rebuilding import Replay, rebuild
from delvelog.replay.scenes import Scene
from delvelog.replay.verifying import Verdict, verify

__all__ = ["Failure", "Replay", "Scene", "Verdict", "rebuild", "run_all", "verify", "verify_all"]

"""Replaying logs and driving games."""

from delvelog.replay.rebuilding import Replay, rebuild
from delvelog.replay.scenes import Scene
from delvelog.replay.verifying import Verdict, verify

__all__ = ["Replay", "Scene", "Verdict", "rebuild", "verify"]

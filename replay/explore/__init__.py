"""Finding out whether an adventure can be won, and where players can get stuck."""

from delvelog.replay.explore.explorer import Exploration, explore
from delvelog.replay.explore.inquiry import Finding

__all__ = ["Exploration", "Finding", "explore"]

"""Finding out whether an adventure can be won, and where players can get stuck.

Two states are one *position* if the wiring can't tell them apart. So a position is the flags, items, fired triggers,
quests and gated doors, the coins of a party that might run short, and the part of the map that the party can roam
without changing any of those.
"""

from delvelog.replay.explore.explorer import Exploration, explore
from delvelog.replay.explore.inquiry import Finding

__all__ = ["Exploration", "Finding", "explore"]

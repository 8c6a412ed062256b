"""The bot at a lever, an altar or a stranger's elbow."""

from collections.abc import Iterable

from delvelog.domain import commands as cmd
from delvelog.domain.base.grid import LevelKey
from delvelog.projections.views.sheets import MemberView
from delvelog.projections.views.surroundings import FeatureView
from delvelog.replay.bot.memory import BotMemory, Ideas

# How often it does one thing in a later sweep, if that is free. A bell may have to be rung three times.
PERSISTENCE = 3


def try_features(mind: BotMemory, level: LevelKey, features: Iterable[FeatureView], able: list[MemberView]) -> Ideas:
    """Each use once in a sweep. One that was refused is tried again when something has happened since."""
    deeds = [(each.feature_id, use) for each in features for use in each.uses or [None]]
    if mind.sweep:
        mind.whim.shuffle(deeds)  # levers may have to be pulled in some order
    for feature_id, use in deeds if able else ():
        deed = level, feature_id, use.use_id if use else None
        times = PERSISTENCE if use and not use.price and mind.sweep % 2 else 1
        if mind.handled[deed] < times and mind.put_off.get(deed) != mind.news:
            yield cmd.Interact(able[0].id, *deed[1:])

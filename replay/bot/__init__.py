"""A bot that plays from a seat's view alone, a referee for it, and a small adventure to play."""

from delvelog.replay.bot.demo import demo_adventure
from delvelog.replay.bot.player import Bot
from delvelog.replay.bot.recruits import roll_party
from delvelog.replay.bot.table import autoplay

__all__ = ["Bot", "autoplay", "demo_adventure", "roll_party"]

"""A bot that plays from a seat's view alone, a referee for it, and two small adventures to play."""

from delvelog.replay.bot.demo import demo_adventure, demo_sequel
from delvelog.replay.bot.player import Bot
from delvelog.replay.bot.recruits import roll_party
from delvelog.replay.bot.table import autoplay

__all__ = ["Bot", "autoplay", "demo_adventure", "demo_sequel", "roll_party"]

"""The replay viewer: a game as one page that needs no network. The page applies no rule."""

from delvelog.replay.history import History
from delvelog.replay.reading import believing
from delvelog.replay.replayer import LogSource, Progress, rebuild
from delvelog.report.page import page
from delvelog.report.readings import players_reading, referees_reading

__all__ = ["report"]


def report(source: LogSource, *, player: bool = False, progress: Progress | None = None) -> str:
    """The HTML for a log file or a session. With `player`, it is built only from what a seat may read."""
    game = source if isinstance(source, History) else rebuild(source, notes=True)
    with believing():
        return page(players_reading(game, progress) if player else referees_reading(game, progress))

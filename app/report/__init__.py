"""The replay viewer: a game as one page that needs no network. The page applies no rule."""

from delvelog.replay.history import believing
from delvelog.replay.rebuilding import Progress, Source, pages_of
from delvelog.report.page import page
from delvelog.report.readings import players_reading, referees_reading

__all__ = ["report"]


def report(source: Source, *, player: bool = False, progress: Progress | None = None) -> str:
    """The HTML for a log file or a session. With `player`, it is built only from what a seat may read."""
    entries = (entry for each in pages_of(source, progress=progress) for entry in each.entries)
    with believing():
        return page(players_reading(entries) if player else referees_reading(entries))

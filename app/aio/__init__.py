"""delvelog for asyncio: the same handles and names, awaited. Logs and feeds are async iterators."""

from delvelog.aio.handles import Engine, Imported, Referee, Seat, Session, open

__all__ = ["Engine", "Imported", "Referee", "Seat", "Session", "open"]

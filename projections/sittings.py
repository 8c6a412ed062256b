"""Telling one evening's play from the next. A log does not mark them, so a long pause is taken to end one."""

from datetime import datetime, timedelta

from delvelog.domain.entry import Entry

GAP_HOURS = 4


class Sittings:
    """Give it every entry in turn: undone and secret ones also show that the table sat."""

    def __init__(self, gap_hours: float = GAP_HOURS) -> None:
        self.count = 0
        self._gap = timedelta(hours=gap_hours)
        self._last: datetime | None = None

    def begins_at(self, entry: Entry) -> bool:
        before, self._last = self._last, datetime.fromisoformat(entry.at)
        begins = before is None or self._last - before > self._gap
        self.count += begins
        return begins

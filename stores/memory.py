"""A store that lasts as long as its engine."""

from collections.abc import Iterable
from threading import Lock
from typing import cast

from eventsourcing.popo import POPOApplicationRecorder

from delvelog.domain.base.errors import ConflictError
from delvelog.stores.layout import Record
from delvelog.stores.records import TAKEN, Records


class MemoryRecords(Records):
    """Goes to the recorder's own list and index, since its methods scan a whole stream to find the end."""

    def __init__(self) -> None:
        recorder = POPOApplicationRecorder()
        super().__init__(recorder, "the memory store", release=lambda: None)
        self._all = cast("list[Record]", recorder._stored_events)
        self._index = recorder._stored_events_index
        self._lock = Lock()

    def insert(self, records: Iterable[Record]) -> None:
        if self.closed:
            raise self.closed_error()
        stored = self._all
        with self._lock:
            before = len(stored)
            try:
                for record in records:
                    versions = self._index[record.originator_id]
                    if record.originator_version in versions:
                        raise ConflictError(TAKEN)
                    stored.append(record)
                    versions[record.originator_version] = len(stored) - 1
            except BaseException:
                for record in stored[before:]:
                    self._index[record.originator_id].pop(record.originator_version, None)
                del stored[before:]
                raise

    def select(self, stream: str, start: int, limit: int) -> list[bytes]:
        if self.closed:
            raise self.closed_error()
        if start not in self._index.get(stream, ()):
            return []
        with self._lock:
            versions = self._index[stream]
            return [self._all[versions[version]].state for version in range(start, min(start + limit, len(versions)))]

    def latest(self, stream: str, at: int | None = None) -> Record | None:
        versions = self.call(self._index.get, stream) or {}
        with self._lock:
            last = max((version for version in versions if at is None or version <= at), default=None)
            return None if last is None else self._all[versions[last]]

    def count(self, stream: str) -> int:
        with self._lock:
            return len(self.call(self._index.get, stream) or ())

    def last_position(self) -> int:
        with self._lock:  # never a position within a write that may yet be undone
            return super().last_position()

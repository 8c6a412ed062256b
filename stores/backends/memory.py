"""A store that lasts as long as its engine."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from threading import Lock

import msgspec

from delvelog.domain.base.errors import ConflictError
from delvelog.stores.backends import processes
from delvelog.stores.backends.records import TAKEN, Anchor, Numbered, RecordKey, RecordRow, Records, Write
from delvelog.stores.layout import ENTRY, HASH, STAMP


class _StoredRecord(msgspec.Struct, gc=False):
    stream: str
    version: int
    topic: str
    state: bytes


_version = attrgetter("version")


class MemoryRecords(Records):
    """The library's own recorder in memory scans a whole stream to find its end, and can't overwrite."""

    is_durable = False

    def __init__(self) -> None:
        super().__init__("the memory store")
        self._all: list[_StoredRecord] = []  # in order of position
        self._streams: dict[str, list[_StoredRecord]] = {}  # in order of version
        self._lock = Lock()
        processes.watch(self)

    def write(self, write: Write) -> None:
        self.check_open()
        with self._lock:
            if write.anchor and not self._is_last(write.anchor) and not self._holds(write.anchor):
                raise ConflictError(TAKEN)
            if write.other_anchor and not self._holds(write.other_anchor):
                raise ConflictError(TAKEN)
            before = len(self._all)
            try:
                for record in chain(write.records, write.bulk()) if write.bulk else write.records:
                    self._add(_StoredRecord(*record))
                for counter in write.numbered:
                    number = self._streams[counter][-1].version + 1 if self._streams.get(counter) else 0
                    for record in write.numbered[counter]:
                        self._add(_StoredRecord(record.stream, number, record.topic, record.state))
            except BaseException:
                while len(self._all) > before:
                    kept = self._all.pop()
                    self._streams[kept.stream].pop(self._span(kept.stream, kept.version, kept.version).start)
                raise
            for span in write.blank:
                self._blank(span.stream, self._span(*span))
            for stream, version in write.discard:
                found = self._span(stream, version, version)
                self._blank(stream, found)
                del self._streams.get(stream, [])[found]
            if write.blank:
                write.note_blanking()

    def append(self, stream: str, seq: int, lines: list[bytes], after: bytes | None) -> None:
        with self._lock:
            kept = self._streams.get(stream)
            if kept and kept[-1].version == seq - 1 and kept[-1].state[HASH] == after and not self.closed:
                for line in lines:
                    kept.append(new := _StoredRecord(stream, seq, ENTRY, line))
                    self._all.append(new)
                    seq += 1
                return
        super().append(stream, seq, lines, after)

    def scan(self, stream: str, start: int, limit: int) -> list[RecordRow]:
        self.check_open()
        with self._lock:
            kept = self._streams.get(stream, [])
            first = bisect_left(kept, start, key=_version)
            return [(each.version, each.state) for each in kept[first : first + limit]]

    def since(self, anchor: Anchor, also: str | None) -> tuple[list[bytes], bytes | None] | None:
        with self._lock:
            if self._is_last(anchor) and also not in self._streams and not self.closed:
                return [], None
        return super().since(anchor, also)

    def latest(self, places: Sequence[RecordKey], size: int | None = None) -> list[RecordRow | None]:
        self.check_open()
        with self._lock:
            return [self._latest(stream, version) for stream, version in places]

    def last_position(self) -> int:
        self.check_open()
        with self._lock:  # never a position within a write that may yet be undone
            return len(self._all)

    def present(self) -> tuple[int, object]:
        return self.last_position(), True  # it is never restored, and every write adds a record

    def between(self, after: int, stop: int, limit: int, known: int = 0) -> list[Numbered]:
        self.check_open()
        with self._lock:
            page = enumerate(self._all[after : min(stop, after + limit)], after + 1)
            return [(position, each.stream, each.version, each.topic, each.state) for position, each in page]

    def before_fork(self) -> None:
        self._lock.acquire()

    def after_fork(self, in_child: bool) -> None:
        super().after_fork(in_child)
        self._lock.release()

    def _release(self) -> None:
        pass

    def _add(self, new: _StoredRecord) -> None:
        kept = self._streams.setdefault(new.stream, [])
        if not kept or kept[-1].version < new.version:
            kept.append(new)
        elif kept[self._span(new.stream, new.version, new.version)]:
            raise ConflictError(TAKEN)
        else:
            insort(kept, new, key=_version)
        self._all.append(new)

    def _is_last(self, anchor: Anchor) -> bool:
        """The usual case, which needs no search."""
        kept = self._streams.get(anchor.stream)
        return kept[-1].state[HASH] == anchor.hash and kept[-1].version == anchor.version if kept else False

    def _holds(self, anchor: Anchor) -> bool:
        return anchor.fits(self._latest(anchor.stream, anchor.version))

    def _latest(self, stream: str, version: int) -> RecordRow | None:
        kept = self._streams.get(stream, [])
        after = bisect_right(kept, version, key=_version)
        return (kept[after - 1].version, kept[after - 1].state) if after else None

    def _span(self, stream: str, first: int, last: int) -> slice:
        kept = self._streams.get(stream, [])
        return slice(bisect_left(kept, first, key=_version), bisect_right(kept, last, key=_version))

    def _blank(self, stream: str, span: slice) -> None:
        for kept in self._streams.get(stream, [])[span]:
            if not kept.topic.startswith("-"):
                stamp = kept.state[STAMP].decode(errors="replace") if kept.topic.startswith(ENTRY) else ""
                kept.topic, kept.state = f"-{stamp}", b""

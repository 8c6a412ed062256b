"""What projections have noted of a log. From their notes and one state, any moment's result is near.

Notes are packed by the stretch of entries. A store keeps the packed stretches beside its snapshots, so that another
process need not read the log again. They are a cache for one build of the code, and hold no personal value.
"""

import os
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from hashlib import sha256
from operator import attrgetter
from threading import RLock
from typing import Any, Protocol
from weakref import WeakValueDictionary

import msgspec

from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry
from delvelog.projections.cursor import Cursor, NamesProjection, Projection
from delvelog.projections.glossary import Edition
from delvelog.projections.journal import JournalProjection
from delvelog.projections.names import Names
from delvelog.projections.party import PartyProjection
from delvelog.projections.rulings import RulingsProjection
from delvelog.projections.treasure import TreasureProjection
from delvelog.projections.triggers import TriggersProjection

PROJECTIONS: dict[str, Callable[[], Projection[Any, Any]]] = {
    "party": PartyProjection,
    "journal": JournalProjection,
    "treasure": TreasureProjection,
    "triggers": TriggersProjection,
    "rulings": RulingsProjection,
}
# The notebook that holds those projections, and the names. Each subject of `why` has one of its own.
MAIN = "main"
MOST_NOTEBOOKS = 16
STRETCH = 1_000

_SEQ = attrgetter("seq")


class Shelf(Protocol):
    """Where a store keeps one notebook's stretches, each under the `seq` of its last entry."""

    def load(self) -> Iterable[tuple[int, bytes]]: ...

    def save(self, seq: int, data: bytes) -> None: ...


class _Stretch(Frozen):
    head: str
    notes: dict[str, bytes]


class Notebook:
    """The notes of some projections, from entry 0 through `seq`. Those of undone entries are here too."""

    def __init__(self, projections: Mapping[str, Projection[Any, Any]], shelf: Shelf | None = None) -> None:
        self.projections, self._shelf = projections, shelf
        self.seq, self.head = -1, ""
        # It stands at `seq`. None until there is more to read.
        self.cursor: Cursor | None = None
        self._packed: dict[str, list[bytes]] = {name: [] for name in projections}
        self._unpacked: dict[str, list[Any]] = {name: [] for name in projections}
        self._packed_head = ""
        self._names, self._names_learnt = Names(), 0

    def load(self, last: int) -> None:
        """The stretches on its shelf, as far as they follow on from each other."""
        for seq, record in self._shelf.load() if self._shelf else ():
            if seq != self.seq + STRETCH or seq > last or record[:32] != self._checksum(record[32:]):
                return
            self._add(stretch := msgspec.msgpack.decode(record[32:], type=_Stretch))
            self.seq, self.head = seq, stretch.head

    def read(self, entries: Sequence[Entry]) -> None:
        assert self.cursor
        while entries:
            room = STRETCH - (self.seq + 1) % STRETCH
            part, entries = entries[:room], entries[room:]
            self.cursor.read(part)
            self.seq, self.head = part[-1].seq, part[-1].hash
            if len(part) == room:
                self._pack()

    def notes(self, name: str, spans: Iterable[range]) -> list[Any]:
        """Those within the spans, which come latest first."""
        notes, found = self._notes(name), []
        for span in reversed(list(spans)):
            found += notes[bisect_left(notes, span.start, key=_SEQ) : bisect_left(notes, span.stop, key=_SEQ)]
        return found

    @property
    def names(self) -> Names:
        self._names.learn(news := self._notes("names", self._names_learnt))
        self._names_learnt += len(news)
        return self._names

    def _notes(self, name: str, start: int = 0) -> list[Any]:
        projection, unpacked = self.projections[name], self._unpacked[name]
        for data in self._packed[name]:
            unpacked += _decoder(projection.note_type)(data)
        self._packed[name] = []
        return unpacked[start:] + projection.notes[max(0, start - len(unpacked)) :]

    def _pack(self) -> None:
        stretch = _Stretch(
            self.head, {name: msgspec.json.encode(each.notes) for name, each in self.projections.items()}
        )
        if self._shelf:
            data = msgspec.msgpack.encode(stretch)
            self._shelf.save(self.seq, self._checksum(data) + data)
        self._add(stretch)
        for projection in self.projections.values():
            projection.notes = []

    def _add(self, stretch: _Stretch) -> None:
        self._packed_head = stretch.head
        for name, packed in self._packed.items():
            packed.append(stretch.notes[name])

    def _checksum(self, data: bytes) -> bytes:
        """It ties a stretch to the one before, so that only the last need be held against the log."""
        return sha256(self._packed_head.encode() + data).digest()


def main_projections() -> dict[str, Projection[Any, Any]]:
    return {"names": NamesProjection()} | {name: kind() for name, kind in PROJECTIONS.items()}


@cache
def _decoder(note_type: type) -> Callable[[bytes], list[Any]]:
    return msgspec.json.Decoder(list[note_type]).decode  # type: ignore[valid-type]


_turns: WeakValueDictionary[Hashable, AbstractContextManager[object]] = WeakValueDictionary()


class Notebooks:
    """All that a history remembers of having read its log."""

    def __init__(self, shelf: Callable[[str], Shelf] | None = None) -> None:
        self.shelf = shelf
        # By the entry at which each began.
        self.editions: dict[int, Edition] = {}
        self._books: dict[Hashable, Notebook] = {}
        self._erasures = 0
        # How often it has been cleared. What was read before that may be of another history.
        self.generation = 0

    @contextmanager
    def turn(self, key: Hashable) -> Iterator[None]:
        """Threads take turns at a notebook, since one that found it in use would read the whole log again.

        The child of a fork gets locks of its own: it has none of the threads that held its parent's.
        """
        with _turns.setdefault((os.getpid(), id(self), key), RLock()):
            yield

    def take(self, key: Hashable) -> Notebook | None:
        """It is out while in use, so that one which fails halfway is not used again."""
        return self._books.pop(key, None)

    def put(self, key: Hashable, book: Notebook) -> None:
        self._books[key] = book
        for stale in [each for each in list(self._books) if each != MAIN][:-MOST_NOTEBOOKS]:
            self._books.pop(stale, None)

    def note_erasures(self, count: int) -> None:
        """Only the main notebook is sure to hold no personal value."""
        if count != self._erasures:
            self._books, self._erasures = {key: book for key, book in self._books.items() if key == MAIN}, count

    def clear(self) -> None:
        self._books, self.editions = {}, {}
        self.generation += 1

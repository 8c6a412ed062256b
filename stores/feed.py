"""Every session's entries, in the order of their positions, with none missed.

On PostgreSQL a write takes its rows' numbers before it commits, so a gap may be a write that is yet to appear. A reader
passes a gap only once every write that was under way has ended.

A reader passes over a deleted session's entries, and a restore may take the deletion and keep all that it has read.
So until it comes to the deletion's own row, it also checks that the store still holds the deletion.
"""

import time
from bisect import bisect_right
from collections.abc import Container, Sequence
from contextlib import suppress
from operator import eq, itemgetter
from typing import NamedTuple

import msgspec

from delvelog.domain.base.errors import StoreWentBackError
from delvelog.stores.backends.records import (
    PAGE_SIZE,
    DamagedFileError,
    Numbered,
    RecordKey,
    RecordRow,
    Records,
    UnavailableError,
)
from delvelog.stores.layout import (
    DELETED,
    DELETIONS,
    ENTRY,
    HASH,
    LAST_VERSION,
    SESSION,
    VALUES,
    decode_name,
    stream_id,
)
from delvelog.stores.origins import ORIGIN, OldOrigins
from delvelog.stores.positions import WINDOW, is_checked, placed, row_of
from delvelog.stores.stream import Stream

_MOST_REMEMBERED = 10_000  # sessions
# The topic that stands for a row on a damaged page of a file.
_UNREADABLE = "unreadable"
# A session with this many personal values in a page has them read as a range.
_MANY_VALUES = 200

# Rows, each with its position and whether it has a stamp.
Placed = list[tuple[Numbered, tuple[int, bool]]]
# A deletion's number and tombstone. If a store holds it, it holds all the earlier ones.
Deletion = RecordRow


class FeedLine(msgspec.Struct, frozen=True, gc=False):
    position: int
    # None if damage has taken the row, or the session's name.
    session: str | None
    seq: int
    line: bytes
    # The hash that the entry before it holds.
    previous: bytes
    copied: bool


class FeedPage(NamedTuple):
    # Where the reader stood before the page, and after each entry and deletion in it.
    positions: list[int]
    lines: list[FeedLine]
    # The names of the sessions that were deleted.
    ended: list[str]
    # Entries were passed over because of this deletion, or earlier ones. Give it to `seek` with the position.
    deletion: Deletion | None = None


class _Known(msgspec.Struct, gc=False):
    session: str | None
    copied: int
    seq: int
    head: bytes


class _Ended(msgspec.Struct):
    name: str


class _Awaited(NamedTuple):
    """The writes that were under way, at some time after this row was committed."""

    row: int
    writers: set[str]
    began: float


class FeedReader:
    """One reader's place. Each read checks, in the same query, that the store still holds what led up to it."""

    def __init__(self, records: Records, old_origins: OldOrigins, after: int, deletion: Deletion | None) -> None:
        self._records, self._old_origins = records, old_origins
        self._known: dict[str, _Known] = {}
        self._awaited: _Awaited | None = None
        # The store's last deletion, as it was before the rows in hand were read.
        self._last_deletion: Deletion | None = None
        self.seek(after, deletion)

    def seek(self, after: int, deletion: Deletion | None = None) -> None:
        self._deletion = deletion
        # That of the last entry or deletion that was passed, and that of the last row of any kind.
        self.position = self._read = after
        # No row will appear at or below this one.
        self._settled = 0
        self._known.clear()

    @property
    def row(self) -> int:
        return row_of(self._read)

    def check_not_held_up(self) -> None:
        """Raises if it has waited at a gap for longer than a writer waits for a lock."""
        if self._awaited and time.monotonic() - self._awaited.began > self._records.lock_timeout:
            raise UnavailableError(f"the feed of {self._records.label} is held up by a write that is still open")

    def last_row(self) -> int:
        return self._records.last_position()

    def seek_present(self, patience: float) -> bool:
        """False while a long write is under way."""
        if not self._settle(self.last_row(), patience):
            return False
        self._seek_row(self._settled)
        return True

    def last_entry(self) -> int | None:
        """The position of the last entry that can be given."""
        stop, span, found = self.last_row(), WINDOW, None
        self._settle(stop, self._records.lock_timeout)
        while found is None and span < 4 * (stop + WINDOW):
            self._seek_row(stop - span)
            while page := self.next_page(stop):
                found = page.lines[-1].position if page.lines else found
            span *= 4
        return found

    def check(self) -> None:
        """Raises `StoreWentBackError` if the store has lost anything that was read."""
        self._following(0, 0)

    def next_page(
        self,
        stop: int,
        patience: float | None = None,
        streams: Container[str | None] | None = None,
        limit: int = PAGE_SIZE,
    ) -> FeedPage | None:
        """None at `stop`, a committed row, or at a write that outlasts the patience, by default `lock_timeout`."""
        while True:
            rows = self._following(stop, limit)
            settled = self._without_gaps(rows) if rows else []
            if settled or not rows:
                self._awaited = page = None
                if not rows or (page := self._page(settled, streams)):
                    return page
            elif not self._settle(stop, self._records.lock_timeout if patience is None else patience):
                return None

    def session_in(self, stream: str) -> tuple[str, int] | None:
        """The name of a stream's session, and the number of its entries that a fork copied."""
        self._look_up({stream: 0})
        known = self._known.get(stream)
        return (known.session, known.copied) if known and known.session else None

    def stream(self, session: str) -> Stream:
        return Stream(self._records, session)

    def values_beside(self, lines: Sequence[FeedLine]) -> list[bytes | None]:
        """The personal values that are still beside each, in a few queries however many the sessions are."""
        seqs: dict[str, list[int]] = {}
        for each in lines:
            seqs.setdefault(each.session or "", []).append(each.seq)
        streams = {name: stream_id(VALUES, stream_id(ENTRY, name)) for name in seqs}
        found: dict[RecordKey, bytes] = {}
        singles: list[RecordKey] = []
        for name, own in seqs.items():
            stream = streams[name]
            with suppress(DamagedFileError):
                if len(own) >= _MANY_VALUES:
                    found |= {(stream, seq): data for seq, data in self._records.rows(stream, own[0], own[-1] + 1)}
                    continue
            singles += [(stream, seq) for seq in own]
        found |= {(place[0], row[0]): row[1] for place, row in zip(singles, self._latest(singles), strict=True) if row}
        return [found.get((streams[each.session or ""], each.seq)) for each in lines]

    def _seek_row(self, row: int) -> None:
        """To the last row at or before this one."""
        rows = self._rows(row - 2 * WINDOW, row, 2 * WINDOW, row) if row > 0 else []
        self.seek(placed(rows, len(rows) - 1)[0][0] if rows and rows[-1][0] > row - WINDOW else 0)

    def _following(self, stop: int, limit: int) -> Placed:
        """The rows after the reader's place."""
        at = self.row
        rows = self._rows(at - WINDOW, max(at, stop), WINDOW + limit, max(at - 1, 0))
        if self._deletion and self._latest([(DELETIONS, self._deletion[0])]) != [self._deletion]:
            raise StoreWentBackError(f"{self._records.label} went back, to before a deletion that the feed has passed")
        count = bisect_right(rows, at, key=itemgetter(0))
        start = max(count - 1, 0)
        ahead = list(zip(rows[start:], placed(rows, start), strict=True))
        found = ahead[0][1][0] if count else 0
        if not self._read or self._fits(rows[:count], found):
            if self.position == self._read:
                self.position = found
            self._read = found
            return ahead[count - start :][:limit]
        if found - 1 == self._read == self.position:
            return ahead[:limit]
        if self._read == self.position:
            lost = f"{self._records.label} does not hold what led to position {self.position} of the feed"
            raise StoreWentBackError(f"{lost}: the store went back, or it is another")
        self.seek(self.position, self._deletion)  # perhaps only snapshots have gone
        return self._following(stop, limit)

    def _fits(self, before: list[Numbered], found: int) -> bool:
        if _UNREADABLE in map(itemgetter(3), before):
            return True
        if not before or before[-1][0] != self.row:
            return False
        if is_checked(self._read):
            return found == self._read
        return before[-1][3].startswith((ENTRY, "-"))

    def _without_gaps(self, rows: Placed) -> Placed:
        if self._records.commits_in_order or rows[-1][0][0] - self.row == len(rows):
            return rows
        last = self.row
        for count, ((row, *_), _) in enumerate(rows):
            if row - 1 > last and row - 1 > self._settled:
                return rows[:count]
            last = row
        return rows

    def _settle(self, row: int, patience: float) -> bool:
        """Waits for the writes under way. If it gives up, the next call waits for the same ones, and not for newer."""
        records, give_up = self._records, time.monotonic() + patience
        if self._awaited is None:
            self._awaited = _Awaited(row, records.writers(), time.monotonic())
        awaited = self._awaited
        while awaited.writers:
            time.sleep(min(0.001 + (time.monotonic() - awaited.began) / 4, 0.05))
            awaited.writers.intersection_update(records.writers())
            if awaited.writers and time.monotonic() > give_up:
                records.end_frozen_writers()
                return False
        self._settled, self._awaited = awaited.row, None
        return True

    def _page(self, rows: Placed, streams: Container[str | None] | None) -> FeedPage | None:
        """None if the rows must be read again, since it can't yet tell which deletion took some of them."""
        positions, entries, deletions = [self.position], list[tuple[int, Numbered]](), list[RecordKey]()
        has_blanks = False
        for row, (position, has_stamp) in rows:
            topic = row[3]
            if not has_stamp and topic != _UNREADABLE:
                continue
            positions.append(position)
            if topic.startswith(ENTRY):
                if streams is None or row[1] in streams:
                    entries.append((position, row))
            elif topic == _UNREADABLE:
                if entries and entries[-1][1][3] == _UNREADABLE:  # one report is enough for a run of them
                    entries.pop()
                entries.append((position, row))
            elif topic.startswith(DELETED):
                deletions.append(row[1:3])
            elif topic.startswith("-"):
                has_blanks = True
        lines = self._lines(entries)
        if has_blanks or len(lines) < len(entries):
            before, [self._last_deletion] = self._last_deletion, self._latest([(DELETIONS, LAST_VERSION)])
            if self._last_deletion != before:
                return None
            self._deletion = before
        page = FeedPage(positions, lines, self._names_of(deletions), self._deletion)
        if self._deletion and (DELETIONS, self._deletion[0]) in deletions:
            self._deletion = None
        self.position, self._read = positions[-1], position
        return page

    def _lines(self, entries: list[tuple[int, Numbered]]) -> list[FeedLine]:
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        self._look_up({row[1]: row[2] for _, row in reversed(entries) if row[1]})
        lines = []
        for position, (_, stream, seq, _, line) in entries:
            if known := self._known.get(stream):
                lines.append(FeedLine(position, known.session, seq, line, known.head, seq < known.copied))
                known.seq, known.head = seq, line[HASH]
            elif not stream:
                lines.append(FeedLine(position, None, 0, b"", b"", False))
        return lines

    def _look_up(self, firsts: dict[str, int]) -> None:
        """Learns what comes before the first entry of each stream. A deleted session is left unknown."""
        befores: list[RecordKey] = []
        for stream, seq in firsts.items():
            if stream not in self._known or self._known[stream].seq != seq - 1:
                self._known.pop(stream, None)
                befores.append((stream, seq - 1))
        # Lines first: if one is blank because its session was just deleted, then so is the claim.
        lines = self._latest(befores, HASH.stop)
        claims = self._latest(
            [(stream_id(SESSION, stream), version) for stream, _ in befores for version in (0, ORIGIN)]
        )
        found, old = {}, {}
        for (stream, seq), line, claim, origin in zip(befores, lines, claims[::2], claims[1::2], strict=True):
            name = decode_name(claim[1]) if claim and claim[1] else None
            if name is None and (end := self._latest([(stream, LAST_VERSION)], 1)[0]) and not end[1]:
                continue  # it ends in a tombstone
            found[stream] = known = _Known(name, 0, seq, line[1][HASH] if line else b"")
            if origin and origin[0] == ORIGIN and origin[1].isdigit():
                known.copied = int(origin[1])
            elif name is not None:
                old[name] = known
        for known, copied in zip(old.values(), self._old_origins.of(list(old)) if old else (), strict=True):
            known.copied = copied
        self._known |= found

    def _names_of(self, deletions: list[RecordKey]) -> list[str]:
        names = []
        for row in filter(None, self._latest(deletions)):
            with suppress(ValueError, msgspec.MsgspecError):  # `deleted` reports it
                names.append(msgspec.json.decode(row[1], type=_Ended).name)
        return names

    def _rows(self, after: int, stop: int, limit: int, known: int) -> list[Numbered]:
        after = max(after, 0)
        try:
            return _with_garbled_marked(self._records.between(after, stop, limit, known))
        except DamagedFileError:
            rows: list[Numbered] = []
        while len(rows) < limit and after < stop:
            try:
                rows += self._records.between(after, after + 1, 1, known)
            except DamagedFileError:
                rows.append((after + 1, "", 0, _UNREADABLE, b""))
            after += 1
        return rows

    def _latest(self, places: list[RecordKey], size: int | None = None) -> list[RecordRow | None]:
        try:
            return self._records.latest(places, size) if places else []
        except DamagedFileError:
            return [None] if len(places) == 1 else [self._latest([place], size)[0] for place in places]


def _with_garbled_marked(rows: list[Numbered]) -> list[Numbered]:
    """An unknown topic may be a later release's, and is passed over. One that is a letter from an entry's is damage."""
    others = {row[3] for row in rows if not row[3].startswith(ENTRY)}
    garbled = {topic for topic in others if sum(map(eq, topic, ENTRY)) == len(ENTRY) - 1}
    return [(row[0], "", 0, _UNREADABLE, b"") if row[3] in garbled else row for row in rows] if garbled else rows

"""One session in a store, as lines of bytes. Nothing here knows what an entry says."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, NamedTuple

import msgspec

from delvelog.domain.base.errors import (
    ConflictError,
    DamagedLogError,
    SessionNotFoundError,
    StoreError,
    StoreWentBackError,
)
from delvelog.stores.backends.records import (
    PAGE_SIZE,
    Anchor,
    DamagedFileError,
    Meanwhile,
    RecordKey,
    RecordRow,
    Records,
    RecordSpan,
    Write,
)
from delvelog.stores.layout import (
    BUILD,
    ENTRY,
    ERASURE,
    HASH,
    LAST_VERSION,
    REFUSAL,
    RELEASE_1_BUILD,
    REQUEST,
    SESSION,
    SIDE_KINDS,
    SNAPSHOT,
    VALUES,
    WIPE,
    Record,
    entry_records,
    stream_id,
)

# Seconds for which a writer goes on taking turns after it last met a rival.
_CONTENDED_FOR = 1.0
_NO_TURN = nullcontext()

ERASURES = stream_id(ERASURE, "")


class SideRecord(NamedTuple):
    """A record that lies beside a session's entries, in its stream of one of the `SIDE_KINDS`."""

    kind: str
    version: int
    data: bytes


class Wipe(NamedTuple):
    """What a write destroys: side records by kind and version, and request keys, which are then free again."""

    sides: Sequence[tuple[str, int]] = ()
    requests: Sequence[str] = ()

    @property
    def seqs(self) -> tuple[int, ...]:
        """The entries that lose their personal values."""
        return tuple(version for kind, version in self.sides if kind == VALUES)


class Notice(msgspec.Struct, frozen=True, omit_defaults=True):
    """Of an erasure from one session; or from all, when so many sessions had been deleted. It never names the actor."""

    stream: str = ""
    seqs: tuple[int, ...] = ()
    deleted: int = 0


class News(NamedTuple):
    # At most a page of them.
    lines: list[bytes]
    # The `seq` of the entry that has the request key that was asked about.
    request: int | None


_NO_NEWS = News([], None)


class Stream:
    """One session's entries, and what is kept beside them."""

    def __init__(self, records: Records, name: str) -> None:
        self.name = name
        self.id = stream_id(ENTRY, name)
        self.claim_id = stream_id(SESSION, self.id)
        # Whether the store had no such session when it was last asked.
        self.is_missing = False
        self._records = records
        self._losses, self._contended_until = 0, 0.0

    def turn(self, meanwhile: Meanwhile = None) -> AbstractContextManager[object]:
        """Around a writer's reading, deciding and appending. One that keeps losing races queues for the session."""
        if self._contended_until and time.monotonic() < self._contended_until:
            return self._records.turn(self.id, meanwhile)
        return _NO_TURN

    def append(
        self,
        seq: int,
        lines: list[bytes],
        request_key: str | None,
        after: bytes | None = None,
        beside: Sequence[SideRecord] = (),
        wipe: Wipe | None = None,
        before_commit: Callable[[Any], object] | None = None,
    ) -> None:
        """Stores all or nothing, from `seq` on. `after` is the hash of the entry before, as the writer knows it.

        Raises `ConflictError` if a place or the key is taken, or if the entry before is missing or another.
        """
        try:
            if request_key is None and not (beside or wipe or before_commit):
                self._records.append(self.id, seq, lines, after)
            else:
                write = self.addition(seq, lines, request_key, after, beside, before_commit)
                self._records.write(self._wiping(write, wipe) if wipe else write)
        except ConflictError:
            self._note_loss()
            raise
        self._losses = 0

    def append_with(self, own: Write, other: "Stream", others: Write) -> None:
        """Stores an `addition` to each of two sessions, or neither."""
        try:
            self._records.write(Write([*own.records, *others.records], own.anchor, other_anchor=others.anchor))
        except ConflictError:
            for stream in (self, other):
                Stream._note_loss(stream)
            raise

    def addition(
        self,
        seq: int,
        lines: list[bytes],
        request_key: str | None,
        after: bytes | None,
        beside: Sequence[SideRecord],
        before_commit: Callable[[Any], object] | None = None,
    ) -> Write:
        records = entry_records(self.id, seq, lines)
        if request_key is not None:
            records.append(Record(self._request_id(request_key), 0, REQUEST, b"%d %d" % (seq, seq + len(lines) - 1)))
        if beside:
            records += map(self._side, beside)
        return Write(records, Anchor(self.id, seq - 1, after), before_commit=before_commit)

    def since(self, seq: int, head: bytes, request_key: str | None = None) -> News | None:
        """What follows an entry, in one round trip. None if the store no longer holds that entry with that hash."""
        request = None if request_key is None else self._request_id(request_key)
        if seq < 0:
            return News(next(self.read(0), []), None if request_key is None else self.find_request(request_key))
        found = self._records.since(Anchor(self.id, seq, head), request)
        if found is None:
            return None
        lines, first = found
        if not lines and first is None:
            return _NO_NEWS
        if lines and self._contended_until and (now := time.monotonic()) < self._contended_until:
            self._contended_until = now + _CONTENDED_FOR
        return News(lines, None if first is None else self._seqs_in(first)[0])

    def read(self, start: int, stop: int | None = None) -> Iterator[list[bytes]]:
        """Pages of the lines with `start <= seq < stop`. No page is empty, and one may end within a batch."""
        stop, size = LAST_VERSION if stop is None else min(stop, LAST_VERSION), PAGE_SIZE
        blank_at, head = None, b""
        while start < stop:
            try:
                lines = self._records.select(self.id, start, min(size, stop - start))
            except DamagedFileError as damage:
                if size == 1:
                    raise DamagedFileError(f"entry {start} can't be read: {damage}", start) from None
                size = 1  # to give every entry before the damage
                continue
            if head and size > 1 and self.hash_at(start - 1) != head:
                self.check_exists()
                raise StoreWentBackError(f"the store went back while session {self.name!r} was being read")
            if not lines or not lines[0]:
                self.check_exists()
                if lines and start != blank_at:  # a restore may just have undone its deletion
                    blank_at = start
                    continue
            start = start + size if len(lines) == size else stop
            if lines:
                head = lines[-1][HASH]
                yield lines

    def hash_at(self, seq: int) -> bytes | None:
        [row] = self._records.latest([(self.id, min(seq, LAST_VERSION))], HASH.stop)
        return row[1][HASH] if row and row[0] == seq and row[1] else None

    def wait_for_replicas(self) -> None:
        """Before a receipt for an entry that another call stored: that call may have been cut off."""
        self._records.wait_for_replicas()

    def length(self) -> int:
        return self._records.count(self.id)

    def check_exists(self) -> None:
        claim = self._records.select(self.claim_id, 0, 1)
        # A deletion empties entry 0 too, so a claim that is empty without it is only damaged.
        self.is_missing = missing = not (claim and claim[0]) and not any(self._records.select(self.id, 0, 1))
        if missing:
            was_deleted = ": it was deleted" if claim else ""
            raise SessionNotFoundError(f"{self._records.label} has no session named {self.name!r}{was_deleted}")

    def find_request(self, key: str) -> int | None:
        found = self._records.select(self._request_id(key), 0, 1)
        return self._seqs_in(found[0])[0] if found else None

    def request_end(self, key: str) -> int | None:
        """The `seq` of a request's last entry. A copy of a log, or an earlier release, knows only its first."""
        found = self._records.select(self._request_id(key), 0, 1)
        return next(iter(self._seqs_in(found[0])[1:]), None) if found else None

    def read_beside(self, kind: str, start: int = 0, stop: int | None = None) -> Iterator[RecordRow]:
        """The version and data of each side record with `start <= version < stop` that is not wiped."""
        return self._records.rows(stream_id(kind, self.id), start, stop)

    def latest_beside(self, kind: str) -> RecordRow | None:
        return self._records.last(stream_id(kind, self.id))

    def add_beside(self, sides: Sequence[SideRecord], wipe: Wipe | None = None) -> None:
        """Stores and wipes side records with no entry. Raises `ConflictError` if a place is taken."""
        # A write is known by its first record, so one that only wipes brings an empty one.
        records = list(map(self._side, sides)) or [Record(os.urandom(16).hex(), 0, WIPE, b"")]
        self._write_beside(self._wiping(Write(records, Anchor(self.id, 0)), wipe or Wipe()))

    def save_snapshot(self, build: str, seq: int, data: bytes) -> None:
        builds = stream_id(BUILD, self.id)
        snapshot = Record(stream_id(SNAPSHOT, self.id + build), seq, SNAPSHOT, data)
        noted = {builds: [Record(builds, 0, BUILD, build.encode())]}
        with suppress(ConflictError):  # another worker saved the same state
            self._write_beside(Write([snapshot], Anchor(self.id, 0), numbered=noted))

    def load_snapshot(self, build: str, at: int | None) -> RecordRow | None:
        """The latest snapshot with `seq <= at`."""
        at = LAST_VERSION if at is None else min(at, LAST_VERSION)
        return self._records.last(stream_id(SNAPSHOT, self.id + build), at)

    def snapshots(self, build: str, stop: int | None = None) -> Iterator[RecordRow]:
        """Those with `seq < stop`, in order."""
        return self._records.rows(stream_id(SNAPSHOT, self.id + build), 0, stop)

    @property
    def is_durable(self) -> bool:
        return self._records.is_durable

    def record_refusal(self, data: bytes) -> None:
        tried = None
        while (number := self._records.count(stream_id(REFUSAL, self.id))) != tried:
            with suppress(ConflictError):
                return self.add_beside([SideRecord(REFUSAL, number, data)])
            tried = number
        raise StoreError(f"the store refuses to keep a refusal of {self.name!r}, yet shows no rival")

    def refusals(self) -> Iterator[bytes]:
        self.check_exists()
        return (data for _, data in self.read_beside(REFUSAL))

    def page_records(
        self, seq: int, lines: list[bytes], requests: dict[str, int], sides: Iterable[tuple[str, int, bytes]] = ()
    ) -> Iterator[Record]:
        """The records of a page of a new session."""
        # Entries last: whoever follows the feed reads again what comes after the last entry.
        for key, entry_seq in requests.items():
            yield self._request(key, entry_seq)
        for side in sides:
            yield self._side(SideRecord(*side))
        for version, line in enumerate(lines, seq):
            yield Record(self.id, version, ENTRY, line)

    def spans(self, last_seq: int) -> list[RecordSpan]:
        """All that the session has stored, apart from its request keys."""
        builds = {RELEASE_1_BUILD, *(build.decode() for _, build in self.read_beside(BUILD))}
        snapshots = [stream_id(SNAPSHOT, self.id + build) for build in builds]
        sides = [stream_id(kind, self.id) for kind in SIDE_KINDS]
        return [RecordSpan(self.id, 0, last_seq), *map(RecordSpan, [self.claim_id, *snapshots, *sides])]

    def request_places(self, keys: Iterable[str]) -> list[RecordKey]:
        return [(self._request_id(key), 0) for key in keys]

    def check_can_overwrite(self) -> None:
        if not self._records.can_overwrite:
            raise StoreError(f"{self._records.label} can't overwrite records, so it can neither delete nor erase")

    def check_can_share(self) -> None:
        if not self._records.has_connection:
            raise StoreError(f"{self._records.label} can't run `before_commit`: use a SQLite file or PostgreSQL")

    def _note_loss(self) -> None:
        self._losses += 1
        if self._losses > 1:
            self._contended_until = time.monotonic() + _CONTENDED_FOR

    def _wiping(self, write: Write, wipe: Wipe) -> Write:
        if wipe.sides or wipe.requests:
            self.check_can_overwrite()
        blank = [RecordSpan(stream_id(kind, self.id), version, version) for kind, version in wipe.sides]
        notice = Record(ERASURES, 0, ERASURE, msgspec.json.encode(Notice(self.id, wipe.seqs)))
        numbered = {ERASURES: [notice]} if wipe.seqs else {}
        # A request key's id is a hash of its actor, which can be guessed, so the id goes too.
        discard = self.request_places(wipe.requests)
        return Write(write.records, write.anchor, numbered=numbered, blank=blank, discard=discard)

    def _write_beside(self, write: Write) -> None:
        """It is anchored to entry 0, so that nothing is stored beside a session that has just been deleted."""
        try:
            self._records.write(write)
        except ConflictError:
            self.check_exists()
            raise

    def _seqs_in(self, request: bytes) -> list[int]:
        if not (words := request.split()) or not all(map(bytes.isdigit, words)):
            raise DamagedLogError(f"the record of a request to session {self.name!r} can't be read")
        return list(map(int, words))

    def _request_id(self, key: str) -> str:
        return stream_id(REQUEST, self.id + key)

    def _request(self, key: str, seq: int) -> Record:
        return Record(self._request_id(key), 0, REQUEST, b"%d" % seq)

    def _side(self, side: SideRecord) -> Record:
        return Record(stream_id(side.kind, self.id), side.version, side.kind, side.data)

"""Sessions in a store: making, finding and deleting them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from functools import partial

import msgspec

from delvelog.domain.base.errors import ConflictError, SessionExistsError, StoreError
from delvelog.domain.base.values import Frozen
from delvelog.stores.backends.records import Anchor, Records, Write
from delvelog.stores.bookmarks import Bookmark, open_bookmark
from delvelog.stores.directory import Card, Directory
from delvelog.stores.erasure.copies import ErasureWatch, Notices
from delvelog.stores.feed import Deletion, FeedReader
from delvelog.stores.layout import DELETED, DELETIONS, ERASURE, HASH, SESSION, TOMBSTONE, VALUES, Record, encode_name
from delvelog.stores.log.entries import Clock
from delvelog.stores.origins import OldOrigins, last_fork, origin_record
from delvelog.stores.spool import Spool
from delvelog.stores.stream import ERASURES, Stream

# Lines without their endings, the `seq` of each request key's entry, and perhaps side records.
RawPage = tuple[list[bytes], dict[str, int]] | tuple[list[bytes], dict[str, int], Sequence[tuple[str, int, bytes]]]
_SpooledPage = tuple[list[bytes], dict[str, int], list[tuple[str, int, bytes]]]


class Tombstone(Frozen):
    """All that is kept of a deleted session."""

    name: str
    # The hash of its last entry.
    head: str
    # When it was deleted.
    at: str
    # Its last entry's.
    seq: int


class Store:
    """Safe across threads and processes. Every failure is a `StoreError`."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self.directory, self.notices = Directory(records), Notices(records)
        self._old_origins = OldOrigins(records)

    def create(
        self,
        name: str,
        pages: Iterable[RawPage],
        card: Card | None = None,
        watch: ErasureWatch | None = None,
        is_fork: bool = False,
    ) -> Stream:
        """Stores a whole new session in one transaction, or nothing. A copy of a session comes with a `watch` on it."""
        stream = Stream(self._records, name)
        self._refuse_existing(stream)
        with closing(Spool[_SpooledPage]()) as spool:
            # First, so that no writer waits while the pages are read and checked.
            count, copied, head, held = 0, 0, b"", set[int]()
            for lines, requests, *sides in pages:
                copied, count = last_fork(enumerate(lines, count)) or copied, count + len(lines)
                beside = [(kind, at, data) for each in sides for kind, at, data in each]
                spool.extend([(lines, requests, beside)])
                if watch:
                    head = lines[-1][HASH]
                    held.update(at for kind, at, _ in beside if kind == VALUES)
            if is_fork:
                held.discard(copied)  # the entry that records the fork is not its parent's

            claim = Record(stream.claim_id, 0, SESSION, encode_name(name))
            own, listing = [claim, origin_record(claim, copied)], self.directory.listing(name, card or Card())
            tried: list[Record] = []
            while True:
                with self._records.turn(ERASURES) if tried else nullcontext():
                    # A copy of values takes the next place in the list of erasures, so none can come unseen before it.
                    place = [Record(ERASURES, self.notices.count(), ERASURE, b"")] if held else []
                    erased = watch.erased(held) if watch and held else ()
                    ending = watch.lines_for(erased, count, head) if watch else []
                    bulk = partial(_records_of, stream, spool, set(erased), ending)
                    with suppress(ConflictError):
                        self._records.write(Write(place + own, bulk=bulk, numbered=listing))
                        return stream
                self._refuse_existing(stream)
                if place == tried:
                    raise StoreError(f"session {name!r} was not stored: its log repeats a request id")
                tried = place

    def watch(self, source: Stream, clock: Clock) -> ErasureWatch:
        return ErasureWatch(source, self.notices, lambda: [each.name for each in self.deleted()], clock)

    def stream(self, name: str) -> Stream:
        stream = Stream(self._records, name)
        stream.check_exists()
        return stream

    def names(self) -> list[str]:
        """In order of creation."""
        return self.directory.names()

    def delete(self, name: str, at: str, head: str | None, request_keys: Callable[[int], Iterable[str]]) -> Tombstone:
        """Blanks a session. Raises `ConflictError` if a `head` is given and is not the session's.

        `request_keys` gives the keys of so many entries, since the store has only their hashes.
        """
        stream = self.stream(name)
        stream.check_can_overwrite()
        listings, indexes = self.directory.unlisting(name)
        while True:
            with self._records.turn(stream.id):  # so that no snapshot of an unknown build is saved meanwhile
                seq, line = self._records.last(stream.id) or (-1, b"")
                stream.check_exists()
                tombstone = Tombstone(name, line[HASH].decode(errors="replace"), at, seq)
                if head not in (None, tombstone.head):
                    raise ConflictError(f"session {name!r} has moved on, to entry {seq}, and was not deleted")
                write = Write(
                    [Record(stream.id, seq + 1, TOMBSTONE, b"")],
                    Anchor(stream.id, seq, line[HASH]) if line else None,
                    numbered={DELETIONS: [Record(DELETIONS, 0, DELETED, msgspec.json.encode(tombstone))]},
                    blank=listings + stream.spans(seq),
                    discard=indexes + stream.request_places(request_keys(seq + 1)),
                )
                with suppress(ConflictError):
                    self._records.write(write)
                    return tombstone
            if self._records.last(stream.id) == (seq, line):
                raise StoreError(f"the store refuses to delete {name!r}, yet shows no rival")

    def count_deleted(self) -> int:
        return self._records.count(DELETIONS)

    def deleted(self) -> list[Tombstone]:
        """In order of deletion."""
        tombstones = []
        for number, data in self._records.rows(DELETIONS):
            try:
                tombstones.append(msgspec.json.decode(data, type=Tombstone))
            except (ValueError, msgspec.MsgspecError):
                raise StoreError(f"{self._records.label} is damaged: tombstone {number} can't be read") from None
        return tombstones

    def feed_reader(self, after: int = 0, deletion: Deletion | None = None) -> FeedReader:
        return FeedReader(self._records, self._old_origins, after, deletion)

    def present(self) -> tuple[int, object]:
        return self._records.present()

    def bookmark(self, model: str) -> AbstractContextManager[Bookmark]:
        return open_bookmark(self._records, model)

    def clear_overwritten(self) -> None:
        self._records.clear_overwritten()

    @property
    def is_closed(self) -> bool:
        return self._records.closed

    def close(self) -> None:
        """Waits for the calls under way. Later ones raise."""
        self._records.close()

    def _refuse_existing(self, stream: Stream) -> None:
        for claim in self._records.select(stream.claim_id, 0, 1):
            has = "already has a session" if claim else "never uses a name again, and has deleted the session"
            raise SessionExistsError(f"{self._records.label} {has} named {stream.name!r}") from None


def _records_of(
    stream: Stream, pages: Iterable[_SpooledPage], erased: set[int], ending: list[bytes]
) -> Iterator[Record]:
    """A new session's, without the values and request keys of the `erased` entries."""
    seq = 0
    for lines, requests, sides in pages:
        if erased:
            requests = {key: at for key, at in requests.items() if at not in erased}
            sides = [side for side in sides if side[1] not in erased]
        yield from stream.page_records(seq, lines, requests, sides)
        seq += len(lines)
    yield from stream.page_records(seq, ending, {})

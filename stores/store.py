"""Sessions in a store: making, finding and deleting them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, suppress

import msgspec

from delvelog.domain.base.errors import ConflictError, SessionExistsError, StoreError
from delvelog.domain.base.values import Frozen
from delvelog.stores.backends.records import Anchor, Records, Write
from delvelog.stores.bookmarks import Bookmark, open_bookmark
from delvelog.stores.directory import Card, Directory
from delvelog.stores.erasure.copies import Notices
from delvelog.stores.feed import FeedReader
from delvelog.stores.layout import DELETED, HASH, SESSION, TOMBSTONE, Record, encode_name, stream_id
from delvelog.stores.origins import OldOrigins, last_fork, origin_record
from delvelog.stores.spool import Spool
from delvelog.stores.stream import Stream

# Lines without their endings, the `seq` of each request key's entry, and perhaps side records.
RawPage = tuple[list[bytes], dict[str, int]] | tuple[list[bytes], dict[str, int], Sequence[tuple[str, int, bytes]]]

_DELETED = stream_id(DELETED, "")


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

    def create(self, name: str, pages: Iterable[RawPage], card: Card | None = None) -> Stream:
        """Stores a whole new session in one transaction, or nothing."""
        stream = Stream(self._records, name)
        self._refuse_existing(stream)
        with closing(Spool[tuple[list[bytes], dict[str, int], list[tuple[str, int, bytes]]]]()) as spool:
            # First, so that no writer waits while the pages are read and checked.
            count = copied = 0
            for lines, requests, *sides in pages:
                copied, count = last_fork(enumerate(lines, count)) or copied, count + len(lines)
                spool.extend([(lines, requests, [(kind, at, data) for each in sides for kind, at, data in each])])

            def records() -> Iterator[Record]:
                seq = 0
                for page in spool:
                    yield from stream.page_records(seq, *page)
                    seq += len(page[0])

            claim = Record(stream.claim_id, 0, SESSION, encode_name(name))
            try:
                listing = self.directory.listing(name, card or Card())
                self._records.write(Write([claim, origin_record(claim, copied)], bulk=records, numbered=listing))
            except ConflictError:
                self._refuse_existing(stream)
                raise StoreError(f"session {name!r} was not stored: its log repeats a request id") from None
        return stream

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
                    numbered={_DELETED: [Record(_DELETED, 0, DELETED, msgspec.json.encode(tombstone))]},
                    blank=listings + stream.spans(seq),
                    discard=indexes + stream.request_places(request_keys(seq + 1)),
                )
                with suppress(ConflictError):
                    self._records.write(write)
                    return tombstone
            if self._records.last(stream.id) == (seq, line):
                raise StoreError(f"the store refuses to delete {name!r}, yet shows no rival")

    def count_deleted(self) -> int:
        return self._records.count(_DELETED)

    def deleted(self) -> list[Tombstone]:
        """In order of deletion."""
        tombstones = []
        for number, data in self._records.rows(_DELETED):
            try:
                tombstones.append(msgspec.json.decode(data, type=Tombstone))
            except (ValueError, msgspec.MsgspecError):
                raise StoreError(f"{self._records.label} is damaged: tombstone {number} can't be read") from None
        return tombstones

    def feed_reader(self, after: int = 0) -> FeedReader:
        return FeedReader(self._records, self._old_origins, after)

    def bookmark(self, model: str) -> AbstractContextManager[Bookmark]:
        return open_bookmark(self._records, model)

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

"""Sessions in a store, as lines of bytes. Nothing here knows what an entry says."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

from delvelog.domain.base.errors import ConflictError, SessionExistsError, SessionNotFoundError, StoreError
from delvelog.stores.chain import HASH
from delvelog.stores.layout import ENTRY, NAME, REFUSAL, REQUEST, SESSION, SNAPSHOT, Record, stream_id
from delvelog.stores.spool import Spool

if TYPE_CHECKING:
    from delvelog.stores.records import Records

RawPage = tuple[list[bytes], dict[str, int]]
"""Lines without their endings, and the `seq` of each request key's entry."""

PAGE_SIZE = 1000
_LAST_SEQ = 2**31 - 2  # the most that every module's integers hold
_NAMES = stream_id(NAME, "")


class Stream:
    """One session's entries, and what is kept beside them."""

    def __init__(self, records: "Records", name: str) -> None:
        self.name = name
        self._records = records
        self._id = stream_id(ENTRY, name)

    def append(self, seq: int, lines: list[bytes], request_key: str | None, after: bytes | None = None) -> None:
        """Stores all or nothing, from `seq` on. `after` is the hash of the entry before, as the writer knows it.

        Raises `ConflictError` if a place or the key is taken, or if the entry before is missing or another.
        """
        before = self._records.select(self._id, seq - 1, 1)
        if not before or after not in (None, before[0][HASH]):
            raise ConflictError(f"entry {seq - 1} is not the one that the store holds")
        batch = []
        for version, line in enumerate(lines, seq):
            batch.append(Record(self._id, version, ENTRY, line))
        if request_key is not None:
            batch.append(self._request(request_key, seq))
        self._records.insert(batch)

    def since(self, seq: int, head: bytes) -> list[bytes] | None:
        """A page of what follows an entry. None if the store no longer holds that entry with that hash."""
        if seq < 0:
            return next(self.read(0), [])
        lines = self._records.select(self._id, seq, PAGE_SIZE + 1)
        return lines[1:] if lines and lines[0][HASH] == head else None

    def read(self, start: int, stop: int | None = None) -> Iterator[list[bytes]]:
        """Pages of the lines with `start <= seq < stop`. No page is empty, and one may end within a batch."""
        return _pages(self._records, self._id, start, stop)

    def length(self) -> int:
        return self._records.count(self._id)

    def find_request(self, key: str) -> int | None:
        found = self._records.select(stream_id(REQUEST, self._id + key), 0, 1)
        return int(found[0]) if found else None

    def save_snapshot(self, build: str, seq: int, data: bytes) -> None:
        try:
            self._records.insert([Record(stream_id(SNAPSHOT, self._id + build), seq, SNAPSHOT, data)])
        except ConflictError:
            return  # another worker saved the same state

    def load_snapshot(self, build: str, at: int | None) -> tuple[int, bytes] | None:
        """The latest snapshot with `seq <= at`."""
        found = self._records.latest(stream_id(SNAPSHOT, self._id + build), at if at is None else min(at, _LAST_SEQ))
        return None if found is None else (found.originator_version, found.state)

    def record_refusal(self, data: bytes) -> None:
        refusals = stream_id(REFUSAL, self._id)
        while True:
            try:
                return self._records.insert([Record(refusals, self._records.count(refusals), REFUSAL, data)])
            except ConflictError:
                continue

    def refusals(self) -> Iterator[bytes]:
        return chain.from_iterable(_pages(self._records, stream_id(REFUSAL, self._id), 0, None))

    def _request(self, key: str, seq: int) -> Record:
        return Record(stream_id(REQUEST, self._id + key), 0, REQUEST, b"%d" % seq)

    def _records_of(self, pages: Iterable[RawPage]) -> Iterator[Record]:
        seq = 0
        for lines, requests in pages:
            # Keys first: whoever follows the feed reads again what comes after the last entry.
            for key, entry_seq in requests.items():
                yield self._request(key, entry_seq)
            for version, line in enumerate(lines, seq):
                yield Record(self._id, version, ENTRY, line)
            seq += len(lines)


class Store:
    """Safe across threads and processes. Every failure is a `StoreError`."""

    def __init__(self, records: "Records") -> None:
        self._records = records

    def create(self, name: str, pages: Iterable[RawPage]) -> Stream:
        """Stores a whole new session in one transaction, or nothing."""
        stream = Stream(self._records, name)
        claim = Record(stream_id(SESSION, stream._id), 0, SESSION, name.encode(errors="surrogatepass"))
        self._refuse_existing(name)
        with closing(Spool[RawPage]()) as spool:
            spool.extend(pages)  # first, so that no writer waits while they are read and checked
            place = self._records.count(_NAMES)
            while True:
                listing = Record(_NAMES, place, NAME, claim.state)
                try:
                    self._records.insert(chain([claim, listing], stream._records_of(spool)))
                except ConflictError:
                    self._refuse_existing(name)
                    place = self._records.count(_NAMES)
                    if place == listing.originator_version:
                        raise StoreError(f"session {name!r} was not stored: its log repeats a request id") from None
                else:
                    return stream

    def stream(self, name: str) -> Stream:
        if self._name_of(stream_id(ENTRY, name)) is None:
            raise SessionNotFoundError(f"{self._records.label} has no session named {name!r}")
        return Stream(self._records, name)

    def names(self) -> list[str]:
        """In order of creation."""
        return [name.decode(errors="surrogatepass") for page in _pages(self._records, _NAMES, 0, None) for name in page]

    def feed(self, after: int | None) -> Iterator[tuple[int, str, bytes]]:
        """The position, session name and line of every entry after that position, in commit order, up to now."""
        name_of = lru_cache(maxsize=4096)(self._name_of)
        position, present = max(after or 0, 0), self._records.last_position()
        while position < present and (page := self._records.between(position, present, PAGE_SIZE)):
            for position, record in page:
                if record.topic.startswith(ENTRY) and (name := name_of(record.originator_id)) is not None:
                    yield position, name, record.state

    def close(self) -> None:
        """Waits for the calls under way. Later ones raise."""
        self._records.close()

    def _name_of(self, entries: str) -> str | None:
        found = self._records.select(stream_id(SESSION, entries), 0, 1)
        return found[0].decode(errors="surrogatepass") if found else None

    def _refuse_existing(self, name: str) -> None:
        if self._name_of(stream_id(ENTRY, name)) is not None:
            raise SessionExistsError(f"{self._records.label} already has a session named {name!r}") from None


def _pages(records: "Records", stream: str, start: int, stop: int | None) -> Iterator[list[bytes]]:
    if stop is None or stop > _LAST_SEQ:
        stop = _LAST_SEQ
    while start < stop:
        lines = records.select(stream, start, PAGE_SIZE if start + PAGE_SIZE < stop else stop - start)
        start = start + PAGE_SIZE if len(lines) == PAGE_SIZE else stop
        if lines:
            yield lines

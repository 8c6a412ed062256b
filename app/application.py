"""A store as a read-only `eventsourcing.Application`, for that library's followers and projections.

Its recorder reads through the feed, so a notification's id is the entry's position, and no late commit is missed.
"""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Any
from uuid import UUID

import msgspec
from eventsourcing.application import Application
from eventsourcing.domain import DomainEvent
from eventsourcing.persistence import ApplicationRecorder, Mapper, Notification, StoredEvent, Subscription
from eventsourcing.utils import Environment, EnvType, get_topic

from delvelog.domain.base.errors import LogError, NewerLogError, StoreError
from delvelog.domain.entry import Entry
from delvelog.sessions.feed import Feed, FeedItem
from delvelog.sessions.poller import POLL_SECONDS
from delvelog.stores.backends.records import PAGE_SIZE, UnavailableError
from delvelog.stores.erasure.personal import entry_with, personal_fields
from delvelog.stores.feed import FeedLine
from delvelog.stores.layout import ENTRY, LAST_VERSION, stream_id
from delvelog.stores.log.chain import read_entry
from delvelog.stores.log.later import later_entry
from delvelog.stores.positions import is_checked

__all__ = ["EntryLogged", "originator_id"]

_SUBSCRIBERS_PAGE = 100


@dataclass(frozen=True)
class EntryLogged(DomainEvent):
    """Its `originator_version` is the entry's `seq`."""

    session: str
    # Whether a fork copied it from its parent.
    copied: bool
    # The stored line, and the personal values that lie beside it. Both are text, which any transcoder carries.
    _line: str
    _personal: str

    @cached_property
    def entry(self) -> Entry:
        try:
            entry = read_entry(self._line.encode())
        except NewerLogError as error:
            entry = later_entry(self._line.encode(), error)
        return entry_with(entry, msgspec.json.decode(self._personal)) if entry.committed else entry


def originator_id(session: str) -> UUID:
    """The id under which `events.get` finds a session's entries."""
    return UUID(stream_id(ENTRY, session))


class _Recorder(ApplicationRecorder):
    def __init__(self, feed: Feed, mapper: Mapper[UUID]) -> None:
        self.store, self._feed, self._mapper = feed.store, feed, mapper

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        raise StoreError("a delvelog application is read-only: send commands to a session")

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> list[StoredEvent]:
        reader = self.store.feed_reader()
        if (found := reader.session_in(UUID(str(originator_id)).hex)) is None:
            return []
        session, copied = found
        stop = min(reader.stream(session).length(), LAST_VERSION if lte is None else lte + 1)
        seqs = range(0 if gt is None else max(gt + 1, 0), stop)
        seqs = seqs[::-1][:limit][::-1] if desc else seqs[:limit]
        events = [self._stored(*each) for each in self._feed.session_items(reader, session, seqs, copied)]
        return events[::-1] if desc else events

    def select_notifications(
        self,
        start: int | None,
        limit: int,
        stop: int | None = None,
        topics: Sequence[str] = (),
        *,
        inclusive_of_start: bool = True,
    ) -> list[Notification]:
        found: list[Notification] = []
        try:
            for each in islice(self.notifications((start or 0) - inclusive_of_start, limit, topics), limit):
                if stop is not None and each.id > stop:
                    break
                found.append(each)
        except LogError:
            if not found:  # or the next call begins there, and raises it
                raise
        return found

    def max_notification_id(self) -> int | None:
        return self.store.feed_reader().last_entry()

    def subscribe(self, gt: int | None = None, topics: Sequence[str] = ()) -> Subscription[ApplicationRecorder]:
        return _Subscription(self, gt or 0, topics)

    def notifications(self, after: int, page: int, topics: Sequence[str]) -> Iterator[Notification]:
        if topics and get_topic(EntryLogged) not in topics:
            return
        reader = self.store.feed_reader(after if is_checked(after) else 0)
        stop = reader.last_row()
        while parcel := self._feed.parcel(reader, stop, limit=min(2 * page, PAGE_SIZE)):
            for line, item in zip(parcel.page.lines, parcel.items, strict=True):
                if isinstance(item, LogError):
                    raise item
                yield Notification(**vars(self._stored(line, item)), id=item.position)
            page *= 2

    def _stored(self, line: FeedLine, item: FeedItem) -> StoredEvent:
        entry, at = item.entry, datetime.fromtimestamp(0, UTC)
        with suppress(ValueError):  # an imported log may hold any text there
            at = datetime.fromisoformat(entry.at)
        personal = msgspec.json.encode(personal_fields(entry, entry.command) if entry.committed else {}).decode()
        return self._mapper.to_stored_event(
            EntryLogged(
                originator_id(item.session), entry.seq, at, item.session, item.copied, line.line.decode(), personal
            )
        )


class _Subscription(Subscription[ApplicationRecorder]):
    """It waits out an outage, and ends when it is stopped or the engine is closed."""

    def __init__(self, recorder: _Recorder, after: int, topics: Sequence[str]) -> None:
        super().__init__(recorder)
        self._source, self._after, self._wanted = recorder, after, topics
        self._ready: deque[Notification] = deque()
        self._is_over = False

    def stop(self) -> None:
        self._is_over = True
        super().stop()

    def __next__(self) -> Notification:
        store = self._source.store
        while not self._is_over and not store.is_closed:
            if self._ready:
                self._after = self._ready[0].id
                return self._ready.popleft()
            try:
                self._ready += self._source.select_notifications(
                    self._after, _SUBSCRIBERS_PAGE, topics=self._wanted, inclusive_of_start=False
                )
            except StoreError as error:
                if not isinstance(error, UnavailableError) and not store.is_closed:
                    raise
            if not self._ready:
                time.sleep(POLL_SECONDS)
        raise StopIteration


def application_of(feed: Feed) -> Application[UUID]:
    """Its class is the store's own, since the library's projection runners take a class."""

    class Delvelog(Application[UUID]):
        name = "delvelog"
        log_section_size = PAGE_SIZE

        def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
            """The process's environment configures the host's applications, and not this one."""
            return Environment(name, {})

        def construct_recorder(self) -> ApplicationRecorder:
            return _Recorder(feed, self.mapper)

    return Delvelog()

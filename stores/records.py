"""The one adapter over an `eventsourcing` recorder: numbered streams of bytes, and errors that a person can act on."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain
from threading import Condition
from typing import TYPE_CHECKING, ParamSpec, TypeVar
from uuid import UUID

from eventsourcing.persistence import IntegrityError, StoredEvent

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores.layout import Record

if TYPE_CHECKING:
    from eventsourcing.persistence import ApplicationRecorder

P = ParamSpec("P")
T = TypeVar("T")

TAKEN = "another writer got there first"


class Records:
    """Works with any recorder. The built-in stores override the calls that every command makes."""

    def __init__(
        self, recorder: "ApplicationRecorder", label: str, release: Callable[[], None], secrets: Iterable[str] = ()
    ) -> None:
        self.recorder = recorder
        self.label = label
        self.closed = False
        self._release = release
        self._secrets = tuple(secrets)
        self._calls = 0
        self._quiet = Condition()

    def insert(self, records: Iterable[Record]) -> None:
        """Stores all or none. Raises `ConflictError` if any of their places is taken."""
        # A commit whose reply is lost looks like a failure, or collides with its own retry. A rival may have written
        # the very same bytes, so only a mark of our own tells which write is in the store.
        rest = iter(records)
        first = next(rest)
        mark = f"{first.topic}#{os.urandom(6).hex()}"
        first = Record(first.originator_id, first.originator_version, mark, first.state)
        try:
            self.call(self._write, chain([first], rest))
        except StoreError as error:
            try:
                found = self.latest(first.originator_id, first.originator_version)
            except StoreError as unread:
                cause = unread if isinstance(error, ConflictError) else error
                raise StoreError(f"{cause}; whether the write was stored is unknown") from None
            if found is None or found.topic != mark:
                raise

    def select(self, stream: str, start: int, limit: int) -> list[bytes]:
        after = start - 1 if start else None
        return [event.state for event in self.call(self.recorder.select_events, UUID(stream), gt=after, limit=limit)]

    def latest(self, stream: str, at: int | None = None) -> Record | None:
        found = self.call(self.recorder.select_events, UUID(stream), lte=at, desc=True, limit=1)
        return _record(found[0]) if found else None

    def count(self, stream: str) -> int:
        last = self.latest(stream)
        return last.originator_version + 1 if last else 0

    def last_position(self) -> int:
        return self.call(self.recorder.max_notification_id) or 0

    def between(self, after: int, stop: int, limit: int) -> list[tuple[int, Record]]:
        """The records of every stream with `after < position <= stop`, in the order of their commits."""
        found = self.call(self.recorder.select_notifications, after + 1, limit, stop)
        return [(notification.id, _record(notification)) for notification in found if notification.id <= stop]

    def close(self) -> None:
        """Waits for the calls under way: a driver may crash if it is closed under one."""
        with self._quiet:
            if self.closed:
                return
            self.closed = True
            self._quiet.wait_for(lambda: not self._calls)
        with suppress(Exception):  # every acknowledged write is already stored
            self._release()

    def call(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Holds off `close`, and turns whatever a driver raises into a `StoreError`."""
        with self._quiet:
            if self.closed:
                raise self.closed_error()
            self._calls += 1
        try:
            return function(*args, **kwargs)
        except StoreError:
            raise
        except IntegrityError:
            raise ConflictError(TAKEN) from None
        except Exception as error:
            raise self.explain(error) from None
        finally:
            with self._quiet:
                self._calls -= 1
                if self.closed:
                    self._quiet.notify_all()

    def explain(self, error: Exception) -> StoreError:
        return fault(self.label, error, self._secrets)

    def closed_error(self) -> StoreError:
        return StoreError(f"{self.label} is closed")

    def _write(self, records: Iterable[Record]) -> None:
        self.recorder.insert_events([stored_event(record) for record in records])


def stored_event(record: Record) -> StoredEvent:
    return StoredEvent(UUID(record.originator_id), record.originator_version, record.topic, record.state)


def _record(event: StoredEvent) -> Record:
    return Record(str(event.originator_id).replace("-", ""), event.originator_version, event.topic, event.state)


def fault(label: str, error: Exception, secrets: Iterable[str] = ()) -> StoreError:
    """Raise it `from None`: after its first line, a driver's message may quote an entry."""
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    for secret in filter(None, secrets):
        cause = cause.replace(secret, "***")
    return StoreError(f"{label}: {cause}")

"""A store in any `eventsourcing` persistence module, through the public methods of its recorder."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote
from uuid import UUID

from eventsourcing.persistence import (
    InfrastructureFactory,
    IntegrityError,
    InterfaceError,
    OperationalError,
    StoredEvent,
)
from eventsourcing.utils import Environment

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores.backends.records import (
    TAKEN,
    UNKNOWN,
    Numbered,
    RecordKey,
    RecordRow,
    Records,
    UnavailableError,
    Write,
    fault,
    marked,
)
from delvelog.stores.layout import PROBE, Record, stream_id

# Settings that would be ignored in silence, or do harm.
_UNKEPT = {
    "CIPHER_KEY": "recorders don't encrypt; encrypt the disk or the database",
    "CIPHER_TOPIC": "recorders don't encrypt; encrypt the disk or the database",
    "COMPRESSOR_TOPIC": "recorders don't compress",
    "POSTGRES_ENABLE_DB_FUNCTIONS": "it can send one application's writes to another's table",
}
# On any other database, eventsourcing-sqlalchemy lets a write commit after one that has a higher position.
_ORDERED_DIALECTS = ("sqlite", "postgresql")


class ModuleRecords(Records):
    can_overwrite = False

    def __init__(self, factory: InfrastructureFactory[Any], label: str, secrets: Iterable[str]) -> None:
        super().__init__(label, secrets)
        self._factory = factory
        self.recorder = factory.application_recorder()

    def write(self, write: Write) -> None:
        # A recorder has no conditional write. Its records never change, so only a restore can come between these two.
        if not all(anchor.fits(self.last(anchor.stream, anchor.version)) for anchor in write.anchors):
            raise ConflictError(TAKEN)
        records = [*write.records, *(write.bulk() if write.bulk else ())]
        numbers = {counter: self.count(counter) for counter in write.numbered}
        while True:
            numbered = [each._replace(version=numbers[key]) for key, group in write.numbered.items() for each in group]
            try:
                return self._insert(records + numbered)
            except ConflictError:
                tried, numbers = numbers, {counter: self.count(counter) for counter in write.numbered}
                if numbers == tried:
                    raise

    def scan(self, stream: str, start: int, limit: int) -> list[RecordRow]:
        found = self.call(self.recorder.select_events, UUID(stream), gt=start - 1 if start else None, limit=limit)
        return [(event.originator_version, event.state) for event in found]

    def latest(self, places: Sequence[RecordKey], size: int | None = None) -> list[RecordRow | None]:
        found = [self._latest(*place) for place in places]
        return [(event.originator_version, event.state) if event else None for event in found]

    def last_position(self) -> int:
        return self.call(self.recorder.max_notification_id) or 0

    def between(self, after: int, stop: int, limit: int, known: int = 0) -> list[Numbered]:
        found = self.call(self.recorder.select_notifications, after + 1, limit, stop)
        return [(notification.id, *_record(notification)) for notification in found if notification.id <= stop]

    def explain(self, error: Exception) -> StoreError:
        if isinstance(error, IntegrityError):
            return ConflictError(TAKEN)
        explained = super().explain(error)
        return UnavailableError(str(explained)) if isinstance(error, InterfaceError | OperationalError) else explained

    def _release(self) -> None:
        self._factory.close()

    def _latest(self, stream: str, at: int) -> StoredEvent | None:
        found = self.call(self.recorder.select_events, UUID(stream), lte=at, desc=True, limit=1)
        return found[0] if found else None

    def _insert(self, records: list[Record]) -> None:
        first = marked(records[0])
        try:
            self.call(self.recorder.insert_events, list(map(_stored_event, [first, *records[1:]])))
        except StoreError as error:
            try:
                found = self._latest(first.stream, first.version)
            except StoreError as unread:
                raise StoreError(f"{unread if isinstance(error, ConflictError) else error}; {UNKNOWN}") from None
            if found is None or found.topic != first.topic:
                raise


def _stored_event(record: Record) -> StoredEvent:
    return StoredEvent(UUID(record.stream), record.version, record.topic, record.state)


def _record(event: StoredEvent) -> Record:
    return Record(str(event.originator_id).replace("-", ""), event.originator_version, event.topic, event.state)


def open_module(module: str, settings: Mapping[str, str]) -> Records:
    """Only `settings` configure the module: the process's environment may belong to the host's own application."""
    label = f"the store in {module}"
    _check_settings(label, settings)
    secrets = _secrets(settings)
    try:
        environment = Environment("delvelog", {**settings, "PERSISTENCE_MODULE": module})
        records = ModuleRecords(InfrastructureFactory.construct(environment), label, secrets)
    except Exception as error:
        raise fault(label, error, secrets) from None
    try:
        _probe(records)
    except StoreError as error:
        records.close()
        raise StoreError(f"{error}. This module can't be used with these settings") from None
    return records


def _check_settings(label: str, settings: Mapping[str, str]) -> None:
    for given, value in settings.items():
        key = given.removeprefix("DELVELOG_")  # the library also looks under the application's name
        if value and key in _UNKEPT:
            raise StoreError(f"{label} can't take {key}: {_UNKEPT[key]}")
        dialect = re.match(r"(\w+)(\+\w+)?://", value)
        if key == "SQLALCHEMY_URL" and dialect and dialect[1] not in _ORDERED_DIALECTS:
            raise StoreError(f"{label} keeps no order of commits on {dialect[1]}, so the feed would miss entries")


def _probe(records: ModuleRecords) -> None:
    """Tries each promise that a session depends on. It leaves two records behind, once."""
    pair = [Record(stream_id(PROBE, key), 0, PROBE, b"\x00\xff") for key in "ab"]
    with suppress(ConflictError):
        records.write(Write(pair))
    if any(records.select(record.stream, 0, 2) != [record.state] for record in pair):
        raise StoreError(f"{records.label} does not keep exactly one record in each place")
    stray = Record(os.urandom(16).hex(), 0, PROBE, b"")
    with suppress(ConflictError):  # past `write`, which would take a stored stray for success
        records.call(records.recorder.insert_events, [_stored_event(stray), _stored_event(pair[0])])
        raise StoreError(f"{records.label} lets two writers take the same place")
    if records.last(stray.stream):
        raise StoreError(f"{records.label} can't write to two streams all or nothing, which request ids need")
    if not records.between(0, records.last_position(), 1):
        raise StoreError(f"{records.label} keeps no order of commits, which the feed needs")


def _secrets(settings: Mapping[str, str]) -> list[str]:
    named = [value for key, value in settings.items() if re.search("PASSWORD|SECRET|TOKEN|KEY", key.upper())]
    in_urls = [found for value in settings.values() for found in re.findall(r"://[^:/@]*:(.+)@", value)]
    return [*named, *in_urls, *map(unquote, in_urls)]

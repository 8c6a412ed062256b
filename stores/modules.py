"""A store in any `eventsourcing` persistence module."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from eventsourcing.persistence import InfrastructureFactory
from eventsourcing.utils import Environment

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores.layout import PROBE, Record, stream_id
from delvelog.stores.records import Records, fault, stored_event

# Settings that would be ignored in silence, or do harm.
_UNKEPT = {
    "CIPHER_KEY": "recorders don't encrypt; encrypt the disk or the database",
    "CIPHER_TOPIC": "recorders don't encrypt; encrypt the disk or the database",
    "COMPRESSOR_TOPIC": "recorders don't compress",
    "POSTGRES_ENABLE_DB_FUNCTIONS": "it can send one application's writes to another's table",
}


def open_module(module: str, settings: Mapping[str, str]) -> Records:
    """Only `settings` configure the module: the process's environment may belong to the host's own application."""
    label = f"the store in {module}"
    for key, reason in _UNKEPT.items():
        if settings.get(key):
            raise StoreError(f"{label} can't take {key}: {reason}")
    secrets = _secrets(settings)
    try:
        environment = Environment("delvelog", {**settings, "PERSISTENCE_MODULE": module})
        factory: InfrastructureFactory[Any] = InfrastructureFactory.construct(environment)
        records = Records(factory.application_recorder(), label, factory.close, secrets)
    except Exception as error:
        raise fault(label, error, secrets) from None
    try:
        _probe(records)
    except StoreError as error:
        records.close()
        raise StoreError(f"{error}. This module can't be used with these settings") from None
    return records


def _probe(records: Records) -> None:
    """Tries each promise that a session depends on. It leaves two records behind, once."""
    pair = [Record(stream_id(PROBE, key), 0, PROBE, b"\x00\xff") for key in "ab"]
    with suppress(ConflictError):
        records.insert(pair)
    if any(records.select(record.originator_id, 0, 2) != [record.state] for record in pair):
        raise StoreError(f"{records.label} does not keep exactly one record in each place")
    stray = Record(os.urandom(16).hex(), 0, PROBE, b"")
    with suppress(ConflictError):  # past `insert`, which would take a stored stray for success
        records.call(records.recorder.insert_events, [stored_event(stray), stored_event(pair[0])])
        raise StoreError(f"{records.label} lets two writers take the same place")
    if records.latest(stray.originator_id):
        raise StoreError(f"{records.label} can't write to two streams all or nothing, which request ids need")
    if not records.between(0, records.last_position(), 1):
        raise StoreError(f"{records.label} keeps no order of commits, which the feed needs")


def _secrets(settings: Mapping[str, str]) -> list[str]:
    named = [value for key, value in settings.items() if re.search("PASSWORD|SECRET|TOKEN|KEY", key.upper())]
    in_urls = [found for value in settings.values() for found in re.findall(r"://[^:/@]*:(.+)@", value)]
    return [*named, *in_urls, *map(unquote, in_urls)]

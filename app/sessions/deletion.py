"""Deleting a session, with the records of its request ids."""

from collections.abc import Iterator
from contextlib import suppress

from delvelog.domain.base.errors import LogError
from delvelog.stores.erasure.vault import revealed_entries
from delvelog.stores.log.entries import request_key
from delvelog.stores.store import Store, Tombstone
from delvelog.stores.stream import Stream


def delete(store: Store, stream: Stream, at: str, head: str | None = None) -> Tombstone:
    """With a `head`, only if that is still the session's."""
    stream.check_can_overwrite()
    # Most of the log is read before the session's writers are held up.
    known = stream.length()
    keys = list(_request_keys(stream, 0, known))
    return store.delete(stream.name, at, head, lambda stop: [*keys, *_request_keys(stream, known, stop)])


def _request_keys(stream: Stream, start: int, stop: int) -> Iterator[str]:
    with suppress(LogError):  # a damaged session can be deleted too
        yield from filter(None, map(request_key, revealed_entries(stream, start, stop)))

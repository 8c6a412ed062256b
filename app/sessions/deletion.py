"""Deleting a session, with the records of its request ids; and saving first what its log doesn't hold."""

import os
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from delvelog.domain.base.errors import LogError
from delvelog.stores.erasure.vault import revealed_entries
from delvelog.stores.files import FilePath, reading, writing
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


def save_beside(store: Store, stream: Stream, archive: FilePath, replace: bool) -> None:
    """The session's labels and recorded refusals, if it has any, in a JSON file beside its archive."""
    labels, refusals = store.directory.card(stream.name).labels, list(map(msgspec.Raw, stream.refusals()))
    if not labels and not refusals:
        return
    own = {"session": stream.name, "first_hash": (stream.hash_at(0) or b"").decode(), "labels": labels}
    opening = msgspec.json.encode(own).removesuffix(b"}")

    def is_its_own(old: str, new: str) -> bool:
        """An archive that was cut short left it."""
        with reading(old) as file:
            return file.read(len(opening)) == opening

    with writing(f"{os.fspath(archive)}.beside.json", replace=replace, supersedes=is_its_own) as file:
        file.write(msgspec.json.encode(own | {"refusals": refusals}) + b"\n")


def _request_keys(stream: Stream, start: int, stop: int) -> Iterator[str]:
    with suppress(LogError):  # a damaged session can be deleted too
        yield from filter(None, map(request_key, revealed_entries(stream, start, stop)))

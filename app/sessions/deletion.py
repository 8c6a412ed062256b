"""A session's end: deleting it, perhaps after checking a copy of it."""

from collections.abc import Iterator
from contextlib import suppress

from delvelog.domain.base.errors import LogError
from delvelog.replay.replayer import fold_pages
from delvelog.sessions.session import Session
from delvelog.stores.files import FilePath
from delvelog.stores.log.entries import request_key
from delvelog.stores.log.files import read_log
from delvelog.stores.store import Store, Tombstone


def delete(store: Store, session: Session, at: str, head: str | None = None) -> Tombstone:
    """With a `head`, only if that is still the session's."""
    session._stream.check_can_overwrite()
    # Most of the log is read before the session's writers are held up.
    known = session._stream.length()
    keys = list(_request_keys(session, 0, known))
    return store.delete(session.name, at, head, lambda stop: [*keys, *_request_keys(session, known, stop)])


def checked_export(session: Session, path: FilePath, replace: bool) -> str:
    """The head of a file that is on the disk, and reads back whole."""
    session._stream.check_can_overwrite()
    session.export(path, replace=replace)
    return fold_pages(read_log(path), path)[1]


def _request_keys(session: Session, start: int, stop: int) -> Iterator[str]:
    with suppress(LogError):  # a damaged session can be deleted too
        yield from filter(None, map(request_key, session._entries(start, stop)))

"""A session's end: deleting it, perhaps after checking a copy of it."""

import os
from collections.abc import Iterator
from contextlib import suppress

from delvelog.domain.base.errors import InputError, LogError
from delvelog.domain.entry import ForkSession
from delvelog.replay.replayer import fold_pages
from delvelog.sessions.session import Session
from delvelog.stores.log.entries import request_key
from delvelog.stores.log.files import FilePath, is_replaceable, read_log, sync_folder_of
from delvelog.stores.store import Store, Tombstone


def delete(store: Store, session: Session, at: str, head: str | None = None) -> Tombstone:
    """With a `head`, only if that is still the session's."""
    session._stream.check_can_overwrite()
    # Most of the log is read before the session's writers are held up.
    known = session._stream.length()
    keys = list(_request_keys(session, 0, known))
    return store.delete(session.name, at, head, lambda stop: [*keys, *_request_keys(session, known, stop)])


def checked_export(session: Session, path: FilePath) -> str:
    """The head of a file that is on the disk, and reads back whole."""
    session._stream.check_can_overwrite()
    if isinstance(path, str | os.PathLike) and os.path.isfile(path) and not _is_earlier_export(session, path):
        raise InputError(f"{os.fspath(path)} exists, and an archive replaces only an earlier export of its session")
    session.export(path)
    sync_folder_of(path)
    return fold_pages(read_log(path), path)[1]


def _is_earlier_export(session: Session, path: FilePath) -> bool:
    """Any other log there may be all that is left of another session."""
    if not os.path.getsize(path):
        return True
    if not is_replaceable(os.fspath(path)):
        return False
    try:
        state, head = fold_pages(read_log(path), path)
    except LogError:
        return False
    if [entry.hash for entry in session._entries(state.seq, state.seq + 1)] != [head]:
        return False
    # A fork begins with all of its parent's entries.
    return not any(isinstance(entry.command, ForkSession) for entry in session._entries(state.seq + 1, None))


def _request_keys(session: Session, start: int, stop: int) -> Iterator[str]:
    with suppress(LogError):  # a damaged session can be deleted too
        yield from filter(None, map(request_key, session._entries(start, stop)))

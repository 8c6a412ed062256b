"""Reading a user's file, and the one function that writes one."""

import filecmp
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from typing import BinaryIO

from delvelog.domain.base.errors import InputError, StoreError

if sys.platform != "win32":
    import fcntl

FilePath = str | os.PathLike[str]
# Given the paths of an old file and of its successor: whether the successor holds all that the old one does.
Supersedes = Callable[[str, str], bool]

# Seconds for which a writer waits for another that is replacing the same file.
_PATIENCE = 8


@contextmanager
def reading(path: FilePath) -> Iterator[BufferedReader]:
    name = _text_of(path)
    if _is_open_database(name):  # closing it again would drop the locks that SQLite holds on it in this process
        raise InputError(f"{name} belongs to a SQLite store: name a session in it, or export one")
    try:
        with open(name, "rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"can't read {name}: {error.strerror}") from None


def make_folder(path: FilePath) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise InputError(f"can't make the folder {os.fspath(path)}: {error.strerror}") from None


@contextmanager
def writing(
    path: FilePath, *, replace: bool = False, supersedes: Supersedes | None = None, mode: int = 0o666
) -> Iterator[BinaryIO]:
    """The file reaches the disk whole or not at all. Of two writers to one path, the later meets the earlier's file.

    Without `replace`, it takes the place only of an empty file, of the same bytes, or of what it `supersedes`. It never
    takes that of a database. A file that is replaced stays as private as it was.
    """
    name = _text_of(path)
    if not isinstance(replace, bool):
        raise InputError("`replace` is true or false")
    target = os.path.realpath(name)
    draft = f"{target}.{os.urandom(4).hex()}.part"
    try:
        _refuse_databases(name)
        with suppress(FileNotFoundError):
            mode &= os.stat(target).st_mode
        try:
            with open(draft, "xb", opener=lambda each, flags: os.open(each, flags, mode)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            try:
                os.link(draft, target)
            except OSError:  # the name is taken, or the file system has no links
                _refuse_databases(name)
                with _sole_writer(target):
                    if not (replace or _loses_nothing(target, draft, supersedes)):
                        raise InputError(
                            f"{name} exists, and what it holds would be lost: "
                            "name another file, or give --force (`replace=True` in Python)"
                        ) from None
                    os.replace(draft, target)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft)
    except OSError as error:
        raise StoreError(f"can't write {name}: {error.strerror}") from None
    _sync_folder(os.path.dirname(target))


def _text_of(path: object) -> str:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or "\0" in text:
        raise InputError(f"expected a file's path, and got {'a NUL' if isinstance(text, str) else type(path).__name__}")
    return text


def _is_open_database(name: str) -> bool:
    return os.path.exists(os.path.realpath(name).removesuffix("-shm").removesuffix("-wal") + "-wal")


def _refuse_databases(name: str) -> None:
    """And the names beside one, whose files SQLite would remove."""
    if os.path.exists(name) and not os.path.isfile(name):
        raise InputError(f"{name} exists, and is not a plain file")
    owner, _, ending = os.path.realpath(name).rpartition("-")
    if _is_database(name) or (ending in ("journal", "wal", "shm") and _is_database(owner)):
        raise InputError(f"{name} belongs to a SQLite database, which is never replaced")


def _is_database(name: str) -> bool:
    if not os.path.isfile(name):
        return False
    if _is_open_database(name):
        return True
    with open(name, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _loses_nothing(old: str, new: str, supersedes: Supersedes | None) -> bool:
    return not os.path.getsize(old) or filecmp.cmp(old, new, shallow=False) or bool(supersedes and supersedes(old, new))


@contextmanager
def _sole_writer(target: str) -> Iterator[None]:
    """Locks the file that has this name, making an empty one if need be. Windows has no such lock."""
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        with open(target, "ab") as file:
            if sys.platform == "win32":
                file.close()
            elif not _lock(file) or not os.path.samestat(os.fstat(file.fileno()), os.stat(target)):
                time.sleep(0.005)
                continue
            yield
            return
    raise StoreError(f"can't write {target}: another program is writing it")


def _lock(file: BinaryIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        pass  # the file system has no locks
    return True


def _sync_folder(path: str) -> None:
    """A file's new name outlives a crash only once its folder is synced. Windows and some file systems can't."""
    with suppress(OSError):
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

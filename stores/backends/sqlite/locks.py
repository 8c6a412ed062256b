"""Locks that keep other processes from clearing away the write-ahead log of a file that this one has open.

SQLite's own are POSIX locks, and a process loses those when it closes any descriptor of the file, as a copy of the file
does. These cover the same bytes, and belong to one descriptor. Only Linux has them.
"""

import os
import struct
import sys
from contextlib import suppress
from threading import Lock
from zlib import crc32

if sys.platform != "win32":
    import fcntl

# By a file's suffix, the start and length of what each connection locks for reading: https://sqlite.org/walformat.html
_BYTES = {"": (0x40000002, 510), "-shm": (128, 1)}

# SQLite locks none of these bytes. A holder locks one of them, which stands for the name that it knows the file by.
_NAMES = range(0x50000000, 0x60000000)
_FLOCK = struct.Struct("hhqqi4x")

# Unlocked descriptors, each with its database. To close one would drop the locks of the process's other connections.
_spare: dict[int, str] = {}
_spare_lock = Lock()


class Hold:
    """Take it once a connection has read the file, and release it before that connection closes."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._held: list[int] = []
        if sys.platform == "linux":
            for suffix, (start, length) in _BYTES.items():
                with _spare_lock, suppress(OSError):
                    self._held.append(descriptor := _descriptor_of(file + suffix))
                    _set_lock(descriptor, fcntl.F_RDLCK, start, length)
                    if not suffix:
                        _set_lock(descriptor, fcntl.F_RDLCK, _byte_for(file), 1)

    def release(self) -> None:
        while self._held:
            with _spare_lock, suppress(OSError):
                _spare[descriptor := self._held.pop()] = self._file
                _set_lock(descriptor, fcntl.F_UNLCK, 0, 0)


def is_held_by_another_name(file: str) -> bool:
    """As after a move, or through a hard link. Each name has a write-ahead log, and neither sees the other's."""
    if sys.platform == "linux" and not os.path.exists(f"{file}-wal"):
        with _spare_lock, suppress(OSError):
            _spare[descriptor := _descriptor_of(file)] = file
            asked = _FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, _NAMES.start, len(_NAMES), 0)
            kind, _, start, *_ = _FLOCK.unpack(fcntl.fcntl(descriptor, fcntl.F_OFD_GETLK, asked))
            return bool(kind != fcntl.F_UNLCK and start in _NAMES and start != _byte_for(file))
    return False


def close_unused() -> None:
    """A database with no write-ahead log has no connection."""
    with _spare_lock:
        for descriptor, file in list(_spare.items()):
            if not os.path.exists(f"{file}-wal") or not os.fstat(descriptor).st_nlink:
                del _spare[descriptor]
                os.close(descriptor)


def _byte_for(file: str) -> int:
    """A folder goes by its inode, since containers mount it at different paths."""
    folder, name = os.path.split(file)
    return _NAMES[crc32(b"%d %b" % (os.stat(folder).st_ino, os.fsencode(name))) % len(_NAMES)]


def _descriptor_of(path: str) -> int:
    wanted = os.stat(path)
    for descriptor in _spare:
        if os.path.samestat(os.fstat(descriptor), wanted):
            del _spare[descriptor]
            return descriptor
    return os.open(path, os.O_RDONLY)


def _set_lock(descriptor: int, kind: int, start: int, length: int) -> None:
    if sys.platform == "linux":
        fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, _FLOCK.pack(kind, os.SEEK_SET, start, length, 0))


def _in_child() -> None:
    """A child would share these descriptors' locks with its parent, and has no POSIX lock to lose."""
    global _spare_lock
    _spare_lock = Lock()
    while _spare:
        os.close(_spare.popitem()[0])


if sys.platform == "linux":
    os.register_at_fork(after_in_child=_in_child)

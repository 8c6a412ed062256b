"""Disposable caches in a store, of states and of projections' notes. Each is good for one hash and one build."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec

import delvelog.domain
import delvelog.projections
from delvelog.domain.adventure.world import World
from delvelog.domain.base.errors import StoreError
from delvelog.domain.state import State, dump, load
from delvelog.replay.notebooks import MAIN
from delvelog.stores.log.chain import HASH
from delvelog.stores.stream import Stream

CLOSEST = 500
# A larger state is saved less often, so that snapshots never outgrow the log.
BYTES_AN_ENTRY = 250


class _Sources(msgspec.Struct):
    sources: tuple[int, ...]
    setting_sources: tuple[int, ...]


@cache
def build() -> str:
    """Changes with any line that folds or notes. If that can't be read, no other process's snapshot is trusted."""
    folders = [Path(str(package.__file__)).parent for package in (delvelog.domain, delvelog.projections)]
    sources = [source.read_bytes() for folder in folders for source in sorted(folder.rglob("*.py"))]
    return sha256(b"".join(sources) or os.urandom(16)).hexdigest()[:16]


def save(stream: Stream, state: State, head: bytes) -> int:
    """Saves one unless another worker lately did. Returns the `seq` at which the next is due."""
    if (latest := stream.load_snapshot(build(), state.seq)) and (due := _next_due(*latest)) > state.seq:
        return due
    data = dump(state)
    stream.save_snapshot(build(), state.seq, _checksum(head, data) + data)
    return _next_due(state.seq, data)


def restore(
    stream: Stream, world_of: Callable[[tuple[int, ...], tuple[int, ...]], World], at: int | None
) -> tuple[State, bytes] | None:
    """The latest state saved at or before an entry, with that entry's hash. One that does not fit is passed over.

    `world_of` reads the adventure in play from the entries that brought and amended it and its setting.
    """
    while found := stream.load_snapshot(build(), at):
        seq, checksum, data = found[0], found[1][:32], found[1][32:]
        for (line,) in stream.read(seq, seq + 1):
            if _checksum(line[HASH], data) == checksum:
                with suppress(msgspec.MsgspecError):
                    brought = msgspec.msgpack.decode(data, type=_Sources)
                    return load(data, world_of(brought.sources, brought.setting_sources)), line[HASH]
        at = seq - 1
    return None


class NotesShelf:
    """One notebook's place beside a session's snapshots."""

    def __init__(self, stream: Stream, notebook: str) -> None:
        self._stream, self._notebook = stream, notebook

    def load(self) -> Iterator[tuple[int, bytes]]:
        return self._stream.snapshots(_shelf(self._notebook))

    def save(self, seq: int, data: bytes) -> None:
        with suppress(StoreError):  # the store may be read-only
            self._stream.save_snapshot(_shelf(self._notebook), seq, data)


def inherit(copy: Stream, original: Stream, entries: int) -> None:
    """A session that begins with so many entries of another can use what was saved of them."""
    for shelf in (build(), _shelf(MAIN)):
        for seq, data in original.snapshots(shelf, entries):
            copy.save_snapshot(shelf, seq, data)


def _shelf(notebook: str) -> str:
    return f"{build()} {notebook}"


def _checksum(head: bytes, data: bytes) -> bytes:
    return sha256(head + data).digest()


def _next_due(seq: int, data: bytes) -> int:
    return seq + max(CLOSEST, len(data) // BYTES_AN_ENTRY)

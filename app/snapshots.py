"""Snapshots: a disposable cache of state, good for one entry's hash and one build of the code."""

from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec

from delvelog import domain
from delvelog.domain.adventure.world import World
from delvelog.domain.state import State, dump, load
from delvelog.stores.chain import HASH
from delvelog.stores.store import Stream

CLOSEST = 500
# A larger state is saved less often, so that snapshots never outgrow the log.
BYTES_AN_ENTRY = 100


@cache
def build() -> str:
    sources = sorted(Path(domain.__file__).parent.rglob("*.py"))
    return sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]


def save(stream: Stream, state: State, head: bytes) -> int:
    """Returns the `seq` at which the next one is due."""
    data = dump(state)
    stream.save_snapshot(build(), state.seq, sha256(head + data).digest() + data)
    return state.seq + max(CLOSEST, len(data) // BYTES_AN_ENTRY)


def restore(stream: Stream, world: World, at: int | None) -> tuple[State, bytes] | None:
    """The latest state saved at or before an entry, with that entry's hash. One that does not fit is ignored."""
    if found := stream.load_snapshot(build(), at):
        seq, checksum, data = found[0], found[1][:32], found[1][32:]
        for (line,) in stream.read(seq, seq + 1):
            if sha256(line[HASH] + data).digest() == checksum:
                try:
                    return load(data, world), line[HASH]
                except msgspec.MsgspecError:
                    return None
    return None

"""How sessions lie in a recorder's streams. Stored data depends on every name here, so none may change.

    entry      one stream a session, numbered by `seq`
    tombstone  the last record of a deleted session's entries. It is empty, and keeps any worker from appending
    session    a session's name, whose place makes it unique; then the number of entries that a fork copied
    name       one stream for the store: every name, in order of creation. Its place there is a session's number
    card       one record a session, at its number: its labels and campaign. One stream counts the cards
    label      one stream a label or campaign, and one for all: the name of each such session, at its number
    deleted    one stream for the store: what is kept of each deleted session
    request    one record a request key: the `seq` of its entry and, if it is known, of the request's last
    snapshot   one stream a session and build, numbered by `seq`
    build      one stream a session: the build of each snapshot, so that a deletion finds them all
    refusal    one stream a session
    values     one stream a session, numbered by `seq`: what an erasable session keeps out of its lines
    tree       one stream a session: hashes of its Merkle tree
    erasure    one stream for the store: which entries each erasure emptied, for the copies that were under way. A copy
               of personal values leaves an empty record here
    wipe       one empty record for a write that only blanks others
    probe      two records, with which a third party's module is tried out

A record's topic is its kind, and may end in `#` and a random mark. A blanked record keeps its position, has a topic
that begins with a dash, and reads as empty. A blanked entry keeps its stamp after that dash.
"""

from hashlib import blake2b
from typing import NamedTuple

ENTRY = "delvelog.entry"
TOMBSTONE = "delvelog.tombstone"
SESSION = "delvelog.session"
NAME = "delvelog.name"
CARD = "delvelog.card"
LABEL = "delvelog.label"
DELETED = "delvelog.deleted"
REQUEST = "delvelog.request"
SNAPSHOT = "delvelog.snapshot"
BUILD = "delvelog.build"
REFUSAL = "delvelog.refusal"
VALUES = "delvelog.values"
TREE = "delvelog.tree"
ERASURE = "delvelog.erasure"
WIPE = "delvelog.wipe"
PROBE = "delvelog.probe"

# The streams that lie beside a session's entries, and are blanked with them.
SIDE_KINDS = (BUILD, REFUSAL, VALUES, TREE)
# Release 1 did not note the builds of its snapshots. This is its own.
RELEASE_1_BUILD = "7015e390775cda93"
# The most that every module's integers hold.
LAST_VERSION = 2**31 - 2
# Where a line holds its hash.
HASH = slice(9, 73)
# The part of it that goes into the feed's positions.
STAMP = slice(9, 14)


class Record(NamedTuple):
    """The fields of eventsourcing's `StoredEvent`, in the order of its columns."""

    stream: str
    version: int
    topic: str
    state: bytes


def entry_records(stream: str, seq: int, lines: list[bytes]) -> list[Record]:
    new = tuple.__new__  # a third of the cost of a named tuple's own constructor
    return [new(Record, (stream, version, ENTRY, line)) for version, line in enumerate(lines, seq)]


def stream_id(kind: str, key: str) -> str:
    """32 hex digits, since most modules want a UUID."""
    return blake2b(f"{kind}:{key}".encode(errors="surrogatepass"), digest_size=16).hexdigest()


DELETIONS = stream_id(DELETED, "")


def encode_name(name: str) -> bytes:
    return name.encode(errors="surrogatepass")


def decode_name(state: bytes) -> str:
    """A damaged name still reads, so that it stops no list and no feed."""
    try:
        return state.decode(errors="surrogatepass")
    except UnicodeDecodeError:
        return state.decode(errors="replace")

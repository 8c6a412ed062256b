"""How sessions lie in a recorder's streams. Stored data depends on every name here, so none may change.

    entry     one stream a session, numbered by `seq`
    session   one record a session: its name. Taking this place is what makes a name unique
    name      one stream for the store: every name, in order of creation
    request   one record a request key: the `seq` of its entry
    snapshot  one stream a session and build, numbered by `seq`
    refusal   one stream a session
    probe     two records, with which a third party's module is tried out

A record's topic is its kind, and may end in `#` and a random mark.
"""

from hashlib import blake2b

import msgspec

ENTRY = "delvelog.entry"
SESSION = "delvelog.session"
NAME = "delvelog.name"
REQUEST = "delvelog.request"
SNAPSHOT = "delvelog.snapshot"
REFUSAL = "delvelog.refusal"
PROBE = "delvelog.probe"


class Record(msgspec.Struct, frozen=True, gc=False):
    """The fields of eventsourcing's `StoredEvent`, at a tenth of its cost to build."""

    originator_id: str
    originator_version: int
    topic: str
    state: bytes


def stream_id(kind: str, key: str) -> str:
    """32 hex digits, since most modules want a UUID."""
    return blake2b(f"{kind}:{key}".encode(errors="surrogatepass"), digest_size=16).hexdigest()

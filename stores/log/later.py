"""Reading a later release's entry for the feed, which must not stop at it. What is unknown in it comes as data."""

from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from delvelog.domain.base.errors import DamagedLogError, NewerLogError
from delvelog.domain.entry import Entry
from delvelog.stores.erasure.personal import ERASED, open_values
from delvelog.stores.log.foreign import decode_with_data

S = TypeVar("S", bound=msgspec.Struct)


def later_entry(line: bytes, error: NewerLogError) -> Entry:
    """Raises the error that the usual reading gave, if the line has not even an entry's outline."""
    try:
        return decode_with_data(line, later=True)
    except (ValueError, msgspec.MsgspecError, RecursionError):
        raise error from None


def later_revealed(line: bytes, entry: Entry, beside: bytes | None) -> Entry:
    """Its personal fields are found by their names, since its command may have no class."""
    values: dict[str, Any] = dict.fromkeys(entry.committed, ERASED)
    if beside:
        commitments, values = open_values(entry.seq, beside)
        if not all(msgspec.json.encode(each) in line for each in commitments.values()):
            raise DamagedLogError(f"entry {entry.seq} has personal values that it does not commit to", entry.seq)
    events = tuple(_with(event, values) for event in entry.events)
    return replace(_with(entry, values), command=_with(entry.command, values), events=events)


def _with(part: S, values: dict[str, Any]) -> S:
    return replace(part, **{name: value for name, value in values.items() if name in part.__struct_fields__})

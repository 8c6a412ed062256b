"""A position in the feed: the number of a row, and a check on the history that led to it.

A restored store gives its lost numbers to new rows, so a number alone can't tell a reader that it has missed something.
The check is the sum of the *stamps* of the last `WINDOW` rows. An entry's stamp is the start of its hash, and stays in
its topic when it is blanked. One row would not be enough: PostgreSQL's writers commit out of order, so a failover can
lose a row and keep the next.

Releases 1 and 2 gave the bare number. Such a position lies below `_CHECKED`, and has no check.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from delvelog.stores.backends.records import Numbered
from delvelog.stores.layout import DELETED, ENTRY, STAMP, TOMBSTONE

WINDOW = 128

_CHECKED = 2**40
# With this many bits of check, a position stays below 2**53 for 34 billion rows.
_BITS = 18
# No check is 0, so one less than a position, which asks for that entry again, is still in its row.
_CHECKS = (1 << _BITS) - 1
# Makes a deletion's number look like the start of a hash.
_SPREAD = 162_013
_DIGITS = STAMP.stop - STAMP.start


def row_of(position: int) -> int:
    return position if position < _CHECKED else (position - _CHECKED) >> _BITS


def is_checked(position: int) -> bool:
    return position >= _CHECKED


def placed(rows: Sequence[Numbered], start: int) -> list[tuple[int, bool]]:
    """For each row from that index on: its position, and whether it has a stamp. Those before it are its window."""
    numbers, stamps = (
        [row[0] for row in rows],
        [_stamp_of(stream, version, topic, state) for _, stream, version, topic, state in rows],
    )
    sums = [0, *accumulate([each or 0 for each in stamps])]
    return [
        (
            _CHECKED + (number << _BITS) + 1 + (sums[at + 1] - sums[bisect_right(numbers, number - WINDOW)]) % _CHECKS,
            stamps[at] is not None,
        )
        for at, number in enumerate(numbers[start:], start)
    ]


def _stamp_of(stream: str, version: int, topic: str, state: bytes) -> int | None:
    """None for a row that is nothing to a reader of the feed, such as a snapshot."""
    if topic.startswith(ENTRY):
        digits: bytes | str = state[STAMP]
    elif topic.startswith("-") and topic[1:2] not in ("", "-"):
        digits = topic[1 : 1 + _DIGITS]
    elif topic.startswith(TOMBSTONE):  # or one session's deletion would pass for another's
        digits = stream[:_DIGITS]
    else:
        return (version + 1) * _SPREAD if topic.startswith(DELETED) else None
    try:
        return int(digits, 16)
    except ValueError:
        return 0

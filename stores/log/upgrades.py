"""Reading entries of earlier log formats. Stored lines never change: each is upgraded as it is read.

A change of format raises `FORMAT` and adds one step here. From format 2 on every line carries its stamp, so a line
with none is in format 1, and any line can be read without those before it.
"""

from collections.abc import Callable
from typing import Any

import msgspec

from delvelog.domain.entry import FORMAT

# By the format that each reads. A step turns an entry's JSON form into that of the next format.
STEPS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {
    1: lambda entry: entry,  # format 2 only adds the commitments of erasable sessions
    2: lambda entry: entry,  # format 3 only adds `extensions` and `forms`
}

# The stamps of the lines that need no step.
CURRENT = frozenset({None, 1, 2, 3} if FORMAT == 3 else {FORMAT})


def format_to_write(erasable: bool) -> int:
    """The oldest that can hold an entry which is played under no extension."""
    return FORMAT if 1 not in CURRENT else 2 if erasable else 1


def upgraded(line: bytes, written_in: int) -> bytes:
    """The line as today's format would have it. It keeps its hash and its stamps, which tell how it was written."""
    if written_in == FORMAT:
        return line
    entry = msgspec.json.decode(line)
    for version in range(written_in, FORMAT):
        entry = STEPS[version](entry)
    return msgspec.json.encode(entry)

"""Giving back the space of blanked rows, without leaving copies of other rows behind.

A row is first blanked at its full length, which overwrites it where it lies. When rows then shrink, SQLite moves their
neighbours between pages, and may leave stale copies that no later erasure would reach. So the neighbours are zeroed
too while they move, and are filled in again where they come to lie, all in one transaction.
"""

import sqlite3
from collections.abc import Sequence

from delvelog.stores.backends.records import RecordSpan

# Rows that are dealt with in one transaction.
_BLOCK = 2048
_SMALLEST_ROW = 40  # bytes
# Zeros are left alone while the rows around them hold this many times as much, which bounds both waste and work.
_MOST_REWRITTEN = 4

_BLOCKS = f"""
    SELECT DISTINCT rowid / {_BLOCK} FROM stored_events WHERE originator_id=? AND originator_version BETWEEN ? AND ?"""
_AROUND = """
    SELECT coalesce((SELECT rowid FROM stored_events WHERE rowid<?1 ORDER BY rowid DESC LIMIT 1 OFFSET ?3), 0),
    coalesce((SELECT rowid FROM stored_events WHERE rowid>?2 ORDER BY rowid LIMIT 1 OFFSET ?3), 1 << 62)"""
_KEY = "rowid, originator_id, originator_version"
_BLANKED = "rowid BETWEEN ? AND ? AND topic GLOB '-*' AND length(state)"
_LIVE = "rowid BETWEEN ? AND ? AND topic NOT GLOB '-*' AND typeof(state)='blob' AND length(state)"


def blocks_of(connection: sqlite3.Connection, spans: Sequence[RecordSpan]) -> list[int]:
    return sorted({block for span in spans for (block,) in connection.execute(_BLOCKS, span)})


def reclaim(connection: sqlite3.Connection, block: int) -> None:
    """Within a transaction."""
    inner = block * _BLOCK, (block + 1) * _BLOCK - 1
    [(page_size,)] = connection.execute("PRAGMA page_size")
    # SQLite balances a page with two of its siblings.
    [outer] = connection.execute(_AROUND, (*inner, 3 * page_size // _SMALLEST_ROW))
    [(zeros,)] = connection.execute(f"SELECT total(length(state)) FROM stored_events WHERE {_BLANKED}", inner)
    [(live,)] = connection.execute(f"SELECT total(length(state)) FROM stored_events WHERE {_LIVE}", outer)
    if live >= _MOST_REWRITTEN * zeros:
        return
    neighbours = connection.execute(f"SELECT state, rowid FROM stored_events WHERE {_LIVE}", outer).fetchall()
    connection.execute(f"UPDATE stored_events SET state=zeroblob(length(state)) WHERE {_LIVE}", outer)
    # Only a deletion makes SQLite merge pages. Each row comes back in its place, for the feed's positions.
    shrunk = connection.execute(
        f"SELECT {_KEY}, substr(topic, 1, 6) FROM stored_events WHERE {_BLANKED}", inner
    ).fetchall()
    connection.execute(f"DELETE FROM stored_events WHERE {_BLANKED}", inner)
    connection.executemany(f"INSERT INTO stored_events ({_KEY}, topic, state) VALUES (?, ?, ?, ?, x'')", shrunk)
    connection.executemany("UPDATE stored_events SET state=? WHERE rowid=?", neighbours)

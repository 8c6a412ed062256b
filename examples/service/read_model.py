"""A read model across sessions: a leaderboard of XP, in a database of the host's own.

Its checkpoint is committed with its rows, so a crash or a second follower can neither skip an entry nor count it twice.
"""

import argparse
import os
import sqlite3
from contextlib import closing
from itertools import islice

import delvelog
from delvelog.domain.entry import Entry
from delvelog.domain.events import MemberAddedEvent, XpAwardedEvent

TABLES = """
    CREATE TABLE IF NOT EXISTS heroes (session TEXT, id TEXT, name TEXT, xp INTEGER, PRIMARY KEY (session, id));
    CREATE TABLE IF NOT EXISTS checkpoint (position INTEGER);
    INSERT INTO checkpoint SELECT NULL WHERE NOT EXISTS (SELECT * FROM checkpoint);
"""
BATCH = 1000


def apply(board: sqlite3.Connection, session: str, entry: Entry) -> None:
    for event in entry.events:
        match event:
            case MemberAddedEvent(character_id=hero, sheet=sheet):
                board.execute("INSERT OR IGNORE INTO heroes VALUES (?, ?, ?, 0)", (session, hero, sheet.name))
            case XpAwardedEvent(character_id=hero, modified_award=xp):
                board.execute("UPDATE heroes SET xp = xp + ? WHERE session = ? AND id = ?", (xp, session, hero))


def catch_up(engine: delvelog.Engine, board: sqlite3.Connection) -> None:
    board.executescript(TABLES)
    while True:
        with board:  # commits the rows and the checkpoint, or neither
            board.execute("BEGIN IMMEDIATE")  # a second follower waits here, and then reads the new checkpoint
            (checkpoint,) = board.execute("SELECT position FROM checkpoint").fetchone()
            items = list(islice(engine.feed(after=checkpoint), BATCH))
            if not items:
                return
            for item in items:
                apply(board, item.session, item.entry)
            board.execute("UPDATE checkpoint SET position = ?", (items[-1].position,))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Bring a leaderboard up to date with $DELVELOG_STORE, and print it.")
    parser.add_argument("board", help="the leaderboard's SQLite file")
    path, store = parser.parse_args().board, os.environ.get("DELVELOG_STORE", "delvelog.db")
    with delvelog.open(store) as engine, closing(sqlite3.connect(path)) as board:
        catch_up(engine, board)
        for xp, name, session in board.execute("SELECT xp, name, session FROM heroes ORDER BY xp DESC LIMIT 10"):
            print(f"{xp:>9,} XP  {name!r} in {session!r}")

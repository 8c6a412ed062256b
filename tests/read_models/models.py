"""A read model that keeps every entry that it is given, so that any fault shows."""

import sqlite3
from contextlib import closing

import msgspec
import psycopg

import delvelog
from delvelog.domain.entry import ForkSession


def text_of(entry):
    return msgspec.json.encode(entry, order="sorted").decode()


class Copy(delvelog.ReadModel):
    name, version = "copy", 1

    def __init__(self, store):
        self.store, self.calls = str(store), []
        is_postgres = self.store.startswith("postgres")
        self.table = f"{self.store.rpartition('schema=')[2].partition('&')[0]}.kept" if is_postgres else "kept"
        self.mark = "%s" if is_postgres else "?"

    def create(self, db):
        self.calls.append(("create",))
        db.execute(f"DROP TABLE IF EXISTS {self.table}")
        db.execute(f"CREATE TABLE {self.table} (session TEXT, seq INTEGER, entry TEXT, PRIMARY KEY (session, seq))")

    def apply(self, db, session, entry):
        self.calls.append(("apply", session, entry.seq))
        marks = ", ".join([self.mark] * 3)
        db.execute(f"INSERT INTO {self.table} VALUES ({marks})", (session, entry.seq, text_of(entry)))

    def retract(self, db, session, after):
        self.calls.append(("retract", session, after))
        db.execute(f"DELETE FROM {self.table} WHERE session = {self.mark} AND seq > {self.mark}", (session, after))

    def connect(self):
        if self.mark == "?":
            return closing(sqlite3.connect(self.store, isolation_level=None))
        return psycopg.connect(self.store.partition("?")[0], autocommit=True, prepare_threshold=None)

    def rows(self):
        with self.connect() as db:
            return sorted(db.execute(f"SELECT * FROM {self.table}").fetchall())


def in_force(engine):
    """What a `Copy` should hold."""
    rows = []
    for name in engine.sessions():
        entries = list(engine.session(name).log(in_force=True))
        fork = max((entry.seq for entry in entries if isinstance(entry.command, ForkSession)), default=0)
        rows += [(name, entry.seq, text_of(entry)) for entry in entries if entry.seq >= fork]
    return sorted(rows)

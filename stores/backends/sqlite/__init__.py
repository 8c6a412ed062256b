"""A store in one SQLite file, in the table of eventsourcing's recorder."""

from delvelog.stores.backends.sqlite.records import SQLiteRecords

__all__ = ["SQLiteRecords"]

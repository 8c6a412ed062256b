"""A store in one PostgreSQL table."""

from delvelog.stores.backends.postgres.connections import Settings
from delvelog.stores.backends.postgres.records import PostgresRecords

__all__ = ["PostgresRecords", "Settings"]

"""A store in one PostgreSQL table."""

from delvelog.stores.postgres.connections import Settings
from delvelog.stores.postgres.records import PostgresRecords

__all__ = ["PostgresRecords", "Settings"]

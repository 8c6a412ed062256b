"""The service's own tables, which lie in the store's database. It works on SQLite and on PostgreSQL."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import parse_qsl, urlencode

STORE_SETTINGS = ("schema", "lock_timeout", "pool_size", "synchronous_commit")


class Database:
    def __init__(self, store: str | None = None) -> None:
        self.store = store or os.environ.get("DELVELOG_STORE", "delvelog.db")
        self._is_postgres = self.store.startswith("postgres")
        self._address, _, query = self.store.partition("?")
        self._settings = dict(parse_qsl(query))

    def sql(self, text: str) -> str:
        """Write `?` for each value, and `{}` before the name of a table."""
        schema = self._settings.get("schema")
        text = text.replace("{}", f"{schema}." if schema else "")
        return text.replace("?", "%s") if self._is_postgres else text

    @contextmanager
    def transaction(self) -> Iterator[Any]:
        """On a connection of its own, for work that goes with no command."""
        if self._is_postgres:
            import psycopg

            query = urlencode({key: value for key, value in self._settings.items() if key not in STORE_SETTINGS})
            connection: Any = psycopg.connect(f"{self._address}?{query}", prepare_threshold=None)
        else:
            connection = sqlite3.connect(self.store.removeprefix("sqlite:///"), timeout=30)
        with closing(connection), connection:
            yield connection

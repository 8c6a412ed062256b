"""Lending a connection to a host, within a transaction of the store's."""

import sqlite3
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

from delvelog.domain.base.errors import StoreError

ROLLED_BACK = "a failed statement rolled the transaction back, so nothing was stored"


class SQLiteConnection(sqlite3.Connection):
    """A loan changes its class, so that the store's own statements pay for none of the checks."""

    is_lent = False
    cursors: WeakSet[sqlite3.Cursor]

    def lend(self) -> None:
        self.__class__, self.cursors = _LentConnection, WeakSet()
        self.set_authorizer(_keep_transaction)

    def take_back(self) -> None:
        """A cursor that is half read would hold the connection at this moment of the file, and so stop its writes."""
        self.__class__, self.row_factory, self.text_factory = SQLiteConnection, None, str
        self.set_authorizer(None)
        for cursor in self.cursors:
            cursor.close()


class _LentSQLiteCursor(sqlite3.Cursor):
    """Some errors end the transaction. If a host swallowed one, each later statement would commit by itself."""

    def execute(self, sql: str, parameters: Any = (), /) -> "_LentSQLiteCursor":
        self._check()
        return super().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Any, /) -> "_LentSQLiteCursor":
        self._check()
        return super().executemany(sql, parameters)

    def executescript(self, script: str, /) -> sqlite3.Cursor:
        self._check()
        return super().executescript(script)

    def _check(self) -> None:
        if not self.connection.in_transaction:
            raise StoreError(ROLLED_BACK)


class _LentConnection(SQLiteConnection):
    """A host can't end its transaction, which would store half of what belongs together."""

    is_lent = True

    def cursor(self, factory: Callable[..., Any] | None = None) -> Any:
        self.cursors.add(cursor := super().cursor(factory or _LentSQLiteCursor))
        return cursor

    def execute(self, sql: str, parameters: Any = (), /) -> Any:
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Any, /) -> Any:
        return self.cursor().executemany(sql, parameters)

    def executescript(self, script: str, /) -> Any:
        return self.cursor().executescript(script)

    def commit(self) -> None:
        raise StoreError("the transaction is the store's: don't commit it, and raise to roll it back")


def _keep_transaction(action: int, operation: str | None, *details: str | None) -> int:
    if action != sqlite3.SQLITE_TRANSACTION:
        return sqlite3.SQLITE_OK
    return sqlite3.SQLITE_IGNORE if operation == "COMMIT" else sqlite3.SQLITE_DENY  # `executescript` begins with one

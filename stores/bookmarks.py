"""What a store keeps for each read model, in two tables beside the host's own: its place, and the sessions it has met.

eventsourcing's tracking records don't serve here: they can only rise, and a place goes back when its model is rebuilt.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from delvelog.stores.backends.records import Records, SqlDialect, fault

_PLACES, _SESSIONS = "delvelog_read_models", "delvelog_read_model_sessions"
_NOT_GRANTED = "42501"
_DEFINITIONS = (
    "CREATE TABLE {places} (model TEXT PRIMARY KEY, version BIGINT, position BIGINT, horizon BIGINT)",
    "CREATE TABLE {sessions} (model TEXT, session TEXT, PRIMARY KEY (model, session))",
)


class ModelProgress(NamedTuple):
    version: int
    position: int = 0
    # An entry reads as erased, or is missing, because of a later one. Until the model gets that far, a restore could
    # take the cause and leave the effect. So this later position must hold too, unless it is 0.
    horizon: int = 0


class Bookmark:
    """One model's records, within a transaction. Sessions' names are kept as JSON, which any encoding can hold."""

    def __init__(self, db: Any, dialect: SqlDialect, model: str) -> None:
        self.db, self._dialect, self._model = db, dialect, model

    def define(self) -> None:
        """It creates only what is missing, so a role with no right to create can use tables that exist."""
        if not self._execute(self._dialect.has_table, self._dialect.prefix + _PLACES).fetchall():
            for definition in _DEFINITIONS:
                self._execute(definition)

    def progress(self) -> ModelProgress | None:
        text = "SELECT version, position, horizon FROM {places} WHERE model = ?"
        found = self._execute(text, self._model).fetchall()
        return ModelProgress(*found[0]) if found else None

    def save(self, progress: ModelProgress) -> None:
        text = """
            INSERT INTO {places} VALUES (?, ?, ?, ?) ON CONFLICT (model)
            DO UPDATE SET version = excluded.version, position = excluded.position, horizon = excluded.horizon"""
        self._execute(text, self._model, *progress)

    def meet(self, sessions: Iterable[str]) -> None:
        if rows := [(self._model, json.dumps(name)) for name in sessions]:
            self.db.cursor().executemany(self._sql("INSERT INTO {sessions} VALUES (?, ?) ON CONFLICT DO NOTHING"), rows)

    def forget(self, session: str) -> bool:
        """Whether the model had met it."""
        text = "DELETE FROM {sessions} WHERE model = ? AND session = ?"
        return bool(self._execute(text, self._model, json.dumps(session)).rowcount)

    def forget_all(self) -> list[str]:
        met = self._execute("SELECT session FROM {sessions} WHERE model = ?", self._model).fetchall()
        self._execute("DELETE FROM {sessions} WHERE model = ?", self._model)
        return [json.loads(name) for (name,) in met]

    def _execute(self, text: str, *parameters: object) -> Any:
        try:
            return self.db.execute(self._sql(text), parameters)
        except Exception as error:
            if getattr(error, "sqlstate", None) != _NOT_GRANTED:
                raise
            needs = (
                f"a read model needs CREATE on the store's schema once, and then grants on {_PLACES} and {_SESSIONS}"
            )
            raise fault(needs, error) from None

    def _sql(self, text: str) -> str:
        prefix = self._dialect.prefix
        return text.format(places=prefix + _PLACES, sessions=prefix + _SESSIONS).replace("?", self._dialect.placeholder)


@contextmanager
def open_bookmark(records: Records, model: str) -> Iterator[Bookmark]:
    """No other transaction has the same model's bookmark meanwhile."""
    with records.transaction(f"read model {model}") as db:
        yield Bookmark(db, records.dialect, model)

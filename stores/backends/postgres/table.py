"""Finding the store's table, and having eventsourcing's recorder define it if it is missing."""

import logging
import re

from psycopg.sql import Identifier

from delvelog.domain.base.errors import StoreError
from delvelog.stores.backends.postgres.connections import PostgresConnection
from delvelog.stores.backends.postgres.pipeline import Statement

TABLE = "delvelog_events"

_CREATION_LOCK = int.from_bytes(b"delvelog")
_EXISTING = """
    SELECT name, EXISTS (SELECT FROM pg_namespace WHERE nspname = name),
        EXISTS (SELECT FROM pg_tables WHERE schemaname = name AND tablename = $2)
    FROM coalesce($1::text, current_schema()::text) AS name"""


def prepare_table(connection: PostgresConnection, schema: str | None) -> str:
    """The schema's name. It creates only what is missing, so a role with no right to create can open a store."""
    existing = Statement(_EXISTING, [schema or None, TABLE], usual=False)
    [(name, has_schema, has_table)] = connection.read(existing)
    if not name:
        raise StoreError("no schema on the search path exists; name one with ?schema=")
    if not re.fullmatch("[a-z_][a-z0-9_]{0,62}", name):  # the recorder does not always quote it
        raise StoreError("a schema's name is at most 63 small letters, digits and underscores")
    if not has_table:
        definitions = _definitions(name)
        connection.queued, connection.in_turn = [Statement(f"SELECT pg_advisory_xact_lock({_CREATION_LOCK})")], True
        [(_, has_schema, has_table)] = connection.read(existing)
        if not has_table:
            texts = definitions if has_schema else [f"CREATE SCHEMA {Identifier(name).as_string()}", *definitions]
            connection.send([Statement(text, usual=False) for text in texts], commit=True)
    return str(name)


def _definitions(schema: str) -> list[str]:
    # Importing the recorders silences the host's psycopg loggers.
    levels = {logger: logger.level for logger in map(logging.getLogger, ("psycopg", "psycopg.pool"))}
    try:
        from eventsourcing.postgres import PostgresApplicationRecorder, PostgresDatastore
    except ImportError:
        raise StoreError("making a store needs psycopg-pool 3.3: pip install --upgrade 'delvelog[postgres]'") from None
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)

    class Unconnected(PostgresDatastore):
        def register_type_adapters(self) -> None:
            """The recorder is only asked for its statements."""

    recorder = PostgresApplicationRecorder(Unconnected("", "", "", "", "", schema=schema), events_table_name=TABLE)
    definitions = []
    for statement in recorder.sql_create_statements:
        text = statement.as_string()
        if text.startswith("CREATE TYPE"):  # the host's own tables may have brought it, and it has no IF NOT EXISTS
            definitions.append(f"DO $$ BEGIN {text}; EXCEPTION WHEN duplicate_object THEN NULL; END $$")
        # The function has one name for every table in a schema: ours would take over the host's writes.
        elif statement is not recorder.sql_create_pg_function_insert_events:
            definitions.append(text)
    return definitions

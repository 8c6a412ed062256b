"""The SQL of a store. The recorder's own write locks the whole table; these lock one stream at a time."""

from collections.abc import Sequence
from hashlib import blake2b

from psycopg.sql import Identifier

from delvelog.stores.backends.postgres.pipeline import Statement
from delvelog.stores.backends.postgres.table import TABLE
from delvelog.stores.backends.records import PAGE_SIZE, Anchor, RecordKey, RecordSpan, Write
from delvelog.stores.layout import ENTRY, HASH, STAMP, WIPE, Record

_COLUMNS = "(originator_id, originator_version, topic, state)"
_HASH = f"substring(state FROM {HASH.start + 1} FOR {HASH.stop - HASH.start})"
_STAMP = f"encode(substring(state FROM {STAMP.start + 1} FOR {STAMP.stop - STAMP.start}), 'escape')"
_BLANKED = f"""
    state = '', topic = CASE WHEN topic LIKE '{ENTRY}%' THEN '-' || coalesce({_STAMP}, '')
        WHEN topic LIKE '-%' THEN topic ELSE '-' END"""
_MOST_PREPARED = 8  # records in one statement


class Statements:
    # A long import is copied here first. Until it has all arrived, it holds no lock and no position in the feed.
    staging = Statement(
        """CREATE TEMPORARY TABLE delvelog_staged (
            number bigint PRIMARY KEY, originator_id uuid, originator_version bigint, topic text, state bytea
        ) ON COMMIT DROP""",
        usual=False,
    )
    copy = "COPY pg_temp.delvelog_staged FROM STDIN"
    may_stage = Statement("SELECT has_database_privilege(current_database(), 'TEMPORARY')", usual=False)
    # Drops the positions that the connection has in hand, where the sequence gives several at a time.
    fresh_positions = Statement("DISCARD SEQUENCES", usual=False)

    def __init__(self, schema: str) -> None:
        self._table = table = Identifier(schema, TABLE).as_string()
        self._highest = f"(SELECT coalesce(max(notification_id), 0) FROM {table})"
        self._from = f"""
            FROM {table} WHERE originator_id = $1 AND originator_version >= $2 ORDER BY originator_version LIMIT $3"""
        staged = f"SELECT {_COLUMNS.strip('()')} FROM pg_temp.delvelog_staged ORDER BY number"
        self.unstaging = Statement(f"INSERT INTO {table} {_COLUMNS} {staged}", usual=False)

    def select(self, stream: str, start: int, limit: int) -> Statement:
        return Statement(f"SELECT state {self._from}", (stream, start, limit))

    def scan(self, stream: str, start: int, limit: int) -> Statement:
        return Statement(f"SELECT originator_version, state {self._from}", (stream, start, limit))

    def since(self, anchor: Anchor, also: str | None) -> Statement:
        """The anchor's hash and the lines after it, and at version -1 the record of the other stream."""
        text = f"""
            (SELECT originator_version, CASE WHEN originator_version = $2 THEN {_HASH} ELSE state END {self._from})
            UNION ALL SELECT -1, state FROM {self._table} WHERE originator_id = $4 AND originator_version = 0"""
        return Statement(text, (anchor.stream, anchor.version, PAGE_SIZE + 1, also))

    def latest(self, places: Sequence[RecordKey], size: int | None) -> Statement:
        text = f"""
            SELECT place.number, found.* FROM unnest($1::uuid[], $2::bigint[]) WITH ORDINALITY AS place(id, at, number),
            LATERAL (
                SELECT originator_version, coalesce(substring(state FOR $3::int), state) FROM {self._table}
                WHERE originator_id = id AND originator_version <= at ORDER BY originator_version DESC LIMIT 1
            ) AS found"""
        return Statement(text, [*_arrays(places), size])

    def topic(self, record: Record) -> Statement:
        text = f"SELECT topic FROM {self._table} WHERE originator_id = $1 AND originator_version = $2"
        return Statement(text, (record.stream, record.version))

    def last_position(self) -> Statement:
        return Statement(f"SELECT {self._highest}")

    def present(self) -> Statement:
        """Any commit changes the snapshot. A server that was restored, or another in its place, has started since."""
        return Statement(f"SELECT {self._highest}, concat(pg_postmaster_start_time(), txid_current_snapshot())")

    def between(self, after: int, stop: int, limit: int, known: int) -> Statement:
        text = f"""
            SELECT notification_id, encode(uuid_send(originator_id), 'hex'), originator_version, coalesce(topic, ''),
                coalesce(CASE WHEN topic LIKE '{ENTRY}%' THEN
                    CASE WHEN notification_id > $4 THEN state ELSE substring(state FOR {STAMP.stop}) END END, '')
            FROM {self._table} WHERE notification_id > $1 AND notification_id <= $2 ORDER BY notification_id LIMIT $3"""
        return Statement(text, (after, stop, limit, known))

    def writers(self) -> Statement:
        """Any INSERT takes this lock before it takes a position, and keeps it until its commit can be seen."""
        text = """
            SELECT pg_is_in_recovery(), ARRAY(
                SELECT virtualtransaction FROM pg_locks
                WHERE relation = $1::text::regclass AND mode = 'RowExclusiveLock' AND granted
                AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))"""
        return Statement(text, [self._table])

    def sequence_cache(self) -> Statement:
        text = (
            "SELECT seqcache FROM pg_sequence WHERE seqrelid = pg_get_serial_sequence($1, 'notification_id')::regclass"
        )
        return Statement(text, [self._table], usual=False)

    def advance_sequence(self) -> Statement:
        """Past the highest position in use. Unlike `setval`, this needs no further grant, and can't move it back."""
        draw = "nextval((SELECT pg_get_serial_sequence($1, 'notification_id')::regclass))"
        text = f"SELECT count({draw}) FROM (SELECT generate_series(1, {self._highest} - {draw})) AS behind"
        return Statement(text, [self._table], usual=False)

    def barrier(self) -> Statement:
        """An empty record, whose commit waits for the synchronous standbys, which then have all earlier commits."""
        text = f"""
            INSERT INTO {self._table} {_COLUMNS} SELECT gen_random_uuid(), 0, '{WIPE}', ''
            WHERE current_setting('synchronous_standby_names') <> '' {self._in_order()}"""
        return Statement(text)

    def lock(self, stream: str) -> Statement:
        """Until the transaction ends. The server grants it in the order of asking."""
        key = blake2b(f"{self._table}{stream}".encode(), digest_size=8).digest()
        return Statement("SELECT pg_advisory_xact_lock($1)", [int.from_bytes(key, signed=True)])

    def insert(self, records: Sequence[Record], anchors: Sequence[Anchor] = ()) -> Statement:
        parameters: list[object] = [value for record in records for value in record]
        rows = [f"(${at + 1}, ${at + 2}, ${at + 3}, ${at + 4})" for at in range(0, len(parameters), 4)]
        if anchors:  # without them the first version is NULL, which the table refuses
            rows[0] = f"($1, (SELECT $2::bigint WHERE {self._held(anchors, parameters)}), $3, $4)"
        text = f"INSERT INTO {self._table} {_COLUMNS} VALUES {', '.join(rows)} {self._in_order()}"
        return Statement(text, parameters, usual=len(records) <= _MOST_PREPARED)

    def would_fit(self, first: Record, anchors: Sequence[Anchor]) -> Statement:
        parameters: list[object] = [first.stream, first.version]
        taken = f"SELECT FROM {self._table} WHERE originator_id = $1 AND originator_version = $2"
        return Statement(f"SELECT NOT EXISTS ({taken}) AND {self._held(anchors, parameters) or 'true'}", parameters)

    def _held(self, anchors: Sequence[Anchor], parameters: list[object]) -> str:
        """The condition that the anchors fit. It adds its own parameters."""
        conditions = []
        for anchor in anchors:
            at = len(parameters)
            conditions.append(f"""EXISTS (
                SELECT FROM {self._table} WHERE originator_id = ${at + 1} AND originator_version = ${at + 2}
                AND state <> '' AND coalesce({_HASH} = ${at + 3}, true))""")
            parameters += [anchor.stream, anchor.version, anchor.hash]
        return " AND ".join(conditions)

    def finish(self, write: Write) -> list[Statement]:
        """All but a write's plain records. The numbered ones come last, since other sessions wait for their locks."""
        statements = []
        if write.blank:
            statements.append(self._blank(write.blank))
        if write.discard:
            statements.append(self._discard(write.discard))
        for counter in sorted(write.numbered):
            statements += [self.lock(counter), self._numbered(counter, write.numbered[counter])]
        return statements

    def _in_order(self) -> str:
        """It divides by zero if a new position lies below a committed one, which a reader may have passed."""
        return f"RETURNING 1 / (notification_id > {self._highest})::int AS in_order"

    def _numbered(self, counter: str, records: Sequence[Record]) -> Statement:
        number = f"SELECT coalesce(max(originator_version) + 1, 0) FROM {self._table} WHERE originator_id = $1"
        parameters = [counter, *(value for each in records for value in (each.stream, each.topic, each.state))]
        rows = [f"(${at + 1}, ({number}), ${at + 2}, ${at + 3})" for at in range(1, len(parameters), 3)]
        return Statement(f"INSERT INTO {self._table} {_COLUMNS} VALUES {', '.join(rows)}", parameters)

    def _blank(self, spans: Sequence[RecordSpan]) -> Statement:
        text = f"""
            UPDATE {self._table} SET {_BLANKED}
            FROM unnest($1::uuid[], $2::bigint[], $3::bigint[]) AS span(id, low, high)
            WHERE originator_id = id AND originator_version BETWEEN low AND high"""
        return Statement(text, _arrays(spans), usual=False)

    def _discard(self, places: Sequence[RecordKey]) -> Statement:
        text = f"""
            UPDATE {self._table} SET {_BLANKED}, originator_id = gen_random_uuid()
            FROM unnest($1::uuid[], $2::bigint[]) AS place(id, at)
            WHERE originator_id = id AND originator_version = at"""
        return Statement(text, _arrays(places), usual=False)


def end_frozen_writers(seconds: float) -> Statement:
    """Those of this program that hold a lock, and stopped in the middle of a message, where no time-out runs."""
    text = """
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE (datname, usename, application_name)
            = (current_database(), current_user, current_setting('application_name'))
        AND state = 'active' AND wait_event = 'ClientRead' AND query NOT ILIKE 'COPY%'
        AND state_change < clock_timestamp() - make_interval(secs => $1)
        AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted)"""
    return Statement(text, [seconds], usual=False)


def _arrays(rows: Sequence[RecordKey] | Sequence[RecordSpan]) -> list[str]:
    """An array for each column. They hold only hex digits and numbers, which need no quoting."""
    return ["{" + ",".join(map(str, column)) + "}" for column in zip(*rows, strict=True)]

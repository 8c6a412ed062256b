"""The SQL of a store. Its casts keep a damaged row from giving a value of the wrong type."""

from delvelog.stores.layout import ENTRY, HASH, STAMP

_VERSION = "coalesce(CAST(originator_version AS INTEGER), 0)"
_STATE = "CASE WHEN topic < 'a' THEN x'' ELSE coalesce(CAST(state AS BLOB), x'') END"  # a blanked record holds zeros
_HASH = f"substr({_STATE}, {HASH.start + 1}, {HASH.stop - HASH.start})"
_FROM = "FROM stored_events WHERE originator_id=?1 AND originator_version>=?2 ORDER BY originator_version LIMIT ?3"

SCAN = f"SELECT {_VERSION}, {_STATE} {_FROM}"
SELECT = f"SELECT {_STATE} {_FROM}"
SINCE = f"SELECT originator_version, CASE WHEN originator_version=?2 THEN {_HASH} ELSE {_STATE} END {_FROM}"
LATEST = f"""
    SELECT {_VERSION}, coalesce(substr({_STATE}, 1, ?3), {_STATE}) FROM stored_events
    WHERE originator_id=?1 AND originator_version<=?2 ORDER BY originator_version DESC LIMIT 1"""
LAST_ROW = "SELECT coalesce(max(rowid), 0) FROM stored_events"
BETWEEN = f"""
    SELECT rowid, coalesce(CAST(originator_id AS TEXT), ''), {_VERSION}, coalesce(CAST(topic AS TEXT), ''),
    CASE WHEN topic GLOB '{ENTRY}*' THEN iif(rowid>?4, {_STATE}, coalesce(substr({_STATE}, 1, {STAMP.stop}), x''))
    ELSE x'' END
    FROM stored_events WHERE rowid BETWEEN ?1+1 AND ?2 ORDER BY rowid LIMIT ?3"""

# For a file whose index is damaged.
ROWS_OF_STREAM = "SELECT originator_version, rowid FROM stored_events NOT INDEXED WHERE originator_id=?"
AT_ROW = f"SELECT {_STATE} FROM stored_events WHERE rowid=?"

# Whether the table is empty, or begins with a session's claim, which may be blanked.
HAS_OWN_RECORDS = """
    SELECT coalesce((SELECT topic GLOB 'delvelog.*' OR topic GLOB '-*' FROM stored_events ORDER BY rowid LIMIT 1), 1)"""

ANCHORED = f"""
    SELECT 1 FROM stored_events WHERE originator_id=?1 AND originator_version=?2
    AND topic>='a' AND length(state) AND (?3 IS NULL OR {_HASH}=?3)"""
INSERT = "INSERT INTO stored_events VALUES (?,?,?,?)"
NEXT = "SELECT coalesce(max(originator_version) + 1, 0) FROM stored_events WHERE originator_id=?"

# A row that keeps its length is overwritten where it lies. `space` shrinks it afterwards.
_STAMP = f"CAST(substr(CAST(state AS BLOB), {STAMP.start + 1}, {STAMP.stop - STAMP.start}) AS TEXT)"
_DASHES = f"""'-' || iif(topic GLOB '{ENTRY}*', coalesce({_STAMP}, ''), '') || printf('%.*c', length(topic), '-')"""
_ZEROS = f"""
    topic=iif(topic < 'a', topic, substr({_DASHES}, 1, length(topic))), state=zeroblob(length(CAST(state AS BLOB)))"""
BLANK = f"UPDATE stored_events SET {_ZEROS} WHERE originator_id=? AND originator_version BETWEEN ? AND ?"
DISCARD = f"""
    UPDATE stored_events SET {_ZEROS}, originator_id=lower(hex(randomblob(16)))
    WHERE originator_id=? AND originator_version=?"""

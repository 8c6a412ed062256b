"""Reading and writing, in plain SQL: the recorder spends more on each row's UUID than on the row."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path

from delvelog.domain.base.errors import ConflictError, StoreError
from delvelog.stores.backends.records import (
    PAGE_SIZE,
    TAKEN,
    Anchor,
    DamagedFileError,
    Meanwhile,
    Numbered,
    RecordKey,
    RecordRow,
    Records,
    RecordSpan,
    Write,
)
from delvelog.stores.backends.sqlite import space, statements
from delvelog.stores.backends.sqlite.access import FileAccess
from delvelog.stores.backends.sqlite.lending import ROLLED_BACK
from delvelog.stores.backends.sqlite.upkeep import Upkeep, mark_index_stale


class SQLiteRecords(Records):
    has_connection = True

    def __init__(self, path: Path, lock_timeout: float) -> None:
        super().__init__(f"the store {path}")
        self.lock_timeout = lock_timeout
        self._file = FileAccess(path, self.label, lock_timeout)
        self._upkeep = Upkeep(self._file)
        # For a damaged index: by stream and version, the rows that a search of the table found.
        self._searched: dict[str, dict[int, int]] = {}

    def write(self, write: Write) -> None:
        if write.before_commit:
            with self.transaction() as connection:
                self._file.attempt(self._file.writer, lambda: _apply(connection, write))
                write.before_commit(connection)
        else:
            self._file.commit(lambda connection: _apply(connection, write))
        if write.blank or write.discard:
            write.note_blanking()
            with suppress(StoreError):  # the write is stored, and a later one gives back what is left
                self._reclaim(write.blank)
            self._upkeep.after_blanking()
        self._upkeep.after_write(bool(write.discard))

    def clear_overwritten(self) -> None:
        self._upkeep.after_blanking()

    @contextmanager
    def transaction(self, subject: str = "") -> Iterator[sqlite3.Connection]:
        with self.turn(subject):
            connection = self._file.writer.open()
            connection.lend()
            try:
                yield connection
            finally:
                self._file.attempt(self._file.writer, connection.take_back)
            if not connection.in_transaction:
                raise StoreError(f"{self.label}: {ROLLED_BACK}")
            self._file.commit(lambda _: None)

    def turn(self, stream: str, meanwhile: Meanwhile = None) -> AbstractContextManager[None]:
        return self._file.turn(meanwhile)

    def select(self, stream: str, start: int, limit: int) -> list[bytes]:
        if limit == 1:
            return [state for _, state in self.scan(stream, start, limit)]
        return [state for (state,) in self._file.fetch(statements.SELECT, stream, start, limit)]

    def scan(self, stream: str, start: int, limit: int) -> list[RecordRow]:
        try:
            return self._file.fetch(statements.SCAN, stream, start, limit)
        except DamagedFileError:
            if limit > 1 or start not in (rows := self._search(stream)):
                raise
        return [(start, state) for (state,) in self._file.fetch(statements.AT_ROW, rows[start])]

    def since(self, anchor: Anchor, also: str | None) -> tuple[list[bytes], bytes | None] | None:
        rows = self._file.fetch(statements.SINCE, anchor.stream, anchor.version, PAGE_SIZE + 1)
        if not rows or rows[0] != (anchor.version, anchor.hash):
            return None
        found = self.select(also, 0, 1) if also else None
        return [state for _, state in rows[1:]], found[0] if found else None

    def latest(self, places: Sequence[RecordKey], size: int | None = None) -> list[RecordRow | None]:
        def read() -> list[RecordRow | None]:
            connection = self._file.reader.open()
            return [connection.execute(statements.LATEST, (*place, size)).fetchone() for place in places]

        return self._file.when_free(self._file.reader, read)

    def last_position(self) -> int:
        return int(self._file.fetch(statements.LAST_ROW)[0][0])

    def present(self) -> tuple[int, object]:
        def read() -> tuple[int, object]:
            connection = self._file.reader.open()
            [(edition,)] = connection.execute("PRAGMA data_version")  # other connections' commits, as this one counts
            [(last,)] = connection.execute(statements.LAST_ROW)
            return last, (connection, edition)

        return self._file.when_free(self._file.reader, read)

    def between(self, after: int, stop: int, limit: int, known: int = 0) -> list[Numbered]:
        return self._file.fetch(statements.BETWEEN, after, stop, limit, known)

    def close(self) -> None:
        self._upkeep.finish()
        super().close()

    def _release(self) -> None:
        file = self._file
        with file.writer.lock, file.reader.lock:
            file.closed = True  # only now, so that a host's transaction that is under way ends as usual
            self._upkeep.stop()
            file.writer.close()
            file.reader.close()

    def _search(self, stream: str) -> dict[int, int]:
        def read() -> None:
            self._searched[stream] = {}
            self._searched[stream].update(self._file.reader.open().execute(statements.ROWS_OF_STREAM, [stream]))

        if stream not in self._searched:
            with suppress(DamagedFileError):  # the rows before the damage are kept
                self._file.when_free(self._file.reader, read)
        return self._searched[stream]

    def _reclaim(self, spans: Sequence[RecordSpan]) -> None:
        for block in self._file.when_free(self._file.reader, lambda: space.blocks_of(self._file.reader.open(), spans)):
            self._file.commit(partial(space.reclaim, block=block))


def _apply(connection: sqlite3.Connection, write: Write) -> None:
    for anchor in write.anchors:
        if not connection.execute(statements.ANCHORED, (anchor.stream, anchor.version, anchor.hash)).fetchall():
            raise ConflictError(TAKEN)
    connection.executemany(statements.INSERT, chain(write.records, write.bulk()) if write.bulk else write.records)
    for counter, records in write.numbered.items():
        [(number,)] = connection.execute(statements.NEXT, [counter])
        connection.executemany(statements.INSERT, [record._replace(version=number) for record in records])
    if write.blank or write.discard:
        connection.executemany(statements.BLANK, write.blank)
        if connection.executemany(statements.DISCARD, write.discard).rowcount > 0:
            mark_index_stale(connection)

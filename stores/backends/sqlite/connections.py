"""A connection to a store's file, which notices when that file is no longer the one at its path."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from threading import RLock

from delvelog.domain.base.errors import StoreError
from delvelog.stores.backends.records import UNKNOWN
from delvelog.stores.backends.sqlite import locks
from delvelog.stores.backends.sqlite.lending import SQLiteConnection
from delvelog.stores.backends.sqlite.statements import HAS_OWN_RECORDS

APPLICATION_ID = int.from_bytes(b"delv")
LAYOUT = 1

# A write-ahead log longer than this is copied into the file. A host's own connection would begin to do so at 4 MB, and
# would not keep writers out meanwhile.
LONGEST_WAL = 3 << 20

# Seconds that whoever puts a backup in the file's place has, to remove the old write-ahead log too.
_GRACE = 0.5

# On macOS a plain sync stops at the drive's cache, and `fullfsync` goes on to the disk.
_SETTINGS = f"""
    PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON;
    PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit={LONGEST_WAL};
"""
_ADVICE = "close every engine, then open it"
_ADVICE_AFTER_A_COPY = "close every engine, and only then copy the backup again"
_OWNER = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"


class LazyConnection:
    """It connects when it is first used. Whoever uses it holds its `lock`."""

    def __init__(self, file: str, label: str, *, may_create: bool = False) -> None:
        self.lock = RLock()
        # Whether the file is shorter than its header says. What is left of it can be read, and nothing written.
        self.is_cut_short = False
        self._file, self._wal, self._shm = file, f"{file}-wal", f"{file}-shm"
        self._label, self._may_create = label, may_create
        self._connection: SQLiteConnection | None = None
        self._hold: locks.Hold | None = None
        self._inode = self._wal_inode = self._shm_inode = self._size = 0
        self._has_waited = False

    def open(self) -> SQLiteConnection:
        """A backup that has taken the file's place is opened in its turn, once the old write-ahead log is gone."""
        if self._connection and not self._connection.in_transaction:
            inode, size = _inode_and_size(self._file)
            if inode != self._inode:
                if self._hand_back_wal() and not self._is_wal_removed_soon():
                    raise StoreError(f"{self._label} was moved or replaced while in use: {_ADVICE}")
                if _inode(self._shm) == self._shm_inode:  # it is the next to go, and does not fit the new file
                    time.sleep(_GRACE)
                self.close()
            elif size != self._size:
                self._follow_size(self._connection, size)
        return self._connection or self._connect()

    def check_shared_memory(self) -> None:
        """Before a write. Without the `-shm` file that others use, it would overwrite what they have logged."""
        if self._has_lost_shared_memory():
            raise StoreError(f"the -shm file of {self._label} was removed while in use: {_ADVICE}")

    def confirm_commit(self) -> int:
        """Raises if the last commit went to files that no later connection will find. Returns the log's size."""
        with suppress(OSError):
            if (wal := os.stat(self._wal)).st_ino == self._wal_inode and _inode(self._file) == self._inode:
                return wal.st_size
        raise StoreError(f"{self._label}, or its -wal file, was replaced or removed while in use; {UNKNOWN}")

    def checkpoint(self) -> bool:
        """Copies the write-ahead log into the file, and says whether readers let all of it be copied.

        Before SQLite 3.51.3, a checkpoint that races a commit can lose writes (its "WAL-reset bug"). So there are no
        automatic checkpoints, and this one runs on a second connection while the first keeps all writers out.
        """
        with self.open() as connection, closing(connect(self._file)) as other:
            connection.execute("BEGIN IMMEDIATE")
            other.executescript(_SETTINGS)
            is_busy, frames, copied = other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        return not is_busy and bool(frames == copied)

    def empty_wal(self) -> bool:
        """Leaves only the file's first page in the write-ahead log, unless it is in use. It waits for nobody."""
        if not self.checkpoint():
            return False
        connection = self.open()
        connection.execute("PRAGMA journal_size_limit=0")
        try:
            connection.execute(f"PRAGMA user_version={LAYOUT}")  # a commit begins the log afresh, and cuts it there
        finally:
            connection.execute(f"PRAGMA journal_size_limit={LONGEST_WAL}")
        return bool(self.confirm_commit() < 2 * connection.execute("PRAGMA page_size").fetchone()[0])

    def roll_back(self) -> None:
        try:
            if self._connection:
                self._connection.rollback()
        except sqlite3.ProgrammingError:  # a host closed it
            self.close()

    def close(self) -> None:
        with self.lock:
            if self._connection and _inode(self._file) != self._inode:
                self._hand_back_wal()
            connection, self._connection = self._connection, None
            if connection and self._has_lost_shared_memory():
                connection.close()  # while it is held, so that SQLite does not clear away a log that others added to
            if self._hold:
                self._hold.release()
            if connection:
                connection.close()
                locks.close_unused()

    def _has_lost_shared_memory(self) -> bool:
        return _inode(self._shm) != self._shm_inode and _inode(self._wal) == self._wal_inode

    def _follow_size(self, connection: sqlite3.Connection, size: int) -> None:
        """A file shrinks by `VACUUM`, or when a backup is copied over it. The old write-ahead log then corrupts it."""
        if size < self._size:
            connection.execute("PRAGMA shrink_memory")
            if connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise StoreError(f"{self._label} was overwritten while in use: {_ADVICE_AFTER_A_COPY}")
        self._size = size

    def _hand_back_wal(self) -> bool:
        """Empties a moved file's log into that file, or it would be applied to whichever has the name now."""
        if not self._connection or _inode(self._wal) != self._wal_inode:
            return False
        with suppress(sqlite3.Error):
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return True

    def _is_wal_removed_soon(self) -> bool:
        """Or a follower that looked between the two steps of a restore would end. It waits only the first time."""
        if not self._has_waited:
            time.sleep(_GRACE)
        self._has_waited = _inode(self._wal) == self._wal_inode
        return not self._has_waited

    def _connect(self) -> SQLiteConnection:
        if not self._may_create and not os.path.exists(self._file):
            raise StoreError(f"{self._label} was moved or removed while in use")
        if locks.is_held_by_another_name(self._file):
            raise StoreError(f"{self._label} is in use under another name: {_ADVICE}")
        connection = connect(self._file)
        try:
            self._inode, self._size = _inode_and_size(self._file)
            self._prepare(connection)
        except BaseException:
            connection.close()
            locks.close_unused()
            raise
        self._connection, self._may_create = connection, False
        self._wal_inode, self._shm_inode, self._hold = _inode(self._wal), _inode(self._shm), locks.Hold(self._file)
        return connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        try:
            connection.executescript(_SETTINGS)
            self.is_cut_short = False
        except sqlite3.DatabaseError as error:
            if code_of(error) != sqlite3.SQLITE_CORRUPT:
                raise
            connection.executescript("PRAGMA writable_schema=ON; PRAGMA query_only=ON")  # the first waives that check
            self.is_cut_short = True
        owner, layout, tables = connection.execute(_OWNER).fetchone()
        if owner != APPLICATION_ID and (owner or (tables and not _is_restored_dump(connection))):
            raise StoreError(f"{self._label} is another program's database, and was left as it is")
        if owner and layout > LAYOUT:
            raise StoreError(f"{self._label} has layout {layout}, from a later release of delvelog; upgrade to open it")
        connection.execute("PRAGMA journal_mode=WAL")
        if not owner:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                for statement in _table_statements(self._file):
                    connection.execute(statement)
                connection.execute(f"PRAGMA application_id={APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version={LAYOUT}")
        connection.execute(_OWNER).fetchone()  # the first read opens the write-ahead log


def connect(file: str) -> SQLiteConnection:
    return SQLiteConnection(file, timeout=0, isolation_level=None, check_same_thread=False)


def code_of(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _inode(path: str) -> int:
    return _inode_and_size(path)[0]


def _inode_and_size(path: str) -> tuple[int, int]:
    try:
        stat = os.stat(path)
    except OSError:
        return 0, 0
    return stat.st_ino, stat.st_size


def _table_statements(file: str) -> list[str]:
    from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteDatastore  # slow to import

    with closing(SQLiteDatastore(file)) as unopened:
        return SQLiteApplicationRecorder(unopened).create_table_statements


def _is_restored_dump(connection: sqlite3.Connection) -> bool:
    """`sqlite3 .dump` leaves out the application id, so such a store is known by what it holds."""
    columns = [name for (name,) in connection.execute("SELECT name FROM pragma_table_info('stored_events')")]
    is_recorders = columns == ["originator_id", "originator_version", "topic", "state"]
    return is_recorders and bool(connection.execute(HAS_OWN_RECORDS).fetchone()[0])

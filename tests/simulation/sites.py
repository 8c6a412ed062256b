"""Where a simulated store lives, and what an operator or bad luck can do to it."""

import shutil
import sqlite3
import time
from contextlib import ExitStack, closing
from pathlib import Path

from tests.postgres import Postgres
from tests.simulation.steps import FAULTS
from tests.stores.relay import Relay


class SQLiteSite:
    faults = tuple(FAULTS)[: tuple(FAULTS).index("cut")]
    # A frozen writer may hold the file's one lock.
    writes_in_parallel = False

    def __init__(self, folder):
        self.folder = folder

    def begin(self, seed):
        self.url = self.relayed_url = self.writers_url = str(self.folder / f"{seed}.db")

    def end(self):
        for path in self.folder.iterdir():
            path.unlink()

    def close(self):
        pass

    def wait_for_killed(self):
        pass

    def back_up(self):
        with closing(self._connect(self.url)) as live, closing(self._connect(self.folder / "backup")) as copy:
            live.backup(copy)

    def restore(self):
        with closing(self._connect(self.url)) as live, closing(self._connect(self.folder / "backup")) as copy:
            copy.backup(live)

    def replace_file(self):
        shutil.copy(self.folder / "backup", self.folder / "incoming")
        (self.folder / "incoming").replace(self.url)
        for suffix in ("-wal", "-shm"):
            Path(self.url + suffix).unlink(missing_ok=True)

    def restore_entries(self):
        columns = "rowid, originator_id, originator_version, topic, state"
        with closing(self._connect(self.url)) as live:
            live.execute("ATTACH ? AS old", [str(self.folder / "backup")])
            live.executescript(f"""
                BEGIN IMMEDIATE; DELETE FROM main.stored_events;
                INSERT INTO main.stored_events ({columns}) SELECT {columns} FROM old.stored_events; COMMIT""")

    def _connect(self, path):
        connection = sqlite3.connect(path, timeout=60, isolation_level=None)
        connection.execute("PRAGMA wal_autocheckpoint=0")  # as the manual asks of other programs
        return connection


class PostgresSite:
    faults = tuple(kind for kind in FAULTS if kind != "replace_file")
    writes_in_parallel = True

    def __init__(self, binaries):
        self.servers = ExitStack()
        self.server = self.servers.enter_context(Postgres(binaries))
        self.relay = Relay(self.server.port)

    def begin(self, seed):
        self.schema = f"run_{seed}"
        self.url, self.relayed_url = self.server.url(self.schema), self.relay.url(self.server, self.schema)
        self.writers_url = f"{self.url}&application_name=doomed"
        self.sequence = f"{self.schema}.delvelog_events_notification_id_seq"

    def end(self):
        self.relay.commits_to_drop = self.relay.replies_to_drop = 0
        self.server.execute(f"DROP SCHEMA {self.schema} CASCADE")

    def close(self):
        self.relay.close()
        self.servers.close()

    def wait_for_killed(self):
        """The server may still be committing what a dead worker had sent."""
        while self.server.execute("SELECT 1 FROM pg_stat_activity WHERE application_name = 'doomed'"):
            time.sleep(0.002)

    def back_up(self):
        """As `pg_dump` does, in one snapshot."""
        copies = [
            f"DROP TABLE IF EXISTS {each}_copy; CREATE TABLE {each}_copy AS TABLE {each}" for each in self._tables()
        ]
        self.server.execute(f"BEGIN ISOLATION LEVEL REPEATABLE READ; {'; '.join(copies)}; COMMIT")

    def restore(self, tables=None):
        tables = tables or self._tables()
        copies = [f"DELETE FROM {each}; INSERT INTO {each} TABLE {each}_copy" for each in tables]
        last = f"SELECT setval('{self.sequence}', max(notification_id)) FROM {tables[-1]}"
        self.server.execute(f"BEGIN; LOCK TABLE {', '.join(tables)}; {'; '.join(copies)}; {last}; COMMIT")

    def restore_entries(self):
        self.restore(self._tables()[-1:])

    def cut(self):
        self.server.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'delvelog'"
        )

    def rewind_sequence(self, number):
        self.server.execute(f"ALTER SEQUENCE {self.sequence} RESTART {1 + number % 40}")

    def cache_sequence(self):
        self.server.execute(f"ALTER SEQUENCE {self.sequence} CACHE 20")

    def crash(self):
        self.server.stop()
        self.server.start()

    def lagging_standby(self):
        standby = Postgres(self.server.binaries, self.server).__enter__()
        standby.wait_for(self.server)
        standby.stop()
        return standby

    def fail_over(self, standby):
        """The standby takes the primary's address, and answers there for a moment before it is promoted."""
        standby.port = self.server.port
        self.servers.close()
        self.server = standby
        self.servers.push(standby)
        standby.start()
        standby.promote()

    def _tables(self):
        """In the order in which an updater locks them."""
        names = ["delvelog_read_models", "delvelog_read_model_sessions", "kept", "delvelog_events"]
        found = self.server.execute(f"SELECT tablename FROM pg_tables WHERE schemaname = '{self.schema}'")
        return [f"{self.schema}.{name}" for name in names if (name,) in found]

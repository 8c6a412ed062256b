"""A throw-away PostgreSQL, from the installed binaries. Tests ask for the fixture `postgres_url` or `durable_store`."""

import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

PASSWORD = "s3cret-mellon"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def find_binaries():
    """The folder of `initdb`, which Debian keeps off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    found = shutil.which("initdb") or (debian[-1] if debian else None)
    return found and Path(found).resolve().parent


class Postgres:
    """Listens on loopback, where it wants a password, and on a socket in `folder`, where it doesn't."""

    def __init__(self, binaries, standby_of=None):
        self.binaries, self.standby_of = binaries, standby_of
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="delvelog-pg-"))
        self.data = self.folder / "data"
        self.process = None
        self.as_owner = {"cwd": self.folder}
        if os.geteuid() == 0:  # the server refuses to run as root
            owner = pwd.getpwnam("nobody")
            os.chown(self.folder, owner.pw_uid, owner.pw_gid)
            self.as_owner |= {"user": owner.pw_uid, "group": owner.pw_gid, "extra_groups": []}

    def __enter__(self):
        if primary := self.standby_of:
            source = ["-h", primary.folder, "-p", str(primary.port), "-U", "dm"]
            self.run(self.binaries / "pg_basebackup", *source, "-D", self.data, "-R", "-c", "fast", "--no-sync")
            self.start()
            return self
        options = ["--username=dm", "--auth-local=trust", "--auth-host=scram-sha-256", "--no-sync", "--no-locale"]
        self.run(self.binaries / "initdb", "--encoding=UTF8", "--wal-segsize=1", *options, self.data)
        self.start()
        self.execute(f"ALTER ROLE dm PASSWORD '{PASSWORD}'")
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def run(self, *command):
        subprocess.run(command, check=True, capture_output=True, **self.as_owner)

    def start(self):
        command = [self.binaries / "postgres", "-D", self.data, "-h", "127.0.0.1", "-p", str(self.port)]
        command.append("-F")  # no test cuts the power, and each restart would sync a thousand files
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen([*command, "-k", self.folder], stdout=log, stderr=log, **self.as_owner)
        while self.process.poll() is None:
            try:
                return self.execute("SELECT 1")
            except psycopg.OperationalError:
                time.sleep(0.02)
        raise RuntimeError((self.folder / "log").read_text())

    def stop(self):
        """As in a crash: clients are cut off, and the next start recovers from the write-ahead log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def promote(self):
        self.execute("SELECT pg_promote()")

    def demote(self):
        """It comes back as a standby that follows nobody."""
        self.stop()
        self.run("touch", self.data / "standby.signal")
        self.start()

    def wait_for(self, primary):
        """Until this standby has all that the primary has written."""
        [(written,)] = primary.execute("SELECT pg_current_wal_lsn()::text")
        while self.execute(f"SELECT pg_last_wal_replay_lsn() >= '{written}'") != [(True,)]:
            time.sleep(0.01)

    def connect(self):
        return psycopg.connect(host=str(self.folder), port=self.port, user="dm", dbname="postgres", autocommit=True)

    def execute(self, sql):
        with self.connect() as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def url(self, schema=None, *, port=None, user="dm", password=PASSWORD, database="postgres"):
        """Of a new, empty store, unless a schema is named."""
        schema = schema or f"test_{uuid.uuid4().hex}"
        return f"postgresql://{user}:{password}@127.0.0.1:{port or self.port}/{database}?schema={schema}"


def url_of_both(first, second, schema="games"):
    return first.url(schema).replace(f":{first.port}/", f":{first.port},127.0.0.1:{second.port}/")


def table_at(url):
    return f"{re.search('schema=([^&]*)', url)[1]}.delvelog_events"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def find_pgbouncer():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


@contextmanager
def pooling(server):
    """The port of a PgBouncer in transaction mode. It lends its few connections in rotation, so none is a client's."""
    port, users, settings = free_port(), server.folder / "users.txt", server.folder / "pgbouncer.ini"
    users.write_text(f'"dm" "{PASSWORD}"\n')
    settings.write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={server.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = scram-sha-256\nauth_file = {users}\n"
        "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
    )
    with subprocess.Popen([find_pgbouncer(), "--quiet", settings], **server.as_owner) as pooler:
        try:
            while not is_listening(port):
                assert pooler.poll() is None, "PgBouncer did not start"
                time.sleep(0.01)
            yield port
        finally:
            pooler.kill()

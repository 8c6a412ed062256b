"""Empty stores of each durable kind, for the benchmarks of a service."""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.worker import unique
from tests.postgres import Postgres, find_binaries


@contextmanager
def durable_stores():
    """A PostgreSQL server, and for each kind a function that gives a new store's path or URL."""
    if not (binaries := find_binaries()):
        raise SystemExit("this benchmark needs PostgreSQL's server binaries")
    # Not in the temporary folder, which may be in memory, where fsync is free.
    with Postgres(binaries) as server, tempfile.TemporaryDirectory(dir=".") as folder:
        yield server, {"SQLite": lambda: str(Path(folder, f"{unique()}.db")), "PostgreSQL": server.url}


def timed(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began

import subprocess
import sys
import time
from pathlib import Path

import pytest

from delvelog.stores.contract import StoreContract
from delvelog.stores.urls import open_store
from tests.postgres import free_port, is_listening


class TestMemory(StoreContract):
    @pytest.fixture
    def connect(self):
        store = open_store("memory://")
        return lambda: store


class TestSQLite(StoreContract):
    @pytest.fixture
    def connect(self, tmp_path):
        return lambda: open_store(tmp_path / "campaign.db")


class TestPostgres(StoreContract):
    @pytest.fixture
    def connect(self, postgres_url):
        return lambda: open_store(postgres_url)


@pytest.mark.soak  # `test_round_trips` and `test_before_commit` go through it in every run
class TestPgBouncer(StoreContract):
    @pytest.fixture
    def connect(self, postgres, pgbouncer):
        url = postgres.url(port=pgbouncer)
        return lambda: open_store(url)


@pytest.mark.soak  # `test_modules` and `test_going_back` try this module in every run
class TestSQLAlchemy(StoreContract):
    @pytest.fixture
    def connect(self, tmp_path):
        settings = {"SQLALCHEMY_URL": f"sqlite:///{tmp_path / 'campaign.db'}"}
        return lambda: open_store("eventsourcing://eventsourcing_sqlalchemy", settings)


class TestUmaDB(StoreContract):
    @pytest.fixture
    def connect(self, tmp_path):
        port = free_port()
        command = [Path(sys.executable).with_name("umadb"), "--listen", f"127.0.0.1:{port}", "--db-path", "uma.db"]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
            while server.poll() is None and not is_listening(port):
                time.sleep(0.005)
            yield lambda: open_store(f"eventsourcing://eventsourcing_umadb?UMADB_URI=http://127.0.0.1:{port}")
            server.kill()

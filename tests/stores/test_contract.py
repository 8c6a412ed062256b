import pytest

from delvelog.stores.contract import StoreContract
from delvelog.stores.opening import open_store


class TestMemory(StoreContract):
    @pytest.fixture
    def connect(self):
        store = open_store("memory://")
        return lambda: store


class TestSQLite(StoreContract):
    @pytest.fixture
    def connect(self, tmp_path):
        return lambda: open_store(tmp_path / "campaign.db")

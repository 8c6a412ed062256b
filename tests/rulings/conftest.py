import pytest

import delvelog
from tests.scenes import corridor, hall, hero


@pytest.fixture
def engine(tmp_path):
    with delvelog.open(tmp_path / "game.db") as opened:
        yield opened


@pytest.fixture
def session(engine):
    adventure = hall(corridor(doors={1: {}}))
    return engine.start("session-1", adventure, [hero(), hero("thief")], seed=1, campaign_id="campaign-1")

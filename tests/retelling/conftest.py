import pytest

import delvelog
from tests.retelling.games import Clock


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def engine(clock):
    with delvelog.open("memory://", clock=clock) as engine:
        yield engine

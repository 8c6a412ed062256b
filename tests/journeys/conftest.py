import pytest

import delvelog
from tests.journeys.coast import start
from tests.prompt.conftest import prompt  # noqa: F401 (a fixture)


@pytest.fixture
def engine():
    with delvelog.open("memory://") as engine:
        yield engine


@pytest.fixture
def session(engine):
    return start(engine)

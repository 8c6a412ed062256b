from contextlib import closing

import pytest

from tests.stores.relay import Relay


@pytest.fixture
def relay(postgres):
    with closing(Relay(postgres.port)) as relay:
        yield relay

import pytest

import delvelog
from delvelog.replay import rebuild, verify
from tests.campaigns.games import module
from tests.scenes import hero


@pytest.fixture
def engine():
    """Whatever a test plays must rebuild and verify."""
    with delvelog.open("memory://") as engine:
        yield engine
        for session in map(engine.session, engine.sessions()):
            assert rebuild(session).view() == session.view()
            assert verify(session).differences == ()


@pytest.fixture
def session(engine):
    return engine.start("friday", module("A"), [hero(), hero(name="Second")], seed=1)

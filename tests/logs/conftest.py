import pytest

import delvelog
from tests.logs.games import play_short_game


@pytest.fixture
def engine():
    with delvelog.open("memory://") as engine:
        yield engine


@pytest.fixture
def session(engine):
    return play_short_game(engine)


@pytest.fixture
def log(session, tmp_path):
    session.export(tmp_path / "game.jsonl")
    return tmp_path / "game.jsonl"

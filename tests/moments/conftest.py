import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import checkpoints, notebooks, timeline
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from delvelog.sessions import writer


@pytest.fixture
def short_stretches(monkeypatch):
    """So that a short game has many checkpoints, and its batches and undos straddle them."""
    for module in (checkpoints, timeline):
        monkeypatch.setattr(module, "SPACING", 7)
    for module in (notebooks, writer):
        monkeypatch.setattr(module, "STRETCH", 11)


@pytest.fixture(scope="session")
def log(tmp_path_factory):
    """A game with undos, a redo, and a fact amid what was undone."""
    path = tmp_path_factory.mktemp("moments") / "game.jsonl"
    with delvelog.open("memory://") as engine:
        game = engine.start("game", demo_adventure(), roll_party(1), seed=1)
        for part in range(5):
            autoplay(game, 30, seed=part)
            before = game.seq
            autoplay(game, 6, seed=part)
            game.execute(cmd.RecordFact("chat", {"text": "Back a bit"}, "table"))
            played = game.seq
            assert game.execute(cmd.Undo(before)).accepted
            if part == 2:
                assert game.execute(cmd.Undo(played)).accepted
        game.export(path)
    return path

import pytest

import delvelog
from delvelog.cli.prompt.sitting import Sitting
from delvelog.replay.bot import demo_adventure, roll_party


@pytest.fixture
def session():
    """Its members are Edric, Sunniva, Cuthbert (a cleric), Ivo (an elf), Dagny (a thief) and Perrin (a magic-user)."""
    with delvelog.open("memory://") as engine:
        yield engine.start("friday", demo_adventure(), roll_party(1), seed=1)


@pytest.fixture
def prompt(capsys):
    """Opens a prompt. What it returns takes lines, and gives back what was printed."""

    def prompt(game, *member_ids):
        sitting = Sitting(game, member_ids)

        def type_in(*lines):
            for line in lines:
                assert sitting.take(line)
            return capsys.readouterr().out

        return type_in

    return prompt


@pytest.fixture
def play(prompt, session):
    return prompt(session)

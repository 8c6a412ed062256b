import re
from pathlib import Path

import pytest

from delvelog.projections.narration import Narrator
from delvelog.projections.seat import visible
from delvelog.replay import rebuild

GOLDENS = sorted((Path(__file__).parents[1] / "goldens").glob("rules-*/game-*.jsonl"))
AN_ID = re.compile(r"[a-z]-\d{4}|[a-z]_[a-z]|[a-z]:\w")
# These give a user's own text, or a name that a user chose.
AS_WRITTEN = ("session.note", "session.trigger", "session.ruling", "session.secret_ruling", "session.flag")


@pytest.mark.parametrize("for_players", [False, True])
def test_no_line_of_a_golden_holds_an_id(for_players):
    codes = set()
    for path in GOLDENS:
        narrator = Narrator(for_players)
        for entry in rebuild(path).log():
            narrator.read(entry)
            for event in visible(entry.events) if for_players else entry.events:
                codes.add(event.code)
                assert event.code.startswith(AS_WRITTEN) or not AN_ID.search(narrator(event)), narrator(event)
    assert len(codes) > 80

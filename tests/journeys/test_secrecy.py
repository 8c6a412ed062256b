"""A lost party's seats learn nothing of where it really is."""

import re
from collections import defaultdict

import msgspec
import pytest

import delvelog
from delvelog.cli.prompt.sitting import Sitting
from delvelog.cli.verbs import app
from delvelog.domain import commands as cmd
from delvelog.report import report
from tests.journeys.coast import play, start
from tests.mcp_server.clients import in_process

IN_THE_DESERT = {"command_type": "place_party", "location": {"kind": "wilderness"}, "hex": "0406"}


def astray(engine, seed):
    """From the middle of the desert, where all hexes look alike."""
    session = start(engine, seed=seed)
    play(session, IN_THE_DESERT, cmd.Travel("south"), cmd.Travel("northeast"))
    return session


def readings(engine, session, folder, capsys):
    seat, file = session.player(), str(folder / "game.jsonl")
    session.export(file, replace=True)
    found = {
        "lines": [seat.describe(each) for each in seat.log()],
        "log": list(seat.log()),
        "views": [seat.view(at) for at in range(session.seq + 1)],
        "patches": [seat.patch(at) for at in range(session.seq + 1)],
        "options": seat.options(),
        "page": report(session, player=True),
    }
    for verb in ("show", "show map", "show treasure", "show --json", "log", "recap"):
        first, *rest = verb.split()
        app([first, file, *rest, "--as", "player"], standalone_mode=False)
        found[verb] = capsys.readouterr().out
    with in_process(engine, session="s", seat=True) as model:
        for brief in (True, False):
            model.view(brief=brief), model.log(brief=brief), model.legal_commands(brief=brief)
        model.view(part="journey")
        found["mcp"] = model.heard
    sitting = Sitting(seat)
    for line in ("look", "map", "options", "log"):
        sitting.take(line)
    found["prompt"] = capsys.readouterr().out
    texts = {name: msgspec.json.encode(each).decode() for name, each in found.items()}
    return {name: re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|\+00:00)?", "", text) for name, text in texts.items()}


@pytest.fixture(scope="module")
def twins():
    """The seeds of two games in which the players' dice fall alike, but only the first party strays."""
    seeds = defaultdict(dict)
    for seed in range(200):
        with delvelog.open("memory://") as engine:
            session = astray(engine, seed)
            journey = session.view().journey
            alike = seeds[msgspec.json.encode([each.events for each in session.player().log()])]
            alike[journey.hex != journey.believed_hex] = seed
        if len(alike) == 2:
            return alike[True], alike[False]
    pytest.fail("every lost party is told something that no other is")


def test_every_reading_of_a_lost_party_is_that_of_one_that_kept_its_course(twins, tmp_path, capsys):
    seen, truths = [], []
    for seed in twins:
        with delvelog.open("memory://") as engine:
            session = astray(engine, seed)
            truths.append(session.view().journey.hex)
            seen.append(readings(engine, session, tmp_path, capsys))

    assert truths[0] != truths[1] == "0507"
    assert [name for name in seen[0] if seen[0][name] != seen[1][name]] == []
    assert [name for name in ("lines", "show", "patches", "page", "mcp", "prompt") if "0507" not in seen[0][name]] == []


def test_the_referee_is_told(twins, engine, tmp_path, capsys):
    session = astray(engine, twins[0])
    session.export(file := str(tmp_path / "game.jsonl"))
    app(["show", file], standalone_mode=False)

    assert f"is really at {session.view().journey.hex}" in capsys.readouterr().out

"""An extension's session through each interface, and its log where the extension is absent."""

import asyncio
import json
import os
import pickle
import shutil
import subprocess
from functools import partial
from pathlib import Path
from random import SystemRandom

import jsonschema
import msgspec
import pytest

import delvelog
from delvelog import aio
from delvelog.cli.prompt.sitting import Sitting
from delvelog.domain import commands as cmd
from delvelog.extend import Extension
from delvelog.projections.text.recap import recap
from delvelog.replay import diff, rebuild, verify
from delvelog.replay.goldens import check_golden
from delvelog.replay.history import reading_of
from delvelog.replay.scrubber import scrub
from delvelog.report import report
from delvelog.schemas import schema
from delvelog.testing import fuzz
from tests.extending.house import Carouse, Caroused, Curse, house
from tests.logs.games import entries_in, forge
from tests.mcp_server.clients import DELVELOG, in_process
from tests.retelling.test_rows import table
from tests.scenes import ENTER, A, B, hall, hero

PARTY = [hero(name="Hild", gp=500), hero(name="Bo")]
HOUSE = {"extensions": ["house"]}


@pytest.fixture
def store(tmp_path):
    return tmp_path / "games.db"


@pytest.fixture
def engine(store):
    with delvelog.open(store, extensions=[house], record_refusals=True) as engine:
        yield engine


@pytest.fixture(params=[False, True], ids=["plain", "erasable"])
def session(engine, request):
    session = engine.start("friday", hall(), PARTY, ruleset=HOUSE, seed=1, erasable=request.param)
    assert session.player("ann", [A]).execute(Carouse(A)).accepted
    assert session.execute(Curse(B, ("hubris",))).accepted
    return session


@pytest.fixture
def log(session, tmp_path):
    session.export(path := tmp_path / "friday.jsonl")
    return path


def test_a_seat_sends_and_is_offered_it_like_any_other(engine, session):
    ann, bo = session.player("ann", [A]), session.player("bo", [B])
    assert [each.label for each in ann.options(command_type="house.carouse")] == ["Hild: carouse"]
    assert not bo.options(command_type="house.carouse")
    assert [each.execute(command).accepted for each, command in ((bo, Carouse(A)), (ann, Curse(A)))] == [False] * 2
    receipt = ann.execute({"command_type": "house.carouse", "character_id": A}, request_id="r")
    assert isinstance(receipt.events[-1], Caroused) and ann.execute(Carouse(A), request_id="r") == receipt
    assert list(session.log())[-1].command == list(engine.feed())[-1].entry.command == Carouse(A)
    assert [each.command for each in session.refusals()] == [Carouse(A), Curse(A)]
    assert ann.query("house.carouse", {"character_id": A}).verdict == "legal"
    session.execute(cmd.Undo(0))
    assert session.view().party[0].inventory.purse.gp == 500 and session.execute(Carouse(A)).accepted
    assert verify(session).ok


def test_its_log_reads_in_english_without_it_and_keeps_its_secrets(session, log):
    game = rebuild(log)
    assert game.view() == session.view() and game.project("treasure") == session.project("treasure")
    _, caroused, cursed = game.log()
    assert game.describe(caroused.events[-1]) == f"Hild drinks {caroused.events[-1].gp} gp away."
    assert (cursed.command.command_type, game.describe(cursed.events[-1])) == ("house.curse", "Bo is doomed: hubris.")
    assert msgspec.json.encode(list(game.log())) == msgspec.json.encode(list(session.log()))
    assert msgspec.json.encode(list(game.player().log())) == msgspec.json.encode(list(session.player().log()))
    assert b"hubris" not in msgspec.json.encode(list(game.player().log()))
    assert pickle.loads(pickle.dumps(cursed)) == cursed


def test_verify_needs_the_version_that_a_log_was_played_under(log):
    assert verify(log, extensions=[house]).ok and check_golden(log, extensions=[house]) is None
    for given in ([], [Extension("house", version=2)]):
        verdict = verify(log, extensions=given)
        assert (verdict.status, verdict.ok) == ("other_rules", False)
        assert [(each.first_seq, each.last_seq, each.extension, each.version) for each in verdict.other_rules] == [
            (0, 2, "house", 1)
        ]


def test_an_engine_without_it_reads_forks_and_erases_but_does_not_play(store, session, log, tmp_path):
    with delvelog.open(store, extensions=[Extension("other")]) as bare:
        same = bare.session("friday")
        assert same.view() == session.view() and len(list(bare.feed())) == 3
        for command in (ENTER, {"command_type": "house.carouse", "character_id": A}):
            with pytest.raises(delvelog.DelvelogError, match="extension 'house'"):
                same.execute(command)
        with pytest.raises(delvelog.ExtensionError, match="'house'"):
            bare.start("new", hall(), PARTY, ruleset=HOUSE)
        assert bare.fork("friday", "copy").view().party == bare.import_log(log, "again").session.view().party
        bare.erase(actor="ann")
        assert same.execute(cmd.SetRuleset({"extensions": []})).accepted and same.execute(ENTER).accepted
    assert verify(session).ok
    scrub(log, copy := tmp_path / "copy.jsonl", {"hubris": "pride", "house": "home"})
    assert verify(copy, extensions=[house]).ok and b"hubris" not in copy.read_bytes()


def test_only_a_session_that_lists_it_has_its_rules_and_its_format(engine, tmp_path):
    plain = engine.start("plain", hall(), PARTY)
    assert plain.execute(Carouse(A)).rejections[0].code == "session.command.extension_off"
    assert not plain.options(command_type="house.carouse")
    plain.execute(cmd.SetRuleset(HOUSE)), plain.execute(Carouse(A))
    assert [(each.format, each.extensions) for each in plain.log()] == [(1, None), *[(3, {"house": 1})] * 2]
    plain.export(log := tmp_path / "plain.jsonl")
    assert verify(log).status == "other_rules"


def test_a_forged_line_is_text_and_verify_finds_it(engine, tmp_path):
    session = engine.start("friday", hall(), PARTY, ruleset=HOUSE)
    session.execute(Carouse(A)), session.export(log := tmp_path / "friday.jsonl")
    entries = entries_in(log)
    entries[1]["forms"]["house.caroused"]["line"] = "{gp.__class__} {character_id:,} {gp:>999999999} {0}"
    forge(log, entries)
    game = rebuild(log)
    assert game.describe(list(game.log())[1].events[-1]) == "{gp.__class__} Hild {gp:>999999999} {0}"
    assert verify(log, extensions=[house]).status == "altered"


@pytest.mark.parametrize("session", [False], indirect=True)
def test_the_prompt_mcp_schemas_and_aio_know_it(engine, store, session, capsys):
    Sitting(session.player("ann", [A]), [A]).take("carouse")
    Sitting(session).take("Bo carouse")
    told = capsys.readouterr().out
    assert "Hild drinks" in told and "It takes 60 gp." in told
    with in_process(engine, session="friday", seat=True) as model:
        [example] = model.legal_commands()["accepted"]["house.carouse"]["examples"]
        assert "character_id" in json.dumps(model.command_schema(type="house.carouse"))
        assert "Hild drinks" in model.execute(command=example, brief=True)["says"][-1]
        assert "house.curse" not in model.error("command_schema", type="fly")
    validator = jsonschema.Draft202012Validator(schema("entry", [house]))
    validator.validate(json.loads(msgspec.json.encode(list(session.log(0))[-1])))

    async def play():
        async with aio.open(store, extensions=[house]) as awaited:
            return await (await awaited.session("friday")).execute(Carouse(A))

    assert asyncio.run(play()).accepted


def test_the_command_line_imports_it_from_the_folder_that_it_runs_in(tmp_path):
    shutil.copy(Path(__file__).with_name("house.py"), tmp_path / "mine.py")

    def run(*arguments, typed=""):
        environment = {name: each for name, each in os.environ.items() if not name.startswith("DELVELOG_")}
        done = subprocess.run(
            [DELVELOG, *arguments], cwd=tmp_path, input=typed, text=True, capture_output=True, env=environment
        )
        return done.stdout + done.stderr

    given = ("--extension", "mine:house")
    run("new", "friday", "--adventure", "demo", "--seed", "1", *given)
    assert "Ivo drinks" in run("play", "friday", *given, typed="grant Ivo 60 gp\nIvo carouse\n")
    assert "friday: verified" in run("verify", "friday", *given)
    assert "the extension 'house', version 1" in run("verify", "friday")


def test_the_recap_and_the_viewer_tell_its_events_without_it(log):
    game = rebuild(log)
    for player in (False, True):
        story = "\n".join(recap(partial(reading_of(game).walk, for_players=player)))
        for page in (story, report(game, player=player)):
            assert "Hild drinks" in page and ("hubris" in page) != player


def test_the_fuzzer_sends_its_commands_and_finds_its_faults():
    found = fuzz(hall(), party=PARTY, extensions=[house], seed=1, games=1, jobs=1)
    assert found.ok and "house.carouse" in found.commands.reached
    unlucky = Extension("unlucky")
    unlucky.hook("xp")(lambda play, about, amount: amount + SystemRandom().randrange(10**6))
    assert not fuzz(hall(), party=PARTY, extensions=[unlucky], seed=1, games=1, jobs=1).ok


def test_scrub_diff_and_the_rows_of_dice_use_the_extensions_that_they_are_given(tmp_path):
    heavy = Extension("heavy")
    heavy.hook("load")(lambda game, about, load: load + 1)
    with delvelog.open("memory://", extensions=[house, heavy]) as engine:
        session = engine.start("friday", hall(), PARTY, seed=1, ruleset={"extensions": ["house", "heavy"]})
        assert session.execute(Carouse(A)).accepted
        session.export(log := tmp_path / "friday.jsonl")
        assert scrub(session, tmp_path / "one.jsonl", {"Hild": "Ann"}).verdict.ok
        assert scrub(log, tmp_path / "two.jsonl", {"Hild": "Ann"}, extensions=[house, heavy]).verdict.ok
        assert [row["sides"] for row in table("rolls", session) if row["purpose"] == "carousing"] == [6]
        session.execute(cmd.RollDice("1d6"))
        assert diff(session, log).state == ()


def test_a_reaction_whose_body_would_never_run_is_refused():
    def yields(play, event):
        yield

    async def waits(play, event):
        pass

    for function in (yields, waits):
        with pytest.raises(delvelog.InputError, match="plain function"):
            Extension("slip").after("combat.death.died")(function)

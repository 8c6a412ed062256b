"""However an input is damaged, reading it raises nothing but a `DelvelogError`."""

import json
from contextlib import closing, suppress
from random import Random

import msgspec
import pytest

import delvelog
from delvelog import DelvelogError
from delvelog.domain import commands as cmd
from delvelog.domain.rulings import export_manifest
from delvelog.projections.text.narration import Narrator
from delvelog.replay import rebuild, verify
from delvelog.replay.fuzz.generators import Temper, random_adventure, random_party
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.trial import Trial
from delvelog.replay.history import PLAYERS_PROJECTIONS
from delvelog.replay.notebooks import PROJECTIONS
from delvelog.report import report
from delvelog.testing import check_golden
from delvelog.testing.rig import MemoryRig
from tests.fuzzing.damage import FieldDamage, damage_bytes
from tests.logs.games import entries_in, forge
from tests.rulings.policies import manifest, policy
from tests.saves import made
from tests.scenes import hall, hero

ROUNDS = pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 40), marks=pytest.mark.soak)], ids=str)
TRIES = 30


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def play_on(session, random):
    """Input that was taken must also play."""
    temper = Temper(random)
    for _ in range(30):
        session.execute(session._read(None, temper.command))
    session.view(), session.player().view()


def read_everything(history):
    for reader, names in ((history, PROJECTIONS), (history.player(), PLAYERS_PROJECTIONS)):
        with suppress(DelvelogError):
            msgspec.json.encode(reader.view())
        for name in names:
            with suppress(DelvelogError):
                msgspec.json.encode(reader.project(name))
    with suppress(DelvelogError):
        history.why("xp"), history.why("coins"), history.why("hp")
    narrator = Narrator()
    [narrator(event) for entry in history.log() for event in entry.events]


def read_log(path, random):
    for read in (verify, check_golden, report, lambda path: read_everything(rebuild(path, salvage=True))):
        with suppress(DelvelogError):
            read(path)
    with delvelog.open("memory://") as engine, suppress(DelvelogError):
        engine.import_log(path, "copy").session.view()


def read_adventure(path, random):
    with delvelog.open("memory://") as engine:
        try:
            session = engine.start("game", path, [hero(hp=50)], seed=1)
        except DelvelogError:
            return
        play_on(session, random)


def read_party(path, random):
    with delvelog.open("memory://") as engine:
        try:
            session = engine.start("game", hall(), path, seed=1)
        except DelvelogError:
            return
        play_on(session, random)


def read_save(path, random):
    with delvelog.open("memory://") as engine:
        try:
            session = engine.import_save(path, "game", seed=1).session
        except DelvelogError:
            return
        play_on(session, random)
        assert verify(session).ok


def read_manifest(path, random):
    with delvelog.open("memory://") as engine, suppress(DelvelogError):
        session = engine.start("game", hall(), [hero()], seed=1)
        session.record_manifest(path.read_bytes())
        session.execute(cmd.RollDice("2d6"))
        export_manifest(path.read_bytes())


def damaged_copies(document, path, random, write=None):
    """Writes each to `path`, and yields where it is damaged."""
    write = write or (lambda path, document: path.write_text(json.dumps(document)))
    write(path, document)
    sound, damage_field = path.read_bytes(), FieldDamage(document)
    for _ in range(TRIES):
        damaged, place = damage_field(random)
        write(path, damaged)
        yield place
    for _ in range(TRIES // 3):
        path.write_bytes(damage_bytes(random, sound))
        yield "bytes"


def forge_entries(path, entries):
    forge(path, [entry for entry in entries if isinstance(entry, dict)])


def a_log(seed, path):
    plan = Plan(seed)
    with closing(Trial(MemoryRig(plan.setup(0)), stride=1_000)) as trial:
        for command, _ in zip(plan.commands(0, trial), range(80), strict=False):
            trial.send(command)
        trial.session.export(path, replace=True)
    return entries_in(path)


def a_save(seed, path):
    effects = {"effects": [made.effect("light", ends=400)]}
    return made.save(**made.battle(made.monster(1), made.monster(2)), ledger=effects) if seed % 2 else made.save()


def a_manifest(seed, path):
    return manifest(policy("p", "roll_dice", {"/expression": "2d6"}, "session", "game"), policy("q", enabled=False))


KINDS = {
    "log": (a_log, read_log, forge_entries),
    "adventure": (lambda seed, path: as_json(random_adventure(Random(seed), 3)), read_adventure, None),
    "party": (lambda seed, path: {"characters": as_json(random_party(Random(seed)))}, read_party, None),
    "save": (a_save, read_save, None),
    "manifest": (a_manifest, read_manifest, None),
}


def withstands(read, copies, path, random):
    for place in copies:
        try:
            read(path, random)
        except Exception as error:
            error.add_note(f"damaged at {place}")
            raise


@ROUNDS
@pytest.mark.parametrize("kind", KINDS)
def test_damaged_input_is_refused_or_works(kind, seeds, tmp_path):
    make, read, write = KINDS[kind]
    for seed in seeds:
        path, random = tmp_path / "input.jsonl", Random(seed)
        withstands(read, damaged_copies(make(seed, path), path, random, write), path, random)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("folder", "read"), [("adventures", read_adventure), ("parties", read_party), ("saves", read_save)]
)
def test_damaged_documents_of_other_tools_are_refused_or_work(folder, read, corpus, tmp_path):
    for seed, source in enumerate(sorted((corpus / folder).iterdir()) * 3):
        path, random = tmp_path / "input.json", Random(seed)
        withstands(read, damaged_copies(json.loads(source.read_bytes()), path, random), path, random)

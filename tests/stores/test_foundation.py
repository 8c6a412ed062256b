"""A store stays eventsourcing's: we use its public interfaces alone, and its own recorders read our tables."""

import ast
import re
from contextlib import closing
from pathlib import Path
from uuid import UUID

import eventsourcing
from eventsourcing.persistence import InfrastructureFactory
from eventsourcing.utils import Environment

import delvelog
from delvelog.replay import verify
from delvelog.stores.layout import ENTRY, stream_id
from delvelog.stores.positions import row_of
from tests.postgres import PASSWORD
from tests.sessions.games import ROLL, ring, start

STORES = Path(__file__).parents[2] / "stores"


def test_no_private_name_of_the_library_is_used():
    library = "".join(source.read_text("utf-8") for source in Path(eventsourcing.__file__).parent.glob("*.py"))
    private = set(re.findall(r"(?:def |class |self\.)(_[a-zA-Z]\w*)", library))
    users = [source for source in STORES.rglob("*.py") if "from eventsourcing" in source.read_text("utf-8")]
    assert len(users) == 3 and "_stored_events" in private
    for source in users:
        tree = ast.parse(source.read_text("utf-8"))
        imports = [each for each in ast.walk(tree) if isinstance(each, ast.ImportFrom)]
        theirs = {name.name for each in imports if each.module.startswith("eventsourcing") for name in each.names}
        used = set(theirs)
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self":
                used.add(node.attr)
            if isinstance(node, ast.ClassDef) and theirs & set(map(ast.unparse, node.bases)):
                used.update(re.findall(r"\w+", ast.unparse(node)))
        assert used & private == set(), source


def test_the_librarys_own_recorder_reads_a_store_and_plays_on(durable_store, request, tmp_path):
    if durable_store.startswith("postgres"):
        module, port = "eventsourcing.postgres", request.getfixturevalue("postgres").port
        given = {"DBNAME": "postgres", "HOST": "127.0.0.1", "PORT": port, "USER": "dm", "PASSWORD": PASSWORD}
        settings = {f"POSTGRES_{key}": str(value) for key, value in given.items()}
        settings["POSTGRES_SCHEMA"] = durable_store.rpartition("=")[2]
    else:
        module, settings = "eventsourcing.sqlite", {"SQLITE_DBNAME": durable_store}

    with delvelog.open(durable_store) as engine:
        session = start(engine)
        start(engine, "deleted").execute(ROLL, request_id="m-1")
        session.execute(ring(), request_id="m-1")
        engine.delete("deleted")
        session.export(tmp_path / "friday.jsonl")
        lines = (tmp_path / "friday.jsonl").read_bytes().splitlines()[:-1]

        environment = Environment("delvelog", settings | {"PERSISTENCE_MODULE": module, "CREATE_TABLE": "n"})
        with closing(InfrastructureFactory.construct(environment)) as factory:
            recorder = factory.application_recorder()
            assert [event.state for event in recorder.select_events(UUID(stream_id(ENTRY, "friday")))] == lines
            positions = [each.id for each in recorder.select_notifications(1, 1000) if each.topic.startswith(ENTRY)]
            assert positions == [row_of(item.position) for item in engine.feed()]

        with delvelog.open(f"eventsourcing://{module}", settings=settings) as through_the_recorder:
            assert through_the_recorder.session("friday").execute(ROLL).seq == len(lines)
        assert session.execute(ROLL).seq == len(lines) + 1 and verify(session).ok

"""A short erasable game in which Ann leaves every kind of personal value."""

import re
import subprocess
from datetime import datetime
from pathlib import Path

import delvelog
from delvelog.stores.layout import ENTRY, REQUEST, stream_id
from tests.scenes import hero
from tests.sessions.games import ADVENTURE, award, ring

ANN, BO, ERASED = "ann@example.org", "bo@example.org", "[erased]"
ANNS = [ANN, "Ann moves to Leeds", "Ann is often late", "call me on 555-0100", "ann-request", "ann-trace"]
ANNS_SEQS = (0, 1, 2, 3, 4, 5, 7)


def start(engine, name="friday", erasable=True, actor=None):
    return engine.start(name, ADVENTURE, [hero()], seed=7, erasable=erasable, actor=actor)


def play(engine, name="friday", erasable=True):
    session = start(engine, name, erasable, ANN)
    commands = [
        {"command_type": "add_journal_entry", "text": "Ann moves to Leeds"},
        {"command_type": "record_note", "text": "Ann is often late"},
        {"command_type": "record_fact", "kind": "chat.said", "data": {"text": "call me on 555-0100"}},
        {"command_type": "roll_dice", "expression": "2d6"},
        award(5),
    ]
    for number, command in enumerate(commands):
        sent = session.execute(command, actor=ANN, request_id=f"ann-request-{number}", metadata={"id": "ann-trace"})
        assert sent.accepted
    assert session.execute({"command_type": "add_journal_entry", "text": "Bo's line"}, actor=BO).accepted
    assert session.execute(ring(), actor=ANN).last_seq == 9
    assert not session.player(ANN).execute(commands[1], request_id="ann-request-9").accepted
    assert not session.player(BO).execute(ring()).accepted
    return session


def request_trace(request_id):
    return stream_id(REQUEST, f"{stream_id(ENTRY, 'friday')}referee:{len(ANN)}:{ANN}:{request_id}").encode()


def copied_during(engine, store, interruption):
    """A fork of `friday` by another worker, with an interruption after it has read its parent."""
    pending = [interruption]

    def clock():
        while pending:
            pending.pop()()
        return datetime(2000, 1, 1)

    with delvelog.open(store, clock=clock) as worker:
        worker.fork("friday", "copy", actor="cy")
    return engine.session("copy")


def dumped(store, request):
    """All the bytes of a SQLite store's files, or a PostgreSQL dump with its binary columns decoded."""
    if not store.startswith("postgresql"):
        return b"".join(file.read_bytes() for file in Path(store).parent.glob(Path(store).name + "*"))
    url, _, schema = store.partition("?schema=")
    dump = subprocess.check_output([request.getfixturevalue("postgres").binaries / "pg_dump", "-n", schema, url])
    columns = [bytes.fromhex(found.decode()) for found in re.findall(rb"\\\\x([0-9a-f]*)", dump)]
    return b"".join([dump, dump.replace(b"-", b""), *columns])  # stream ids are dumped with dashes

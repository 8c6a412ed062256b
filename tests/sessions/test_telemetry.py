"""What an operator sees. Every text that a user gave here holds the word SECRET."""

import asyncio
import logging
import subprocess
import sys
from contextlib import closing

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import delvelog
from delvelog import aio
from delvelog.stores.stream import Stream
from tests.postgres import PASSWORD
from tests.scenes import hero
from tests.sessions.games import ADVENTURE, ROLL, start
from tests.stores.relay import Relay

NOTE = {"command_type": "record_note", "text": "SECRET"}
SENDER = {"actor": "SECRET", "request_id": "SECRET", "metadata": {"SECRET": "SECRET"}}
SEED = 987654321987


@pytest.fixture
def spans(monkeypatch):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)  # one that is set can never be taken away
    return exporter.get_finished_spans


def test_each_outcome_is_a_span_and_a_line_with_no_secret(postgres, spans, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG, "delvelog")
    append = Stream.append
    with closing(Relay(postgres.port)) as relay, delvelog.open(url := relay.url(postgres, None)) as engine:

        def after_a_rival(*arguments, **options):
            monkeypatch.setattr(Stream, "append", append)
            with delvelog.open(url) as rival:
                rival.session("SECRET").execute(ROLL)
            append(*arguments, **options)

        session = engine.start("SECRET", ADVENTURE, [hero(name="SECRET")], seed=SEED, labels={"SECRET": "SECRET"})
        relay.replies_to_drop = 1
        session.execute(NOTE, **SENDER)
        session.execute(NOTE, **SENDER)
        session.execute({"command_type": "enter_dungeon", "dungeon_id": "SECRET"})
        with pytest.raises(delvelog.InputError, match="SECRET"):
            session.execute(ROLL, **SENDER)
        monkeypatch.setattr(Stream, "append", after_a_rival)
        session.execute(NOTE)

    facts = [[span.attributes[f"delvelog.{key}"] for key in ("command", "outcome", "retries")] for span in spans()]
    assert facts == [
        ["record_note", "accepted", 0],
        ["record_note", "repeated", 0],
        ["enter_dungeon", "refused", 0],
        ["roll_dice", "error", 0],
        ["roll_dice", "accepted", 0],
        ["record_note", "accepted", 1],
    ]
    assert all(span.attributes["delvelog.store_ms"] > 0 for span in spans())
    assert [span.attributes["error.type"] for span in spans() if not span.status.is_ok] == ["InputError"]
    lines = [record.getMessage() for record in caplog.records if record.name == "delvelog.commands"]
    assert len(lines) == 6 and "command=record_note outcome=accepted seq=3 retries=1 store_ms=" in lines[-1]
    assert any(record.levelname == "WARNING" and "trying again" in record.getMessage() for record in caplog.records)
    told = caplog.text + "".join(span.to_json() for span in spans())
    assert [secret for secret in ("SECRET", str(SEED), PASSWORD) if secret in told] == []


def test_an_awaited_command_is_a_child_of_the_hosts_span(spans):
    async def serve():
        async with aio.open("memory://") as engine:
            session = await start(engine)
            with trace.get_tracer("host").start_as_current_span("request"):
                await session.execute(ROLL)

    asyncio.run(serve())
    ours, hosts = spans()
    assert (ours.name, ours.parent.span_id) == ("delvelog.execute", hosts.context.span_id)


def test_a_host_that_does_not_trace_never_imports_opentelemetry():
    code = """
import sys, delvelog
from delvelog.replay.bot import demo_adventure, roll_party
session = delvelog.open("memory://").start("friday", demo_adventure(), roll_party(1))
session.execute({"command_type": "roll_dice", "expression": "1d6"})
assert "opentelemetry" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stderr == b""

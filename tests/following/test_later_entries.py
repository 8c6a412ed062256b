"""An entry that a later release wrote stops only its own session's handles."""

import hashlib
import json

import pytest

import delvelog
from delvelog.application import originator_id
from delvelog.stores.erasure import personal
from delvelog.stores.layout import VALUES
from delvelog.stores.stream import SideRecord
from tests.following.listeners import Listener
from tests.read_models.models import Copy
from tests.sessions.games import ROLL, start


def append(engine, seq, beside=(), **fields):
    stream = engine._store.stream("friday")
    head = stream.hash_at(seq - 1)
    rest = json.dumps({"seq": seq, "at": "2030-01-01T00:00:00.000Z"} | fields, separators=(",", ":")).encode()[1:]
    stream.append(
        seq, [b'{"hash":"%b",%b' % (hashlib.sha256(head + rest).hexdigest().encode(), rest)], None, head, beside
    )


@pytest.mark.parametrize("stamp", [{}, {"format": 99, "novelty": 1}], ids=["this format", "a later format"])
def test_the_feed_gives_it_as_data_and_goes_on(durable_store, stamp):
    with delvelog.open(durable_store) as engine:
        friday, monday = start(engine), start(engine, "monday")
        feed, own, seat = (Listener(each.follow()) for each in (engine, friday, friday.player()))
        own.first(1), seat.first(1)
        commitments, values = personal.commit(1, {"actor": "ann", "verse": "SECRET"})
        sing = {
            "command": {"command_type": "sing", "verse": commitments["verse"]},
            "events": [{"code": "sung", "n": 2}],
        }
        append(
            engine,
            1,
            [SideRecord(VALUES, 1, values)],
            actor=commitments["actor"],
            committed=list(commitments),
            **sing,
            **stamp,
        )
        monday.execute(ROLL)

        *_, later, last = feed.first(4)
        assert feed.heard == list(engine.feed()) and last.session == "monday"
        entry = later.entry
        assert (entry.actor, entry.command.command_type, entry.command.verse) == ("ann", "sing", "SECRET")
        assert [(event.code, event.n) for event in entry.events] == [("sung", 2)]
        assert [type(each.ending()) for each in (own, seat)] == [delvelog.NewerLogError] * 2
        assert list(engine.application().events.get(originator_id("friday")))[1].entry.command.command_type == "sing"

        engine.update(model := Copy(durable_store))
        assert len(model.rows()) == 4
        undo = {"command": {"command_type": "undo", "why": "new"}, "events": [{"code": "session.undone", "to_seq": 0}]}
        append(engine, 2, **undo, **stamp)
        engine.update(model)
        assert [row[:2] for row in model.rows()] == [("friday", 0), ("monday", 0), ("monday", 1)]

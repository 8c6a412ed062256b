"""The record of how `stored/` was written. It is never run again.

It ran from the root of a checkout of commit 5f5012d, as `python -m tests.release_2.write`.
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import delvelog
from delvelog import audit, snapshots
from tests.goldens.pins import write_pins
from tests.postgres import Postgres, find_binaries
from tests.release_1 import write as first
from tests.release_1.write import AUD, CLOCK, PARTY, enter, hall, send

STORED = Path(__file__).parent / "stored"
SCHEMA = first.SCHEMA = "release_2"
PRIVATE, PUBLIC = audit.generate_key("games.example.org")


def campaign(engine):
    """It is erasable and labelled, and has an erasure, an undo, a second adventure and an amendment."""
    session = engine.start("campaign", hall(), PARTY, seed=4, erasable=True, labels={"guild": "7"}, actor="dm")
    for actor in ("ann", "bo"):
        line = {"command_type": "add_journal_entry", "text": f"A line by {actor}."}
        assert session.execute(line, actor=actor, request_id=f"{actor}-1", metadata={"trace": actor}).accepted
    session.erase(actor="ann")
    send(session, "grant_coins", character_id=AUD, coins={"gp": 1_000})
    send(session, "undo")
    assert session.begin(hall() | {"name": "The Second Hall"}, adventure_id="second", actor="dm").accepted
    assert session.amend(hall() | {"name": "The Great Hall"}, actor="dm").accepted
    enter(session)
    while session.seq < 40:  # so that the tree of hashes has a stored record
        send(session, "roll_dice", expression="2d6")
    return session


def play(store):
    """Release 1's games, and then what release 2 added. Returns what a host would have kept of them."""
    first.play(store)
    with delvelog.open(store, clock=CLOCK, record_refusals=True) as engine:
        engine.start("gone", hall(), PARTY, seed=5, labels={"guild": "7"})
        session = campaign(engine)
        return {
            "deleted": engine.delete("gone").head,
            "key": PUBLIC,
            "checkpoint": session.checkpoint(PRIVATE),
            "heads": {name: engine.session(name).head for name in engine.sessions()},
            "feed": [f"{item.position} {item.session} {item.entry.seq}" for item in engine.feed()],
        }


def main():
    if version("delvelog") != "2.0.0" or STORED.exists():
        sys.exit("Only release 2 writes these files, and only once.")
    STORED.mkdir()
    snapshots.CLOSEST = 8  # so that short sessions leave snapshots behind, as long ones do
    kept = {"sqlite": play(STORED / "store.sqlite")}
    with Postgres(find_binaries()) as server:
        url = server.url(SCHEMA)
        kept["postgres"] = play(url)
        (STORED / "store.sql").write_text(first.dump(server), "utf-8")
        with delvelog.open(url) as engine:  # an erasable session has salts of its own in each store
            engine.session("campaign").export(STORED / "campaign-postgres.jsonl")
    (STORED / "kept.json").write_text(json.dumps(kept, indent=0) + "\n")
    with delvelog.open(STORED / "store.sqlite") as engine:
        for name in engine.sessions():
            engine.session(name).export(STORED / f"{name}.jsonl")
    write_pins(STORED, rules=2)


if __name__ == "__main__":
    main()

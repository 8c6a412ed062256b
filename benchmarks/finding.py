"""`find` among many sessions and among few. `DELVELOG_SESSIONS` is the size of the larger store."""

import os
from functools import partial
from statistics import median

import delvelog
from benchmarks.stores import durable_stores, timed
from benchmarks.turns import in_turns
from delvelog.stores.backends.records import Write
from delvelog.stores.directory import Card
from delvelog.stores.layout import SESSION, Record, encode_name
from delvelog.stores.stream import Stream
from tests.scenes import hall, hero

SESSIONS = (1_000, int(os.environ.get("DELVELOG_SESSIONS", 100_000)))


def filled(store, size):
    """Whatever its size, it has ten sessions of each guild, spread among the rest.

    Starting each would take minutes. So the records that `start` writes go in as one write, with the same first entry.
    """
    engine = delvelog.open(store)
    lines = next(delvelog.open("memory://").start("game", hall(), [hero()])._stream.read(0))

    def records():
        for number in range(size):
            stream, guild = Stream(engine._store._records, str(number)), str(number % (size // 10))
            yield Record(stream.claim_id, 0, SESSION, encode_name(stream.name))
            yield from stream.page_records(0, lines, {})
            listing = engine._store.directory.listing(stream.name, Card(guild, {"guild": guild, "realm": "west"}))
            yield from (record._replace(version=number) for group in listing.values() for record in group)

    every = records()
    engine._store._records.write(Write([next(every)], bulk=lambda: every))
    return engine


def compare(stores):
    searches = {
        "a rare and a common label": lambda engine, size: engine.find({"realm": "west", "guild": "42"}),
        "a campaign": lambda engine, size: engine.find(campaign_id="42"),
        "a late page of all": lambda engine, size: engine.find(after=str(size - 200)),
    }
    for kind, store in stores.items():
        with filled(store(), SESSIONS[0]) as small, filled(store(), SESSIONS[1]) as large:
            for title, search in searches.items():
                jobs = [partial(search, *each) for each in zip((small, large), SESSIONS, strict=True)]
                assert len(jobs[0]()) == len(jobs[1]()) > 0
                few, many = map(median, in_turns(51, timed, jobs))
                print(f"{kind}: finding {title} among {SESSIONS[1]:,} costs {many / few:.2f} x", end=" ")
                print(f"that among {SESSIONS[0]:,}  ({1e3 * many:.2f} ms)")


def main():
    with durable_stores() as (_, stores):
        compare(stores)

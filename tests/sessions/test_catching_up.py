"""Projections, explanations and names read only what is new, also in a busy service."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import delvelog
from delvelog.replay import rebuild
from delvelog.stores.stream import Stream
from tests.sessions.games import BATCH, ROLL, ring, start

READINGS = {
    "projection": lambda session, receipt: session.project("party"),
    "a seat's": lambda session, receipt: session.player().project("treasure"),
    "explanation": lambda session, receipt: session.why("xp"),
    "names": lambda session, receipt: session.describe(receipt),
}


@pytest.fixture
def session():
    with delvelog.open("memory://") as engine:
        session = start(engine)
        session.execute(ring())
        yield session


@pytest.fixture
def whole_reads(monkeypatch):
    """A mark for each reading of a log from its start. Every read is slow, so that threads overlap."""
    read, marks = Stream.read, []

    def slowly(stream, start, stop=None):
        time.sleep(0.005)
        if start == 0 and stop != 1:
            marks.append(stop)
        return read(stream, start, stop)

    monkeypatch.setattr(Stream, "read", slowly)
    return marks


@pytest.mark.parametrize("reading", READINGS)
def test_threads_that_ask_at_once_read_the_log_once(session, whole_reads, reading):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: READINGS[reading](session, session.execute(ring())), range(12)))
    assert len(whole_reads) == (2 if reading == "explanation" else 1)  # its names, and then its reasons


def test_explaining_each_new_command_reads_on_although_others_came_after_it(session, whole_reads):
    explanations = []
    for _ in range(3):
        receipt = session.execute(ring())
        session.execute(ROLL)
        explanations.append(session.why("entry", receipt.seq))
    assert len(whole_reads) == 1
    assert explanations == [rebuild(session).why("entry", each.of) for each in explanations]


def test_a_look_back_keeps_the_reading_that_is_furthest_on(session, whole_reads):
    session.project("party"), session.project("party", at=1)
    so_far = len(whole_reads)
    session.project("party")
    assert len(whole_reads) == so_far <= 2


@pytest.mark.parametrize("name", ["party", "treasure", "journal"])
def test_reading_on_from_within_a_batch_gives_what_a_fresh_reading_does(session, name):
    session.execute(ring())
    session.execute({"command_type": "undo"})
    session.execute(ring())
    for at in [*range(3 * BATCH + 2), 2, None]:
        assert session.project(name, at) == rebuild(session).project(name, at)
        assert session.player().project(name, at) == rebuild(session).player().project(name, at)

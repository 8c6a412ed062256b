import asyncio
import inspect
import threading
from contextlib import aclosing, suppress
from functools import wraps

import pytest

import delvelog
from delvelog import aio
from delvelog.aio.threads import MOST_THREADS
from delvelog.replay import verify
from delvelog.stores.backends.records import Records
from delvelog.stores.backends.sqlite.access import FileAccess
from delvelog.stores.stream import Stream
from tests.scenes import ENTER
from tests.sessions.games import BATCH, ROLL, award, ring, start, xp


def in_a_loop(test):
    @wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(asyncio.wait_for(test(*arguments, **fixtures), 60))

    return run


async def listed(items):
    return [item async for item in items]


def public(handle):
    return {name for name in dir(handle) if not name.startswith("_")}


@in_a_loop
async def test_every_public_name_has_a_twin_with_the_same_parameters():
    async with aio.open("memory://") as engine:
        session = await start(engine)
        for twin in (engine, session, session.player()):
            assert public(twin) == public(twin.sync) | {"sync"}, "add a line to delvelog/aio/handles.py"
            for name, method in inspect.getmembers(type(twin.sync), inspect.isfunction):
                if name in public(twin):
                    ours = inspect.signature(getattr(type(twin), name))
                    assert ours.parameters == inspect.signature(method).parameters, name


@in_a_loop
async def test_the_twins_give_what_the_blocking_handles_give(durable_store, tmp_path):
    async with aio.open(durable_store, record_refusals=True) as engine:
        session = await start(engine)
        seat, blocking = session.player("ann"), session.sync
        receipt = await session.execute(ring(), request_id="m-1")
        assert receipt == blocking.execute(ring(), request_id="m-1")
        assert (await seat.execute(ENTER)).accepted and not (await seat.execute(ROLL)).accepted
        assert (await session.seq, await session.head) == (BATCH + 1, blocking.head)
        assert (await session.view(), await seat.view()) == (blocking.view(), blocking.player().view())
        assert await listed(seat.log()) == list(blocking.player().log())
        assert await listed(session.log(1, code="session.xp")) == list(blocking.log(1, code="session.xp"))
        assert [each.actor async for each in session.refusals()] == ["ann"]

        fork = await engine.fork(session, "fork", labels={"kind": "fork"})
        await fork.export(tmp_path / "fork.jsonl")
        copy = (await engine.import_log(source=fork, name="copy")).session
        assert await copy.head == await fork.head
        assert [each.name for each in await engine.find({"kind": "fork"})] == ["fork"]
        assert await listed(engine.feed()) == list(engine.sync.feed())
        await engine.delete("fork")
        with pytest.raises(delvelog.SessionNotFoundError):
            await fork.view()
    with pytest.raises(delvelog.StoreError, match="closed"):
        await session.view()


@in_a_loop
async def test_a_long_log_is_given_up_to_its_damage(tmp_path):
    engine = await aio.open("memory://")
    session = await start(engine)
    for _ in range(600):
        session.sync.execute(ROLL)
    session.sync._stream.append(601, [b"no entry"], None)
    seen = []
    with pytest.raises(delvelog.DamagedLogError):
        async for entry in session.log():
            seen.append(entry.seq)
    assert seen == list(range(601))
    await engine.close()


@in_a_loop
async def test_the_store_is_never_called_in_the_loops_thread(durable_store, monkeypatch):
    threads = set()
    for kind, name in [(Records, "call"), (FileAccess, "attempt")]:
        original = getattr(kind, name)

        def call(self, *arguments, call=original, **options):
            threads.add(threading.current_thread())
            return call(self, *arguments, **options)

        monkeypatch.setattr(kind, name, call)
    async with aio.open(durable_store) as engine:
        session = await start(engine)
        seat = session.player("ann")
        await seat.execute(ENTER)
        await asyncio.gather(session.seq, seat.fingerprint, listed(seat.log()), listed(engine.feed()))
        for handle in (engine, session, seat):
            async with aclosing(handle.follow()) as items:
                await anext(items)
    assert threads and threading.current_thread() not in threads


@in_a_loop
async def test_a_cancelled_command_is_stored_once_or_not_at_all(durable_store):
    async with aio.open(durable_store) as engine:
        session = await start(engine)
        for number in range(30):
            task = asyncio.create_task(session.execute(ring(), request_id=str(number)))
            await asyncio.sleep(number % 6 * 0.0002)
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
        await asyncio.gather(*(session.execute(ring(), request_id=str(number)) for number in range(30)))
        assert (xp(session.sync), await session.seq, verify(session.sync).ok) == (30, 30 * BATCH, True)


@in_a_loop
@pytest.mark.parametrize("timeouts", [0, MOST_THREADS])
async def test_a_session_that_is_stuck_holds_up_no_other(monkeypatch, timeouts):
    append, released = Stream.append, threading.Event()

    def stuck(stream, *arguments, **options):
        if stream.name == "friday":
            released.wait(30)
        append(stream, *arguments, **options)

    async with aio.open("memory://") as engine:
        friday, monday = await start(engine), await start(engine, "monday")
        monkeypatch.setattr(Stream, "append", stuck)
        for _ in range(timeouts):
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(friday.execute(ROLL), 0.01)
        waiting = [asyncio.create_task(friday.execute(award(1))) for _ in range(2 * MOST_THREADS)]
        await asyncio.sleep(0)
        assert (await asyncio.wait_for(monday.execute(ROLL), 20)).accepted
        assert not any(task.done() for task in waiting)
        released.set()
        await asyncio.gather(*waiting)
        assert xp(friday.sync) == 2 * MOST_THREADS


@in_a_loop
async def test_many_followers_need_no_threads_and_end_with_their_engine(durable_store):
    heard = asyncio.Queue()

    async def listen(items):
        async for item in items:
            heard.put_nowait(item.seq)

    with delvelog.open(durable_store) as other:
        start(other)
        async with aio.open(durable_store) as engine:
            session, threads = await engine.session("friday"), threading.active_count()
            tasks = [asyncio.create_task(listen(each.follow(after=0))) for each in [session, session.player()] * 100]
            for seq in (1, 2):
                other.session("friday").execute(award(1))
                assert [await heard.get() for _ in tasks] == [seq] * 200
            assert threading.active_count() <= threads + 2
            tasks.pop().cancel()
        await asyncio.gather(*tasks)

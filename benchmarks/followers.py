"""How soon many followers on one engine hear another process's commit, and what they cost while nothing happens."""

import asyncio
import os
import sys
import time
from statistics import median
from threading import Thread

from benchmarks.stores import durable_stores
from benchmarks.worker import workers
from delvelog import aio

FOLLOWERS = int(os.environ.get("DELVELOG_FOLLOWERS", 1_000))
COMMITS = 10
IDLE_SECONDS = 3


async def hear(items, times):
    async for _ in items:
        times.append(time.time())


def hear_in_a_thread(items, times):
    for _ in items:
        times.append(time.time())


async def follow(kind, store, writer, in_threads):
    async def commit():
        """When it was made. The pause is no multiple of the poller's."""
        count = len(heard[0]) + 1
        made = await asyncio.to_thread(writer.ask, "commit_at", time.time() + 0.307)
        async with asyncio.timeout(60):
            while any(len(times) < count for times in heard):
                await asyncio.sleep(0.2)
        return made

    writer.ask("open", store, "game")
    heard = [[] for _ in range(FOLLOWERS)]
    async with asyncio.TaskGroup() as tasks, aio.open(store) as engine:
        session = await engine.session("game")
        last = await session.seq
        for number, times in enumerate(heard):
            seat = session.player(str(number))
            if in_threads:
                Thread(target=hear_in_a_thread, args=[seat.sync.follow(last), times]).start()
            else:
                tasks.create_task(hear(seat.follow(last), times))
        for _ in range(2):  # until every follower has caught up
            await commit()
        began = time.process_time()
        await asyncio.sleep(IDLE_SECONDS)
        idle = (time.process_time() - began) / IDLE_SECONDS
        commits = [await commit() for _ in range(COMMITS)]
    delay = median(at - made for times in heard for at, made in zip(times[2:], commits, strict=True))
    who = f"{FOLLOWERS:,} seats in {'threads' if in_threads else 'asyncio'}"
    print(f"{kind}: {who} hear a commit after {1e3 * delay:.0f} ms, and idle at {idle:.1%} of a core")


def main():
    with durable_stores() as (_, stores), workers(sys.executable, 1) as [writer]:
        for kind, store in stores.items():
            for in_threads in (False, True):
                asyncio.run(follow(kind, store(), writer, in_threads))

"""Writers that contend for one session take turns."""

import logging
import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from threading import Thread

import delvelog
from delvelog.sessions.locks import FairLock
from tests.sessions.games import ROLL, start
from tests.sessions.test_durability import writers


def drain(pipe):
    with suppress(OSError, ValueError):  # it is closed when its writer is killed
        pipe.read()


def test_a_slow_writer_gets_its_turn_beside_two_that_never_pause(durable_store, caplog):
    def slow_clock():
        time.sleep(0.03)  # it is read while a command is decided, so this writer would lose every race
        return datetime.now(UTC)

    caplog.set_level(logging.DEBUG, "delvelog.commands")
    with delvelog.open(durable_store, clock=slow_clock) as engine:
        session = start(engine)
        with writers(durable_store, "ab", 10**6, "roll") as bots:
            for bot in bots:
                bot.stdout.readline()
                Thread(target=drain, args=[bot.stdout.buffer.raw], daemon=True).start()
            seqs = [session.execute(ROLL, actor="slow").seq for _ in range(8)]
    retries = list(map(int, re.findall(r"retries=(\d+)", caplog.text)))
    assert len(retries) == 8 and 0 < max(retries) <= 2
    assert seqs[-1] - seqs[0] > 7  # and the others were not shut out


def test_a_thread_that_lets_go_of_a_session_goes_behind_the_one_that_waits():
    lock, order = FairLock(), []

    def wait():
        with lock:
            order.append("waiter")

    with lock:
        (waiter := Thread(target=wait)).start()
        while not lock._queue.locked():
            time.sleep(0.001)
        with lock:
            order.append("holder")
    with lock:
        order.append("holder again")
    waiter.join()
    assert order == ["holder", "waiter", "holder again"]

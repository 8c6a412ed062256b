"""Processes to freeze and kill. They come from a fork server, so that each starts in a few milliseconds."""

import itertools
import logging
import multiprocessing
import time
from contextlib import suppress

import delvelog

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["delvelog.public", "psycopg", "pytest", "tests.simulation.workers"])
RING = {"command_type": "set_flag", "key": "bell", "value": True}


def _write(url, name, prefix, pipe):
    logging.disable(logging.WARNING)
    session = delvelog.open(url).session(name)
    for number in itertools.count():
        request = f"{prefix}-{number}"
        pipe.send((request, session.execute(RING, actor="worker", request_id=request).seq))


def _update(url):
    from tests.read_models.models import Copy

    logging.disable(logging.WARNING)
    engine = None
    while not engine:
        try:
            engine = delvelog.open(url)
        except delvelog.StoreError:  # opening does not wait for a server
            time.sleep(0.05)
    engine.update(Copy(url), follow=True)


class Writer:
    def __init__(self, url, name, prefix):
        self.name, self.prefix = name, prefix
        self.pipe, theirs = PROCESSES.Pipe(duplex=False)
        self.process = PROCESSES.Process(target=_write, args=(url, name, prefix, theirs), daemon=True)
        self.process.start()
        theirs.close()

    def wait_for_a_receipt(self):
        assert self.pipe.poll(120), "a writer got no receipt"

    def kill(self):
        """Its receipts: each request id, with its `seq`."""
        end(self.process)
        receipts = []
        with self.pipe, suppress(EOFError, OSError):
            while True:
                receipts.append(self.pipe.recv())
        return receipts


def updater(url):
    process = PROCESSES.Process(target=_update, args=(url,), daemon=True)
    process.start()
    return process


def end(process):
    process.kill()
    process.join()
    code = process.exitcode
    process.close()
    assert code < 0, "a worker failed by itself"

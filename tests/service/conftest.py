"""The example service as its README runs it: two uvicorn workers on one PostgreSQL database."""

import os
import re
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

import delvelog
from tests.postgres import free_port
from tests.scenes import hall, hero

EXAMPLE = Path(__file__).parents[2] / "examples" / "service"


class Service:
    def __init__(self, store, engine, folder, port):
        self.store, self.engine, self.folder, self.port = store, engine, folder, port
        self.log = folder / "log"

    def start(self, adventure=None):
        return self.engine.start(uuid.uuid4().hex, adventure or hall(), [hero(), hero()], seed=1)

    def client(self, session, role="referee", actor="dm", members=None, leads=True):
        import tokens

        token = tokens.issue(tokens.Grant(session, role, actor, members, leads))
        return httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}/sessions/{session}",
            headers={"Authorization": f"Bearer {token}"},
            limits=httpx.Limits(max_keepalive_connections=0),  # so that each request may meet another worker
            timeout=30,
            verify=False,
            trust_env=False,
        )

    def workers(self, started=2):
        """The ids of their processes, once that many have started."""
        deadline = time.monotonic() + 60
        while (log := self.log.read_text()).count("Application startup complete") < started:
            assert time.monotonic() < deadline, log
            time.sleep(0.05)
        return [int(pid) for pid in re.findall(r"Started server process \[(\d+)\]", log)]


@contextmanager
def serving(store, folder, private_key=""):
    with pytest.MonkeyPatch.context() as patch, delvelog.open(store) as engine:
        patch.syspath_prepend(EXAMPLE)
        patch.setenv("DELVELOG_GRANTS", str(folder / "grants"))
        patch.setenv("DELVELOG_PRIVATE_KEY", private_key)
        service = Service(store, engine, folder, free_port())
        command = [sys.executable, EXAMPLE / "service.py", "--workers", "2", "--port", str(service.port)]
        with service.log.open("w") as log:
            process = subprocess.Popen(command, env=os.environ | {"DELVELOG_STORE": store}, stdout=log, stderr=log)
        try:
            service.workers()
            yield service
        finally:
            process.terminate()
            process.wait()


@pytest.fixture(scope="package")
def service(postgres, tmp_path_factory):
    with serving(postgres.url(), tmp_path_factory.mktemp("service")) as service:
        yield service


@pytest.fixture
def own_service(postgres_url, tmp_path):
    """For a test that breaks it."""
    with serving(postgres_url, tmp_path) as service:
        yield service

"""Go's `sumdb/note` and `sumdb/tlog` as a second opinion. Debian's golang-golang-x-mod-dev has them."""

import os
import shutil
import subprocess
from pathlib import Path
from random import Random

import msgspec
import pytest

import delvelog
from delvelog import audit
from tests.proofs.logs import leaves_in, rolled

pytestmark = pytest.mark.soak

GOPATH = Path(os.environ.get("DELVELOG_GOPATH", "/usr/share/gocode"))
PRIVATE, PUBLIC = audit.generate_key("games.example.org")


@pytest.fixture(scope="module")
def go(tmp_path_factory):
    if not shutil.which("go") or not (GOPATH / "src/golang.org/x/mod").is_dir():
        pytest.skip("it needs Go: apt-get install golang-go golang-golang-x-mod-dev, or set DELVELOG_GOPATH")
    program = tmp_path_factory.mktemp("go") / "tlog"
    environment = os.environ | {"GO111MODULE": "off", "GOPATH": str(GOPATH), "GOCACHE": str(program.parent / "cache")}
    subprocess.run(["go", "build", "-o", program, Path(__file__).with_name("tlog.go")], env=environment, check=True)
    return lambda job: subprocess.run(program, input=msgspec.json.encode(job), capture_output=True)


def job_for(session, folder, places):
    """`places` are pairs of an entry's `seq` and a size that covers it."""
    session.export(folder / "game.jsonl")
    return {
        "Private": PRIVATE,
        "Public": PUBLIC,
        "Origin": f"games.example.org/{session.fingerprint}/Fr%C3%AAd%20%2F%201",
        "Leaves": leaves_in(folder / "game.jsonl"),
        "Notes": {size: session.checkpoint(PRIVATE, size) for size in {size for _, size in places}},
        "Inclusions": [
            {"At": seq, "Size": size, "Hashes": session.disclose(seq, size).proof} for seq, size in places if seq
        ],
        "Consistencies": [
            {"At": seq + 1, "Size": size, "Hashes": session.prove_consistency(seq + 1, size)} for seq, size in places
        ],
    }


def every_place(last):
    return [(seq, size) for size in range(1, last + 1) for seq in range(size)]


def some_places(last):
    random = Random(1)
    sizes = [last] * 500 + [random.randint(1, last) for _ in range(500)]
    return [(0, last), (last - 1, last), *((random.randrange(size), size) for size in sizes)]


@pytest.mark.parametrize(("size", "places"), [(300, every_place), (100_000, some_places)])
def test_go_accepts_our_keys_notes_and_proofs_and_we_accept_its(go, tmp_path, size, places):
    with delvelog.open("memory://") as engine:
        session = rolled(engine, size, "Frêd / 1")
        job = job_for(session, tmp_path, places(size))
        done = go(job)
        assert done.returncode == 0, done.stderr
        result = msgspec.json.decode(done.stdout)
        assert result["Checked"] == len(job["Notes"]) + len(job["Inclusions"]) + len(job["Consistencies"])
        ours = audit.open_checkpoint(session.checkpoint(PRIVATE), PUBLIC)
        assert audit.open_checkpoint(result["Note"], result["Public"]) == ours
        assert audit.open_checkpoint(result["Note"], PUBLIC) == ours
        assert audit.open_checkpoint(session.checkpoint(result["Private"]), result["Public"]).root == ours.root


@pytest.mark.parametrize("part", ["Inclusions", "Consistencies"])
def test_go_refuses_a_wrong_proof(go, tmp_path, part):
    with delvelog.open("memory://") as engine:
        job = job_for(rolled(engine, 9, "Frêd / 1"), tmp_path, [(2, 9)])
    job[part][0]["Hashes"].reverse()
    assert b"invalid transparency proof" in go(job).stderr

"""Runs each page's examples in order, in a folder of its own.

A `python` block is run, or if it begins `# Add to FILE`, is added to a copy of the package. In a `console` block each
`$` command must succeed, unless its comment says how it exits. An `sh` block installs or calls make, as CI does.
A `json` block that follows "save this as `NAME`:" is written to that file.
"""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest

from delvelog.replay.bot import demo_adventure, roll_party
from tests.docs.markdown import PAGES, ROOT, blocks
from tests.fuzzing.mutants import planted
from tests.rulings.policies import manifest, policy
from tests.saves import made

DOCUMENTS = {
    "caves.json": demo_adventure,
    "party.json": lambda: roll_party(1),
    "save.json": made.save,
    "table.json": lambda: manifest(policy()),
}
SAVED = re.compile(r"[Ss]ave\s+this\s+as\s+`([\w.]+)`:\s+```json\n(.*?)```", re.DOTALL)
ADDITION = re.compile(r"# Add to (\S+)")

# Python blocks share a process, so that a name or an open engine carries over a console block between them.
RUNNER = """
import json, subprocess, unittest

if __name__ == "__main__":
    for kind, text in json.load(open("steps.json")):
        exec(text) if kind == "python" else subprocess.run(["bash", "-c", text], check=True)
    for value in list(globals().values()):
        if isinstance(value, type) and issubclass(value, unittest.TestCase):
            value().debug()
"""


def script(console):
    lines = []
    for command in filter(None, console.replace("\\\n", "").splitlines()):
        assert command.startswith("$ "), command
        status = re.search(r"# exits with (\d)", command)
        lines += [command[2:], f'test $? = {status[1] if status else 0} || {{ echo "line $LINENO" >&2; exit 1; }}']
    return "\n".join(lines).replace("8000", str(free_port()))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def environment_with(additions, folder):
    environment = planted(folder) if additions else dict(os.environ)
    for text in additions:
        with (folder / "delvelog" / ADDITION.match(text)[1]).open("a", encoding="utf-8") as source:
            source.write(text)
    environment.pop("DELVELOG_STORE", None)
    return environment | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])}


def run(page, folder):
    for name, document in DOCUMENTS.items():
        (folder / name).write_bytes(msgspec.json.encode(document()))
    for name, text in SAVED.findall(page.read_text("utf-8")):
        (folder / name).write_text(text, "utf-8")
    for source in page.parent.glob("*.py"):
        shutil.copy(source, folder)
    steps, additions = [], []
    for kind, text in blocks(page):
        assert kind in ("python", "console", "json", "sh", "sql", "text")
        if ADDITION.match(text):
            additions.append(text)
        elif kind in ("python", "console"):
            steps.append((kind, script(text) if kind == "console" else text))
        elif kind == "json":
            json.loads(text)
    if any("curl" in text for _, text in steps) and not shutil.which("curl"):
        pytest.skip("curl is not installed")
    (folder / "steps.json").write_text(json.dumps(steps))
    (folder / "runner.py").write_text(RUNNER)
    options = {"cwd": folder, "env": environment_with(additions, folder / "planted"), "start_new_session": True}
    with subprocess.Popen([sys.executable, "runner.py"], stdout=subprocess.DEVNULL, **options) as runner:
        try:
            return runner.wait(120)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(runner.pid, signal.SIGKILL)  # with any server that an example left running


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_examples_run(page, tmp_path):
    assert run(page, tmp_path) == 0


@pytest.mark.parametrize(
    "block", ["python\nassert False", "console\n$ false\n$ true", "console\n$ true  # exits with 1"]
)
def test_a_wrong_example_is_noticed(block, tmp_path):
    (page := tmp_path / "page.md").write_text(f"```{block}\n```\n")
    assert run(page, tmp_path) == 1

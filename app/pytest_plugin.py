"""The pytest plugin: each log in a folder named `goldens` is a test, and the fixture `delvelog_fuzz` fuzzes a game.

pytest loads it in every project of an environment, so it imports nothing of the engine until it has a log to play.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

# How a line of ours begins, or an entry 0 that some tool has reformatted.
_ENTRY = re.compile(
    rb'\{"hash":"[0-9a-f]{64}","seq":\d+,.*"command":\{"command_type":"|.*"command_type": ?"start_session"'
)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("delvelog_goldens", "Names of the folders that hold delvelog's golden logs.", "args", ["goldens"])
    parser.addini("delvelog_extensions", "The extensions that they were played under, each as module:name.", "args")
    parser.addoption("--delvelog-seconds", type=float, help="Let each `delvelog_fuzz` play for this long.")


@pytest.fixture
def delvelog_fuzz(request: pytest.FixtureRequest) -> Callable[..., Any]:
    """`delvelog.testing.fuzz`, but a fault fails the test. Each test has a corpus in pytest's cache."""
    from hashlib import sha256

    from delvelog.replay.fuzz.report import report_lines
    from delvelog.testing import fuzz

    def run(*adventures: object, **options: Any) -> Any:
        if cache := getattr(request.config, "cache", None):
            name = sha256(request.node.nodeid.encode()).hexdigest()[:16]
            options.setdefault("corpus", cache.mkdir("delvelog") / name)
        if seconds := request.config.getoption("delvelog_seconds"):
            options |= {"seconds": seconds, "games": None}
        report = fuzz(*adventures, **options)
        if not report.ok:
            pytest.fail("\n".join(report_lines(report)), pytrace=False)
        return report

    return run


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith((".jsonl", ".jsonl.zst")):
        return None
    config = parent.config
    within = file_path.relative_to(config.rootpath.parent) if file_path.is_relative_to(config.rootpath) else file_path
    if set(within.parent.parts).isdisjoint(config.getini("delvelog_goldens")):
        return None
    return GoldenFile.from_parent(parent, path=file_path) if _is_golden(file_path) else None


if not hasattr(pytest, "version_tuple"):  # before pytest 7 the hook has other arguments, and this one would crash it
    del pytest_collect_file


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        if path.suffix != ".zst":
            return file.read(4096).removeprefix(BOM_UTF8).lstrip()
        from delvelog.stores.log.compression import BrokenFrameError, unpacked

        with suppress(BrokenFrameError, StopIteration):
            return next(unpacked(file, 0, 4096))[1]
        return b""


def _is_golden(path: Path) -> bool:
    """A host may keep other JSON Lines there. Beside a log, a file that is neither is taken for a damaged one."""
    if (opening := _opening(path)).startswith((b"{", b"[")):
        return b'"hash"' in opening and bool(_ENTRY.match(opening))
    return any(_ENTRY.match(_opening(each)) for each in path.parent.glob("*.jsonl*") if each.is_file())


class GoldenFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield Golden.from_parent(self, name="golden")


class Golden(pytest.Item):
    def runtest(self) -> None:
        from delvelog.domain.base.errors import DelvelogError
        from delvelog.extend.extension import load_extension
        from delvelog.replay.goldens import check_golden

        try:
            extensions = list(map(load_extension, self.config.getini("delvelog_extensions")))
            drift = check_golden(self.path, extensions=extensions)
        except DelvelogError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if drift:
            advice = f"If that is meant, run: delvelog golden update {self.path}"
            pytest.fail("\n".join([*drift.lines(), advice]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"golden {self.path.name}"

"""The pytest plugin: each log in a folder named `goldens` is a test."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

import pytest

from delvelog.domain.base.errors import DelvelogError
from delvelog.replay.goldens import check_golden


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("delvelog_goldens", "Names of the folders that hold delvelog's golden logs.", "args", ["goldens"])


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".jsonl":
        return None
    config = parent.config
    within = file_path.relative_to(config.rootpath.parent) if file_path.is_relative_to(config.rootpath) else file_path
    if set(within.parent.parts).isdisjoint(config.getini("delvelog_goldens")):
        return None
    return GoldenFile.from_parent(parent, path=file_path) if _is_golden(file_path) else None


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(128).removeprefix(BOM_UTF8).lstrip()


def _is_golden(path: Path) -> bool:
    """A host may keep other JSON Lines there. Beside a log, a file that is neither is taken for a damaged one."""
    if (opening := _opening(path)).startswith((b"{", b"[")):
        return opening.startswith(b'{"hash":"') or b'"seq":0,' in opening
    return any(_opening(each).startswith(b'{"hash":"') for each in path.parent.glob("*.jsonl") if each.is_file())


class GoldenFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield Golden.from_parent(self, name="golden")


class Golden(pytest.Item):
    def runtest(self) -> None:
        try:
            drift = check_golden(self.path)
        except DelvelogError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if drift:
            advice = f"If that is meant, run: delvelog golden update {self.path}"
            pytest.fail("\n".join([*drift.lines(), advice]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"golden {self.path.name}"

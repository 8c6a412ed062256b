"""The pytest plugin: each log in a folder named `goldens` is a test."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from delvelog.domain.errors import DelvelogError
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
    with file_path.open("rb") as file:
        is_log = b'{"hash":"' in file.read(64)  # a host may keep other JSON Lines there
    return GoldenFile.from_parent(parent, path=file_path) if is_log else None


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

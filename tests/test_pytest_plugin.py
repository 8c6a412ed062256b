"""The plugin is loaded in every project of an environment that has delvelog."""

import subprocess
import sys
from pathlib import Path

import pytest

GOLDEN = min((Path(__file__).parent / "goldens" / "rules-1").glob("*.jsonl")).read_bytes()


def run_pytest(folder, *options):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_an_unrelated_project_is_untouched(tmp_path):
    (goldens := tmp_path / "goldens").mkdir()
    (goldens / "events.jsonl").write_text('{"seq":0,"kind":"opened"}\n')
    (goldens / "blocks.jsonl").write_text(f'{{"hash":"{"a" * 64}","seq":0,"height":1}}\n')
    (goldens / "empty.jsonl").touch()
    (tmp_path / "test_theirs.py").write_text("""
import sys
def test_it():
    assert {name for name in sys.modules if "delvelog" in name} == {"delvelog", "delvelog.pytest_plugin"}
""")
    assert run_pytest(tmp_path).splitlines()[-1].startswith("1 passed in")


def test_a_log_is_collected_whole_or_damaged(tmp_path):
    (goldens := tmp_path / "goldens").mkdir()
    (goldens / "whole.jsonl").write_bytes(GOLDEN)
    (goldens / "beheaded.jsonl").write_bytes(GOLDEN.partition(b"\n")[2])
    (goldens / "respaced.jsonl").write_bytes(GOLDEN.replace(b'":', b'": '))
    (goldens / "emptied.jsonl").touch()
    assert "4 tests collected" in run_pytest(tmp_path, "--collect-only")


@pytest.mark.package
def test_pytest_6_runs(tmp_path):
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "pip", "install", "--target", "old", "pytest==6.2.5"], cwd=tmp_path, check=True)
    (tmp_path / "old" / "test_theirs.py").write_text("import pytest\ndef test_it(): assert pytest.__version__ < '7'")
    code = "import pytest; raise SystemExit(pytest.main(['-p', 'delvelog.pytest_plugin', 'test_theirs.py']))"
    alone = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path / "old", env=alone, check=True)


@pytest.mark.parametrize(
    "first", ["delvelog", "delvelog.sessions.session", "delvelog.sessions.snapshots", "delvelog.aio"]
)
def test_the_packages_names_are_there_whatever_is_imported_first(first):
    code = f"import {first}; delvelog.replay.verify; from delvelog import *; Engine"
    subprocess.run([sys.executable, "-c", code], check=True)

"""The package as users install it, run outside the checkout."""

import shutil
import subprocess
import sys
import tomllib
import zipfile
from itertools import chain
from pathlib import Path

import pytest

pytestmark = pytest.mark.package

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8", **options).stdout


def uv(*arguments, **options):
    return run(sys.executable, "-m", "uv", "--quiet", *arguments, **options)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """From a repository of its own, since a checkout may be shallow, or hold an earlier build."""
    folder = tmp_path_factory.mktemp("built")
    clone = shutil.copytree(ROOT, folder / "clone", ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-info"))
    git = ("git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for step in (["init"], ["add", "."], ["commit", "-m", "All of it"]):
        run(*git, *step, cwd=clone)
    uv("build", "--python", sys.executable, "--out-dir", folder, cwd=clone)
    [wheel], [sdist] = folder.glob("*.whl"), folder.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{clone.as_uri()}"}


def test_the_wheel_has_one_top_level_name(built):
    with zipfile.ZipFile(built["wheel"]) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info" not in name} == {"delvelog"}
        assert "delvelog/py.typed" in wheel.namelist()


def test_the_demo_runs_at_the_lowest_declared_versions(built, tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    direct = chain(project["dependencies"], *project["optional-dependencies"].values())
    uv("venv", "--python", sys.executable, "venv", cwd=tmp_path)
    uv("pip", "install", "--python", "venv", "--resolution", "lowest-direct", built["wheel"], *direct, cwd=tmp_path)
    delvelog = tmp_path / "venv" / "bin" / "delvelog"
    assert "again: verified" in run(delvelog, "demo", "--keep", "demo.jsonl", cwd=tmp_path)
    assert "First steps" in run(delvelog, "--help")
    usage = subprocess.run([delvelog, "show"], capture_output=True, text=True)
    assert usage.returncode == 2 and "Missing argument" in usage.stderr


@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
def test_the_demo_runs_with_no_extra(built, form, tmp_path):
    uv("venv", "--python", sys.executable, "venv", cwd=tmp_path)
    uv("pip", "install", "--python", "venv", built[form], cwd=tmp_path)
    delvelog = tmp_path / "venv" / "bin" / "delvelog"
    assert "again: verified" in run(delvelog, "demo", "--keep", "demo.jsonl", cwd=tmp_path)
    run(delvelog, "report", "demo.jsonl", "-o", "demo.html", cwd=tmp_path)
    assert "Nether Sallow" in (tmp_path / "demo.html").read_text("utf-8")

# ruff: noqa: F811 (`run` is a fixture)
import json
from pathlib import Path

from tests.saves.made import save
from tests.test_command_line import run  # noqa: F401


def test_many_logs_are_verified_in_order_whatever_the_jobs(run):
    run("export", "friday", "good.jsonl")
    Path("cut.jsonl").write_bytes(Path("good.jsonl").read_bytes()[:-200])
    sources = ("good.jsonl", "missing.jsonl", "cut.jsonl", "friday")
    alone, pooled = (run("verify", *sources, "--jobs", jobs, "--json", status=2) for jobs in (1, 2))
    assert alone == pooled
    assert [json.loads(line)["ok"] for line in pooled.splitlines()[:4]] == [True, False, False, True]


def test_a_fork_parts_from_its_parent(run):
    assert json.loads(run("fork", "friday", "undone", "--at", 1, "--json"))["at"] >= 1
    told = run("diff", "friday", "undone", status=1)
    assert "undone: has ended" in told
    assert "At their ends:" in told
    run("export", "undone", "undone.jsonl")
    assert json.loads(run("diff", "undone", "undone.jsonl", "--json"))["same"]


def test_a_log_file_forks_into_a_new_store(run):
    run("export", "friday", "friday.jsonl")
    run("fork", "friday.jsonl", "fresh", "--seed", 3, "--store", "other.db")
    assert "reseeded" in run("verify", "fresh", "--store", "other.db")
    assert "no entry 999" in run("fork", "friday", "late", "--at", 999, status=2)


def test_import_tells_a_save_from_a_log_and_lists_what_it_left(run):
    Path("save.json").write_text(json.dumps(save()))
    assert "left out osrlib's seed" in run("import", "save.json", "brought", "--seed", 1)
    run("export", "brought", "log.txt")
    assert "left out" not in run("import", "log.txt", "copied")
    assert "--salvage" in run("import", "save.json", "other", "--salvage", status=2)
    assert "hall.json" in run("import", "hall.json", "other", status=2)


def test_simulate_reports_for_people_and_for_programs(run):
    arguments = ("simulate", "hall.json", "--games", 2, "--commands", 30, "--jobs", 1)
    assert "Wipe: " in run(*arguments)
    assert json.loads(run(*arguments, "--party", "party.json", "--json"))["games"] == 2

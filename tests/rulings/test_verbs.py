import json

import pytest
from click.testing import CliRunner

from delvelog.cli import app
from delvelog.domain.rulings import export_manifest
from tests.rulings.policies import CONTEXT, manifest, policy

SAVE = json.dumps({"roll": 12, "needed": 12})
DOCUMENT = manifest(policy(type="save.passes"), policy("secret", visibility="dm-only"), table="Børk ⚔")


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DELVELOG_STORE", "game.db")
    (tmp_path / "table.json").write_text(json.dumps(DOCUMENT, indent=1), "utf-8-sig", newline="\r\n")
    (tmp_path / "bad.json").write_text(json.dumps(manifest(policy(reason=""))))


def run(*args, stdin=None):
    return CliRunner().invoke(app, args, input=stdin, catch_exceptions=False)


def test_a_manifest_is_validated_and_exported():
    assert json.loads(run("policy", "validate", "table.json").stdout)["policies"] == 2
    assert run("policy", "export", "table.json").stdout_bytes == export_manifest(DOCUMENT).encode()
    assert "$.policies[0].reason" in run("policy", "validate", "bad.json").output


@pytest.mark.parametrize(
    ("args", "status"),
    [
        (["query", "save.passes", SAVE], 0),
        (["query", "save.passes", '{"roll": 11, "needed": 12}'], 1),
        (["query", "attempt"], 2),
        (["query", "save.passes", SAVE, "--table-policy", "bad.json"], 2),
        (["query", "--help"], 0),
        (["query"], 3),
        (["query", "attempt", "{"], 3),
        (["query", "attempt", "--colour"], 3),
        (["query", "attempt", "--at", "1"], 3),
        (["query", "attempt", "--session", "unheard-of"], 3),
        (["query", "attempt", "--table-policy", "absent.json"], 3),
        (["policy", "validate", "bad.json"], 3),
        (["policy", "export", "absent.json"], 3),
        (["policy", "burn", "table.json"], 3),
        (["policy", "record", "table.json"], 3),
        (["policy"], 3),
    ],
)
def test_the_exit_status_is_the_verdict_or_3(args, status):
    assert run(*args).exit_code == status


@pytest.mark.parametrize("given", ["table.json", json.dumps(DOCUMENT)])
def test_a_policy_is_an_advisory_in_an_evaluation(given):
    asking = ["query", "save.passes", SAVE, "--table-evaluation", "--table-policy", given]
    assert json.loads(run(*asking).stdout)["status"] == "checked_clean"
    ruled = json.loads(run(*asking, "--policy-context", json.dumps(CONTEXT)).stdout)
    assert (ruled["status"], ruled["advisories"][0]["policy_id"]) == ("checked_with_advisories", "p")


def test_a_pipe_answers_every_line_and_outlives_a_bad_one():
    request = json.dumps({"type": "attempt", "table_policy": DOCUMENT, "policy_context": CONTEXT})
    piped = run("query", "--pipe", stdin=f"\ufeff{request}\r\n\r\n{{oops\r\n{request}".encode())
    first, bad, last = map(json.loads, piped.stdout.splitlines())
    assert (first["table_decision"]["policy_id"], last, piped.exit_code) == ("secret", first, 3)
    assert "line 3" in bad["error"]


def test_a_manifest_is_recorded_and_then_asked_in_a_session(session):
    assert [run("policy", "record", "table.json", "--session", "session-1").exit_code for _ in range(2)] == [0, 1]
    asking = ["query", "attempt", "--session", "session-1"]
    assert "secret" in run(*asking).stdout
    assert "secret" not in run(*asking, "--at", "0").stdout + run(*asking, "--as", "player").stdout
    assert export_manifest(run("show", "session-1", "rulings", "--json").stdout) == export_manifest(DOCUMENT)
    assert "Outcome of secret." in run("show", "session-1", "rulings").stdout
    assert "Outcome of secret." in run("log", "session-1").stdout

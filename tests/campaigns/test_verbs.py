import json

from tests.campaigns.games import module
from tests.test_command_line import run  # noqa: F401 (a fixture)


def test_a_campaign_on_the_command_line(run, tmp_path):  # noqa: F811
    (tmp_path / "b.json").write_text(json.dumps(module("B")))
    (tmp_path / "mended.json").write_bytes(b"\xef\xbb\xbf" + json.dumps(module("B", bonus=2), indent=1).encode())
    run("new", "saturday", "--adventure", "hall.json", "--party", "party.json")
    assert "B begins" in run("begin", "saturday", "b.json")
    assert "already an adventure B" in run("begin", "saturday", "b.json", status=1)
    assert json.loads(run("begin", "saturday", "b.json", "--id", "again", "--json"))["accepted"]
    assert "B goes on" in run("resume", "saturday", "B")
    assert "amends B" in run("amend", "saturday", "mended.json")
    assert "party.json" in run("amend", "saturday", "party.json", status=2)
    assert "entry 4: the adventure was amended" in run("verify", "saturday")
    (tmp_path / "veterans.json").write_text(run("characters", "saturday"))
    run("new", "spin-off", "--adventure", "b.json", "--party", "veterans.json")
    assert run("characters", "spin-off") == (tmp_path / "veterans.json").read_text()

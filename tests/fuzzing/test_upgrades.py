"""A copy of the package stands in for a later release, whose format 2 calls an entry's `actor` its `sender`."""

import json

import pytest

import delvelog
from delvelog.domain.entry import FORMAT
from delvelog.stores.log.upgrades import STEPS
from tests.fuzzing.mutants import Edit, planted, run
from tests.logs.games import LAST, play_short_game

RENAME = 'lambda entry: {"sender" if key == "actor" else key: value for key, value in entry.items()}'
NEXT_RELEASE = (
    Edit("domain/entry.py", f"FORMAT = {FORMAT}", f"FORMAT = {FORMAT + 1}"),
    Edit(
        "domain/entry.py",
        "actor: str | None = None",
        'actor: str | None = __import__("msgspec").field(default=None, name="sender")',
    ),
    Edit("stores/log/upgrades.py", "\ndef upgraded(", f"\nSTEPS[{FORMAT}] = {RENAME}\n\n\ndef upgraded("),
)


def test_each_earlier_format_has_its_step():
    assert list(STEPS) == list(range(1, FORMAT))


def test_a_later_release_reads_and_continues_a_stored_session(tmp_path):
    with delvelog.open(store := tmp_path / "games.db") as engine:
        play_short_game(engine).export(tmp_path / "old.jsonl")
    later = planted(tmp_path, *NEXT_RELEASE)

    def verb(*arguments, **options):
        done = run(later, *arguments, "--store", store, cwd=tmp_path, **options)
        assert done.returncode == 0, done
        return done.stdout

    verb("run", "friday", input='{"command_type":"roll_dice","expression":"d6"}\n' * 2)
    verb("export", "friday", "new.jsonl")
    old, new = ((tmp_path / name).read_text("utf-8").splitlines()[:-1] for name in ("old.jsonl", "new.jsonl"))
    assert new[: LAST + 1] == old
    assert [json.loads(line)["format"] for line in new[LAST + 1 :]] == [FORMAT + 1] * 2
    assert verb("verify", "friday", "old.jsonl", "new.jsonl").count(": verified") == 3
    assert '"sender":"dm"' in verb("log", "friday", "--json")
    with delvelog.open(store) as engine, pytest.raises(delvelog.NewerLogError, match=f"format {FORMAT + 1}"):
        engine.session("friday").view()

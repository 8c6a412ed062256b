"""The plugin plays each golden of today's rules; these tests hold the set as a whole."""

import json

import pytest

from delvelog.replay import rebuild, verify
from tests.goldens.record import TODAY, TYPES, ending, types_in

EVERY_GOLDEN = pytest.mark.parametrize(
    "path", sorted(TODAY.parent.glob("rules-*/*.jsonl")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)


def test_the_goldens_hold_every_command_and_event_type():
    held = types_in(entry for path in TODAY.glob("*.jsonl") for entry in rebuild(path).log())
    assert TYPES - held == set(), "run `make goldens`"


@EVERY_GOLDEN
def test_an_outcome_changes_only_with_the_rules_version(path):
    verdict = verify(path)
    assert verdict.status != "altered", f"raise RULES and run `make goldens`: {verdict.differences[0]}"


@EVERY_GOLDEN
def test_a_log_of_any_release_rebuilds_to_the_same_ending(path):
    assert ending(path) == json.loads((path.parent / "endings.json").read_text())[path.name]

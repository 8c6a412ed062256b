"""A log with a sound chain can still tell of a game that can't be."""

import pytest

import delvelog
from delvelog.replay import rebuild, verify
from delvelog.report import report
from tests.logs.games import entries_in, forge, play_short_game


@pytest.fixture
def forged(tmp_path):
    def forged(**sheet):
        play_short_game(delvelog.open("memory://")).export(path := tmp_path / "log.jsonl")
        entries = entries_in(path)
        entries[0]["events"][1]["sheet"] |= sheet
        return forge(path, entries)

    return forged


@pytest.mark.parametrize("sheet", [{"scores": {}}, {"level": 1_001}, {"class_id": "bard"}], ids=str)
def test_an_impossible_character_is_reported_as_damage(forged, sheet):
    replay = rebuild(path := forged(**sheet))
    for read in (replay.view, replay.player().view, lambda: replay.project("party"), lambda: report(path)):
        with pytest.raises(delvelog.DamagedLogError, match="no game can hold"):
            read()
    assert verify(path).status == "altered"


def test_a_number_too_large_for_a_snapshot_is_an_alteration(forged):
    assert verify(forged(xp=2**70)).status == "altered"


def test_an_error_of_a_hosts_own_projection_is_left_as_it_is(forged):
    class Faulty:
        def apply(self, entry):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        rebuild(forged()).project(Faulty())

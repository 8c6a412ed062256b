"""What a release stored reads the same in every later one: the whole state, the views and the projections."""

import shutil
from pathlib import Path

import msgspec
import pytest

from delvelog.domain import events as ev
from tests.goldens import canonical
from tests.goldens.canonical import Reader
from tests.goldens.folds import failure_without
from tests.goldens.pins import differences, pinned_logs, write_pins

GOLDENS = Path(__file__).parent
TOLL = GOLDENS / "rules-1" / "toll.jsonl"


@pytest.mark.parametrize("log", pinned_logs(), ids=lambda log: f"{log.parent.name}/{log.stem}")
def test_a_log_reads_as_it_was_pinned(log):
    assert not (found := list(differences(log))), "\n".join(found)


def test_every_golden_is_pinned():
    assert set(GOLDENS.glob("rules-*/*.jsonl")) <= set(pinned_logs())


def test_a_failure_names_the_field_and_the_entry():
    failure = failure_without(ev.ItemConsumedEvent, TOLL)
    assert failure.startswith("state.party[Member].inventory.pack changed, first seen after entry 2.")


def test_pins_are_written_once(tmp_path):
    log = Path(shutil.copy(TOLL, tmp_path))
    write_pins(tmp_path, rules=2)
    assert list(differences(log)) == []
    assert failure_without(ev.ItemConsumedEvent, log)
    with pytest.raises(FileExistsError):
        write_pins(tmp_path, rules=2)


def test_a_struct_may_gain_a_field_but_must_say_where_one_has_moved(monkeypatch):
    def columns(reader, **fields):
        return reader.columns("state", msgspec.defstruct("State", fields)(**fields))

    pinned = columns(release := Reader(), clock=3)
    assert columns(Reader(release.fields, 1), clock=3, weather="rain") == pinned
    assert columns(Reader(release.fields, 1), rounds=3) != pinned
    monkeypatch.setattr(canonical, "MOVED", {1: {"state.clock": lambda state: state.rounds}})
    assert columns(Reader(release.fields, 1), rounds=3) == pinned

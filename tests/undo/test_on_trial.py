from contextlib import closing

import pytest

from delvelog.domain import commands as cmd
from delvelog.replay.fuzz.fuzzer import Plan
from delvelog.replay.fuzz.trial import UNDO, Broken, Trial
from delvelog.replay.history import History
from delvelog.testing.fuzzer import MemoryRig


def test_the_fuzzer_catches_a_projection_that_counts_what_was_undone(monkeypatch):
    def all_but_the_undos(history, start, at):
        entries = history._entries(start, None if at is None else at + 1)
        return (each for each in entries if not isinstance(each.command, cmd.Undo))

    with closing(Trial(MemoryRig(Plan(1).setup(0)))) as trial:
        trial.send(cmd.AddJournalEntry("A slip of the pen."))
        trial.send(cmd.Undo(), closely=True)
        trial.send(cmd.AddJournalEntry("Another."))
        monkeypatch.setattr(History, "_in_force", all_but_the_undos)
        with pytest.raises(Broken, match=f"{UNDO}: the journal projection"):
            trial.send(cmd.Undo(), closely=True)

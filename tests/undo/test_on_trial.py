from contextlib import closing

import pytest

from delvelog.domain import commands as cmd
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.promises.broken import Broken
from delvelog.replay.fuzz.promises.inspector import UNDO
from delvelog.replay.fuzz.trial import Trial
from delvelog.replay.notebooks import Notebook
from delvelog.testing.rig import MemoryRig


def test_the_fuzzer_catches_a_projection_that_counts_what_was_undone(monkeypatch):
    notes = Notebook.notes

    def of_every_entry(book, name, spans):
        return notes(book, name, [range(max(span.stop for span in spans))])

    with closing(Trial(MemoryRig(Plan(1).setup(0)))) as trial:
        trial.send(cmd.AddJournalEntry("A slip of the pen."))
        trial.send(cmd.Undo(), closely=True)
        trial.send(cmd.AddJournalEntry("Another."))
        monkeypatch.setattr(Notebook, "notes", of_every_entry)
        with pytest.raises(Broken, match=f"{UNDO}: the journal projection"):
            trial.send(cmd.Undo(), closely=True)

"""The journal: what the author, the referee and the quests have written for the table."""

from collections.abc import Sequence

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.state import State
from delvelog.projections.cursor import Cursor, Projection, credit


class JournalEntry(Frozen):
    text: str
    rounds: int
    seq: int
    source: str | None
    adventure_id: str = ""


class Journal(Frozen):
    entries: tuple[JournalEntry, ...]


class _Written(Frozen, array_like=True):
    seq: int
    sent_seq: int
    line: JournalEntry


class JournalProjection(Projection[_Written, Journal]):
    handles = (ev.JournalEntryAddedEvent, ev.QuestBeat)
    note_type = _Written

    def after(self, cursor: Cursor, event: ev.JournalEntryAddedEvent | ev.QuestBeat) -> None:
        if text := event.narrative if isinstance(event, ev.QuestBeat) else event.text:
            entry = cursor.entry
            line = JournalEntry(text, event.rounds, entry.seq, credit(entry), cursor.state.adventure_id)
            self.notes.append(_Written(entry.seq, cursor.sent.seq, line))

    def result(self, notes: Sequence[_Written], state: State, for_players: bool) -> Journal:
        if for_players:
            return Journal(tuple([replace(each.line, seq=each.sent_seq, source=None) for each in notes]))
        return Journal(tuple([each.line for each in notes]))

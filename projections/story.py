"""The journal, and the triggers that have fired."""

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry
from delvelog.projections.seat import Told


class JournalEntry(Frozen):
    text: str
    rounds: int
    seq: int
    source: str | None


class Journal(Frozen):
    entries: tuple[JournalEntry, ...]


class JournalProjection:
    def __init__(self) -> None:
        self._entries: list[JournalEntry] = []

    def apply(self, entry: Entry | Told) -> None:
        for event in entry.events:
            if isinstance(event, ev.JournalEntryAddedEvent | ev.QuestBeat):
                text = event.narrative if isinstance(event, ev.QuestBeat) else event.text
                if text:
                    source = entry.command.source if entry.command else None
                    self._entries.append(JournalEntry(text, event.rounds, entry.seq, source))

    def result(self) -> Journal:
        return Journal(tuple(self._entries))


class Firing(Frozen):
    trigger_id: str
    seq: int
    cause: int | None


class Triggers(Frozen):
    fired: tuple[str, ...]
    firings: tuple[Firing, ...]


class TriggersProjection:
    def __init__(self) -> None:
        self._firings: list[Firing] = []

    def apply(self, entry: Entry) -> None:
        for event in entry.events:
            if isinstance(event, ev.TriggerFiredEvent):
                self._firings.append(Firing(event.trigger_id, entry.seq, entry.cause))

    def result(self) -> Triggers:
        return Triggers(tuple(dict.fromkeys(firing.trigger_id for firing in self._firings)), tuple(self._firings))

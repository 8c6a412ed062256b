"""The journal, and the triggers that have fired."""

from delvelog.domain import events as ev
from delvelog.domain.adventure.editions import default_id
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry
from delvelog.projections.seats.filter import Told


def adventure_after(event: ev.Event, before: str) -> str:
    """The id of the adventure in play."""
    if isinstance(event, ev.SessionStartedEvent):
        return default_id(event.adventure_name)
    return event.adventure_id if isinstance(event, ev.AdventureEvent) else before


class JournalEntry(Frozen):
    text: str
    rounds: int
    seq: int
    source: str | None
    adventure_id: str = ""


class Journal(Frozen):
    entries: tuple[JournalEntry, ...]


class JournalProjection:
    def __init__(self) -> None:
        self._entries: list[JournalEntry] = []
        self._adventure_id = ""

    def apply(self, entry: Entry | Told) -> None:
        for event in entry.events:
            self._adventure_id = adventure_after(event, self._adventure_id)
            if isinstance(event, ev.JournalEntryAddedEvent | ev.QuestBeat):
                text = event.narrative if isinstance(event, ev.QuestBeat) else event.text
                if text:
                    source = entry.command.source if entry.command else None
                    self._entries.append(JournalEntry(text, event.rounds, entry.seq, source, self._adventure_id))

    def result(self) -> Journal:
        return Journal(tuple(self._entries))


class Firing(Frozen):
    trigger_id: str
    seq: int
    cause: int | None
    adventure_id: str = ""


class Triggers(Frozen):
    # In the adventure in play, and in all of them.
    fired: tuple[str, ...]
    firings: tuple[Firing, ...]


class TriggersProjection:
    def __init__(self) -> None:
        self._firings: list[Firing] = []
        self._adventure_id = ""

    def apply(self, entry: Entry) -> None:
        for event in entry.events:
            self._adventure_id = adventure_after(event, self._adventure_id)
            if isinstance(event, ev.TriggerFiredEvent):
                self._firings.append(Firing(event.trigger_id, entry.seq, entry.cause, self._adventure_id))

    def result(self) -> Triggers:
        fired = dict.fromkeys(each.trigger_id for each in self._firings if each.adventure_id == self._adventure_id)
        return Triggers(tuple(fired), tuple(self._firings))

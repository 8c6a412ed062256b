"""Flags, marks, the journal and quests."""

from delvelog.domain.events.base import PublicEvent, SecretEvent
from delvelog.domain.values import FlagValue


class FlagSetEvent(SecretEvent, tag="session.flag.set"):
    key: str
    value: FlagValue


class TriggerFiredEvent(SecretEvent, tag="session.trigger.fired"):
    trigger_id: str
    narrative: str | None


class NoteRecordedEvent(SecretEvent, tag="session.note.recorded"):
    text: str


class JournalEntryAddedEvent(PublicEvent, tag="session.journal.entry_added"):
    text: str
    rounds: int


class QuestBeat(PublicEvent):
    """A step of a quest. Its narrative goes in the journal."""

    quest_id: str
    name: str
    narrative: str | None
    rounds: int


class QuestActivatedEvent(QuestBeat, tag="session.quest.activated"):
    pass


class ObjectiveRevealedEvent(QuestBeat, tag="session.quest.objective_revealed"):
    objective_id: str


class ObjectiveCompletedEvent(QuestBeat, tag="session.quest.objective_completed"):
    objective_id: str


class QuestCompletedEvent(QuestBeat, tag="session.quest.completed"):
    pass


class AdventureCompletedEvent(PublicEvent, tag="session.adventure.completed"):
    quest_id: str

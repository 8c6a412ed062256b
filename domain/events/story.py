"""Flags, marks, the journal, quests, and the game's end."""

from delvelog.domain.base.values import FlagValue
from delvelog.domain.events.base import PublicEvent, SecretEvent


class FlagSetEvent(SecretEvent, tag="session.flag.set"):
    key: str
    value: FlagValue
    line = "The flag {key} is set to {value}."


class TriggerFiredEvent(SecretEvent, tag="session.trigger.fired"):
    trigger_id: str
    narrative: str | None
    line = "The trigger {trigger_id} fires. {narrative}"


class NoteRecordedEvent(SecretEvent, tag="session.note.recorded"):
    text: str
    line = "Note: {text}"


class JournalEntryAddedEvent(PublicEvent, tag="session.journal.entry_added"):
    text: str
    rounds: int
    line = "Journal: {text}"


class QuestBeat(PublicEvent):
    """A step of a quest. Its narrative goes in the journal."""

    quest_id: str
    name: str
    narrative: str | None
    rounds: int


class QuestActivatedEvent(QuestBeat, tag="session.quest.activated"):
    line = "A new quest: {name}. {narrative}"


class ObjectiveRevealedEvent(QuestBeat, tag="session.quest.objective_revealed"):
    objective_id: str
    line = "A new objective: {name}. {narrative}"


class ObjectiveCompletedEvent(QuestBeat, tag="session.quest.objective_completed"):
    objective_id: str
    line = "An objective is complete: {name}. {narrative}"


class QuestCompletedEvent(QuestBeat, tag="session.quest.completed"):
    line = "The quest is complete: {name}. {narrative}"


class AdventureCompletedEvent(PublicEvent, tag="session.adventure.completed"):
    quest_id: str
    line = "The adventure ends in victory."


class GameOverEvent(PublicEvent, tag="session.game_over"):
    line = "The party has fallen. The game is over."

"""Flags, marks, the journal and quests."""

from delvelog.domain.base.values import FlagValue, Id, Text
from delvelog.domain.commands.base import RefereeCommand


class SetFlag(RefereeCommand, tag="set_flag"):
    """Set a flag, which gates and triggers read."""

    key: Id
    value: FlagValue


class MarkTriggerFired(RefereeCommand, tag="mark_trigger_fired"):
    """Record a firing of a trigger, the adventure's or the host's own."""

    trigger_id: Id
    narrative: Text | None = None


class AddJournalEntry(RefereeCommand, tag="add_journal_entry"):
    """Write in the party's journal."""

    text: Text


class RecordNote(RefereeCommand, tag="record_note"):
    """Leave a note in the log, for the referee alone."""

    text: Text


class ActivateQuest(RefereeCommand, tag="activate_quest"):
    """Put a quest into play."""

    quest_id: Id


class RevealObjective(RefereeCommand, tag="reveal_objective"):
    """Show the players a hidden objective."""

    quest_id: Id
    objective_id: Id


class CompleteObjective(RefereeCommand, tag="complete_objective"):
    """Mark an objective done, which reveals it."""

    quest_id: Id
    objective_id: Id


class CompleteQuest(RefereeCommand, tag="complete_quest"):
    """Finish a quest. Sent by hand, it pays no reward."""

    quest_id: Id


REJECTIONS = {
    "session.command.quest_state": "That is already {state}, in the quest {quest}.",
    "session.command.unknown_objective": "The quest {quest} has no objective {objective}.",
    "session.command.unknown_quest": "There is no quest {quest}.",
}

"""Flags, marks, the journal, quests, and the adventures of a campaign."""

from typing import Annotated, Any

from msgspec import Meta

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.patches import Edit
from delvelog.domain.base.values import FlagValue, Id, Text
from delvelog.domain.commands.base import RefereeCommand

MAX_CHANGES = 100_000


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


class BeginAdventure(RefereeCommand, tag="begin_adventure"):
    """Go on to another adventure, given as its document. Its id is its name, unless one is given."""

    adventure: dict[str, Any]
    adventure_id: Id | None = None


class ResumeAdventure(RefereeCommand, tag="resume_adventure"):
    """Go back to an earlier adventure, which is as the party left it."""

    adventure_id: Id


class AmendAdventure(RefereeCommand, tag="amend_adventure"):
    """Replace the adventure in play with an edited document, or apply a JSON Patch of `changes`, as a log holds it."""

    adventure: dict[str, Any] | None = None
    changes: Annotated[tuple[Edit, ...], Meta(max_length=MAX_CHANGES)] = ()

    def __post_init__(self) -> None:
        if self.adventure is not None and self.changes:
            raise InputError("an amendment has an `adventure` or `changes`, not both")


REJECTIONS = {
    "session.adventure.already_in_play": "{adventure} is in play already.",
    "session.adventure.duplicate_id": "There is already an adventure {adventure}: resume it, or give another id.",
    "session.adventure.too_many": "A campaign holds at most {limit:,} adventures.",
    "session.adventure.unknown": "This campaign has no adventure {adventure}.",
    "session.amend.in_play": "That amendment would take away the {kind} {id}, which is in play.",
    "session.amend.no_footing": "That amendment would take away the place where the party stands.",
    "session.amend.no_way_out": "That amendment would leave the party with no way out.",
    "session.amend.too_large": "An amendment makes at most {limit:,} changes: begin it as a new adventure.",
    "session.command.quest_state": "That is already {state}, in the quest {quest}.",
    "session.command.unknown_objective": "The quest {quest} has no objective {objective}.",
    "session.command.unknown_quest": "There is no quest {quest}.",
}

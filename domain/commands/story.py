"""Flags, marks, the journal, quests, and the adventures of a campaign."""

from typing import Annotated, Any

from msgspec import Meta

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.patches import Edit
from delvelog.domain.base.values import FlagValue, Id, Name, Prose, Text, about
from delvelog.domain.commands.base import PlayerCommand, RefereeCommand, check_dice, once_typed

MAX_CHANGES = 100_000
MAX_COUNT = 1_000_000


class SetFlag(RefereeCommand, tag="set_flag"):
    """Set a flag, which gates and triggers read."""

    key: Id
    value: FlagValue


class IncrementFlag(RefereeCommand, tag="increment_flag"):
    """Add to a flag that holds a count. One that was never set counts as 0."""

    key: Id
    by: Annotated[int, Meta(ge=-MAX_COUNT, le=MAX_COUNT)] = 1


class RollFlag(RefereeCommand, tag="roll_flag"):
    """Roll dice in secret, such as `1d3`, and set a flag to the total."""

    key: Id
    expression: Id

    @once_typed
    def __post_init__(self) -> None:
        check_dice(self.expression, MAX_COUNT)


class MarkTriggerFired(RefereeCommand, tag="mark_trigger_fired"):
    """Record a firing of a trigger, the adventure's or the host's own."""

    trigger_id: Id
    narrative: Text | None = None
    name: Annotated[Name | None, about("The referee's label for it, for the record.")] = None
    speaker: Annotated[Prose | None, about("Who says the narrative, for the record.")] = None


class AddJournalEntry(RefereeCommand, tag="add_journal_entry"):
    """Write in the party's journal."""

    text: Text
    speaker: Annotated[Prose | None, about("Who says it.")] = None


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
    """Finish a quest. Sent by hand, it pays its rewards only with `grant_rewards`."""

    quest_id: Id
    grant_rewards: bool = False


class FailQuest(RefereeCommand, tag="fail_quest"):
    """Fail an active quest, for good."""

    quest_id: Id


class JoinParty(RefereeCommand, tag="join_party"):
    """Bring one of the adventure's `characters` into the party, once. In an encounter, it waits for the end."""

    character_ref: Id


class LeaveParty(RefereeCommand, tag="leave_party"):
    """Take such a companion out again. It leaves its treasure with the party. In an encounter, it waits for the end."""

    character_ref: Id


class BeginAdventure(RefereeCommand, tag="begin_adventure"):
    """Go on to another adventure, given as its document. Its id is its name, unless one is given."""

    adventure: dict[str, Any]
    adventure_id: Id | None = None


class LeaveAdventure(PlayerCommand, tag="leave_adventure"):
    """Quit the adventure as it stands. Play goes on when the referee begins or resumes one."""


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
    "party.join.already_joined": "{character_ref} has joined the party once already.",
    "party.join.unknown_character": "The adventure has no character {character_ref}.",
    "party.leave.last_standing": "{character} is the last one standing.",
    "party.leave.not_companion": "{character} is no longer a companion.",
    "party.leave.not_in_party": "{character_ref} is not in the party.",
    "party.leave.unknown_character": "The adventure has no character {character_ref}.",
    "session.adventure.already_in_play": "{adventure} is in play already.",
    "session.adventure.duplicate_id": "There is already an adventure {adventure}: resume it, or give another id.",
    "session.adventure.too_many": "A campaign holds at most {limit:,} adventures.",
    "session.adventure.unknown": "This campaign has no adventure {adventure}.",
    "session.amend.in_play": "That amendment would take away the {kind} {id}, which is in play.",
    "session.amend.no_footing": "That amendment would take away the place where the party stands.",
    "session.amend.no_way_out": "That amendment would leave the party with no way out.",
    "session.amend.too_large": "An amendment makes at most {limit:,} changes: begin it as a new adventure.",
    "session.command.flag_count_limit": "The flag {key} would pass the limit of {limit:,}.",
    "session.command.flag_not_a_count": "The flag {key} does not hold a number.",
    "town.expedition.open": "The last trip is still open: end it first.",
    "session.command.quest_state": "That is already {state}, in the quest {quest}.",
    "session.command.unknown_objective": "The quest {quest} has no objective {objective}.",
    "session.command.unknown_quest": "There is no quest {quest}.",
}

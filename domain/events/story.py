"""Flags, marks, the journal, quests, the adventures of a campaign, and the game's end."""

from typing import Literal

from delvelog.domain.base.values import FlagValue
from delvelog.domain.content.homebrew import Guest, Homebrew, Rename, RowKind
from delvelog.domain.content.sheets import Company, Sheet
from delvelog.domain.content.terms import Ending, Stance, StanceCause
from delvelog.domain.events.base import PublicEvent, SecretEvent

MeetingMoment = Literal["started", "stance", "parley", "ended"]
# A companion joins or leaves, or the party is put in town.
RosterChange = Literal["join", "leave", "home"]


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
    speaker: str | None = None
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


class QuestFailedEvent(QuestBeat, tag="session.quest.failed"):
    line = "The quest has failed: {name}. {narrative}"


class RewardsDueEvent(SecretEvent, tag="session.quest.rewards_due"):
    quest_id: str
    line = "The referee grants the rewards of {quest_id}."


class NarratedEvent(PublicEvent, tag="session.narrated"):
    """An author's words for something that has just happened."""

    narrative: str
    line = "{narrative}"


class DawnDuskEvent(SecretEvent, tag="session.time.dawn_dusk"):
    moment: Literal["dawn", "dusk"]
    rounds: int
    line = "It was {moment} at round {rounds}."


class SkyChangedEvent(PublicEvent, tag="exploration.light.sky"):
    moment: Literal["dawn", "dusk"]
    line = "The light changes: it is {moment}."


class TimeElapsedEvent(SecretEvent, tag="session.time.elapsed"):
    turns: int
    since_flag: str | None
    repeats: bool
    rounds: int
    line = "A count of {turns} turn(s) ran out at round {rounds}."


class MeetingNotedEvent(SecretEvent, tag="encounter.noted"):
    """A moment of an encounter, with what the monsters really are."""

    moment: MeetingMoment
    template_ids: tuple[str, ...]
    stance: Stance | None
    cause: StanceCause | None
    ending: Ending | None
    # Who spoke for the party.
    character_id: str | None
    line = "The adventure's triggers are told of the encounter ({moment})."


class ValuableNamedEvent(SecretEvent, tag="treasure.valuable.named"):
    instance_id: str
    authored_id: str
    line = "The adventure calls {instance_id} {authored_id}."


class CompanionJoinedEvent(SecretEvent, tag="session.companion.joined"):
    """After the member is added. `sheet` is the true one, where players were shown a disguise."""

    character_id: str
    character_ref: str
    company: Company
    sheet: Sheet
    line = "{character_id} is the adventure's {character_ref}."


class RecordsImportedEvent(SecretEvent, tag="session.records.imported"):
    """What another engine's save says of the adventure in play, and no event of play tells by itself."""

    begun_at: int
    flag_rounds: dict[str, int]
    # The member that each of the adventure's characters became, and the candidates who are for hire no longer.
    companions: dict[str, str]
    candidates_met: tuple[str, ...]
    # The highest number given so far to each kind of id.
    issued: dict[str, int]
    line = "The adventure began at round {begun_at}."


class ChangeHeldEvent(SecretEvent, tag="session.change.held"):
    change: RosterChange
    character_ref: str
    line = "A change waits for the end of the encounter: {change} {character_ref}"


class HeldChangesDueEvent(SecretEvent, tag="session.change.due"):
    line = "The changes that waited for the end of the encounter are made."


class AdventureCompletedEvent(PublicEvent, tag="session.adventure.completed"):
    quest_id: str
    line = "The adventure ends in victory."


class AdventureLeftEvent(PublicEvent, tag="session.adventure.left"):
    line = "The party leaves the adventure as it stands."


class GameOverEvent(PublicEvent, tag="session.game_over"):
    line = "The party has fallen. The game is over."


class AdventureEvent(PublicEvent):
    """All that players learn of an adventure's document. The document itself is in the entry's command."""

    adventure_id: str
    name: str
    town: str


class AdventureBegunEvent(AdventureEvent, tag="session.adventure.begun"):
    hooks: tuple[str, ...]
    line = "{name} begins, in {town}."


class AdventureResumedEvent(AdventureEvent, tag="session.adventure.resumed"):
    line = "The party comes back to {town}, and {name} goes on."


class AdventureAmendedEvent(AdventureEvent, tag="session.adventure.amended"):
    hooks: tuple[str, ...]
    # The active quests that now ask for no more than the party has done.
    fulfilled_quests: tuple[str, ...] = ()
    line = "The referee amends {name}."


class HomebrewEvent(SecretEvent):
    """A change to the rows that the adventure in play has from elsewhere."""


class HomebrewBroughtEvent(HomebrewEvent, tag="session.homebrew.brought"):
    homebrew: Homebrew
    line = "A character brings homebrew that the adventure lacks."


class HomebrewCarriedEvent(HomebrewEvent, tag="session.homebrew.carried"):
    """The rows that the party needs in the adventure that it has just come to, and the new ids of what it has."""

    homebrew: Homebrew
    guests: tuple[Guest, ...]
    renames: tuple[Rename, ...]
    line = "The party carries homebrew from one adventure to another."


class HomebrewDisplacedEvent(HomebrewEvent, tag="session.homebrew.displaced"):
    renames: tuple[Rename, ...]
    line = "Homebrew from elsewhere gives up its ids to the amended adventure's own."


class KnownAsEvent(PublicEvent, tag="session.homebrew.known_as"):
    """Tells the players of a new id on their sheets."""

    kind: RowKind
    old_id: str
    new_id: str
    line = "The {kind} {old_id} is now known as {new_id}."

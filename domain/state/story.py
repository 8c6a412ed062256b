"""Folding flags, marks, the journal and quests."""

from delvelog.domain import events as ev
from delvelog.domain.state.campaign import revise_summary
from delvelog.domain.state.model import JournalLine, QuestState, State
from delvelog.domain.state.party import member_from
from delvelog.domain.state.registry import Folds, note_id

folds = Folds()


@folds.on(ev.AdventureLeftEvent)
def left(state: State, event: ev.AdventureLeftEvent) -> None:
    state.mode = "left"


@folds.on(ev.GameOverEvent, ev.AdventureCompletedEvent)
def ended(state: State, event: ev.Event) -> None:
    state.mode = "game_over" if isinstance(event, ev.GameOverEvent) else "victory"
    state.encounter = None
    state.foes = {}
    if state.mode == "victory":
        revise_summary(state, won=True)


@folds.on(ev.FlagSetEvent)
def flag_set(state: State, event: ev.FlagSetEvent) -> None:
    state.flags[event.key] = event.value
    state.flag_rounds[event.key] = state.clock


@folds.on(ev.TriggerFiredEvent)
def trigger_fired(state: State, event: ev.TriggerFiredEvent) -> None:
    state.fired[event.trigger_id] = None


@folds.on(ev.JournalEntryAddedEvent)
def journal_written(state: State, event: ev.JournalEntryAddedEvent) -> None:
    state.journal.append(JournalLine(event.text, event.rounds, state.adventure_id, event.speaker))


@folds.on(
    ev.QuestActivatedEvent,
    ev.ObjectiveRevealedEvent,
    ev.ObjectiveCompletedEvent,
    ev.QuestCompletedEvent,
    ev.QuestFailedEvent,
)
def quest_advanced(state: State, event: ev.QuestBeat) -> None:
    quest = state.quests.setdefault(event.quest_id, QuestState())
    match event:
        case ev.ObjectiveRevealedEvent():
            quest.revealed += (event.objective_id,)
        case ev.ObjectiveCompletedEvent():
            quest.done += (event.objective_id,)
        case ev.QuestCompletedEvent():
            quest.completed = True
        case ev.QuestFailedEvent():
            quest.failed = True
    if event.narrative:
        state.journal.append(JournalLine(event.narrative, event.rounds, state.adventure_id))


@folds.on(ev.ValuableNamedEvent)
def valuable_named(state: State, event: ev.ValuableNamedEvent) -> None:
    state.valuable_names[event.instance_id] = event.authored_id


@folds.on(ev.CompanionJoinedEvent)
def companion_joined(state: State, event: ev.CompanionJoinedEvent) -> None:
    member = state.party[event.character_id] = member_from(event.character_id, event.sheet)
    member.companion = event.company
    state.companions[event.character_ref] = member.id


@folds.on(ev.RecordsImportedEvent)
def records_imported(state: State, event: ev.RecordsImportedEvent) -> None:
    state.begun_at, state.companions = event.begun_at, dict(event.companions)
    state.flag_rounds.update(event.flag_rounds)
    state.candidates_met.update(dict.fromkeys(event.candidates_met))
    for kind, number in event.issued.items():
        note_id(state, f"{kind}-{number}")
    state.first_free = max(state.first_free, event.issued.get("character", 0) + 1)


@folds.on(ev.ChangeHeldEvent)
def change_held(state: State, event: ev.ChangeHeldEvent) -> None:
    state.held += ((event.change, event.character_ref),)


@folds.on(ev.HeldChangesDueEvent)
def held_changes_due(state: State, event: ev.HeldChangesDueEvent) -> None:
    state.held = ()

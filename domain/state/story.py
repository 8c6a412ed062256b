"""Folding the session's own course, and its story."""

from delvelog.domain import events as ev
from delvelog.domain.state.model import JournalLine, QuestState, State
from delvelog.domain.state.registry import evolves


@evolves(ev.SessionForkedEvent)
def forked(state: State, event: ev.SessionForkedEvent) -> None:
    state.seed = event.seed or state.seed


@evolves(ev.ClockMovedEvent)
def clock_moved(state: State, event: ev.ClockMovedEvent) -> None:
    state.clock = event.rounds


@evolves(ev.GameOverEvent, ev.AdventureCompletedEvent)
def ended(state: State, event: ev.Event) -> None:
    state.mode = "game_over" if isinstance(event, ev.GameOverEvent) else "victory"
    state.encounter = None
    state.foes = {}


@evolves(ev.FlagSetEvent)
def flag_set(state: State, event: ev.FlagSetEvent) -> None:
    state.flags[event.key] = event.value


@evolves(ev.TriggerFiredEvent)
def trigger_fired(state: State, event: ev.TriggerFiredEvent) -> None:
    state.fired[event.trigger_id] = None


@evolves(ev.JournalEntryAddedEvent)
def journal_written(state: State, event: ev.JournalEntryAddedEvent) -> None:
    state.journal.append(JournalLine(event.text, event.rounds))


@evolves(ev.QuestActivatedEvent, ev.ObjectiveRevealedEvent, ev.ObjectiveCompletedEvent, ev.QuestCompletedEvent)
def quest_advanced(state: State, event: ev.QuestBeat) -> None:
    quest = state.quests.setdefault(event.quest_id, QuestState())
    match event:
        case ev.ObjectiveRevealedEvent():
            quest.revealed += (event.objective_id,)
        case ev.ObjectiveCompletedEvent():
            quest.done += (event.objective_id,)
        case ev.QuestCompletedEvent():
            quest.completed = True
    if event.narrative:
        state.journal.append(JournalLine(event.narrative, event.rounds))

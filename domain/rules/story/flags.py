"""The referee's bookkeeping: flags, marks, the journal and notes."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Rule, Rules
from delvelog.domain.state import State

rules = Rules()


@rules.on(cmd.SetFlag, ANY_MODE)
def set_flag(state: State, command: cmd.SetFlag) -> Rule:
    play = yield
    play.emit(ev.FlagSetEvent(command.key, command.value))


@rules.on(cmd.MarkTriggerFired, ANY_MODE)
def mark_trigger_fired(state: State, command: cmd.MarkTriggerFired) -> Rule:
    play = yield
    play.emit(ev.TriggerFiredEvent(command.trigger_id, command.narrative))


@rules.options(cmd.MarkTriggerFired)
def mark_trigger_fired_options(state: State) -> Options:
    for trigger in state.world.adventure.triggers:
        yield Option(f"Mark the trigger {in_words(trigger.id)} as fired", cmd.MarkTriggerFired(trigger.id))


@rules.on(cmd.AddJournalEntry, ANY_MODE)
def add_journal_entry(state: State, command: cmd.AddJournalEntry) -> Rule:
    play = yield
    play.emit(ev.JournalEntryAddedEvent(command.text, state.clock))


@rules.on(cmd.RecordNote, ANY_MODE)
def record_note(state: State, command: cmd.RecordNote) -> Rule:
    play = yield
    play.emit(ev.NoteRecordedEvent(command.text))

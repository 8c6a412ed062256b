"""The referee's bookkeeping: flags, marks, the journal and notes."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.places.bearings import write_flag
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Rule, Rules, require
from delvelog.domain.state import State

rules = Rules()


@rules.on(cmd.SetFlag, ANY_MODE)
def set_flag(state: State, command: cmd.SetFlag) -> Rule:
    play = yield
    write_flag(play, command.key, command.value)


@rules.on(cmd.IncrementFlag, ANY_MODE)
def increment_flag(state: State, command: cmd.IncrementFlag) -> Rule:
    count = state.flags.get(command.key, 0)
    require(type(count) is int, "session.command.flag_not_a_count", key=command.key)
    total = int(count) + command.by
    require(abs(total) <= cmd.MAX_COUNT, "session.command.flag_count_limit", key=command.key, limit=cmd.MAX_COUNT)
    play = yield
    write_flag(play, command.key, total)


@rules.on(cmd.RollFlag, ANY_MODE)
def roll_flag(state: State, command: cmd.RollFlag) -> Rule:
    play = yield
    write_flag(play, command.key, play.roll("adjudication", command.expression))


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
    play.emit(ev.JournalEntryAddedEvent(command.text, state.clock, command.speaker))


@rules.on(cmd.RecordNote, ANY_MODE)
def record_note(state: State, command: cmd.RecordNote) -> Rule:
    play = yield
    play.emit(ev.NoteRecordedEvent(command.text))

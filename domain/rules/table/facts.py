"""A host's own facts, which are logged and change nothing."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rules.play import ANY_MODE, Rule, Rules, require
from delvelog.domain.state import State

rules = Rules()


@rules.on(cmd.RecordFact, ANY_MODE)
def record_fact(state: State, command: cmd.RecordFact) -> Rule:
    member_ids = command.visible_to if isinstance(command.visible_to, tuple) else ()
    for member_id in member_ids:
        known = state.has_known(member_id)
        require(known, "session.command.unknown_member", character=member_id)
    play = yield
    if command.visible_to == "table":
        play.emit(ev.FactRecordedEvent(command.kind, command.data))
    else:
        play.emit(ev.SecretFactRecordedEvent(command.kind, command.data, member_ids))

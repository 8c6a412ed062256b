"""What is said at the table, aloud or in a whisper."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rules.creatures.figures import is_able
from delvelog.domain.rules.play import ANY_MODE, Rule, Rules, require
from delvelog.domain.state import State

rules = Rules("The Referee's Role")


@rules.on(cmd.Say, ANY_MODE)
def say(state: State, command: cmd.Say) -> Rule:
    if speaker_id := command.character_id:
        found = state.find_creature(speaker_id) or state.waiting.get(speaker_id)
        speaker = require(found, "session.command.unknown_member", character=speaker_id)
        require(is_able(speaker), "session.command.member_incapacitated", character=speaker_id)
    for hearer_id in command.to if isinstance(command.to, tuple) else ():
        require(state.has_known(hearer_id), "session.command.unknown_member", character=hearer_id)
    play = yield
    kind = ev.WhisperedEvent if command.to else ev.SaidEvent
    play.emit(kind(command.text, command.character_id, command.speaker, command.to))

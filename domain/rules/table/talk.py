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
    hearers = _hearers(state, command)
    play = yield
    if command.to:
        play.emit(ev.WhisperedEvent(command.text, speaker_id, command.speaker, hearers or "referee", command.by_player))
    else:
        play.emit(ev.SaidEvent(command.text, speaker_id, command.speaker, None, command.by_player))


def _hearers(state: State, command: cmd.Say) -> tuple[str, ...]:
    """The members whom a whisper is for. Its speaker and the referee hear it in any case."""
    hearers = []
    for each in dict.fromkeys(command.to) if isinstance(command.to, tuple) else ():
        is_member = each in state.party or each in state.waiting
        require(is_member or each == "referee", "session.command.unknown_member", character=each)
        if is_member and each != command.character_id:
            hearers.append(each)
    return tuple(hearers)

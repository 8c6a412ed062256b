"""Starting and forking a session, and recording an erasure."""

from delvelog.domain import events as ev
from delvelog.domain.entry import EraseValues, ForkSession, StartSession
from delvelog.domain.rules.party.members import join, next_member_id
from delvelog.domain.rules.places.bearings import take_up_the_map
from delvelog.domain.rules.play import ANY_MODE, Rule, Rules
from delvelog.domain.rules.story.quests import activate_opening_quests
from delvelog.domain.state import State

rules = Rules()


@rules.on(StartSession, ["town"])
def start_session(state: State, command: StartSession) -> Rule:
    play = yield
    play.emit(ev.SessionStartedEvent(command.adventure.name))
    if state.ruleset.combat_mode == "tactical":
        play.emit(ev.NoGridEvent())
    preset = {character.id for character in command.party if character.id}
    for character in command.party:
        join(play, character, character.id or next_member_id(state, preset))
    take_up_the_map(play)
    activate_opening_quests(play)


@rules.on(ForkSession, ANY_MODE)
def fork_session(state: State, command: ForkSession) -> Rule:
    play = yield
    play.emit(ev.SessionForkedEvent(command.seed))


@rules.on(EraseValues, ANY_MODE)
def erase_values(state: State, command: EraseValues) -> Rule:
    play = yield
    play.emit(ev.ValuesErasedEvent(command.seqs))

"""Quests and their objectives."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.story import Objective, Quest
from delvelog.domain.rules.combat.aftermath import conclude
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.party.trips import win_if_home
from delvelog.domain.rules.play import ANY_MODE, IN_PLAY, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import State

rules = Rules()


def quest_status(state: State, quest_id: str) -> str:
    progress = state.quests.get(quest_id)
    if not progress:
        return "inactive"
    return "completed" if progress.completed else "failed" if progress.failed else "active"


def is_revealed(state: State, quest: Quest, objective: Objective) -> bool:
    progress = state.quests[quest.id]
    return not objective.hidden or objective.id in progress.revealed or objective.id in progress.done


def activate_opening_quests(play: Play) -> None:
    """Those that wait for nothing."""
    state = play.state
    for quest in state.world.adventure.quests:
        if not quest.activation and quest.id not in state.quests:
            play.emit(ev.QuestActivatedEvent(quest.id, quest.name, None, state.clock))


def _quest(state: State, quest_id: str) -> Quest:
    return require(state.world.quests.get(quest_id), "session.command.unknown_quest", quest=quest_id)


def _require_status(state: State, quest: Quest, needed: str) -> None:
    status = quest_status(state, quest.id)
    require(status == needed, "session.command.quest_state", quest=quest.id, state=status)


def _open_objective(state: State, quest: Quest, objective_id: str) -> Objective:
    named = next((each for each in quest.objectives if each.id == objective_id), None)
    objective = require(named, "session.command.unknown_objective", quest=quest.id, objective=objective_id)
    _require_status(state, quest, "active")
    require(
        objective_id not in state.quests[quest.id].done, "session.command.quest_state", quest=quest.id, state="complete"
    )
    return objective


@rules.on(cmd.ActivateQuest, ANY_MODE)
def activate_quest(state: State, command: cmd.ActivateQuest) -> Rule:
    quest = _quest(state, command.quest_id)
    _require_status(state, quest, "inactive")
    play = yield
    play.emit(ev.QuestActivatedEvent(quest.id, quest.name, quest.says.offer or None, state.clock))


@rules.options(cmd.ActivateQuest)
def activate_quest_options(state: State) -> Options:
    for quest in state.world.adventure.quests:
        yield Option(f"Begin the quest {quest.name}", cmd.ActivateQuest(quest.id))


@rules.on(cmd.RevealObjective, ANY_MODE)
def reveal_objective(state: State, command: cmd.RevealObjective) -> Rule:
    quest = _quest(state, command.quest_id)
    goal = _open_objective(state, quest, command.objective_id)
    require(not is_revealed(state, quest, goal), "session.command.quest_state", quest=quest.id, state="revealed")
    play = yield
    play.emit(ev.ObjectiveRevealedEvent(quest.id, goal.name or goal.id, goal.says.offer or None, state.clock, goal.id))


@rules.options(cmd.RevealObjective)
def reveal_objective_options(state: State) -> Options:
    for quest in state.world.adventure.quests:
        for goal in quest.objectives:
            yield Option(
                f"Reveal the objective {goal.name or in_words(goal.id)}", cmd.RevealObjective(quest.id, goal.id)
            )


@rules.on(cmd.CompleteObjective, ANY_MODE)
def complete_objective(state: State, command: cmd.CompleteObjective) -> Rule:
    quest = _quest(state, command.quest_id)
    goal = _open_objective(state, quest, command.objective_id)
    play = yield
    play.emit(
        ev.ObjectiveCompletedEvent(quest.id, goal.name or goal.id, goal.says.progress or None, state.clock, goal.id)
    )


@rules.options(cmd.CompleteObjective)
def complete_objective_options(state: State) -> Options:
    for quest in state.world.adventure.quests:
        for goal in quest.objectives:
            yield Option(
                f"Complete the objective {goal.name or in_words(goal.id)}", cmd.CompleteObjective(quest.id, goal.id)
            )


@rules.on(cmd.CompleteQuest, ANY_MODE)
def complete_quest(state: State, command: cmd.CompleteQuest) -> Rule:
    quest = _quest(state, command.quest_id)
    _require_status(state, quest, "active")
    play = yield
    play.emit(ev.QuestCompletedEvent(quest.id, quest.name, quest.says.completion or None, state.clock))
    if command.grant_rewards:
        play.emit(ev.RewardsDueEvent(quest.id))
    if quest.wins_on == "return":
        win_if_home(play)
    elif quest.concludes_adventure and state.mode in IN_PLAY:
        if state.encounter:
            conclude(play, "ended")
        play.emit(ev.AdventureCompletedEvent(quest.id))


@rules.options(cmd.CompleteQuest)
def complete_quest_options(state: State) -> Options:
    for quest in state.world.adventure.quests:
        yield Option(f"Complete the quest {quest.name}", cmd.CompleteQuest(quest.id))


@rules.on(cmd.FailQuest, ANY_MODE)
def fail_quest(state: State, command: cmd.FailQuest) -> Rule:
    quest = _quest(state, command.quest_id)
    _require_status(state, quest, "active")
    play = yield
    play.emit(ev.QuestFailedEvent(quest.id, quest.name, quest.says.failure or None, state.clock))


@rules.options(cmd.FailQuest)
def fail_quest_options(state: State) -> Options:
    for quest in state.world.adventure.quests:
        yield Option(f"Fail the quest {quest.name}", cmd.FailQuest(quest.id))

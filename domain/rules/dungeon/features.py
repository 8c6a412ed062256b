"""Pulling levers. What comes of it is up to the adventure's triggers."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Feature
from delvelog.domain.rules.creatures.figures import able_member, is_able
from delvelog.domain.rules.dungeon.treasure import risk_treasure_trap
from delvelog.domain.rules.dungeon.turns import spend_round
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.play import Option, Options, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules()


def _usable(state: State) -> dict[str, Feature]:
    """A trick of construction is there to be searched for, so a guess at its id must not find it."""
    return {each.id: each for each in state.floor.features_at(state.cell) if each.kind != "construction_trick"}


@rules.on(cmd.Interact, ["exploring"])
def interact(state: State, command: cmd.Interact) -> Rule:
    member = able_member(state, command.character_id)
    feature = require(_usable(state).get(command.feature_id), "exploration.feature.unknown", feature=command.feature_id)
    play = yield
    stood = state.level, state.cell
    risk_treasure_trap(play, feature, member)
    if is_able(member) and stood == (state.level, state.cell):
        play.emit(ev.FeatureUsedEvent(member.id, feature.id))
    spend_round(play)


@rules.member_options(cmd.Interact)
def interact_options(state: State, member: Member) -> Options:
    for feature_id in _usable(state):
        yield Option(f"use {in_words(feature_id)}", cmd.Interact(member.id, feature_id))

"""Using a feature: a lever, an altar, a person. What comes of it is up to the adventure's triggers."""

from collections.abc import Iterator

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Feature, Price, Use
from delvelog.domain.adventure.spoilers import authored_id
from delvelog.domain.base.grid import TOWN
from delvelog.domain.content.terms import TURN, Mode
from delvelog.domain.rules.clock import boundary, pass_until
from delvelog.domain.rules.combat.encounter import close_round
from delvelog.domain.rules.creatures.figures import able_member, able_members, is_able
from delvelog.domain.rules.dungeon.treasure import risk_treasure_trap
from delvelog.domain.rules.dungeon.turns import pass_turns, spend_round
from delvelog.domain.rules.names import in_words, price_in_words
from delvelog.domain.rules.party.prices import Bill, bill_for, pass_gate, settle
from delvelog.domain.rules.places.discoveries import features_in_reach
from delvelog.domain.rules.places.gates import CALM, all_hold, check_gate, tolls_of
from delvelog.domain.rules.play import Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules()

MODES: tuple[Mode, ...] = ("town", "exploring", "encounter")


def _usable(state: State) -> dict[str, Feature]:
    """A trick of construction is there to be searched for, so a guess at its id must not find it."""
    return {each.id: each for each in features_in_reach(state) if each.kind != "construction_trick"}


def uses_on_offer(state: State, feature: Feature) -> list[Use]:
    return [use for use in feature.all_uses if all_hold(state, use.shown_when)]


def _named(state: State, feature: Feature, use_id: str | None) -> list[Use]:
    uses = uses_on_offer(state, feature)
    meant = use_id and authored_id(use_id, (use.id for use in uses))
    return [use for use in uses if meant in (None, use.id)]


def _chosen(state: State, feature: Feature, use_id: str | None) -> Use | None:
    """None for a feature that shows no uses. A use that is not shown is refused as one that does not exist."""
    named = _named(state, feature, use_id)
    require(named or use_id is None, "exploration.feature.use_unknown", feature=feature.id, use=use_id)
    require(len(named) < 2, "exploration.feature.use_required", feature=feature.id)
    return named[0] if named else None


def _bill(state: State, use: Use) -> Bill | None:
    return bill_for(state, use.price or Price(), besides=tolls_of(use.requires))


def _meant(state: State, command: cmd.Interact) -> Feature | None:
    usable = _usable(state)
    return usable.get(authored_id(command.feature_id, usable))


def who_pays(state: State, command: cmd.Interact) -> Iterator[str]:
    feature = _meant(state, command) if state.mode in MODES else None
    for use in _named(state, feature, command.use_id) if feature else ():
        yield from _bill(state, use) or ()


@rules.on(cmd.Interact, MODES)
def interact(state: State, command: cmd.Interact) -> Rule:
    member = able_member(state, command.character_id) if command.character_id else able_members(state)[0]
    feature = require(_meant(state, command), "exploration.feature.unknown", feature=command.feature_id)
    use = _chosen(state, feature, command.use_id)
    if state.encounter:
        require(state.fight.stance in CALM and state.fight.chase is None, "exploration.feature.not_calm")
    if use:
        check_gate(state, use.requires, "exploration.feature.gate_refused")
        require(_bill(state, use) is not None, "exploration.feature.cannot_pay", refusal=use.says.refusal)
    play = yield
    met = state.encounter
    if use:
        _do(play, member, feature, use)
    else:
        _touch(play, member, feature)
    if state.encounter is not met:
        return  # a trap has taken the party away from the monsters, or to others
    if use and use.turns and met:
        pass_until(play, boundary(state.clock, TURN, use.turns))
    elif use and use.turns:
        pass_turns(play, use.turns)
    elif met:
        close_round(play, patient=True)
    elif not use:
        spend_round(play)


def _touch(play: Play, member: Member, feature: Feature) -> None:
    state = play.state
    stood = state.level, state.cell
    risk_treasure_trap(play, feature, member)
    if is_able(member) and stood == (state.level, state.cell):
        play.emit(ev.FeatureUsedEvent(member.id, feature.id))


def _do(play: Play, member: Member, feature: Feature, use: Use) -> None:
    """What has been paid for is done, whatever a trap then does."""
    state = play.state
    passed = pass_gate(play, use.requires)
    if use.price:
        settle(play, bill_for(state, use.price) or {}, f"outside:{feature.id}")
    said = " ".join(filter(None, (passed, use.says.success))) or None
    dungeon_id, number = (None, None) if state.level == TOWN else state.level
    play.emit(ev.UseMadeEvent(member.id, feature.id, use.id, use.label, said, dungeon_id, number))
    risk_treasure_trap(play, feature, member)


@rules.member_options(cmd.Interact)
def interact_options(state: State, member: Member) -> Options:
    for feature in _usable(state).values():
        uses = uses_on_offer(state, feature)
        if not uses:
            yield Option(f"use {in_words(feature.id)}", cmd.Interact(member.id, feature.id))
        for use in uses:
            cost = f" ({price_in_words(state, use.price)})" if use.price and use.price != Price() else ""
            yield Option(use.label + cost, cmd.Interact(member.id, feature.id, use.id or None))

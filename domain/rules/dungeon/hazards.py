"""A trap's effect with no trap, and the curses and boons that one leaves."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.grid import TOWN
from delvelog.domain.content.hazards import MODIFIER
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.creatures.effects import end
from delvelog.domain.rules.creatures.figures import is_flesh, named_member
from delvelog.domain.rules.dungeon.arrivals import slide
from delvelog.domain.rules.dungeon.entrances import require_footing
from delvelog.domain.rules.dungeon.traps import suffer
from delvelog.domain.rules.places.gates import CALM
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules()


@rules.on(cmd.ApplyHazard, ANY_MODE)
def apply_hazard(state: State, command: cmd.ApplyHazard) -> Rule:
    effect, victims = command.effect, [named_member(state, each) for each in dict.fromkeys(command.character_ids)]
    for victim in victims:
        require(is_flesh(victim), "session.command.member_incapacitated", character=victim.id)
    if way := effect.transition:
        is_free = state.mode == "exploring" or (state.mode == "encounter" and state.fight.stance in CALM)
        require(is_free and state.level != TOWN, "session.command.wrong_mode", command="apply_hazard", mode=state.mode)
        require_footing(state, (way.to_dungeon_id, way.to_level_number), way.to_position)
    play = yield
    if command.text:
        play.emit(ev.NarratedEvent(command.text))
    saved = [suffer(play, effect, victim) for victim in victims]
    if effect.manual:
        play.emit(ev.RulingNeededEvent("trap", "hazard", victims[0].id, effect.manual))
    if way and not all(saved):
        slide(play, way)


def borne_as(member: Member, modifier_id: str) -> list[Effect]:
    return [effect for effect in member.effects if effect.maker == MODIFIER + modifier_id]


@rules.on(cmd.LiftModifier, ANY_MODE)
def lift_modifier(state: State, command: cmd.LiftModifier) -> Rule:
    bearers = [named_member(state, each) for each in dict.fromkeys(command.character_ids)]
    for bearer in bearers:
        require(borne_as(bearer, command.modifier_id), "party.modifier.not_carried", character=bearer.id)
    play = yield
    for bearer in bearers:
        for effect in borne_as(bearer, command.modifier_id):
            end(play, bearer, effect)


@rules.member_options(cmd.LiftModifier)
def lift_modifier_options(state: State, member: Member) -> Options:
    for effect in member.effects:
        if effect.maker and effect.maker.startswith(MODIFIER):
            yield Option(f"lift {effect.kind}", cmd.LiftModifier((member.id,), effect.maker.removeprefix(MODIFIER)))

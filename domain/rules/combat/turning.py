"""Turning the undead."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.rows.turning import succeeds, turning
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.clock import pass_round
from delvelog.domain.rules.combat.encounter import provoke
from delvelog.domain.rules.combat.morale import scatter
from delvelog.domain.rules.creatures.effects import attach, show_oneself
from delvelog.domain.rules.creatures.figures import able_member, can_act, class_of, kind_of, trait
from delvelog.domain.rules.creatures.harm import kill
from delvelog.domain.rules.creatures.sides import groups_left, standing
from delvelog.domain.rules.play import Option, Options, Play, Rule, Rules, require
from delvelog.domain.rules.powers.targets import within_budget
from delvelog.domain.state import Foe, Member, State

rules = Rules("Cleric")


@rules.on(cmd.TurnUndead, ["encounter"])
def turn_undead(state: State, command: cmd.TurnUndead) -> Rule:
    require(state.fight.chase is None, "encounter.turning.mid_pursuit")
    cleric = able_member(state, command.character_id)
    check_turner(state, cleric)
    play = yield
    turn(cleric, play)
    pass_round(play)
    provoke(play, "turn_failed")


@rules.member_options(cmd.TurnUndead)
def turn_undead_options(state: State, member: Member) -> Options:
    yield Option("turn the undead", cmd.TurnUndead(member.id))


def check_turner(state: State, cleric: Member) -> None:
    require("turn_undead" in class_of(state, cleric).traits, "magic.turning.not_a_turner", character=cleric.id)
    require(can_act(cleric) and not trait(cleric, "sick"), "magic.turning.caster_incapacitated", character=cleric.id)


def turn(cleric: Member, play: Play) -> None:
    state = play.state
    show_oneself(play, cleric)
    roll = play.roll("turning", "2d6")
    results = {
        foe.id: turning(cleric.level, kind.hit_dice, kind.stars > 0)
        for group in groups_left(state)
        for foe in standing(state, group)
        if isinstance(foe, Foe) and "undead" in (kind := kind_of(state, foe)).tags
    }
    cowed = [state.foes[foe_id] for foe_id, entry in results.items() if succeeds(entry, roll)]
    if not cowed:
        play.emit(ev.TurningFailedEvent(cleric.id, roll, ()))
        return
    affected = within_budget(state, cowed, play.roll("turning", "2d6"), at_least_one=True)
    destroys = any(results[foe.id] == "destroyed" for foe in affected)
    play.emit(
        (ev.UndeadDestroyedEvent if destroys else ev.UndeadTurnedEvent)(
            cleric.id, roll, tuple(foe.id for foe in affected)
        )
    )
    for foe in affected:
        if results[foe.id] == "destroyed":
            kill(play, foe, "turning")
        else:
            attach(play, foe, Effect("turned", "turned"))
    for group in groups_left(state):
        if runners := scatter(play, group):
            play.emit(ev.GroupRoutedEvent(runners.id))

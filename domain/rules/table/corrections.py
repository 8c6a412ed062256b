"""The referee putting a member's XP right."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rules.creatures.figures import class_of, named_member, rank_of
from delvelog.domain.rules.creatures.harm import shift_most
from delvelog.domain.rules.party.experience import gain_level, has_xp_for_a_level
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Play, Rule, Rules
from delvelog.domain.rules.powers.energy_drain import forget_the_excess
from delvelog.domain.state import Member, State

rules = Rules("Advancement")


@rules.on(cmd.AdjustXP, ANY_MODE)
def adjust_xp(state: State, command: cmd.AdjustXP) -> Rule:
    """It is no award, so nothing modifies it, and it may cross many levels. XP stops at 0."""
    member = named_member(state, command.character_id)
    play = yield
    before, after = member.xp, max(0, member.xp + command.amount)
    play.emit(ev.XpAdjustedEvent(member.id, after - before, after, command.reason))
    while after > before and has_xp_for_a_level(state, member):
        gain_level(play, member)
    while member.level > 1 and after < rank_of(state, member).xp <= before:
        _lose_level(play, member)


@rules.member_options(cmd.AdjustXP)
def adjust_xp_options(state: State, member: Member) -> Options:
    yield Option("add 100 XP, as a correction", cmd.AdjustXP(member.id, 100, "A correction."))
    if member.xp:
        yield Option("take 100 XP, as a correction", cmd.AdjustXP(member.id, -100, "A correction."))


def _lose_level(play: Play, member: Member) -> None:
    """A level whose roll is not known takes an even share of the member's hit points."""
    share = class_of(play.state, member).hp_past_ninth if member.level > 9 else member.max_hp // member.level
    lost = min(member.level_hp.get(member.level, share), member.max_hp - 1)
    if lost != member.level_hp.get(member.level):
        play.emit(ev.LevelNotedEvent(member.id, member.level, lost))
    play.emit(ev.LevelLostEvent(member.id, member.level - 1, lost))
    shift_most(play, member, -lost)
    forget_the_excess(play, member)

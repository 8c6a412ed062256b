"""Earning XP, and gaining levels."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import GP
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.figures import class_of, named_member
from delvelog.domain.rules.creatures.harm import shift_most
from delvelog.domain.rules.hooks import AboutXp, hooked
from delvelog.domain.rules.party.tally import new_treasure_cp, write_off_losses
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Play, Rule, Rules
from delvelog.domain.state import Member, State

rules = Rules()


@rules.on(cmd.AwardXP, ANY_MODE)
def award_xp(state: State, command: cmd.AwardXP) -> Rule:
    member = named_member(state, command.character_id)
    play = yield
    award(play, member, command.amount)


@rules.member_options(cmd.AwardXP)
def award_xp_options(state: State, member: Member) -> Options:
    for amount in (10, 100, 1_000):
        yield Option(f"award {amount:,} XP", cmd.AwardXP(member.id, amount))


def award(play: Play, member: Member, amount: int) -> None:
    """One award raises a character by one level at most, and the excess is lost."""
    if service := member.terms or member.companion:
        amount = amount * service.xp_share_pct // 100
    kind, amount = class_of(play.state, member), max(0, hooked(play, "xp", AboutXp(member.id), amount))
    modified = amount * (100 + arithmetic.xp_percent(kind, member.scores)) // 100
    ahead = kind.ranks[member.level : member.level + 2]
    xp = member.xp + modified
    if len(ahead) == 2:
        xp = max(member.xp, min(xp, ahead[1].xp - 1))
    play.emit(ev.XpAwardedEvent(member.id, amount, modified, xp))
    if modified and not member.level:
        play.emit(ev.ClassDueEvent(member.id))
    elif has_xp_for_a_level(play.state, member):
        gain_level(play, member)


def has_xp_for_a_level(state: State, member: Member) -> bool:
    ranks = class_of(state, member).ranks
    return 0 < member.level < len(ranks) and member.xp >= ranks[member.level].xp


def gain_level(play: Play, member: Member) -> None:
    """A level that the member has had before is not rolled again."""
    level = member.level + 1
    if level not in member.level_hp:
        rolled = level_hit_points(play, "advancement", class_of(play.state, member), level, member.scores["con"])
        play.emit(ev.LevelNotedEvent(member.id, level, rolled))
    gained = member.level_hp[level]
    play.emit(ev.LevelGainedEvent(member.id, level, gained))
    shift_most(play, member, gained)


def level_hit_points(play: Play, stream: str, kind: CharacterClass, level: int, constitution: int) -> int:
    if level > 9:
        return kind.hp_past_ninth
    return max(1, play.die(stream, kind.hit_die) + arithmetic.modifier(constitution))


def credit_monsters(play: Play, xp: int) -> None:
    state = play.state
    if xp and (state.ruleset.xp_award_timing == "immediate" or state.in_town):
        _share_out(play, xp, 0)
    elif xp:
        play.emit(ev.TallyKeptEvent(state.carried_in_cp, state.monster_xp + xp))


def credit_treasure(play: Play, new_cp: int) -> None:
    """After a find. Unless awards are immediate, it earns its XP by being brought home."""
    if play.state.ruleset.xp_award_timing == "immediate":
        _share_out(play, 0, new_cp // GP)
    elif new_cp:
        write_off_losses(play, new_cp)


def come_home(play: Play) -> None:
    state = play.state
    if state.ruleset.xp_award_timing == "on_return":
        _share_out(play, state.monster_xp, new_treasure_cp(state) // GP)
    play.emit(ev.TallyKeptEvent(None, 0))


def _share_out(play: Play, monster_xp: int, treasure_xp: int) -> None:
    survivors, total = play.state.living, monster_xp + treasure_xp
    if not survivors or not total:
        return
    share = arithmetic.xp_share(total, len(survivors))
    play.emit(ev.AdventureAwardEvent(monster_xp, treasure_xp, share, tuple(member.id for member in survivors)))
    for member in survivors if share else ():
        award(play, member, share)

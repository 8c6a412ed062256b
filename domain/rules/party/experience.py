"""Earning XP, and gaining levels."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import GP
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.rules.core import arithmetic
from delvelog.domain.rules.core.creatures import class_of, named_member
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Play, Rule, Rules
from delvelog.domain.state import Member, State

rules = Rules()


@rules.on(cmd.AwardXP, ANY_MODE)
def award_xp(state: State, command: cmd.AwardXP) -> Rule:
    member = named_member(state, command.character_id)
    play = yield
    award(play, member, arithmetic.xp_share(command.amount, 1, retainer=bool(member.terms)))


@rules.member_options(cmd.AwardXP)
def award_xp_options(state: State, member: Member) -> Options:
    for amount in (10, 100, 1_000):
        yield Option(f"award {amount:,} XP", cmd.AwardXP(member.id, amount))


def award(play: Play, member: Member, amount: int) -> None:
    """One award raises a character by one level at most, and the excess is lost."""
    kind = class_of(play.state, member)
    modified = amount * (100 + arithmetic.xp_percent(kind, member.scores)) // 100
    ahead = kind.ranks[member.level : member.level + 2]
    xp = member.xp + modified
    if len(ahead) == 2:
        xp = max(member.xp, min(xp, ahead[1].xp - 1))
    play.emit(ev.XpAwardedEvent(member.id, amount, modified, xp))
    if ahead and xp >= ahead[0].xp:
        gained = level_hit_points(play, "advancement", kind, member.level + 1, member.scores["con"])
        play.emit(ev.LevelGainedEvent(member.id, member.level + 1, gained))
        play.emit(
            ev.HitPointsEvent(member.id, member.current_hp and member.current_hp + gained, member.max_hp + gained)
        )


def level_hit_points(play: Play, stream: str, kind: CharacterClass, level: int, constitution: int) -> int:
    if level > 9:
        return kind.hp_past_ninth
    return max(1, play.die(stream, kind.hit_die) + arithmetic.modifier(constitution))


def wealth_cp(state: State) -> int:
    return sum([member.inventory.value_cp for member in state.party.values()])


def set_out(play: Play) -> None:
    play.emit(ev.TallyKeptEvent(wealth_cp(play.state), play.state.monster_xp))


def count_as_carried_in(play: Play, value_cp: int) -> None:
    """Wealth that joins or leaves the party with a member is no treasure won or lost."""
    state = play.state
    if state.carried_in_cp is not None and value_cp:
        play.emit(ev.TallyKeptEvent(max(0, state.carried_in_cp + value_cp), state.monster_xp))


def credit_monsters(play: Play, xp: int) -> None:
    state = play.state
    if xp and state.ruleset.xp_award_timing == "immediate":
        _share_out(play, xp, 0)
    elif xp:
        play.emit(ev.TallyKeptEvent(state.carried_in_cp, state.monster_xp + xp))


def credit_treasure(play: Play, value_cp: int) -> None:
    """Under immediate awards. What was dropped and picked up again earns nothing."""
    state = play.state
    if state.ruleset.xp_award_timing != "immediate":
        return
    before = wealth_cp(state) - value_cp if state.carried_in_cp is None else state.carried_in_cp
    gained = min(value_cp, wealth_cp(state) - before)
    if gained >= GP:
        play.emit(ev.TallyKeptEvent(before + gained, 0))
        _share_out(play, 0, gained // GP)


def come_home(play: Play) -> None:
    state = play.state
    gained = 0 if state.carried_in_cp is None else max(0, wealth_cp(state) - state.carried_in_cp)
    if state.ruleset.xp_award_timing == "on_return":
        _share_out(play, state.monster_xp, gained // GP)
    play.emit(ev.TallyKeptEvent(None, 0))


def _share_out(play: Play, monster_xp: int, treasure_xp: int) -> None:
    survivors, total = play.state.living, monster_xp + treasure_xp
    if not survivors or not total:
        return
    share = arithmetic.xp_share(total, len(survivors))
    play.emit(ev.AdventureAwardEvent(monster_xp, treasure_xp, share, tuple(member.id for member in survivors)))
    for member in survivors if share else ():
        award(play, member, arithmetic.xp_share(total, len(survivors), retainer=bool(member.terms)))

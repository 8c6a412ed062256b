"""Who has gone unnoticed. Players are never told."""

from collections.abc import Iterable

from delvelog.domain import events as ev
from delvelog.domain.commands import Skill
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import TURN
from delvelog.domain.rules.creatures.effects import attach, release
from delvelog.domain.rules.creatures.figures import class_of, is_flesh, rank_of, trait
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Member, State

# The kinds of effect that a try leaves.
HIDING, SNEAKING = "hiding", "moving_silently"


def is_unnoticed(member: Member) -> bool:
    """Whether the member has hidden or moved silently with success, and has not attacked since."""
    return trait(member, "hidden") > 0


def party_is_unnoticed(state: State) -> bool:
    return all(is_unnoticed(each) for each in state.party.values() if is_flesh(each))


def stop_hiding(play: Play, member_ids: Iterable[str]) -> None:
    for member in filter(None, map(play.state.party.get, member_ids)):
        if member.effects:
            release(play, member, lambda effect: effect.kind == HIDING)


def creeps_up(play: Play, thief: Member) -> bool:
    """Whether the thief reaches a foe's back unnoticed. By an option, one who hid must also move silently."""
    if not play.state.ruleset.back_stab_needs_both_skills or all(each.kind != HIDING for each in thief.effects):
        return is_unnoticed(thief)
    chance, roll = rank_of(play.state, thief).skills.get("move_silently", 0), play.die("detection", 100)
    play.emit(ev.DetectionRolledEvent(thief.id, "move_silently", chance, roll, roll <= chance, None))
    return roll <= chance and is_unnoticed(thief)


def skill_odds(state: State, member: Member, skill: Skill) -> tuple[int, int] | None:
    """The chance, and the sides of the die that it is rolled on."""
    if percent := rank_of(state, member).skills.get(skill):
        return percent, 100
    in_six = class_of(state, member).senses.get(skill)
    return (in_six, 6) if in_six else None


def go_unnoticed(play: Play, member: Member, skill: Skill, chance: int, sides: int) -> None:
    """A failure leaves an effect too, so that players are told the same. A new try replaces the last."""
    play.emit(ev.StealthTriedEvent(member.id, skill))
    release(play, member, lambda effect: effect.kind in (HIDING, SNEAKING))
    kind, rounds = (HIDING, None) if skill == "hide" else (SNEAKING, TURN)
    roll = play.die("detection", sides)
    play.emit(ev.DetectionRolledEvent(member.id, skill, chance, roll, passed := roll <= chance, None))
    attach(play, member, Effect(kind, traits={"hidden": int(passed), "until_attack": 1}, bound=True), rounds)

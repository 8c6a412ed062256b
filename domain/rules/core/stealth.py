"""Who has gone unnoticed. Players are never told."""

from delvelog.domain import events as ev
from delvelog.domain.rules.core.creatures import is_flesh, rank_of, trait
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Member, State

# The kinds of effect that a try leaves.
HIDING, SNEAKING = "hiding", "moving_silently"


def is_unnoticed(member: Member) -> bool:
    """Whether the member has hidden or moved silently with success, and has not attacked since."""
    return trait(member, "hidden") > 0


def party_is_unnoticed(state: State) -> bool:
    return all(is_unnoticed(each) for each in state.party.values() if is_flesh(each))


def creeps_up(play: Play, thief: Member) -> bool:
    """Whether the thief reaches a foe's back unnoticed. By an option, one who hid must also move silently."""
    if not play.state.ruleset.back_stab_needs_both_skills or all(each.kind != HIDING for each in thief.effects):
        return is_unnoticed(thief)
    chance, roll = rank_of(play.state, thief).skills.get("move_silently", 0), play.die("detection", 100)
    play.emit(ev.DetectionRolledEvent(thief.id, "move_silently", chance, roll, roll <= chance, None))
    return roll <= chance and is_unnoticed(thief)

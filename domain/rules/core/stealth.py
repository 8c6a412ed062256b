"""Who has gone unnoticed. Players are never told."""

from delvelog.domain.rules.core.creatures import is_flesh, trait
from delvelog.domain.state import Member, State


def is_unnoticed(member: Member) -> bool:
    """Whether the member has hidden or moved silently with success, and has not attacked since."""
    return trait(member, "hidden") > 0


def party_is_unnoticed(state: State) -> bool:
    return all(is_unnoticed(each) for each in state.party.values() if is_flesh(each))

"""Whether the party can see."""

from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.rules.creatures.figures import class_of, trait
from delvelog.domain.rules.play import require
from delvelog.domain.state import TOWN, Member, State


def party_trait(state: State, name: Trait) -> bool:
    for member in state.party.values():  # every view and most commands ask, and `any` takes three times as long
        for effect in member.effects:
            if name in effect.traits:
                return True
    return False


def shines(state: State, name: Trait) -> bool:
    """Whether a member bears that light or darkness, or it lies on the party's cell."""
    lying = state.cell_effects.get(state.place("cell")) if state.cell_effects else None
    return party_trait(state, name) or (lying is not None and any(name in effect.traits for effect in lying))


def is_lit(state: State) -> bool:
    return (state.level == TOWN or shines(state, "light")) and not shines(state, "darkness")


def has_infravision(state: State, member: Member) -> bool:
    return "infravision" in class_of(state, member).traits or trait(member, "infravision") > 0


def require_light(state: State, or_infravision_of: Member | None = None) -> None:
    require(
        is_lit(state)
        or (or_infravision_of and has_infravision(state, or_infravision_of) and not shines(state, "blackness")),
        "exploration.action.requires_light",
    )


def can_kindle(state: State, member: Member) -> bool:
    return party_trait(state, "flame") or member.inventory.count("tinder_box") > 0

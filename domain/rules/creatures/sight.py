"""Whether the party can see."""

from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.rules.creatures.figures import class_of, defences, powers_of, trait
from delvelog.domain.rules.places.daylight import is_sunlit
from delvelog.domain.rules.play import require
from delvelog.domain.state import TOWN, Foe, Member, State

INFRAVISION_FEET = 60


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
    return (state.level == TOWN or shines(state, "light") or is_sunlit(state)) and not shines(state, "darkness")


def has_infravision(state: State, member: Member) -> bool:
    return "infravision" in class_of(state, member).traits or trait(member, "infravision") > 0


def is_in_the_dark(state: State, watcher: Member | Foe, feet: int) -> bool:
    """The party's light serves both sides. Without it, only infravision helps, which every monster but a human has."""
    if is_lit(state) or "blind" in defences(state, watcher).never:
        return False
    if isinstance(watcher, Member):
        sees = has_infravision(state, watcher)
    else:
        sees = "human" not in powers_of(state, watcher).kinds
    return not sees or feet > INFRAVISION_FEET or shines(state, "blackness")


def require_light(state: State, or_infravision_of: Member | None = None) -> None:
    require(
        is_lit(state)
        or (or_infravision_of and has_infravision(state, or_infravision_of) and not shines(state, "blackness")),
        "exploration.action.requires_light",
    )


def can_kindle(state: State, member: Member) -> bool:
    return party_trait(state, "flame") or member.inventory.count("tinder_box") > 0

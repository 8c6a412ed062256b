"""The points at which a house rule may change a figure, and what a hook is told at each.

A hook is given the figure so far, and returns it, changed or not. `load` and `price` are read by views and checks, so
their hooks get the state and can't roll or emit. The others get the `Play`.
"""

from typing import Literal, TypeVar

from delvelog.domain.base.values import Frozen
from delvelog.domain.content.terms import SaveCategory
from delvelog.domain.rules.play import Play
from delvelog.domain.state import State

T = TypeVar("T", int, bool)


class AboutAttack(Frozen):
    """For `attack_bonus`, whose figure is all that is added to the d20."""

    attacker_id: str
    defender_id: str
    # The name of the weapon, or of the monster's attack.
    attack: str
    melee: bool


class AboutDamage(AboutAttack):
    """For `damage`, whose figure is what a hit deals before the defender's immunities. At 0 the blow is stopped."""

    # What the d20 showed, or None for a hit that needed no roll.
    roll: int | None
    # The damage dice, and what they came to.
    dice: str
    rolled: int


class AboutSave(Frozen):
    """For `save_bonus`, whose figure is all that is added to the d20."""

    target_id: str
    category: SaveCategory
    magical: bool


class AboutDying(Frozen):
    """For `dying`, whose figure is whether the creature dies. One that doesn't is left unconscious."""

    target_id: str
    cause: str
    # What the wound leaves it with: 0 or less.
    hit_points: int


class AboutInitiative(Frozen):
    """For `initiative`, whose figure is what is added to the d6."""

    # "party" or "monsters" or, under individual initiative, a creature's id.
    roller: str


class AboutXp(Frozen):
    """For `xp`, whose figure is a member's award before its prime requisites count."""

    character_id: str


class AboutLoad(Frozen):
    """For `load`, whose figure is what a member carries, in coins' weight or in slots."""

    character_id: str


class AboutPrice(Frozen):
    """For `price`, whose figure is in gp."""

    character_id: str
    # An item that is bought, a temple's service, or a valuable that is sold.
    kind: Literal["item", "healing", "sale"]
    subject_id: str


def hooked(play: Play, point: str, about: Frozen, figure: T) -> T:
    """Most games have no hooks, so a caller on a hot path first asks whether `play.hooks` has any."""
    for hook in play.hooks.get(point, ()):
        figure = hook(play, about, figure)
        if point == "damage" and figure <= 0:  # the blow is stopped, and no later hook adds to it
            break
    return figure


def reckoned(state: State, point: Literal["load", "price"], about: Frozen, figure: int) -> int:
    """As `hooked`, where there is no play."""
    if rulebook := state.world.rulebook:
        for hook in rulebook.in_force(state.ruleset).hooks.get(point, ()):
            figure = hook(state, about, figure)
    return figure

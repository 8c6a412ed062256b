"""The cleric's table for turning the undead."""

from typing import Literal

Turning = Literal["fails", "turned", "destroyed"] | int


def turning(level: int, hit_dice: int, special: bool = False) -> Turning:
    """What a cleric does to undead of these Hit Dice: a result, or the least roll of 2d6 that turns them."""
    if hit_dice > 9:
        return "fails"
    # The columns are 1, 2, 2 with a special ability, 3, 4, 5, 6 and 7 to 9.
    column = min(hit_dice, 7) if hit_dice > 2 or (hit_dice == 2 and special) else max(hit_dice - 1, 0)
    lead = level - 1 - column
    if lead > 0:
        return "destroyed" if lead > 2 else "turned"
    return 7 - 2 * lead if lead > -3 else "fails"


def succeeds(entry: Turning, roll: int) -> bool:
    return roll >= entry if isinstance(entry, int) else entry != "fails"

"""Weapons, armour, gear and ammunition."""

from typing import Literal

from delvelog.domain.base.values import Terse

Quality = Literal["blunt", "brace", "charge", "melee", "missile", "reload", "slow", "splash", "two_handed"]


class Equipment(Terse, frozen=True):
    id: str
    name: str
    kind: Literal["weapon", "armour", "shield", "gear", "ammunition"]
    cost_gp: int
    lot: int = 1
    weight: int = 0
    damage: str | None = None
    qualities: tuple[Quality, ...] = ()
    # The far end of short, medium and long range, in feet.
    ranges: tuple[int, ...] = ()
    # What its damage counts as: silver, fire or holy.
    harms_as: tuple[str, ...] = ()
    # The armour class that a suit gives, or a shield's bonus.
    ac: int = 0
    heavy: bool = False
    burn_turns: int = 0
    fuel: str | None = None
    # For ammunition, the weapons that shoot it.
    shot_from: tuple[str, ...] = ()
    # The built-in item that an author's is a kind of.
    base: str | None = None
    # What its bearer can read in it.
    description: str = ""

    @property
    def shoots(self) -> bool:
        """Whether it is a bow or a sling, and not a weapon that is itself thrown."""
        if not self.ranges or "melee" in self.qualities:
            return False
        return "two_handed" in self.qualities or "reload" in self.qualities or "blunt" in self.qualities

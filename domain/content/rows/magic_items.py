"""Magic items: what they add when worn or wielded, and what they do when used."""

from typing import Literal

from delvelog.domain.base.values import Terse
from delvelog.domain.content.rows.powers import Lasting, Power
from delvelog.domain.content.rows.treasure import Category


class MagicItem(Terse, frozen=True):
    id: str
    name: str
    category: Category
    # What anyone can see that it is, before it is identified.
    looks: str
    # The equipment that it is a kind of. A suit of armour has none: each one's is rolled.
    base: str | None = None
    weight: int = 0
    charges: str | None = None
    quantity: str | None = None
    # Added to a weapon's attack and damage, or to armour's protection.
    bonus: int = 0
    # Better bonuses, by kind of creature.
    versus: dict[str, int] = {}
    harms_as: tuple[str, ...] = ()
    # The weapons that shoot it, and the races that can throw it, with the range in feet.
    shot_from: tuple[str, ...] = ()
    thrown_by: dict[str, int] = {}
    cursed: bool = False
    # Using it does not show what it is.
    deceives: bool = False
    users: Literal["anyone", "caster", "arcane", "divine"] = "anyone"
    # What it does while it is worn or wielded.
    worn: Lasting | None = None
    # What a hit with it does besides, for a charge if it has any.
    on_hit: Power | None = None
    # What using it does, by mode; the first is the default.
    uses: dict[str, Power] = {}
    # The rounds that must pass between uses; with `per_target`, between uses on one creature.
    wait: int = 0
    per_target: bool = False
    # How many spells it holds.
    spells: str | None = None
    # What the engine leaves out of wearing or wielding it. The referee is told whenever it is equipped.
    ruling: str | None = None

    @property
    def is_mechanised(self) -> bool:
        return bool(self.bonus or self.worn or self.spells) or any(use.does != "referee" for use in self.uses.values())

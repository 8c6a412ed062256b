"""Magic items: what they add when worn or wielded, and what they do when used."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.base.values import Amount, Id, Ids, Terse, Text, about
from delvelog.domain.content.rows.figures import Feet, RollBonus, Rounds
from delvelog.domain.content.rows.powers import Lasting, Modes, Power
from delvelog.domain.content.rows.treasure import Category


class MagicItem(Terse, frozen=True):
    """A kind of magic item."""

    id: Annotated[Id, about("What caches, triggers and gates name.")]
    name: Annotated[Id, about("What players call it, once it is identified.")]
    category: Annotated[Category, about("How it is carried and used. A potion or scroll is used up.")]
    looks: Annotated[Id, about("What anyone can see that it is, before it is identified.")]
    base: Annotated[Id | None, about("The equipment that it is a kind of. Armour that has none rolls for one.")] = None
    weight: Annotated[Amount, about("In coins.")] = 0
    charges: Annotated[str | None, about("Dice for how many times it works.")] = None
    quantity: Annotated[str | None, about("Dice for how many are found together, as arrows are.")] = None
    bonus: Annotated[RollBonus, about("Added to a weapon's attack and damage, or to armour's protection.")] = 0
    versus: Annotated[dict[Id, RollBonus], about("Better bonuses, by kind of creature.")] = {}
    harms_as: Annotated[Ids, about("What its damage counts as besides magic, such as fire.")] = ()
    shot_from: Annotated[Ids, about("The weapons that shoot it.")] = ()
    thrown_by: Annotated[dict[Id, Feet], about("The races that can throw it, with the range in feet.")] = {}
    cursed: Annotated[bool, about("Once it is known, it can't be taken off.")] = False
    deceives: Annotated[bool, about("Using it does not show what it is. A potion or ring passes for another.")] = False
    users: Annotated[Literal["anyone", "caster", "arcane", "divine"], about("Who can use it.")] = "anyone"
    worn: Annotated[Lasting | None, about("What it does while it is worn or wielded.")] = None
    on_hit: Annotated[Power | None, about("What a hit with it does besides, for a charge if it has any.")] = None
    uses: Annotated[Modes, about("What using it does, by mode. The first is the default.")] = {}
    wait: Annotated[Rounds, about("The rounds that must pass between uses.")] = 0
    per_target: Annotated[bool, about("The `wait` is between uses on one creature.")] = False
    spells: Annotated[str | None, about("Dice for how many spells it holds, which are rolled.")] = None
    ruling: Annotated[Text | None, about("What the engine leaves out. The referee is told when it is equipped.")] = None
    spell_ids: Annotated[tuple[Id, ...], Meta(max_length=20), about("The spells that it holds, if not rolled.")] = ()

    any_user_wields: Annotated[bool, about("Whoever can use it can fight with it, whatever their class.")] = False
    sounds: Annotated[bool, about("It works by a sound or a spoken word, and so not in silence.")] = False
    instant: Annotated[bool, about("A potion that is left to the referee is over at once, and mixes safely.")] = False

    @property
    def lasting(self) -> Lasting | None:
        """What it does to whoever wears it, or else uses it in the first way."""
        return self.worn or next((use.lasting for use in self.uses.values()), None)

    @property
    def holds_spells(self) -> bool:
        return bool(self.spells or self.spell_ids)

    @property
    def is_mechanised(self) -> bool:
        settled = any(use.does != "referee" for use in self.uses.values())
        return bool(self.bonus or self.worn or self.holds_spells or settled)

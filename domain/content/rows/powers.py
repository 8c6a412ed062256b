"""The one vocabulary in which spells, magic items and monsters say what they do."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.base.values import Id, Ids, Terse, Text, about
from delvelog.domain.content.rows.figures import Feet, Percent, RollBonus, Rounds, Tally
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.terms import Condition, SaveCategory, TimeUnit

PowerKind = Literal[
    "referee",  # nothing that the engine can settle: it asks for a ruling
    "harm",
    "heal",
    "kill",
    "drain",  # levels or Hit Dice
    "lay",  # the `lasting` effect
    "cure",  # ends the conditions and effect kinds in `names`
    "dispel",
    "uncurse",
    "revive",
    "summon",  # the monster in `names`, to fight for the party; `lasting` is what binds it, if that lasts
    "corrode",  # destroys arms or armour
    "transform",  # into the monster that the last target names
    "sense",  # finds the things in `names`
    "provide",  # the equipment in `names`
    "unlock",
]
Reach = Literal[
    "self",
    "one",
    "many",  # `count` creatures, or `budget` Hit Dice of them
    "each",  # one target for each of the caster's missiles
    "area",  # as many as fit in `span` feet
    "allies",
    "place",  # the party's cell, or whoever is named to carry it
    "side",  # the door or wall on one side of the party's cell
]
# What a `sense` can find.
SENSED = (
    "alignment", "enemies", "living", "magic", "map", "metal", "object", "script", "secret_doors", "traps", "treasure",
)  # fmt: skip


class Lasting(Terse, frozen=True):
    """The pattern of an effect. Without `lasts` or `per_level` it has no end of its own."""

    kind: Annotated[Id, about("Its name, which cures and gates use. A second of one kind replaces the first.")]
    condition: Annotated[Condition | None, about("The condition that its bearer has.")] = None
    traits: Annotated[
        dict[Trait, Annotated[int, Meta(ge=-100, le=10_000)]], about("Figures and marks (1) that its bearer has.")
    ] = {}
    copies: Annotated[str, about("Dice for how many are laid at once.")] = "1"
    lasts: Annotated[str | None, about("Dice for how many units of time it lasts.")] = None
    per_level: Annotated[Tally, about("Further units for each of the user's levels.")] = 0
    unit: Annotated[TimeUnit, about("The unit of `lasts` and `per_level`.")] = "turn"
    hurts: Annotated[str | None, about("Dice for the damage that it does `every` so many rounds.")] = None
    heals: Annotated[Tally, about("The hit points that it gives back `every` so many rounds.")] = 0
    shake_off: Annotated[SaveCategory | None, about("A save, `every` so many rounds, that ends it.")] = None
    every: Annotated[int, Meta(ge=1, le=10**7), about("The rounds between hurts, heals or saves.")] = 1
    delay: Annotated[Rounds, about("Rounds that pass before it starts to count them.")] = 0
    fatal: Annotated[bool, about("The bearer dies when it runs out.")] = False
    bound: Annotated[bool, about("It ends with its maker's life, or with the encounter.")] = False
    stacks: Annotated[bool, about("Each further one adds to the last, where others replace it.")] = False
    abiding: Annotated[bool, about("Dispel magic does not end it.")] = False
    by_intelligence: Annotated[
        bool, about("The `shake_off` save comes daily, weekly or monthly by the bearer's Intelligence.")
    ] = False


class Power(Terse, frozen=True):
    """What one mode of a spell, one use of an item, or a monster's special does."""

    does: Annotated[PowerKind, about("Its effect. `referee` asks for a ruling.")] = "referee"
    reach: Annotated[Reach, about("Whom or what it is aimed at.")] = "self"
    hostile: Annotated[bool, about("It is aimed at enemies.")] = False
    loose: Annotated[bool, about("It can be aimed at what the engine does not model, and then asks for a ruling.")] = (
        False
    )
    range: Annotated[Feet, about("In feet; 0 is a touch, which in battle takes an attack roll.")] = 0
    range_per_level: Annotated[Tally, about("Further feet for each of the user's levels.")] = 0
    span: Annotated[Feet, about("How many feet across an area is.")] = 0
    from_user: Annotated[bool, about("The area starts at the user, as a cone does.")] = False
    discerns: Annotated[bool, about("The area spares the user's side.")] = False
    count: Annotated[str | None, about("Dice for how many creatures it takes.")] = None
    budget: Annotated[str | None, about("Dice for how many Hit Dice it takes, or `level` for the user's.")] = None
    only: Annotated[Ids, about("If any are named, it touches only these kinds of creature.")] = ()
    never: Annotated[Ids, about("The kinds of creature that it can't touch.")] = ()
    least: Annotated[Tally, about("The fewest Hit Dice that it touches, in halves: 4 is 8, and 4+1 is 9.")] = 0
    most: Annotated[Tally | None, about("The most Hit Dice that it touches, in halves.")] = None
    compels: Annotated[bool, about("It lays its condition even on those who are proof against it.")] = False
    percent: Annotated[Percent, about("The chance that it works on each creature.")] = 100
    save: Annotated[SaveCategory | None, about("The save that stops it. A cure needs the save made.")] = None
    save_bonus: Annotated[RollBonus, about("Added to that save.")] = 0
    half: Annotated[bool, about("A save halves the damage, where otherwise it stops everything.")] = False
    dice: Annotated[str | None, about("Dice for how much it does, or `hp` for the user's hit points.")] = None
    per_level: Annotated[bool, about("The dice are rolled once for each of the user's levels.")] = False
    element: Annotated[Id | None, about("What it counts as, such as fire, cold or poison.")] = None
    destroys: Annotated[bool, about("What is carried by one whom it kills is destroyed.")] = False
    names: Annotated[Ids, about("What it cures, summons, senses or provides; or the deaths that it revives from.")] = ()
    within: Annotated[
        Rounds, about("The rounds after death within which it revives, if not four days a level above the seventh.")
    ] = 0
    lasting: Annotated[Lasting | None, about("The effect that it lays.")] = None
    then: Annotated[tuple["Power", ...], about("Done next to each creature that this one took hold of.")] = ()
    on_save: Annotated["Power | None", about("Done instead to one who saves.")] = None
    otherwise: Annotated["Power | None", about("Done instead to one whom it can't touch, or if `percent` fails.")] = (
        None
    )
    before_melee: Annotated[bool, about("It does nothing for one who is already in melee.")] = False
    ruling: Annotated[Text | None, about("What the engine leaves out of it. The referee is told at each use.")] = None

    @property
    def is_for_a_weapon(self) -> bool:
        """Whether it enchants one weapon of its target's."""
        return self.reach == "one" and self.lasting is not None and "striking" in self.lasting.traits


Modes = Annotated[dict[Id, Power], Meta(max_length=20)]

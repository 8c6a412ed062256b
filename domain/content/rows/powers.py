"""The one vocabulary in which spells, magic items and monsters say what they do."""

from typing import Literal

from delvelog.domain.base.values import Terse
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


class Lasting(Terse, frozen=True):
    """The pattern of an effect. Without `lasts` or `per_level` it has no end of its own."""

    kind: str
    condition: Condition | None = None
    traits: dict[Trait, int] = {}
    copies: str = "1"
    lasts: str | None = None
    per_level: int = 0
    unit: TimeUnit = "turn"
    # What happens every `every` rounds: damage, healing, or a save that shakes it off.
    hurts: str | None = None
    heals: int = 0
    shake_off: SaveCategory | None = None
    every: int = 1
    # Rounds that pass before it starts to count them.
    delay: int = 0
    # The bearer dies when it runs out.
    fatal: bool = False
    # It ends with its maker's life, or with the encounter.
    bound: bool = False
    # Each further one adds to the last, where others replace it.
    stacks: bool = False
    # Dispel magic does not end it.
    abiding: bool = False
    # The `shake_off` save comes daily, weekly or monthly by the bearer's Intelligence, in place of `every`.
    by_intelligence: bool = False

    @property
    def summary(self) -> str:
        lengths = [self.lasts] if self.lasts else []
        if self.per_level:
            lengths.append(f"{self.per_level} a level")
        name = self.condition or self.kind
        return f"{name} ({self.unit}s: {' + '.join(lengths)})" if lengths else name


class Power(Terse, frozen=True):
    does: PowerKind = "referee"
    reach: Reach = "self"
    # Aimed at enemies.
    hostile: bool = False
    # It can be aimed at things that the engine does not model, and then asks for a ruling.
    loose: bool = False
    # In feet; 0 is a touch, which in battle takes an attack roll.
    range: int = 0
    range_per_level: int = 0
    span: int = 0
    # The area starts at the user, as a cone does.
    from_user: bool = False
    # The area spares the user's side.
    discerns: bool = False
    count: str | None = None
    # Dice, or "level" for as many as the user has levels.
    budget: str | None = None
    # Whom it can touch: kinds of creature, and Hit Dice counted in halves, so that 4 is 8 and 4+1 is 9.
    only: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    least: int = 0
    most: int | None = None
    # It lays its condition even on those who are proof against it.
    compels: bool = False
    percent: int = 100
    save: SaveCategory | None = None
    save_bonus: int = 0
    # A save halves the damage, where otherwise it stops everything.
    half: bool = False
    # Dice, or "hp" for the user's hit points.
    dice: str | None = None
    # The dice are rolled once for each of the user's levels.
    per_level: bool = False
    element: str | None = None
    # What its victim carried is destroyed.
    destroys: bool = False
    names: tuple[str, ...] = ()
    # For reviving: the rounds after death within which it works, if not four days a level above the seventh.
    within: int = 0
    lasting: Lasting | None = None
    # Done next to each creature that this one took hold of.
    then: tuple["Power", ...] = ()
    on_save: "Power | None" = None
    # Done instead to one whom it cannot touch, or when the `percent` roll fails.
    otherwise: "Power | None" = None
    # It does nothing for one who is already in melee.
    before_melee: bool = False
    # What the engine leaves out of it. The referee is told at each use.
    ruling: str | None = None

    @property
    def summary(self) -> str:
        """Its chief figures, in a few words."""
        dice = f"{self.dice} a level" if self.dice and self.per_level else self.dice
        doing = [None if self.does == "lay" else self.does, dice, self.element, ", ".join(self.names)]
        save = [f"save vs {self.save}"]
        if self.save_bonus:
            save.append(f"at {self.save_bonus:+}")
        if self.half:
            save.append("for half")
        parts = [
            f"{self.percent}% chance" if self.percent < 100 else None,
            " ".join(filter(None, doing)),
            self.lasting.summary if self.lasting else None,
            f"{self.count} creatures" if self.count else None,
            f"{self.budget} Hit Dice" if self.budget else None,
            f"{' or '.join(self.only)} only" if self.only else None,
            "not in melee" if self.before_melee else None,
            f"{self.span} feet across" if self.span else None,
            f"range {self.range} feet" if self.range else None,
            " ".join(save) if self.save else None,
            *(f"then {each.summary}" for each in self.then),
            f"or else {self.otherwise.summary}" if self.otherwise else None,
        ]
        return ", ".join(filter(None, parts)).replace("_", " ")

"""What a trap or a hazard does to its victims. An adventure and a command both hold these."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.base.grid import Cell, Direction
from delvelog.domain.base.values import Amount, Id, Positive, Prose, Terse
from delvelog.domain.content.templates import Modifier
from delvelog.domain.content.terms import Condition, SaveCategory, TimeUnit

# Frozen: the effect of a `LastingModifier` has this and its id as its `maker`.
MODIFIER = "modifier:"


class Slide(Terse):
    """A way from one cell to another, on any level, that nothing bars or hides."""

    kind: Literal["stairs_up", "stairs_down", "trapdoor", "chute", "passage"]
    position: Cell
    to_dungeon_id: Id
    to_level_number: Positive
    to_position: Cell
    to_facing: Direction
    side: Direction | None = None
    requires: None = None


class TrapSave(Terse):
    category: SaveCategory
    modifier: Modifier = 0
    on_save: Literal["negates", "half"] = "negates"


class RollModifier(Terse):
    kind: Literal["attack_bonus", "damage_bonus", "save_bonus", "ac_bonus", "strength_set"]
    value: Annotated[int, Meta(ge=-20, le=20)]
    save_categories: tuple[SaveCategory, ...] = ()
    element: Id | None = None


class LastingModifier(Terse):
    """A curse or a boon."""

    id: Id
    label: Id
    modifiers: Annotated[tuple[RollModifier, ...], Meta(min_length=1, max_length=20)]
    duration_unit: TimeUnit | None = None
    duration_amount: Positive | None = None
    duration_dice: str | None = None
    curse: bool = False


class TrapEffect(Terse):
    damage_dice: str | None = None
    volley_dice: str | None = None
    save: TrapSave | None = None
    kills: bool = False
    condition: Condition | None = None
    condition_duration_dice: str | None = None
    condition_duration_amount: Amount | None = None
    condition_duration_unit: TimeUnit | None = None
    fall_feet: Annotated[int, Meta(ge=0, le=10_000)] | None = None
    transition: Slide | None = None
    manual: Prose | None = None
    # Whether one whom it `kills` has died of poison.
    poison: bool = False
    modifier: LastingModifier | None = None

"""Questions about loads, experience, equipment, and whatever else a player may try."""

from typing import Annotated, Any

from msgspec import Meta

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Amount, Frozen, Id
from delvelog.domain.content.ruleset import Encumbrance
from delvelog.domain.content.terms import MAX_PARTY
from delvelog.domain.queries.registry import QueryContext, Questions, look_up
from delvelog.domain.rules import arithmetic
from delvelog.domain.rulings.receipt import Answer, cannot_adjudicate, yes_or_no

questions = Questions()


class LoadParams(Frozen):
    # In coins, or in slots. Under basic encumbrance only treasure counts.
    load: Amount
    armour_id: Id | None = None
    carrying_treasure: bool = False
    encumbrance: Encumbrance | None = None


@questions.on("movement.rate", rule_id="movement.encumbrance", page="Time, Weight, Movement")
def movement_rate(laden: LoadParams, table: QueryContext) -> Answer:
    suit = look_up(table.catalog.equipment, laden.armour_id, "armour_id") if laden.armour_id else None
    if suit and suit.kind != "armour":
        raise InputError(f"params: {suit.id!r} is no suit of armour - at `$.armour_id`")
    rate = {
        "none": arithmetic.basic_movement(0, None, False),
        "basic": arithmetic.basic_movement(laden.load, suit, laden.carrying_treasure),
        "detailed": arithmetic.detailed_movement(laden.load),
        "slots": arithmetic.slot_movement(laden.load),
    }[laden.encumbrance or table.ruleset.encumbrance]
    why = f"The rate is {rate} feet a turn." if rate else f"Nobody can move under {laden.load:,} coins."
    return yes_or_no(rate > 0, why, feet_per_turn=rate, feet_per_round=rate // 3)


class SplitParams(Frozen):
    xp: Amount
    characters: Annotated[int, Meta(ge=1, le=MAX_PARTY)]
    retainers: Annotated[int, Meta(ge=0, le=MAX_PARTY)] = 0


@questions.on("xp.split", rule_id="experience.division", page="Awarding XP")
def xp_split(split: SplitParams, table: QueryContext) -> Answer:
    survivors = split.characters + split.retainers
    share, half = (arithmetic.xp_share(split.xp, survivors, retainer) for retainer in (False, True))
    why = f"Each character gets {share:,} XP" + (f", and each retainer {half:,}." if split.retainers else ".")
    return yes_or_no(True, why, per_character=share, per_retainer=half if split.retainers else None)


class UseParams(Frozen):
    class_id: Id
    item_id: Id


@questions.on("item.usable", rule_id="classes.weapons-and-armour", page="Character Classes")
def item_usable(use: UseParams, table: QueryContext) -> Answer:
    kind, item = (
        look_up(table.catalog.classes, use.class_id, "class_id"),
        look_up(table.catalog.equipment, use.item_id, "item_id"),
    )
    bar = arithmetic.class_bar(kind, item)
    why = f"The {kind.name} class {'may not' if bar else 'may'} use: {item.name}."
    pages = (kind.name,) if kind.id in table.catalog.core.classes else ()
    return Answer("illegal" if bar else "legal", why, (bar,) if bar else (), pages)


@questions.on("attempt", rule_id="referee.discretion", page="The Referee's Role")
def attempt(described: dict[str, Any], table: QueryContext) -> Answer:
    """It takes any params, for policies to match."""
    return cannot_adjudicate("gm-discretion", "The rules leave this to the referee.")

"""What a spell, a magic item or a monster's special does, in a referee's words."""

from collections.abc import Iterable

from delvelog.domain.content.rows.monster_powers import Special
from delvelog.domain.content.rows.powers import Lasting, Power
from delvelog.domain.content.terms import ROUNDS
from delvelog.domain.content.trait_words import traits_in_words

_DOINGS = {
    "referee": "the referee rules on it",
    "harm": "{dice} {element} damage",
    "heal": "heals {dice} hit points",
    "kill": "kills ({element})",
    "drain": "drains levels ({dice})",
    "lay": "",
    "cure": "ends {names}",
    "dispel": "dispels magic",
    "uncurse": "lifts a curse",
    "revive": "raises the dead ({names})",
    "summon": "summons {names}",
    "corrode": "destroys {names}",
    "transform": "turns the target into a monster",
    "sense": "detects {names}",
    "provide": "provides {names}",
    "unlock": "opens a lock",
}
_OCCASIONS = {
    "hit": "on a hit",
    "hug": "when two attacks hit one victim",
    "maul": "when a victim has lost over half its hit points",
    "struck": "against whoever hits it in melee",
    "action": "in place of its attacks",
    "round": "each round",
    "sight": "once a battle",
    "surprise": "when it surprises",
}


def special_in_words(special: Special) -> str:
    when = _joined(
        _OCCASIONS[special.when] + f" ({special.on})" * (special.on not in (None, special.name)),
        special.natural and f"with a natural {special.natural} or more",
        special.margin and f"{'or ' * bool(special.natural)}with {special.margin} to spare",
        special.uses and f"{_counted(special.uses, 'use')} a battle",
        special.percent < 100 and f"{special.percent}% a round{' after the first' * special.opens}",
        special.gang > 1 and f"by {special.gang} together",
    )
    return f"{when}: {power_in_words(special.power)}"


def power_in_words(power: Power) -> str:
    dice = "its own hit points in" if power.dice == "hp" else power.dice or "1"
    element, names = power.element or "", _either(power.names)
    doing = _DOINGS[power.does].format(dice=dice, element=element, names=names).replace(" ()", "").split()
    save = f"save vs {power.save}" + f" at {power.save_bonus:+}" * bool(power.save_bonus)
    figures = _joined(
        power.percent < 100 and f"{power.percent}% chance",
        _joined(*doing, power.per_level and "a level", power.reach == "each" and "a missile", by=" "),
        power.within and f"within {rounds_in_words(power.within)} of death",
        power.lasting and lasting_in_words(power.lasting),
        *_targets(power),
        power.save and save + (" for half" if power.half else " to work" if power.does == "cure" else " to avoid"),
    )
    return _joined(
        figures,
        *(f"then {power_in_words(each)}" for each in power.then),
        power.on_save and f"on a save, {power_in_words(power.on_save)}",
        power.otherwise and f"or else {power_in_words(power.otherwise)}",
        power.ruling and f"to be ruled on: {power.ruling}",
        by="; ",
    )


def lasting_in_words(lasting: Lasting) -> str:
    every = f"every {rounds_in_words(lasting.every).removeprefix('1 ')}"
    length = _joined(
        lasting.lasts and _counted(lasting.lasts, lasting.unit),
        lasting.per_level and f"{_counted(lasting.per_level, lasting.unit)} a level",
        by=" + ",
    )
    effects = _joined(
        lasting.condition,
        traits_in_words(lasting.traits),
        lasting.hurts and f"{lasting.hurts} damage {every}",
        lasting.heals and f"heals {lasting.heals} hp {every}",
    )
    how_often = "(how often, by Intelligence)" if lasting.by_intelligence else every
    return _joined(
        effects or lasting.kind,
        lasting.copies != "1" and f"{lasting.copies} of them",
        lasting.delay and f"starts after {rounds_in_words(lasting.delay)}",
        length and (f"dies after {length}" if lasting.fatal else f"for {length}"),
        lasting.shake_off and f"a save vs {lasting.shake_off} {how_often} ends it",
    )


def rounds_in_words(rounds: int) -> str:
    """In the largest unit that it is a whole number of."""
    unit = next(unit for unit in reversed(ROUNDS) if rounds % ROUNDS[unit] == 0)
    return _counted(rounds // ROUNDS[unit], unit)


def _targets(power: Power) -> tuple[object, ...]:
    # A cone's `span` is its length, and so is its range.
    area = f"out to {power.span} feet from the user" if power.from_user else f"an area of {power.span} feet"
    reach = _joined(
        power.range and f"{power.range} feet",
        power.range_per_level and f"{power.range_per_level} feet a level",
        by=" + ",
    )
    return (
        power.reach == "allies" and "on allies",
        power.count and _counted(power.count, "creature"),
        power.budget and ("1 Hit Die a level" if power.budget == "level" else f"{power.budget} Hit Dice of creatures"),
        power.only and f"{_either(power.only)} only",
        power.never and f"not {_either(power.never)}",
        power.least and f"{_hit_dice(power.least)} or more",
        power.most is not None and f"at most {_hit_dice(power.most)}",
        power.before_melee and "not in melee",
        power.span and area,
        reach and not (power.span and power.from_user) and f"range {reach}",
    )


def _hit_dice(halves: int) -> str:
    return f"{halves // 2}{'+' * (halves % 2)} Hit Dice"


def _counted(amount: int | str, unit: str) -> str:
    return f"{amount} {unit}{'s' * (str(amount) != '1')}"


def _either(names: Iterable[str]) -> str:
    return " or ".join(names)


def _joined(*parts: object, by: str = ", ") -> str:
    return by.join(str(each) for each in parts if each).replace("_", " ")

"""The rules' arithmetic, on bare figures. The game and the rule queries both use it."""

from bisect import bisect_left

from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.content.terms import Ability, Stance

MAXIMUM_LOAD = 1_600
# The SRD leaves "a significant amount of treasure" to the referee. This is where detailed encumbrance begins to slow.
LIGHT_LOAD = 400

# The highest score of each band of the ability tables.
_BANDS = (3, 5, 8, 12, 15, 17)
_STANCES: tuple[Stance, ...] = ("attacks", "hostile", "uncertain", "indifferent", "friendly")
# For 1 to 14 Hit Dice, without special abilities.
_XP_BY_HIT_DICE = (10, 20, 35, 75, 175, 275, 450, 650, 900, 900, 1_100, 1_100, 1_350, 1_350)


def modifier(score: int) -> int:
    return bisect_left(_BANDS, score) - 3


def slight_modifier(score: int) -> int:
    """Dexterity's on initiative, and Charisma's on reactions."""
    return (-2, -1, -1, 0, 1, 1, 2)[bisect_left(_BANDS, score)]


def open_doors_chance(strength: int) -> int:
    return max(1, 2 + modifier(strength))


def most_retainers(charisma: int) -> int:
    return 4 + modifier(charisma)


def loyalty(charisma: int) -> int:
    return 7 + modifier(charisma)


def roll_needed(thac0: int, armour_class: int, arithmetic: bool) -> int:
    """The attack matrix stops at 2 and 20; THAC0 arithmetic does not."""
    needed = thac0 - armour_class
    return needed if arithmetic else min(20, max(2, needed))


def attack_hits(roll: int, bonus: int, needed: int) -> bool:
    return roll == 20 or (roll != 1 and roll + bonus >= needed)


def range_modifier(ranges: tuple[int, ...], distance_feet: int) -> int:
    return 1 - bisect_left(ranges, distance_feet)


def save_passes(roll: int, bonus: int, needed: int) -> bool:
    return roll + bonus >= needed


def morale_holds(roll: int, score: int, adjustment: int = 0) -> bool:
    if not 2 < score < 12:
        return score >= 12
    return roll <= score + min(2, max(-2, adjustment))


def reaction(total: int) -> Stance:
    return _STANCES[bisect_left((2, 5, 8, 11), total)]


def basic_movement(load: int, armour: Equipment | None, carrying_treasure: bool) -> int:
    if load > MAXIMUM_LOAD:
        return 0
    laden = carrying_treasure or load > LIGHT_LOAD
    return 120 - 30 * ((0 if armour is None else 2 if armour.heavy else 1) + laden)


# The most slots with which one moves at 120, 90, 60 and 30 feet.
SLOT_LIMITS = (10, 14, 18, 22)


def slot_movement(slots: int) -> int:
    return 30 * sum(slots <= limit for limit in SLOT_LIMITS)


def detailed_movement(load: int) -> int:
    return 120 - 30 * bisect_left((LIGHT_LOAD, 600, 800, MAXIMUM_LOAD), load)


def xp_percent(kind: CharacterClass, scores: dict[Ability, int]) -> int:
    if len(kind.prime_requisites) == 1 and not kind.xp_bonuses:
        return (-20, -20, -10, 0, 5, 10, 10)[bisect_left(_BANDS, scores[kind.prime_requisites[0]])]
    earned = (bonus for bonus, least in kind.xp_bonuses if all(scores[name] >= each for name, each in least.items()))
    return next(earned, 0)


def xp_share(total: int, survivors: int, retainer: bool = False) -> int:
    """The half that a retainer forfeits goes to nobody."""
    return total // survivors // (2 if retainer else 1)


def xp_for_level(level: int) -> int:
    """What beating an adventurer is worth."""
    return _XP_BY_HIT_DICE[min(level, len(_XP_BY_HIT_DICE)) - 1]


def class_bar(kind: CharacterClass, item: Equipment) -> str | None:
    """The rejection code, if the class may not use the item."""
    if item.kind == "shield" and not kind.shields:
        return "items.equip.shield_forbidden"
    if item.kind == "armour" and kind.armour == "none":
        return "items.equip.armour_forbidden"
    if item.kind == "armour" and kind.armour == "light" and item.heavy:
        return "items.equip.armour_not_allowed"
    if item.kind == "weapon" and kind.only_weapons and {item.id, item.base}.isdisjoint(kind.only_weapons):
        return "items.equip.weapon_not_allowed"
    if item.kind == "weapon" and (item.id in kind.barred_weapons or item.base in kind.barred_weapons):
        return "items.equip.weapon_forbidden"
    return None

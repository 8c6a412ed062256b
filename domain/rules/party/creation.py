"""Rolling up characters, outside any session."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any, get_args

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World
from delvelog.domain.base.dialects import read
from delvelog.domain.base.dice import seed_text, seeded
from delvelog.domain.base.documents import convert
from delvelog.domain.base.errors import InputError
from delvelog.domain.content.catalog import Catalog, srd
from delvelog.domain.content.character import Belongings, CarriedItem, Character
from delvelog.domain.content.goods import Coins, slot_for
from delvelog.domain.content.osrlib.dialect import CONTENT
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.terms import Ability, Alignment
from delvelog.domain.loader import parse_adventure
from delvelog.domain.rules import arithmetic

LOWERABLE = ("str", "int", "wis")
# After these, the last scores are raised to the minimums, which an author may have set out of all luck's reach.
MOST_REROLLS = 1_000


def create_character(
    name: str,
    class_id: str,
    alignment: Alignment = "lawful",
    *,
    seed: int | None = None,
    ruleset: Ruleset | Mapping[str, Any] | None = None,
    adjustment: Mapping[Ability, int] | None = None,
    starting_spell_ids: Sequence[str] = (),
    extra_languages: Sequence[str] = (),
    purchases: Sequence[str] = (),
    equip_ids: Sequence[str] = (),
    adventure: Adventure | Mapping[str, Any] | None = None,
) -> Character:
    """Roll a new character: scores in order, again until the class's minimums are met.

    `adjustment` trades two points of other scores for one of a prime requisite, as in `{"int": -2, "str": 1}`.
    `purchases` names one lot each, paid from the starting gold, and `equip_ids` those of them to wear or wield.
    The class, spells and purchases may be those of `adventure`, which is a loaded one or its parsed document.
    """
    if isinstance(adventure, Mapping):
        adventure = parse_adventure(adventure)
    if not isinstance(adventure, Adventure | None):
        raise InputError("`adventure` is a parsed document, or what `load_adventure` returns")
    catalog = World(adventure).catalog if adventure else srd()
    name, class_id = convert((name, class_id), tuple[str, str], "the name and class")
    lists = (starting_spell_ids, extra_languages, purchases, equip_ids)
    starting_spell_ids, extra_languages, purchases, equip_ids = convert(lists, list[list[str]], "the lists of ids")
    if class_id not in catalog.classes:
        raise InputError(f"no class has the id {class_id!r}; they are {', '.join(catalog.classes)}")
    kind, rules = catalog.classes[class_id], read(ruleset or {}, Ruleset, "the ruleset", CONTENT)
    dice, numbers = seeded(seed_text(seed)), count()

    def die(sides: int) -> int:
        return dice(f"creation:{name!a}", next(numbers), sides)

    for _ in range(MOST_REROLLS):
        rolled = roll_scores(die, rules)
        scores = {ability: max(score, kind.minimums.get(ability, 0)) for ability, score in rolled.items()}
        if scores == rolled:
            break
    scores = adjusted(kind, scores, convert(adjustment or {}, dict[Ability, int], "the adjustment"))
    hp = first_hit_points(die, rules, kind, scores["con"])
    check_learning(catalog, kind, scores["int"], starting_spell_ids, extra_languages)
    character = Character(
        name=name,
        class_id=class_id,
        race=kind.race,
        level=kind.first_level,
        xp=0,
        scores=scores,
        alignment=alignment,
        extra_languages=tuple(extra_languages),
        max_hp=hp,
        current_hp=hp,
        inventory=outfit(kind, 10 * (die(6) + die(6) + die(6)), purchases, equip_ids, catalog),
        spell_book=tuple(starting_spell_ids),
    )
    return convert(character, Character, "the character")


def roll_scores(die: Callable[[int], int], rules: Ruleset) -> dict[Ability, int]:
    """`die` is given the number of sides."""
    dice = 4 if rules.roll_4d6_drop_lowest else 3
    return {ability: sum(sorted(die(6) for _ in range(dice))[-3:]) for ability in get_args(Ability)}


def first_hit_points(die: Callable[[int], int], rules: Ruleset, kind: CharacterClass, constitution: int) -> int:
    while (pips := die(kind.hit_die)) < 3 and rules.hp_reroll_at_first_level:
        pass
    return max(1, (kind.hit_die if rules.max_hp_at_first_level else pips) + arithmetic.modifier(constitution))


def adjusted(kind: CharacterClass, scores: dict[Ability, int], changes: dict[Ability, int]) -> dict[Ability, int]:
    for ability, change in changes.items():
        if change > 0 and (ability not in kind.prime_requisites or scores[ability] + change > 18):
            raise InputError(f"{ability} can't be raised by {change}: only a prime requisite rises, to 18 at most")
        lowerable = ability in LOWERABLE and ability not in kind.prime_requisites + kind.never_lowered
        if change < 0 and (not lowerable or change % 2 or scores[ability] + change < 9):
            raise InputError(f"{ability} can't be lowered by {-change} from {scores[ability]}")
    if sum(2 * change if change > 0 else change for change in changes.values()):
        raise InputError("an adjustment lowers scores by two points for each one that it raises")
    return {ability: score + changes.get(ability, 0) for ability, score in scores.items()}


def check_learning(
    catalog: Catalog, kind: CharacterClass, intelligence: int, book: Sequence[str], languages: Sequence[str]
) -> None:
    if len(languages) > max(0, arithmetic.modifier(intelligence)):
        raise InputError(f"an Intelligence of {intelligence} allows fewer extra languages")
    if len(book) > (kind.magic == "arcane"):
        raise InputError(f"a {kind.id} starts with {'one spell' if kind.magic == 'arcane' else 'no spell book'}")
    for spell_id in book:
        if not (spell := catalog.spells.get(spell_id)) or spell.level != 1 or not spell.suits(kind):
            raise InputError(f"{spell_id!r} is no first-level arcane spell")


def outfit(
    kind: CharacterClass, gold: int, purchases: Sequence[str], equip_ids: Sequence[str], catalog: Catalog | None = None
) -> Belongings:
    catalog = catalog or srd()
    if unknown := [item_id for item_id in purchases if item_id not in catalog.equipment]:
        raise InputError(f"no item has the id {unknown[0]!r}")
    cost = sum(catalog.equipment[item_id].cost_gp for item_id in purchases)
    if cost > gold:
        raise InputError(f"the purchases cost {cost} gp, and the character has {gold}")
    pack = [CarriedItem(template=item_id, quantity=catalog.equipment[item_id].lot) for item_id in purchases]
    slots: dict[str, list[CarriedItem]] = {"armour": [], "shield": [], "wielded": []}
    for item_id in equip_ids:
        item = next((each for each in pack if each.item_id == item_id), None)
        slot = slot_for(catalog.equipment[item_id]) if item else None
        if (
            not item
            or not slot
            or arithmetic.class_bar(kind, catalog.equipment[item_id])
            or (slot != "wielded" and slots[slot])
        ):
            raise InputError(f"this {kind.id} can't equip {item_id!r}")
        pack.remove(item)
        slots[slot].append(item)
    if slots["shield"] and any("two_handed" in catalog.equipment[each.item_id].qualities for each in slots["wielded"]):
        raise InputError("a shield can't be used with a two-handed weapon")
    suit, shield = next(iter(slots["armour"]), None), next(iter(slots["shield"]), None)
    return Belongings(tuple(pack), Coins(gp=gold - cost), (), suit, shield, tuple(slots["wielded"]))

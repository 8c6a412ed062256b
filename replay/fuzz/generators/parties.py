"""Random characters, parties and rulesets."""

from functools import cache, partial
from random import Random
from typing import Annotated, Literal, get_args, get_origin

from msgspec.structs import fields, replace

from delvelog.domain.content.catalog import Catalog, srd
from delvelog.domain.content.character import CarriedItem, Character, MemorizedSpell
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.content.templates import ItemTemplate
from delvelog.domain.content.terms import Ability, Alignment
from delvelog.domain.rules.arithmetic import class_bar
from delvelog.domain.rules.party.creation import outfit
from delvelog.replay.fuzz.generators.choices import Chooser, Luck

NAMES = ("Aud", "Brannoch", "Cerys", "Dov", "Éowa", "{name}")
KIT = (
    "torch",
    "tinder_box",
    "lantern",
    "oil_flask",
    "holy_water",
    "iron_spikes",
    "rations_iron",
    "waterskin",
    "arrows",
    "silver_tipped_arrow",
)
# Their commands would seldom be possible if these classes came no more often than the others.
FAVOURED = ("thief", "cleric", "magic_user")
LEVELS = (1, 1, 2, 3, 5, 7, 9, 14)
# The values of a ruleset's fields that are neither a switch nor a choice of words.
RULESET_VALUES: dict[str, tuple[object, ...]] = {"death_at": (-1, -10), "retainer_xp_pct": (0, 100)}
KEEPSAKE = ItemTemplate("weapon", "heirloom", "Heirloom", 0, damage="1d6", qualities=("melee",))


def random_character(
    luck: Random | Luck, level: int | None = None, class_id: str | None = None, catalog: Catalog | None = None
) -> Character:
    """Equipped for a delve, with its spells ready."""
    choose, catalog = Chooser(luck), catalog or srd()
    class_ids = [each.id for each in catalog.classes.values() if each.first_level]
    kind = catalog.classes[class_id or choose.one(["fighter", *class_ids, *FAVOURED * 3])]
    listed = [spell for spell in catalog.spells.values() if spell.suits(kind)]
    # The author's few would be lost among the rest.
    listed += [spell for spell in listed if spell.id not in catalog.core.spells] * 10
    level = min(level or choose.one(LEVELS), len(kind.ranks))
    rank = kind.ranks[level - 1]
    allowed = [item for item in srd().equipment.values() if not class_bar(kind, item)]
    weapons = [item.id for item in allowed if item.kind == "weapon"]
    suits = [item.id for item in allowed if item.kind == "armour"]
    worn = [*choose.some(weapons, 2, usual=2), *choose.some(suits, 1, usual=1)]
    kit = [item_id for item_id in KIT if choose.chance(0.75)] + (["thieves_tools"] if rank.skills else [])
    ready = [
        spell_id
        for spell_level, slots in enumerate(rank.spells, 1)
        if (choices := [spell.id for spell in listed if spell.level == spell_level])
        for spell_id in choose.several(slots, partial(choose.one, choices), usual=slots)
    ]
    belongings = outfit(kind, 10**6, worn + kit, worn)
    keepsakes = (CarriedItem(template=KEEPSAKE),) if choose.chance(0.1) else ()
    hp = level * choose.randint(2, kind.hit_die)
    return Character(
        name=choose.one(NAMES),
        class_id=kind.id,
        race=kind.race,
        level=level if kind.first_level else 0,
        xp=rank.xp,
        scores={ability: _score(choose, kind.minimums.get(ability, 3)) for ability in get_args(Ability)},
        alignment=choose.one(get_args(Alignment)),
        max_hp=hp,
        current_hp=hp,
        inventory=replace(belongings, items=belongings.items + keepsakes, purse=Coins(gp=choose.randint(0, 299), sp=5)),
        spell_book=tuple(dict.fromkeys(ready)) if kind.magic == "arcane" else (),
        memorized_spells=tuple(map(MemorizedSpell, ready)),
    )


def _score(choose: Chooser, least: int) -> int:
    """The average is the plainest."""
    return choose.one(sorted(range(least, 19), key=lambda score: abs(score - 10)))


def random_party(luck: Random | Luck, catalog: Catalog | None = None) -> tuple[Character, ...]:
    return tuple(Chooser(luck).several(7, partial(random_character, luck, catalog=catalog), least=1))


def random_ruleset(luck: Random | Luck) -> Ruleset:
    choose = Chooser(luck)
    others = {name: values for name, values in _other_values().items() if values}
    changed = choose.some(others, len(others))
    return replace(Ruleset(), **{name: choose.one(others[name]) for name in changed})


@cache
def _other_values() -> dict[str, list[object]]:
    """What each of a ruleset's fields may be, other than its default."""
    found = {}
    for field in fields(Ruleset):
        kind = get_args(field.type)[0] if get_origin(field.type) is Annotated else field.type
        values = (False, True) if kind is bool else get_args(kind) if get_origin(kind) is Literal else ()
        found[field.name] = [each for each in RULESET_VALUES.get(field.name, values) if each != field.default]
    return found

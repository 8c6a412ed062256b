"""Random characters, parties and rulesets."""

from random import Random
from typing import get_args

from msgspec.structs import asdict, replace

from delvelog.domain.content.catalog import Catalog, srd
from delvelog.domain.content.character import CarriedItem, Character, MemorizedSpell
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.ruleset import Encumbrance, Ruleset
from delvelog.domain.content.templates import ItemTemplate
from delvelog.domain.content.terms import Ability, Alignment
from delvelog.domain.rules.arithmetic import class_bar
from delvelog.domain.rules.party.creation import outfit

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
KEEPSAKE = ItemTemplate("weapon", "heirloom", "Heirloom", 0, damage="1d6", qualities=("melee",))


def random_character(
    random: Random, level: int | None = None, class_id: str | None = None, catalog: Catalog | None = None
) -> Character:
    """Equipped for a delve, with its spells ready."""
    catalog = catalog or srd()
    kind = catalog.classes[
        class_id or random.choice([each.id for each in catalog.classes.values() if each.first_level])
    ]
    listed = [spell for spell in catalog.spells.values() if spell.suits(kind)]
    # The author's few would be lost among the rest.
    listed += [spell for spell in listed if spell.id not in catalog.core.spells] * 10
    level = min(level or random.choice((1, 1, 2, 3, 5, 7, 9, 14)), len(kind.ranks))
    rank = kind.ranks[level - 1]
    allowed = [item for item in srd().equipment.values() if not class_bar(kind, item)]
    weapons = [item.id for item in allowed if item.kind == "weapon"]
    suits = [item.id for item in allowed if item.kind == "armour"]
    worn = random.sample(weapons, min(2, len(weapons))) + random.sample(suits, min(1, len(suits)))
    kit = [item_id for item_id in KIT if random.random() < 0.75] + (["thieves_tools"] if rank.skills else [])
    ready = [
        random.choice(choices)
        for spell_level, slots in enumerate(rank.spells, 1)
        if (choices := [spell.id for spell in listed if spell.level == spell_level])
        for _ in range(slots)
    ]
    belongings = outfit(kind, 10**6, worn + kit, worn)
    keepsakes = (CarriedItem(template=KEEPSAKE),) if random.random() < 0.1 else ()
    hp = sum(random.randint(2, kind.hit_die) for _ in range(level))
    return Character(
        name=random.choice(NAMES),
        class_id=kind.id,
        race=kind.race,
        level=level if kind.first_level else 0,
        xp=rank.xp,
        scores={ability: random.randint(kind.minimums.get(ability, 3), 18) for ability in get_args(Ability)},
        alignment=random.choice(get_args(Alignment)),
        max_hp=hp,
        current_hp=hp,
        inventory=replace(belongings, items=belongings.items + keepsakes, purse=Coins(gp=random.randrange(300), sp=5)),
        spell_book=tuple(dict.fromkeys(ready)) if kind.magic == "arcane" else (),
        memorized_spells=tuple(map(MemorizedSpell, ready)),
    )


def random_party(random: Random, catalog: Catalog | None = None) -> tuple[Character, ...]:
    class_ids = [None, "thief", "cleric", "magic_user", None, None, None][: random.choice((1, 2, 4, 4, 5, 7))]
    return tuple(random_character(random, class_id=class_id, catalog=catalog) for class_id in class_ids)


def random_ruleset(random: Random) -> Ruleset:
    flipped = {flag: not on for flag, on in asdict(Ruleset()).items() if isinstance(on, bool) and random.random() < 0.3}
    return replace(
        Ruleset(),
        **flipped,
        encumbrance=random.choice(get_args(Encumbrance)),
        xp_award_timing=random.choice(("on_return", "on_return", "immediate")),
    )

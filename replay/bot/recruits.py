"""Rolling up adventurers who are ready to set out."""

from random import Random

from msgspec.structs import replace

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World
from delvelog.domain.base.dice import seed_text
from delvelog.domain.base.errors import InputError
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.character import Character
from delvelog.domain.rules.arithmetic import modifier
from delvelog.domain.rules.party.creation import create_character, outfit
from delvelog.replay.bot.kit import shopping_list
from delvelog.replay.bot.magic import REPERTOIRE

CLASSES = ("fighter", "dwarf", "cleric", "elf", "thief", "magic_user")
NAMES = (
    "Aldith", "Bram", "Cuthbert", "Dagny", "Edric", "Fenna", "Godwin", "Hild", "Ivo", "Joss", "Kenna", "Leofric",
    "Maud", "Nib", "Osric", "Perrin", "Quill", "Rowena", "Sunniva", "Tam", "Ulf", "Vesna", "Wystan", "Ysolde",
)  # fmt: skip
HIGHEST_LEVEL = 14


def roll_party(seed: int | None, level: int = 1) -> tuple[Character, ...]:
    """Six equipped adventurers, in marching order. A class that stops short of `level` gets its highest."""
    if type(level) is not int or not 1 <= level <= HIGHEST_LEVEL:
        raise InputError(f"a party's level is from 1 to {HIGHEST_LEVEL}")
    dice = Random(int(seed_text(seed)))
    names = dice.sample(NAMES, len(CLASSES))
    return tuple(recruit(dice, name, class_id, level) for name, class_id in zip(names, CLASSES, strict=True))


def recruit(dice: Random, name: str, class_id: str, level: int, adventure: Adventure | None = None) -> Character:
    """A fighter stands in for a class that is neither the SRD's nor the adventure's."""
    classes = (World(adventure).catalog if adventure else srd()).classes
    kind = classes.get(class_id) or classes["fighter"]
    ranks = kind.ranks[:level]
    ruleset = {"hp_reroll_at_first_level": True}
    novice = create_character(name, kind.id, seed=dice.getrandbits(64), ruleset=ruleset, adventure=adventure)
    hp = novice.max_hp + kind.hp_past_ninth * len(ranks[9:])
    hp += sum(max(1, dice.randint(1, kind.hit_die) + modifier(novice.scores["con"])) for _ in ranks[1:9])
    gold = novice.inventory.purse.gp + 50 * len(ranks[1:4])
    basket = shopping_list(kind, {}, gold)
    arms = [each for each in basket if srd().equipment[each].kind in ("weapon", "armour", "shield")]
    has_book = kind.magic == "arcane" and not kind.spell_list
    known = zip(REPERTOIRE["arcane"], ranks[-1].spells if has_book else (), strict=False)
    return replace(
        novice,
        level=kind.first_level + len(ranks) - 1,
        xp=ranks[-1].xp,
        max_hp=hp,
        current_hp=hp,
        inventory=outfit(kind, gold, basket, arms),
        spell_book=tuple(spell for spells, slots in known for spell in spells[:slots]),
    )

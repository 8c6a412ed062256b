"""Rolling up adventurers who are ready to set out."""

from random import Random

from msgspec.structs import replace

from delvelog.domain.base.dice import seed_text
from delvelog.domain.base.errors import InputError
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.character import Character
from delvelog.domain.rules.core.arithmetic import modifier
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


def recruit(dice: Random, name: str, class_id: str, level: int) -> Character:
    """A fighter stands in for one of an author's class."""
    kind = srd().classes.get(class_id) or srd().classes["fighter"]
    ranks = kind.ranks[:level]
    novice = create_character(name, kind.id, seed=dice.getrandbits(64), ruleset={"hp_reroll_at_first_level": True})
    hp = novice.max_hp + kind.hp_past_ninth * len(ranks[9:])
    hp += sum(max(1, dice.randint(1, kind.hit_die) + modifier(novice.scores["con"])) for _ in ranks[1:9])
    gold = novice.inventory.purse.gp + 50 * len(ranks[1:4])
    basket = shopping_list(kind, {}, gold)
    arms = [each for each in basket if srd().equipment[each].kind in ("weapon", "armour", "shield")]
    known = zip(REPERTOIRE["arcane"], ranks[-1].spells if kind.magic == "arcane" else (), strict=False)
    return replace(
        novice,
        level=len(ranks),
        xp=ranks[-1].xp,
        max_hp=hp,
        current_hp=hp,
        inventory=outfit(kind, gold, basket, arms),
        spell_book=tuple(spell for spells, slots in known for spell in spells[:slots]),
    )

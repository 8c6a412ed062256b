"""The party that explores an adventure when none is given."""

from functools import cache
from random import Random

from msgspec.structs import replace

from delvelog.domain.adventure import story
from delvelog.domain.adventure.outline import Outline
from delvelog.domain.content.character import Character
from delvelog.domain.content.goods import Coins
from delvelog.replay.bot.recruits import NAMES, recruit

LEVEL, PURSE, LARGEST = 4, Coins(gp=300), 12
# It has no dwarf unless the adventure asks for one, since goblins attack a dwarf on sight.
CLASSES = ("fighter", "fighter", "cleric", "elf", "thief", "magic_user")


@cache
def _the_six() -> tuple[Character, ...]:
    dice = Random(1)
    *others, last = (recruit(dice, name, class_id, LEVEL) for name, class_id in zip(NAMES, CLASSES, strict=False))
    return *others, replace(last, spell_book=(*last.spell_book[:-1], "knock"))


def usual_party(outline: Outline) -> tuple[Character, ...]:
    """Hardy enough to live through a first blow, with money, a way to open any lock, and whomever a condition needs."""
    party, dice, adventure = list(_the_six()), Random(2), outline.world.adventure
    for wanted in (each for _, each in outline.leaves() if isinstance(each, story.HasMember)):
        is_lacking = not (wanted.negate or wanted.character_ref or any(_is_such(each, wanted) for each in party))
        if is_lacking and len(party) < LARGEST:
            level = max(LEVEL, wanted.min_level or 0)
            member = recruit(dice, NAMES[len(party)], wanted.class_id or "fighter", level, adventure)
            party.append(replace(member, alignment=wanted.alignment or member.alignment))
    return tuple(replace(each, inventory=replace(each.inventory, purse=PURSE)) for each in party)


def _is_such(member: Character, wanted: story.HasMember) -> bool:
    is_of_the_kind = wanted.class_id in (None, member.class_id) and wanted.alignment in (None, member.alignment)
    return is_of_the_kind and member.level >= (wanted.min_level or 0)

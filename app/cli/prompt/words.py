"""Comparing what was typed with a name or a label."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from delvelog.domain.base.errors import InputError

Words = tuple[str, ...]

# Words that a line may have or leave out.
FILLERS = frozenset(
    {"a", "against", "an", "and", "as", "at", "by", "damage", "door", "feet", "for", "from", "hp", "in", "into"}
    | {"of", "on", "out", "the", "to", "treasure", "up", "with", "xp"}
)
DIRECTIONS = {"n": "north", "e": "east", "s": "south", "w": "west"}
NUMBERS = {
    "one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7", "eight": "8", "nine": "9",
    "ten": "10", "eleven": "11", "twelve": "12", "twenty": "20",
}  # fmt: skip
SHORTEST_PREFIX = 3
# The endings of nouns, each with what it becomes in the plural.
PLURALS = (
    ("", "s"), ("", "es"), ("y", "ies"), ("f", "ves"), ("fe", "ves"), ("ff", "ves"), ("man", "men"), ("us", "i"),
    ("a", "ae"), ("ops", "opes"), ("ouse", "ice"), ("ox", "oxen"),
)  # fmt: skip


class Mistake(InputError):
    """A line that could not be made into a command. Its message is the hint."""


class Misread(Exception):
    """A line is not in its command's form."""


def value_of(text: str) -> bool | int | str:
    if re.fullmatch(r"-?\d{1,15}", text):
        return int(text)
    return {"true": True, "false": False}.get(text, text.strip('"'))


@lru_cache(4096)
def words(text: str) -> Words:
    """In lower case, without accents or punctuation."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return tuple(re.findall(r"[^\W_]+", re.sub(r"['\u2019]|(?<=\d),(?=\d{3})", "", letters.casefold())))


def fits(typed: Sequence[str], name: Sequence[str]) -> bool:
    """Whether each typed word stands for a different word of the name: as it is, cut short, or in the plural."""
    left = list(name)
    for word in typed:
        found = word if word in left else next((each for each in left if _stands_for(word, each)), None)
        if found is None:
            return False
        left.remove(found)
    return True


def is_whole(typed: Sequence[str], name: Sequence[str]) -> bool:
    """Whether it is all of the name, in the singular or the plural."""
    return len(typed) == len(name) and all(one in (word, *plurals(word)) for one, word in zip(typed, name, strict=True))


def _stands_for(typed: str, word: str) -> bool:
    if typed.isdecimal():
        return False
    return typed in plurals(word) or (len(typed) >= SHORTEST_PREFIX and word.startswith(typed))


@lru_cache(4096)
def plurals(word: str) -> Words:
    return tuple(word.removesuffix(ending) + plural for ending, plural in PLURALS if word.endswith(ending))


def some(names: Iterable[str], most: int = 12) -> str:
    listed = list(dict.fromkeys(names))
    return ", ".join(listed[:most]) + (", ..." if len(listed) > most else "")

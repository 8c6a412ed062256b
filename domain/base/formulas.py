"""The dice that a referee types: sums, products, brackets, and keeping or dropping the highest or lowest."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from math import prod
from typing import Literal

from delvelog.domain.base.dice import check_spacing, parse_dice, tidy
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen

MOST_DICE = MOST_SIDES = 1_000
MOST_BRACKETS = 20
LONGEST = 256
# Bounded so that a JavaScript reader of the log holds a total exactly.
LARGEST = 2**53 - 1

_POOL = re.compile(r"(\d*)d(%|\d+)(?:(k[hl]?|d[hl]|d(?=\d))(\d*))?", re.ASCII)
_NUMBER = re.compile(r"\d+", re.ASCII)
# As B/X prints it, `1d4+1x10` is ten times the whole of `1d4+1`.
_AS_PRINTED = re.compile(r"(\d*d(?:%|\d+)[+-]\d+)(\*\d+)", re.ASCII)
_UNREADABLE = "not a dice expression such as 2d6+1, 4d6kh3 or (1d4+1)*10"


class DicePool(Frozen):
    """Dice of one kind, of which some may be dropped."""

    count: int
    sides: int
    dropped: int = 0
    dropping: Literal["lowest", "highest"] = "lowest"


class Sum(Frozen):
    # Each with its sign, 1 or -1.
    terms: tuple[tuple[int, "Formula"], ...]


class Product(Frozen):
    factors: tuple["Formula", ...]


Formula = int | DicePool | Sum | Product


class Throw:
    """One rolling of a formula. `die` is given the number of sides."""

    def __init__(self, formula: Formula, die: Callable[[int], int]) -> None:
        self._die = die
        self.rolls: list[int] = []
        self.dropped: list[int] = []
        self.total = self._value(formula)

    def _value(self, formula: Formula) -> int:
        if isinstance(formula, int):
            return formula
        if isinstance(formula, Sum):
            return sum(sign * self._value(term) for sign, term in formula.terms)
        if isinstance(formula, Product):
            return prod(self._value(factor) for factor in formula.factors)
        rolls = [self._die(formula.sides) for _ in range(formula.count)]
        dropped = sorted(rolls, reverse=formula.dropping == "highest")[: formula.dropped]
        self.rolls += rolls
        self.dropped += dropped
        return sum(rolls) - sum(dropped)


def with_brackets(text: str) -> str:
    """The text as it is meant, where B/X leaves the brackets out."""
    printed = _AS_PRINTED.fullmatch(tidy(text))
    return f"({printed[1]}){printed[2]}" if printed else text


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Formula:
    if len(text) > LONGEST:
        raise InputError(f"a dice expression has at most {LONGEST} characters")
    check_spacing(text)
    reader = _Reader(tidy(with_brackets(text)))
    formula = reader.formula(0)
    if reader.rest:
        raise InputError(_UNREADABLE)
    if _reach(formula) > LARGEST:
        raise InputError("the dice could come to more than the limit of 2**53")
    return formula


@lru_cache(maxsize=256)
def check_stored(text: str) -> None:
    """A log of rules 1 may hold what is refused today, such as `3 1d6`, and must still open."""
    with suppress(InputError):
        parse_dice(text)
        return
    parse_formula(text)


class _Reader:
    def __init__(self, text: str) -> None:
        self.rest = text
        self._dice = 0

    def formula(self, depth: int) -> Formula:
        if depth > MOST_BRACKETS:
            raise InputError(f"brackets go at most {MOST_BRACKETS} deep")
        self._take("+")
        parts, operators = [self._part(depth)], []
        while operator := self._take("+-*"):
            operators.append(operator)
            parts.append(self._part(depth))
        if "*" not in operators:
            signs = [-1 if each == "-" else 1 for each in ("+", *operators)]
            return Sum(tuple(zip(signs, parts, strict=True)))
        if set(operators) != {"*"}:
            raise InputError("a mix of + and * is ambiguous: add brackets, as in (1d6*10)+5")
        return Product(tuple(parts))

    def _part(self, depth: int) -> Formula:
        return Sum(((-1, self._unsigned(depth)),)) if self._take("-") else self._unsigned(depth)

    def _unsigned(self, depth: int) -> Formula:
        if self._take("("):
            inner = self.formula(depth + 1)
            if not self._take(")"):
                raise InputError(_UNREADABLE)
            return inner
        found = _POOL.match(self.rest) or _NUMBER.match(self.rest)
        if not found:
            raise InputError(_UNREADABLE)
        self.rest = self.rest[found.end() :]
        return self._pool(found) if found.re is _POOL else int(found[0])

    def _pool(self, found: re.Match[str]) -> DicePool:
        count, sides = int(found[1] or 1), 100 if found[2] == "%" else int(found[2])
        self._dice += count
        if not count or not sides or self._dice > MOST_DICE or sides > MOST_SIDES:
            raise InputError("a dice expression rolls 1 to 1,000 dice, of 1 to 1,000 sides")
        if not (choice := found[3]):
            return DicePool(count, sides)
        named = int(found[4] or 1)
        dropped = count - named if choice.startswith("k") else named
        if not 0 <= dropped < count:
            raise InputError(f"{found[0]} must keep at least one die, and no more than it rolls")
        return DicePool(count, sides, dropped, "highest" if choice in ("kl", "dh") else "lowest")

    def _take(self, symbols: str) -> str:
        """The next character, if it is one of these."""
        if not self.rest or self.rest[0] not in symbols:
            return ""
        symbol, self.rest = self.rest[0], self.rest[1:]
        return symbol


def _reach(formula: Formula) -> int:
    """No total is further from zero than this."""
    if isinstance(formula, int):
        return abs(formula)
    if isinstance(formula, Sum):
        return sum(_reach(term) for _, term in formula.terms)
    if isinstance(formula, Product):
        return prod(map(_reach, formula.factors))
    return formula.count * formula.sides

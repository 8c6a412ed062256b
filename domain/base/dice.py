"""Dice expressions, and the seeded streams that they are rolled on."""

import re
from functools import lru_cache
from hashlib import blake2b
from typing import Protocol

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen

SEED_LIMIT = 2**128

_EXPRESSION = re.compile(r"(?:([1-9]\d{0,2}|1000)?d(%|[1-9]\d{0,2}|1000)([+-]\d{1,6})?|(\d{1,9}))(?:\*(\d{1,6}))?")
_SIGNS = str.maketrans("x\N{MULTIPLICATION SIGN}\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "**---")
_SPACED_DIGITS = re.compile(r"\d\s+\d")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")


class Expression(Frozen):
    count: int
    sides: int
    bonus: int
    times: int

    def total(self, pips: int) -> int:
        return (pips + self.bonus) * self.times

    @property
    def least(self) -> int:
        return self.total(self.count)

    @property
    def most(self) -> int:
        return self.total(self.count * self.sides)


def tidy(text: str) -> str:
    """In lower case, with plain single signs, and no spaces or commas in numbers."""
    bare = "".join(_THOUSANDS.sub("", text).lower().translate(_SIGNS).split())
    return bare.replace("+-", "-").replace("--", "+")


def check_spacing(text: str) -> None:
    """For new input. Rules 1 read `3 1d6` as 31 dice, so `parse_dice` must, for what they stored."""
    if _SPACED_DIGITS.search(text):
        raise InputError("a space stands between two numbers in the dice: write 3+1d6 or 31d6, not 3 1d6")


@lru_cache(1024)
def parse_dice(text: str) -> Expression:
    """Read `2d6`, `d%`, `1d4+1`, `3d6x10` or a plain number."""
    match = _EXPRESSION.fullmatch(tidy(text)) if len(text) < 40 else None
    if not match:
        raise InputError("not a dice expression such as 2d6+1 or 3d6x10, of at most 1,000 dice and sides")
    count, sides, bonus, number, times = match.groups()
    if number:
        return Expression(0, 1, int(number), int(times or 1))
    return Expression(int(count or 1), 100 if sides == "%" else int(sides), int(bonus or 0), int(times or 1))


class Dice(Protocol):
    def __call__(self, stream: str, n: int, sides: int, /) -> int:
        """Die number `n` of a stream."""


@lru_cache(256)
def seeded(seed: str) -> Dice:
    keyed = blake2b(key=int(seed).to_bytes(16, "big"), digest_size=16)

    def die(stream: str, n: int, sides: int) -> int:
        hasher = keyed.copy()
        hasher.update(f"{stream}:{n}".encode())
        return 1 + int.from_bytes(hasher.digest(), "big") % sides

    return die


def stirred(seed: str, nonce: str) -> str:
    """The seed after a stir. No entry holds it, so logs depend on this never changing."""
    digest = blake2b(nonce.encode(), key=int(seed).to_bytes(16, "big"), digest_size=16).digest()
    return str(int.from_bytes(digest, "big"))


def seed_text(seed: int | None) -> str:
    """A seed as the log holds it: a string, since JavaScript would round the number."""
    if seed is None:
        import secrets  # slow to import, and replaying never needs it

        return str(secrets.randbelow(SEED_LIMIT))
    if type(seed) is not int or not 0 <= seed < SEED_LIMIT:
        raise InputError("a seed is an integer from 0 to 2**128 - 1")
    return str(seed)

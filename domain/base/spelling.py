"""Guessing what a misspelt name was meant to be."""

from collections.abc import Iterable
from difflib import get_close_matches

# How alike two names are, from 0 to 1, if one is a slip for the other; and if one is worth suggesting for the other.
SLIP, RESEMBLANCE = 0.8, 0.6


def nearest(name: str, known: Iterable[str], likeness: float = RESEMBLANCE) -> str | None:
    plain = "_".join(name[:256].lower().replace("-", " ").split())
    return next(iter(get_close_matches(plain, sorted(known), 1, likeness)), None)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A clause for the end of a message, or nothing."""
    guess = nearest(name, known)
    return f"; did you mean {guess!r}?" if guess else ""

"""Guessing what a misspelt name was meant to be."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

# How alike two names are, from 0 to 1, if one is a slip for the other; and if one is worth suggesting for the other.
SLIP, RESEMBLANCE = 0.8, 0.6


def nearest(name: str, known: Iterable[str], likeness: float = RESEMBLANCE) -> str | None:
    names = {_plain(each): each for each in sorted(known)}
    return next((names[each] for each in get_close_matches(_plain(name), names, 1, likeness)), None)


def _plain(name: str) -> str:
    return "_".join(name[:256].lower().replace("-", " ").split())


def slip_for(name: str, known: Collection[str]) -> str | None:
    """The known name that this one is very like, or is with two neighbouring letters swapped."""
    swaps = (name[:at] + name[at + 1] + name[at] + name[at + 2 :] for at in range(min(len(name), 256) - 1))
    return nearest(name, known, SLIP) or next((each for each in swaps if each in known), None)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A clause for the end of a message, or nothing."""
    guess = nearest(name, known)
    return f"; did you mean {guess!r}?" if guess else ""


class Speller:
    """Guesses for one document. It stops after so many comparisons, so that thousands of slips are still quick."""

    def __init__(self) -> None:
        self._comparisons_left = 100_000
        self._guesses: dict[tuple[str, object], str | None] = {}

    def nearest(self, name: str, known: Collection[str], kind: object) -> str | None:
        """`kind` is what `known` holds the names of."""
        if (name, kind) not in self._guesses and self._comparisons_left > 0:
            self._comparisons_left -= len(known)
            self._guesses[name, kind] = nearest(name, known)
        guess = self._guesses.get((name, kind))
        return guess if guess in known else None

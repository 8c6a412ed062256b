"""The choices that every generator is made of. A seed answers them for the fuzzer, and Hypothesis for its strategies.

Hypothesis shrinks each to its simplest answer: the first option, the lowest number, no, and nothing. So a generator
lists its plainest option first, and draws the items of a list with `several`, which lets any one of them be dropped.
"""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Protocol, TypeVar

T = TypeVar("T")


class NoChance(Exception):
    """There is nothing to choose from, as when the state holds nothing for a command to act on."""


class Luck(Protocol):
    def below(self, limit: int) -> int: ...

    def fraction(self) -> float: ...

    def chance(self, odds: float) -> bool:
        """Under Hypothesis odds of 1 are even odds, so that what the fuzzer always adds can be shrunk away."""

    def part(self, make: Callable[[], T]) -> T:
        """Hypothesis can make all the choices of one part the simplest at once."""

    def several(self, make: Callable[[], T], least: int, usual: int, most: int) -> list[T]:
        """The fuzzer makes at least `usual`, and Hypothesis at least `least`."""


class _Seeded:
    def __init__(self, random: Random) -> None:
        self._next = random.random

    def below(self, limit: int) -> int:
        return int(self._next() * limit)

    def fraction(self) -> float:
        return self._next()

    def chance(self, odds: float) -> bool:
        return self._next() < odds

    def part(self, make: Callable[[], T]) -> T:
        return make()

    def several(self, make: Callable[[], T], least: int, usual: int, most: int) -> list[T]:
        return [make() for _ in range(usual + self.below(most - usual + 1))]


class Chooser:
    def __init__(self, luck: Random | Luck) -> None:
        self.luck: Luck = _Seeded(luck) if isinstance(luck, Random) else luck
        self.chance = self.luck.chance

    def randint(self, least: int, most: int) -> int:
        return least + self.luck.below(most - least + 1)

    def one(self, options: Iterable[T]) -> T:
        listed = options if isinstance(options, list | tuple) else list(options)
        if not listed:
            raise NoChance
        return listed[self.luck.below(len(listed))]

    def weighted(self, options: Sequence[T], running_weights: Sequence[float]) -> T:
        return options[bisect(running_weights, self.luck.fraction() * running_weights[-1], hi=len(options) - 1)]

    def take(self, options: list[T]) -> T:
        """Removes it from the list."""
        return options.pop(self.luck.below(len(options)))

    def shuffled(self, options: Iterable[T]) -> Iterator[T]:
        left = list(options)
        while left:
            yield self.take(left)

    def maybe(self, odds: float, make: Callable[[], T]) -> T | None:
        return self.luck.part(lambda: make() if self.chance(odds) else None)

    def several(self, most: int, make: Callable[[], T], *, least: int = 0, usual: int = 0) -> list[T]:
        return self.luck.several(make, least, max(least, usual), most)

    def some(self, options: Iterable[T], most: int = 3, *, usual: int = 0) -> tuple[T, ...]:
        """No two are the same option."""
        listed = list(options)
        most = min(most, len(listed))
        picks = self.several(most, lambda: self.luck.below(len(listed)), usual=min(usual, most))
        return tuple(listed[each] for each in dict.fromkeys(picks))

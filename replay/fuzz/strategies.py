"""The generators as Hypothesis strategies. No other module of the fuzzer needs Hypothesis."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from hypothesis import strategies as st

from delvelog.replay.fuzz.generators.choices import Luck

T = TypeVar("T")

# Hypothesis draws evenly from a short range, and favours the low end of a long one.
EVEN = 100
PRESENT = 0.95


@st.composite
def drawn(draw: st.DrawFn, generate: Callable[[Luck], T]) -> T:
    return generate(_Drawn(draw))


class _Drawn:
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def below(self, limit: int) -> int:
        return self._draw(_below(limit))

    def fraction(self) -> float:
        return (self.below(EVEN) + self.below(EVEN) / EVEN) / EVEN

    def chance(self, odds: float) -> bool:
        if odds in (0.5, 1):
            return self._draw(st.booleans())
        return odds > 0 and self.below(EVEN) >= min(EVEN * (1 - odds), EVEN - 1)

    def part(self, make: Callable[[], T]) -> T:
        return self._draw(_made(make))

    def several(self, make: Callable[[], T], least: int, usual: int, most: int) -> list[T]:
        """Hypothesis deletes only short items from a list. So the simplest item is an absent one, which is short."""
        items = _made(lambda: [make()] if self.chance(PRESENT) else [])
        made = [each for item in self._draw(st.lists(items, max_size=most)) for each in item] if most else []
        return made + [self.part(make) for _ in range(least - len(made))]


def _made(make: Callable[[], T]) -> st.SearchStrategy[T]:
    return st.tuples().map(lambda _: make())


@lru_cache(maxsize=1_000)
def _below(limit: int) -> st.SearchStrategy[int]:
    return st.integers(0, limit - 1)

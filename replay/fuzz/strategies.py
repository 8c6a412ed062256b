"""The generators as Hypothesis strategies. No other module of the fuzzer needs Hypothesis."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeVar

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
        # What is being made, the innermost last. Strategies are slow to build, so the same few serve for every part.
        self._makers: list[Callable[[], Any]] = []
        self._part = st.tuples().map(lambda _: self._makers[-1]())
        self._lists = cache(lambda most: st.lists(self._part, max_size=most))

    def below(self, limit: int) -> int:
        return self._draw(_below(limit))

    def fraction(self) -> float:
        return (self.below(EVEN) + self.below(EVEN) / EVEN) / EVEN

    def chance(self, odds: float) -> bool:
        if odds in (0.5, 1):
            return self._draw(st.booleans())
        return odds > 0 and self.below(EVEN) >= min(EVEN * (1 - odds), EVEN - 1)

    def part(self, make: Callable[[], T]) -> T:
        made: T = self._making(make, self._part)
        return made

    def several(self, make: Callable[[], T], least: int, usual: int, most: int) -> list[T]:
        """Hypothesis deletes only short items from a list. So the simplest item is an absent one, which is short."""
        items = self._making(lambda: [make()] if self.chance(PRESENT) else [], self._lists(most)) if most else []
        made = [each for item in items for each in item]
        return made + [self.part(make) for _ in range(least - len(made))]

    def _making(self, make: Callable[[], object], strategy: st.SearchStrategy[Any]) -> Any:
        self._makers.append(make)
        try:
            return self._draw(strategy)
        finally:
            self._makers.pop()


@lru_cache(maxsize=1_000)
def _below(limit: int) -> st.SearchStrategy[int]:
    return st.integers(0, limit - 1)

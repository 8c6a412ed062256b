"""Hypothesis strategies, over the same generators as the fuzzer."""

from collections.abc import Callable
from random import Random
from typing import TypeVar

from hypothesis import strategies as st

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.commands import Command
from delvelog.domain.content.character import Character
from delvelog.domain.content.ruleset import Ruleset
from delvelog.replay.fuzz.generators import Temper, random_adventure, random_party, random_ruleset
from delvelog.replay.history import History
from delvelog.testing.scenes import Scene

T = TypeVar("T")


def _seeded(generate: Callable[[Random], T]) -> st.SearchStrategy[T]:
    # Bytes, since Hypothesis favours a few integers, and those would be the same few commands.
    return st.binary(min_size=8, max_size=8).map(lambda seed: generate(Random(seed)))


def commands(game: History | Scene) -> st.SearchStrategy[Command]:
    """Commands that are mostly legal in a session or scene, as it stands when each is drawn."""

    def generate(random: Random) -> Command:
        command = Temper(random, even=True).command
        return command(game._game.state) if isinstance(game, Scene) else game._read(None, command)

    return _seeded(generate)


def adventures(max_size: int = 4) -> st.SearchStrategy[Adventure]:
    """Valid adventures, whose levels have at most `max_size` cells on a side."""
    return st.integers(1, max_size).flatmap(lambda size: _seeded(lambda random: random_adventure(random, size)))


def parties() -> st.SearchStrategy[tuple[Character, ...]]:
    return _seeded(random_party)


def rulesets() -> st.SearchStrategy[Ruleset]:
    return st.just(Ruleset()) | _seeded(random_ruleset)

"""Hypothesis strategies. They are the fuzzer's generators with each choice drawn from Hypothesis, so they shrink."""

from functools import partial

from hypothesis import strategies as st

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.commands import Command
from delvelog.domain.content.character import Character
from delvelog.domain.content.ruleset import Ruleset
from delvelog.replay.fuzz.generators import Temper, random_adventure, random_party, random_ruleset
from delvelog.replay.fuzz.generators.choices import Luck
from delvelog.replay.fuzz.strategies import drawn
from delvelog.replay.history import History, reading_of
from delvelog.testing.scenes import Scene


def commands(game: History | Scene, *, player: bool = False) -> st.SearchStrategy[Command]:
    """Commands that are mostly legal in a session or scene, as it stands when each is drawn.

    With `player`, they are only those that a player's seat may send.
    """

    def generate(luck: Luck) -> Command:
        command = Temper(luck, even=True, player=player).command
        return command(game._game.state) if isinstance(game, Scene) else reading_of(game).read(None, command)  # noqa: SLF001

    return drawn(generate)


def adventures(max_size: int = 4) -> st.SearchStrategy[Adventure]:
    """Valid adventures, whose levels have at most `max_size` cells on a side."""
    return drawn(partial(random_adventure, size=max_size))


def parties() -> st.SearchStrategy[tuple[Character, ...]]:
    return drawn(random_party)


def rulesets() -> st.SearchStrategy[Ruleset]:
    return drawn(random_ruleset)

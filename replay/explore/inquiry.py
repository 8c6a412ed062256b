"""One search of an adventure by one party, with the real game in which its findings are shown to be so."""

from collections.abc import Sequence
from typing import Literal

from delvelog.domain.adventure import words
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.routes import Spot
from delvelog.domain.base.dice import seed_text
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import AnyCommand, Command
from delvelog.domain.content.character import Character
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import StartSession
from delvelog.domain.game import Game
from delvelog.domain.state import State, clone, opening
from delvelog.replay.explore.atlas import Atlas
from delvelog.replay.explore.meetings import Impossible
from delvelog.replay.explore.performance import Performance
from delvelog.replay.explore.search import Deadline, PositionSearch, Trail
from delvelog.replay.explore.wiring import Wiring

SEED = 0
FindingKind = Literal[
    "blocked", "dead_end", "missable", "farm", "unreachable", "stranded", "bypass", "dropped", "price"
]


class Finding(Frozen):
    kind: FindingKind
    # A JSON Pointer into the document.
    where: str
    message: str
    # Those that lead there from a fresh session.
    commands: tuple[AnyCommand, ...] = ()


def fresh_game(adventure: Adventure, party: tuple[Character, ...]) -> State:
    start = StartSession("explore", seed_text(SEED), Ruleset(), party, adventure)
    game = Game(opening(start))
    game.play(start)
    return game.state


class Inquiry:
    def __init__(self, wiring: Wiring, real: State, clock: Deadline) -> None:
        """`real` is a fresh game."""
        self.wiring, self.real = wiring, real
        self.search = PositionSearch(Atlas(wiring), real, clock)

    def beside(self, wiring: Wiring) -> "Inquiry":
        """Another search, by the same party and the same clock."""
        return Inquiry(wiring, self.real, self.search.clock)

    def performance(self) -> Performance:
        return Performance(self.search, self.real)

    def perform(self, line: Sequence[Trail], then: Spot | None = None) -> Performance | None:
        played = self.performance()
        try:
            played.play(line)
            if then:
                played.walk(then)
        except Impossible:
            return None
        return played

    def commands_of(self, *played: Performance) -> tuple[AnyCommand, ...]:
        """A performance goes back on bad luck, so its commands are played once more from the start, as a user would."""
        game, commands = Game(clone(self.real)), tuple(command for each in played for command in each.commands)
        refused: list[Command] = [each for each in commands if game.execute(each).rejections]
        assert not refused and game.state.mode == played[-1].state.mode, refused
        return commands

    def finding(self, kind: FindingKind, where: str, message: str, played: Performance | None = None) -> Finding:
        return Finding(kind, where, words.sentence(message), self.commands_of(played) if played else ())

"""What the fuzzer needs of an engine. Engines lie above this package, so `delvelog.testing` supplies one."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command, PlayerCommand
from delvelog.domain.content.character import Character
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import Entry
from delvelog.domain.events import Event
from delvelog.domain.rulebook import Extending
from delvelog.domain.rules.play import Option
from delvelog.domain.state import State
from delvelog.replay.history import History, PlayerHistory


class Setup(Frozen):
    """All that a game starts from."""

    adventure: Adventure
    party: tuple[Character, ...]
    ruleset: Ruleset
    seed: int
    extensions: tuple[Extending, ...] = ()


class RigReceipt(Protocol):
    """The fields of a receipt that the fuzzer reads."""

    @property
    def accepted(self) -> bool: ...
    @property
    def seq(self) -> int | None: ...
    @property
    def last_seq(self) -> int | None: ...
    @property
    def events(self) -> Sequence[Event]: ...
    @property
    def rejections(self) -> tuple[Rejection, ...]: ...


class Rig(Protocol):
    """One session and a seat at it, in an engine that nobody else uses."""

    @property
    def session(self) -> History: ...
    @property
    def seat(self) -> PlayerHistory: ...
    @property
    def state(self) -> State:
        """The very one that the session plays on."""

    def execute(self, command: Command, *, as_player: bool) -> RigReceipt: ...

    def options(self, command_type: str | None, *, as_player: bool) -> tuple[Option, ...]: ...

    def entries(self, start: int) -> Iterator[Entry]:
        """From that one on, as they were hashed."""

    def log(self) -> str:
        """The text of its log file."""

    def reload(self) -> None:
        """Read the game from the store again, as another process would."""

    def cut(self, state: State) -> None:
        """Go on in a new session, whose log ends at an earlier state. An undo or a fork would add a referee's entry."""

    def close(self) -> None: ...


Rigger = Callable[[Setup], Rig]


def is_players(command: Command) -> bool:
    """Such a command goes through the seat."""
    return isinstance(command, PlayerCommand) and not command.source


def could_be_a_players(command: Command) -> bool:
    """A game of players' commands also stirs the dice, when it goes back."""
    return is_players(command) or command.command_type == "stir_dice"

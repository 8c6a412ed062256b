"""What an extension's functions are handed: a `game` to read, and a `play` to act through."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict

from delvelog.domain import commands as cmd
from delvelog.domain.base.documents import bounded_json
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.formulas import Throw, parse_formula
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.events import Event
from delvelog.domain.game import Game
from delvelog.domain.rules.creatures.figures import named_member
from delvelog.domain.rules.play import Play, Refusal
from delvelog.domain.state import State
from delvelog.domain.state.campaign import BRINGS_A_DOCUMENT
from delvelog.projections.views.game import RefereeView, referee_view
from delvelog.projections.views.sheets import MemberView, member_view

T = TypeVar("T")

# What extensions may do in one command with its follow-ups: how many commands, and how many one within another.
MOST_DEEDS, DEEPEST = 1_000, 16
MAX_EVENT_BYTES = 64 * 1024
# What these do depends on their having an entry to themselves.
_NOT_WITHIN = frozenset({*BRINGS_A_DOCUMENT, cmd.Undo, cmd.ResumeAdventure, cmd.SetRuleset})


def require(needed: T | None, code: str, message: str = "", **params: Any) -> T:
    """Refuse the command unless `needed` is true. The sender gets the code, the message and the params."""
    if not needed:
        told = bounded_json(params | ({"message": message} if message else {}), "a refusal", MAX_EVENT_BYTES)
        raise Refusal(Rejection(str(code), told))
    return needed


class _View(RefereeView):
    def __call__(self) -> RefereeView:
        """So that `game.view()` works too, as it does on a session."""
        return RefereeView(**asdict(self))


class GameHandle:
    """The game as it stands now, secrets and all."""

    def __init__(self, state: State) -> None:
        self._state = state

    @property
    def view(self) -> _View:
        return _View(**asdict(referee_view(self._state)))

    def member(self, character_id: str) -> MemberView:
        """Its sheet. If the party has no such member, the command is refused."""
        return member_view(self._state, named_member(self._state, character_id))


class PlayHandle(GameHandle):
    """One command's resolution. It is good only until the function that was handed it returns."""

    def __init__(self, play: Play, declare: Callable[[type[Event]], None]) -> None:
        """`declare` checks that a kind of event is the extension's own."""
        super().__init__(play.state)
        self._play: Play | None = play
        self._declare = declare
        self._failure: Exception | None = None

    def roll(self, stream: str, expression: str) -> int:
        """Roll dice such as `1d6x10` on a stream of any name, which a scene can script."""
        play = self._open()
        if not (isinstance(stream, str) and stream.isidentifier() and len(stream) <= 64):
            raise InputError("a stream's name is a word of at most 64 letters, such as `carousing`")
        formula = parse_formula(expression)
        return self._binding(lambda: Throw(formula, lambda sides: play.die(stream, sides)).total)

    def do(self, command: cmd.Command | Mapping[str, Any]) -> tuple[Event, ...]:
        """Carry out a command as the referee, and return its events. If it is refused, the whole command is."""
        play = self._open()
        game, first = Game(play.state), len(play.events)
        parsed = game.rulebook.parse(command)
        if type(parsed) in _NOT_WITHIN or parsed.never_undone:
            raise InputError(f"`do` can't give {parsed.command_type}, which needs an entry of its own")
        self._binding(lambda: _within_limits(game, play, parsed))
        return tuple(play.events[first:])

    def emit(self, event: Event) -> None:
        """Log one of the extension's own events. It tells what happened, and changes nothing."""
        play = self._open()
        self._declare(type(event))
        logged = msgspec.convert(bounded_json(event, "an event", MAX_EVENT_BYTES), type(event))
        self._binding(lambda: play.emit(logged))

    def close(self) -> None:
        """Raises what the extension's code may have caught, since the game is then half changed."""
        self._play = None
        if self._failure:
            raise self._failure

    def _open(self) -> Play:
        if not self._play:
            raise InputError("a `play` was used after the function that was handed it had returned")
        if self._failure:
            raise self._failure
        return self._play

    def _binding(self, act: Callable[[], T]) -> T:
        try:
            return act()
        except Exception as failure:
            self._failure = failure
            raise


def _within_limits(game: Game, play: Play, command: cmd.Command) -> None:
    budget = play.budget
    budget.deeds += 1
    budget.depth += 1
    if budget.deeds > MOST_DEEDS or budget.depth > DEEPEST:
        raise InputError(f"it loops: one command may `do` {MOST_DEEDS:,} others, and nest them {DEEPEST} deep")
    game.play_within(play, command)
    budget.depth -= 1

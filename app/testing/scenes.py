"""Given, when, then: a game with no store, whose dice a test can script."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeVar

from msgspec.structs import replace

from delvelog.domain.base.dice import seeded
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.events import Event
from delvelog.domain.game import Step
from delvelog.domain.loader import start_command
from delvelog.domain.rulebook import STANDARD, Extending
from delvelog.domain.state import dump, opening
from delvelog.projections.views.game import PlayerView, RefereeView, player_view, referee_view
from delvelog.replay.transcript import TranscribedGame

E = TypeVar("E", bound=Event)


class Outcome(Frozen):
    steps: tuple[Step, ...]
    rejections: tuple[Rejection, ...]

    @property
    def events(self) -> list[Event]:
        return [event for step in self.steps for event in step.events]

    @property
    def codes(self) -> list[str]:
        return [event.code for event in self.events]

    def of(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    def then(self, *expected: str | Event) -> Self:
        """Assert that it was accepted, and that these events or codes came in this order, perhaps among others."""
        if self.rejections:
            raise AssertionError(f"refused: {self.rejections}")
        events = iter(self.events)
        for each in expected:
            if not any(each in (event, event.code) for event in events):
                raise AssertionError(f"no {each} in its place among {self.events}")
        return self

    def then_refused(self, *codes: str) -> Self:
        if not self.rejections or [rejection.code for rejection in self.rejections] != list(codes):
            raise AssertionError(f"expected {codes}, and got {self.rejections or self.events}")
        return self


class Scene:
    """Dice are scripted by stream, as in `when(command, attack=[20], damage=[3])`. The rest come from the seed."""

    def __init__(
        self,
        adventure: object,
        party: object,
        ruleset: Ruleset | Mapping[str, Any] | None = None,
        seed: int = 0,
        *,
        extensions: Iterable[Extending] = (),
    ) -> None:
        """All the `extensions` are in force, unless the ruleset lists some."""
        rulebook = STANDARD.extended(extensions)
        start = start_command("scene", adventure, party, seed, ruleset)
        start = replace(start, ruleset=rulebook.turned_on(start.ruleset))
        self._script: dict[str, deque[int]] = {}
        self._seeded = seeded(start.seed)
        self._game = TranscribedGame(rulebook.handed_to(opening(start)), self._die)
        self._game.play(start)

    def given(self, *commands: object, **dice: Iterable[int]) -> Self:
        self._script = {stream: deque(rolls) for stream, rolls in dice.items()}
        for command in commands:
            self._execute(command).then()
        return self

    def when(self, command: object, **dice: Iterable[int]) -> Outcome:
        self._script = {stream: deque(rolls) for stream, rolls in dice.items()}
        return self._execute(command)

    def view(self) -> RefereeView:
        return referee_view(self._game.state)

    def player_view(self) -> PlayerView:
        return player_view(self._game.state)

    def _execute(self, command: object) -> Outcome:
        before = dump(self._game.state)
        result = self._game.execute(self._game.rulebook.parse(command))
        if result.rejections and dump(self._game.state) != before:
            raise AssertionError("a refusal changed the state")
        return Outcome(tuple(result.steps), result.rejections)

    def _die(self, stream: str, n: int, sides: int) -> int:
        if not self._script.get(stream):
            return self._seeded(stream, n, sides)
        if not 1 <= (roll := self._script[stream].popleft()) <= sides:
            raise AssertionError(f"a d{sides} of the stream {stream!r} can't show {roll}")
        return roll

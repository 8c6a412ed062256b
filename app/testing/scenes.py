"""Given, when, then: a game with no store, whose dice a test can script."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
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
from delvelog.stores.documents import document_at

E = TypeVar("E", bound=Event)

# Those of the built-in rules.
STREAMS = frozenset(
    {
        *("ability", "adjudication", "advancement", "attack", "course", "damage", "detection", "distance", "doors"),
        *("effects", "evasion", "foraging", "healing", "hiring", "hit_points", "hunting", "initiative", "loyalty"),
        *("magic", "morale", "reaction", "recruit", "save", "spawn", "surprise", "tactics", "tinder", "trap"),
        *("treasure", "turning", "wandering", "weather"),
    }
)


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
        start = start_command("scene", document_at(adventure), document_at(party), seed, ruleset)
        start = replace(start, ruleset=rulebook.turned_on(start.ruleset))
        self._script: dict[str, deque[int]] = {}
        self._is_scripted = True  # whether every die since the script was given has come from it
        self._streams = set(STREAMS)
        self._seeded = seeded(start.seed)
        self._game = TranscribedGame(rulebook.handed_to(opening(start)), self._die)
        self._game.play(start)

    def given(self, *commands: object, **dice: Iterable[int]) -> Self:
        with self._scripted(dice):
            for command in commands:
                self._execute(command).then()
        return self

    def when(self, command: object, **dice: Iterable[int]) -> Outcome:
        with self._scripted(dice):
            return self._execute(command)

    def view(self) -> RefereeView:
        return referee_view(self._game.state)

    def player_view(self) -> PlayerView:
        return player_view(self._game.state)

    @contextmanager
    def _scripted(self, dice: Mapping[str, Iterable[int]]) -> Iterator[None]:
        """An extension's stream is known only once it has been rolled, so the names are checked afterwards."""
        self._script, self._is_scripted = {stream: deque(rolls) for stream, rolls in dice.items()}, True
        yield
        if not self._is_scripted and (unknown := dice.keys() - self._streams):
            streams = ", ".join(sorted(self._streams))
            raise AssertionError(f"no rule has rolled a stream named {min(unknown)!r}; the streams are {streams}")

    def _execute(self, command: object) -> Outcome:
        before = dump(self._game.state)
        result = self._game.execute(self._game.rulebook.parse(command))
        if result.rejections and dump(self._game.state) != before:
            raise AssertionError("a refusal changed the state")
        return Outcome(tuple(result.steps), result.rejections)

    def _die(self, stream: str, n: int, sides: int) -> int:
        self._streams.add(stream)
        if not self._script.get(stream):
            self._is_scripted = False
            return self._seeded(stream, n, sides)
        if not 1 <= (roll := self._script[stream].popleft()) <= sides:
            raise AssertionError(f"a d{sides} of the stream {stream!r} can't show {roll}")
        return roll

"""A game with no store, which keeps its own entries so that it can be undone."""

from collections.abc import Sequence

from delvelog.domain.base.dice import Dice
from delvelog.domain.commands import Command
from delvelog.domain.entry import Entry
from delvelog.domain.game import Game, Step
from delvelog.domain.state import State, clone, fold
from delvelog.domain.state.past import Archive


class TranscribedGame(Game):
    def __init__(self, opening: State, dice: Dice | None = None) -> None:
        super().__init__(clone(opening), dice)
        self._entries: list[Entry] = []
        self.state.past = Archive(lambda seq: clone(opening), self._between)

    def play(self, command: Command, cause: int | None = None) -> Step:
        del self._entries[self.state.seq + 1 :]  # those of a batch that was taken back
        step = super().play(command, cause)
        self._entries.append(self._entry(step, self.state.seq))
        return step

    def take_as_given(self, step: Step) -> None:
        """Fold events that no rule gives, as an import's are."""
        self._entries.append(self._entry(step, self.state.seq + 1))
        fold(self.state, self._entries[-1:])

    def _between(self, start: int, stop: int) -> Sequence[Entry]:
        return self._entries[start:stop]

    @staticmethod
    def _entry(step: Step, seq: int) -> Entry:
        return Entry(
            hash="", seq=seq, at="", cause=step.cause, command=step.command, events=step.events, draws=step.draws
        )

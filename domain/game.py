"""The whole game as one pure object: check, resolve, follow up. Sessions, replays and fuzzers all drive it."""

from delvelog.domain.commands import Command
from delvelog.domain.dice import Dice, seeded
from delvelog.domain.events import Event
from delvelog.domain.interpreter import follow_ups, is_watching
from delvelog.domain.rules import (  # noqa: F401 (they fill RULES)
    battle,
    doors,
    mending,
    rulings,
    searching,
    story,
    treasure,
)
from delvelog.domain.rules.aftermath import take_stock
from delvelog.domain.rules.magic import casting, items, turning  # noqa: F401 (they fill RULES)
from delvelog.domain.rules.magic.enchantments import REARRANGING, attune_party
from delvelog.domain.rules.play import RULES, Play, Refusal, Rejection, Rule, refusal
from delvelog.domain.state import State, count_entry
from delvelog.domain.values import Frozen


class Step(Frozen):
    """An entry, before it has a time, an actor and a place in the chain."""

    command: Command
    events: tuple[Event, ...]
    draws: dict[str, int] | None
    cause: int | None = None


class Game:
    def __init__(self, state: State, dice: Dice | None = None) -> None:
        """`dice` stands in for the seeded ones."""
        self.state = state
        self._dice = dice

    def check(self, command: Command) -> tuple[Rejection, ...]:
        try:
            self._checked(command)
        except Refusal as refused:
            return refused.rejections
        return ()

    def execute(self, command: Command) -> list[Step] | tuple[Rejection, ...]:
        """A list of steps, the command's own first; or a tuple of rejections, with nothing changed."""
        try:
            steps = [step := self.play(command)]
        except Refusal as refused:
            return refused.rejections
        if is_watching(self.state, step.events):
            cascade = follow_ups(self, step.events)
            due = next(cascade, None)
            while due:
                steps.append(self.play(*due))
                try:
                    due = cascade.send(steps[-1].events)
                except StopIteration:
                    break
        return steps

    def play(self, command: Command, cause: int | None = None) -> Step:
        """One command, without its follow-ups. Raises `Refusal`."""
        state = self.state
        resolution = self._checked(command)
        play = Play(state, self._dice or seeded(state.seed))
        try:  # noqa: SIM105 (`suppress` costs as much as a step down a corridor)
            resolution.send(play)
        except StopIteration:
            pass
        if state.enchantments and not REARRANGING.isdisjoint(map(type, play.events)):
            attune_party(play)
        if state.encounter or play.losses:
            take_stock(play)
        count_entry(state, play.draws)
        return Step(command, tuple(play.events), play.draws or None, cause)

    def _checked(self, command: Command) -> Rule:
        modes, decide = RULES[type(command)]
        if self.state.mode not in modes:
            raise refusal("session.command.wrong_mode", command=command.command_type, mode=self.state.mode)
        resolution = decide(self.state, command)
        next(resolution)
        return resolution

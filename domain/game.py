"""The whole game as one pure object: check, resolve, follow up. Sessions, replays and fuzzers all drive it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from delvelog.domain.base.dice import Dice, seeded
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import COMMANDS, Command
from delvelog.domain.events import Event, RoundReadyEvent
from delvelog.domain.rules.combat.aftermath import check_for_endings
from delvelog.domain.rules.combat.declare import declared_round
from delvelog.domain.rules.creatures.followers import lose_followers
from delvelog.domain.rules.dungeon.movement import back_out
from delvelog.domain.rules.dungeon.skills import break_cover
from delvelog.domain.rules.items.magic_items import CHANGES_WHAT_IS_WORN, update_partys_worn_effects
from delvelog.domain.rules.play import Budget, Option, OverBudget, Play, Refusal, Rejection, Rule, refusal
from delvelog.domain.rules.rulebook import RULES
from delvelog.domain.rules.story.triggers import FollowUps, follow_ups, is_watching
from delvelog.domain.state import State, count_entry
from delvelog.domain.state.campaign import BRINGS_A_DOCUMENT
from delvelog.domain.state.savepoint import Savepoint


class Step(Frozen):
    """An entry, before it has a time, an actor and a place in the chain."""

    command: Command
    events: tuple[Event, ...]
    draws: dict[str, int] | None
    cause: int | None = None


class Result(Frozen):
    """What came of a command: its steps, the command's own first; or its rejections, with nothing changed."""

    steps: Sequence[Step]
    rejections: tuple[Rejection, ...] = ()


class Game:
    def __init__(self, state: State, dice: Dice | None = None) -> None:
        """`dice` stands in for the seeded ones."""
        self.state = state
        self._dice = dice
        self._budget = Budget()
        self._savepoint: Savepoint | None = None

    def check(self, command: Command) -> tuple[Rejection, ...]:
        try:
            self._checked(command)
        except Refusal as refused:
            return refused.rejections
        return ()

    def options(
        self,
        character_id: str | None = None,
        command_type: str | None = None,
        kinds: Iterable[type[Command]] = RULES,
        offered: Callable[[type[Command]], Iterable[Option]] | None = None,
    ) -> tuple[Option, ...]:
        """The commands that would be accepted now. A seat has fewer `kinds`, and its own list of those `offered`."""
        if command_type not in (None, *COMMANDS):
            raise InputError("`command_type` names no command")
        if character_id not in (None, *self.state.party):
            raise InputError("`character_id` names no member of the party")
        if command_type:
            kinds = [kind for kind in kinds if kind is COMMANDS[command_type]]
        found = [option for kind in kinds for option in (offered or self._accepted)(kind)]
        if character_id:
            found = [option for option in found if getattr(option.command, "character_id", None) == character_id]
        return tuple(found if len({each.label for each in found}) == len(found) else _told_apart(found))

    def candidates(self, kind: type[Command]) -> Iterable[Option]:
        """What a rule offers in this mode, before its check."""
        rule = RULES[kind]
        return rule.options(self.state) if rule.options and self.state.mode in rule.modes else ()

    def accepts(self, command: Command) -> bool:
        return not self.check(command)

    def execute(self, command: Command) -> Result:
        if not self._savepoint or not self._savepoint.serves(self.state):
            self._savepoint = Savepoint(self.state)
        try:
            steps = self._batch(command)
        except Refusal as refused:
            if isinstance(refused, OverBudget):
                self._savepoint.restore()
            return Result((), refused.rejections)
        if type(command) not in BRINGS_A_DOCUMENT:  # events alone can't bring it back, so a new savepoint is made
            for step in steps:
                self._savepoint.add(step.events, step.draws)
        return Result(steps)

    def _batch(self, command: Command) -> list[Step]:
        steps = [step := self.play(command)]
        if cascade := self.follow_ups(step.events):
            due = next(cascade, None)
            while due:
                steps.append(self.play(*due))
                try:
                    due = cascade.send(steps[-1].events)
                except StopIteration:
                    break
        return steps

    def follow_ups(self, events: Sequence[Event]) -> FollowUps | None:
        """The commands that the events of the entry just played set off, if they might set off any."""
        if events and type(events[-1]) is RoundReadyEvent:
            return self._declared_round()
        return follow_ups(self, events) if is_watching(self.state, events) else None

    def _declared_round(self) -> FollowUps:
        events = yield declared_round(self.state), self.state.seq
        if is_watching(self.state, events):
            yield from follow_ups(self, events)

    def play(self, command: Command, cause: int | None = None) -> Step:
        """One command, without its follow-ups. Raises `Refusal`."""
        state = self.state
        resolution = self._checked(command)
        if cause is None:
            self._budget = Budget()
        play = Play(state, self._dice or seeded(state.seed), self._budget)
        break_cover(play, command)
        try:
            resolution.send(play)
        except StopIteration:
            pass
        else:
            raise RuntimeError(f"the rule for {command.command_type} yields twice, and a rule yields once")
        if play.fled_room:
            back_out(play)
        if state.enchantments and not CHANGES_WHAT_IS_WORN.isdisjoint(map(type, play.events)):
            update_partys_worn_effects(play)
        if state.encounter or play.losses:
            check_for_endings(play)
        if state.followers:
            lose_followers(play)
        count_entry(state, play.draws)
        return Step(play.logged or command, tuple(play.events), play.draws or None, cause)

    def _accepted(self, kind: type[Command]) -> list[Option]:
        return [option for option in self.candidates(kind) if self.accepts(option.command)]

    def _checked(self, command: Command) -> Rule:
        rule = RULES[type(command)]
        if self.state.mode not in rule.modes:
            raise refusal("session.command.wrong_mode", command=command.command_type, mode=self.state.mode)
        resolution = rule.decide(self.state, command)
        next(resolution)
        return resolution


def _told_apart(options: list[Option]) -> Iterator[Option]:
    """Two things may have one name, and two buttons should not."""
    seen: dict[str, int] = {}
    for option in options:
        times = seen[option.label] = seen.get(option.label, 0) + 1
        yield option if times == 1 else Option(f"{option.label} ({times})", option.command)

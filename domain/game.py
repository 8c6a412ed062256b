"""The whole game as one pure object: check, resolve, follow up. Sessions, replays and fuzzers all drive it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import replace

from delvelog.domain.base.dice import Dice, seeded
from delvelog.domain.base.errors import ExtensionError, InputError
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command, SetRuleset
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import EraseValues, ForkSession
from delvelog.domain.events import Event, LongRestEvent, RoundReadyEvent
from delvelog.domain.rulebook import InForce, rulebook_of
from delvelog.domain.rules.combat.aftermath import check_for_endings
from delvelog.domain.rules.combat.declare import declared_round
from delvelog.domain.rules.creatures.followers import lose_followers
from delvelog.domain.rules.creatures.stealth import HIDING
from delvelog.domain.rules.dungeon.flight import end_flight
from delvelog.domain.rules.dungeon.skills import break_cover
from delvelog.domain.rules.dungeon.turns import next_day_of_rest
from delvelog.domain.rules.items.magic_items import CHANGES_WHAT_IS_WORN, update_partys_worn_effects
from delvelog.domain.rules.play import MOST_EVENTS, Budget, Labelled, LateRefusal, Option, Play, Refusal, Rule, refusal
from delvelog.domain.rules.story.companions import release_held
from delvelog.domain.rules.story.triggers import FollowUps, follow_ups
from delvelog.domain.state import Member, State, count_entry
from delvelog.domain.state.campaign import BRINGS_A_DOCUMENT
from delvelog.domain.state.savepoint import Savepoint

L = TypeVar("L", bound=Labelled)


class Step(Frozen):
    """An entry, before it has a time, an actor and a place in the chain."""

    command: Command
    events: tuple[Event, ...]
    draws: dict[str, int] | None
    cause: int | None = None
    # The versions of the extensions that it was played under.
    extensions: dict[str, int] | None = None


class Result(Frozen):
    """What came of a command: its steps, the command's own first; or its rejections, with nothing changed."""

    steps: Sequence[Step]
    rejections: tuple[Rejection, ...] = ()


# These are no part of play, so they run no extension and need none. The last can drop one that is lost.
_UNHOOKED = (ForkSession, EraseValues, SetRuleset)
_NOTHING_IN_FORCE = InForce({}, {}, {}, ())


class Game:
    def __init__(self, state: State, dice: Dice | None = None) -> None:
        """`dice` stands in for the seeded ones."""
        self.state = state
        self.rulebook = rulebook_of(state)
        self._rules = self.rulebook.rules
        self._ruleset: Ruleset | None = None
        self._in_force = _NOTHING_IN_FORCE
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
        kinds: Iterable[type[Command]] | None = None,
        offered: Callable[[type[Command]], Iterable[Option]] | None = None,
    ) -> tuple[Option, ...]:
        """The commands that would be accepted now. A seat has fewer `kinds`, and its own list of those `offered`."""
        commands, kinds = self.rulebook.commands, self._rules if kinds is None else kinds
        if command_type not in (None, *commands):
            raise InputError("`command_type` names no command")
        if character_id not in (None, *self.state.party):
            raise InputError("`character_id` names no member of the party")
        if command_type:
            kinds = [kind for kind in kinds if kind is commands[command_type]]
        found = [option for kind in kinds for option in (offered or self._accepted)(kind)]
        if character_id:
            found = [option for option in found if getattr(option.command, "character_id", None) == character_id]
        return tuple(found if len({each.label for each in found}) == len(found) else told_apart(found))

    def candidates(self, kind: type[Command], member: Member | None = None) -> Iterable[Option]:
        """What a rule offers in this mode, before its check. If it lists by member, `member` picks one."""
        rule = self._rules[kind]
        if member and rule.member_options and self.state.mode in rule.modes:
            own = rule.member_options(self.state, member)
            return (Option(f"{member.name}: {each.label}", each.command) for each in own)
        return rule.options(self.state) if rule.options and self.state.mode in rule.modes else ()

    def accepts(self, command: Command) -> bool:
        return not self.check(command)

    def execute(self, command: Command) -> Result:
        savepoint = self._savepoint
        if not savepoint or not savepoint.serves(self.state):
            savepoint = self._savepoint = Savepoint(self.state)
        try:
            steps = self.play_all((command,))
        except Refusal as refused:
            if isinstance(refused, LateRefusal):
                savepoint.restore()
            return Result((), refused.rejections)
        except ExtensionError:
            savepoint.restore()
            raise
        if type(command) not in BRINGS_A_DOCUMENT:  # events alone can't bring it back, so a new savepoint is made
            savepoint.add(steps, MOST_EVENTS - self._budget.events)
        return Result(steps)

    def play_all(self, commands: Iterable[Command]) -> list[Step]:
        """Each with its follow-ups. Raises `Refusal`, and takes nothing back."""
        steps = []
        for command in commands:
            steps.append(step := self.play(command))
            if cascade := self.follow_ups(step.events):
                self._follow(steps, cascade)
        return steps

    def _follow(self, steps: list[Step], cascade: FollowUps) -> None:
        due = next(cascade, None)
        while due:
            steps.append(self.play(*due))
            try:
                due = cascade.send(steps[-1].events)
            except StopIteration:
                break

    def follow_ups(self, events: Sequence[Event]) -> FollowUps | None:
        """The commands that the events of the entry just played set off, if they might set off any."""
        state = self.state
        # An extension may have added events after it.
        if state.encounter and RoundReadyEvent in map(type, events if self._in_force.versions else events[-1:]):
            return self._declared_round()
        if events and type(events[0]) is LongRestEvent:
            return self._long_rest(events)
        return follow_ups(self, events) if state.world.is_wired else None

    def _declared_round(self) -> FollowUps:
        events = yield declared_round(self.state), self.state.seq
        yield from follow_ups(self, events) or ()

    def _long_rest(self, events: Sequence[Event]) -> FollowUps:
        """A day at a time, so that the adventure's triggers have their say between the days."""
        state, root = self.state, self.state.seq
        while True:
            camp = state.level, state.cell, len(state.living)
            yield from follow_ups(self, events) or ()
            rest = next_day_of_rest(state, events)
            if not rest or camp != (state.level, state.cell, len(state.living)) or self.check(rest):
                return
            events = yield rest, root

    def play(self, command: Command, cause: int | None = None) -> Step:
        """One command, without its follow-ups. Raises `Refusal`."""
        state = self.state
        in_force = self._in_force
        if state.ruleset is not self._ruleset or in_force.versions:
            in_force = self._in_force_for(command)
        resolution = self._checked(command)
        if cause is None:
            self._budget = Budget()
        play = Play(state, self._dice or seeded(state.seed), self._budget, in_force.hooks)
        if HIDING in state.effect_kinds:
            break_cover(play, command)
        for _ in map(resolution.send, (play,)):  # a loop takes the `StopIteration` more cheaply than `except` does
            raise RuntimeError(f"the rule for {command.command_type} yields twice, and a rule yields once")
        if in_force.reactions:
            _react(play, in_force)
        else:
            _settle(play)
        count_entry(state, play.draws)
        if type(command) is SetRuleset:  # it can't be played again without the extensions that it turns on
            in_force = self.rulebook.in_force(state.ruleset)
        return Step(play.logged or command, tuple(play.events), play.draws or None, cause, in_force.versions or None)

    def play_within(self, play: Play, command: Command) -> None:
        """A command that an extension gives as part of another. Its refusal is that of the whole."""
        try:
            resolution = self._checked(command)
        except Refusal as refused:
            raise LateRefusal(*refused.rejections) from None
        break_cover(play, command)
        with suppress(StopIteration):
            resolution.send(play)

    def _in_force_for(self, command: Command) -> InForce:
        if isinstance(command, _UNHOOKED):
            return _NOTHING_IN_FORCE
        in_force = self.rulebook.in_force(self.state.ruleset)
        if not in_force.absent:
            self._ruleset, self._in_force = self.state.ruleset, in_force
            return in_force
        raise ExtensionError(
            f"the session's ruleset needs the extension {in_force.absent[0]!r}: "
            "give it in `extensions=`, or with `--extension module:name`"
        )

    def _accepted(self, kind: type[Command]) -> list[Option]:
        return [option for option in self.candidates(kind) if self.accepts(option.command)]

    def _checked(self, command: Command) -> Rule:
        rule = self._rules[type(command)]
        if self.state.mode not in rule.modes:
            raise refusal("session.command.wrong_mode", command=command.command_type, mode=self.state.mode)
        resolution = rule.decide(self.state, command)
        next(resolution)
        return resolution


def _settle(play: Play) -> None:
    """What may follow from any command."""
    state = play.state
    if flight := play.flight:
        play.flight = None
        end_flight(play, flight)
    if state.enchantments and not CHANGES_WHAT_IS_WORN.isdisjoint(map(type, play.events)):
        update_partys_worn_effects(play)
    if state.encounter or play.losses:
        check_for_endings(play)
    if state.held and not state.encounter:
        release_held(play)
    if state.followers:
        lose_followers(play)


def _react(play: Play, in_force: InForce) -> None:
    """Reactions come before the endings, so that one may save the party. They also follow each other's events."""
    seen = 0
    while True:
        while seen < len(play.events):
            event, seen = play.events[seen], seen + 1
            for reaction in in_force.reactions.get(event.code, ()):
                reaction(play, event)
        _settle(play)
        if seen == len(play.events):
            return


def told_apart(options: Iterable[L]) -> Iterator[L]:
    """Two things may have one name, and two buttons should not."""
    seen: dict[str, int] = {}
    for option in options:
        times = seen[option.label] = seen.get(option.label, 0) + 1
        yield option if times == 1 else replace(option, label=f"{option.label} ({times})")

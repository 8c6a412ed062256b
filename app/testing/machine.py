"""A Hypothesis state machine over every command, with the fuzzer's guide."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Any, ClassVar

import msgspec
from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from delvelog.domain.base.documents import convert
from delvelog.domain.base.errors import InputError
from delvelog.domain.commands import Command
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.rulebook import STANDARD, Extending, rulebook_of
from delvelog.importers.documents import load_adventure, load_party
from delvelog.replay.fuzz.generators.adventures import RANDOM_NAME
from delvelog.replay.fuzz.guide import Guide
from delvelog.replay.fuzz.promises.leaks import marked
from delvelog.replay.fuzz.properties import Invariant, checked, hopes_among
from delvelog.replay.fuzz.rig import RigReceipt, Setup
from delvelog.replay.fuzz.trial import Trial
from delvelog.replay.replayer import LogSource, rebuild
from delvelog.sessions.seat import Seat
from delvelog.sessions.session import Session
from delvelog.testing import strategies
from delvelog.testing.rig import MemoryRig

# The most commands in one step of the guide's, and how many of them go by between the dearer checks.
LONGEST_ERRAND, STRIDE = 40, 25


class _Unprinted:
    """Keeps Hypothesis from printing a large value whole. A note that follows says what it was."""

    def __init__(self, value: object) -> None:
        self.value = value

    def _repr_pretty_(self, printer: object, cycle: bool) -> None:
        pass


class GameMachine(RuleBasedStateMachine):
    """Holds a game to all that the fuzzer checks. Subclass it to add invariants and rules, or to fix what it plays."""

    # Strategies of anything that `Engine.start` takes.
    adventures: ClassVar[st.SearchStrategy[object]] = strategies.adventures()
    parties: ClassVar[st.SearchStrategy[object]] = strategies.parties()
    rulesets: ClassVar[st.SearchStrategy[Ruleset]] = strategies.rulesets()
    # A log to play on from, after its entry `at`; or the commands that each new game begins with.
    start: ClassVar[LogSource | Sequence[object] | None] = None
    at: ClassVar[int | None] = None
    # Whether it sends only players' commands.
    player: ClassVar[bool] = False
    # Functions that are marked with `always`.
    properties: ClassVar[Sequence[Invariant]] = ()
    extensions: ClassVar[Sequence[Extending]] = ()

    session: Session
    seat: Seat
    # That of the last command; a player's has only what a seat is told.
    receipt: RigReceipt | None = None
    _trial: Trial | None = None
    _has_failed = False
    _check_again: Callable[[], None]

    @initialize(data=st.data(), seed=st.integers(0, 2**128 - 1))
    def begin(self, data: st.DataObject, seed: int) -> None:
        if hopes_among(self.properties):
            raise InputError("a `sometimes` is about all games together, so only `fuzz` can check it")
        start = self.start
        if start is None or (isinstance(start, Sequence) and not isinstance(start, str)):
            rig, opening = MemoryRig(self._setup(data, seed)), start or ()
        else:
            rig, opening = MemoryRig(rebuild(start, self.at, extensions=self.extensions)), ()
        self._trial, self.session, self.seat = Trial(rig, checked(self.properties), STRIDE), rig.session, rig.seat
        self._guide = Guide(Random(seed), rig.state)
        for command in map(rulebook_of(rig.state).parse, opening):
            if rejections := self._send(command).rejections:
                raise InputError(f"`start` holds a {command.command_type} that is refused: {rejections[0].code}")

    @rule()
    def follow_the_guide(self) -> None:
        """To the end of one errand, such as the next room or the next chest."""
        assert self._trial
        done = self._guide.tries.total()
        for number in range(LONGEST_ERRAND):
            command = self._guide.command(self._trial.state)
            if not command:
                break
            if number:
                self._check_again()
            note(f"the guide sends {msgspec.json.encode(command).decode()}")
            self._send(command)
            if self._guide.tries.total() > done:
                break

    @rule(data=st.data())
    def play(self, data: st.DataObject) -> None:
        self._send(data.draw(strategies.commands(self.session, player=self.player), label="command"), closely=True)

    def check_invariants(self, *arguments: Any, **options: Any) -> None:
        """Hypothesis calls this between steps. The guide calls it again between the commands of one step."""
        self._check_again = partial(self.check_invariants, *arguments, **options)
        self._has_failed = True
        super().check_invariants(*arguments, **options)
        self._has_failed = False

    def teardown(self) -> None:
        if self._trial:
            try:
                if not self._has_failed:
                    self._trial.conclude()
            finally:
                self._trial.close()

    def _setup(self, data: st.DataObject, seed: int) -> Setup:
        adventure = marked(load_adventure(data.draw(self.adventures.map(_Unprinted), label="adventure").value))
        note(msgspec.json.encode(adventure).decode() if adventure.name == RANDOM_NAME else adventure.name)
        party = load_party(data.draw(self.parties.map(_Unprinted), label="party").value, adventure=adventure)
        note(", ".join(f"{each.name} ({each.class_id} {each.level})" for each in party))
        given = data.draw(self.rulesets.map(_Unprinted), label="ruleset").value
        ruleset = convert(msgspec.to_builtins(given or {}), Ruleset, "the ruleset")
        usual = msgspec.structs.asdict(Ruleset())
        note(str({name: each for name, each in msgspec.structs.asdict(ruleset).items() if each != usual[name]}))
        rulebook = STANDARD.extended(self.extensions)
        return Setup(adventure, party, rulebook.turned_on(ruleset), seed, tuple(self.extensions))

    def _send(self, command: Command, *, closely: bool = False) -> RigReceipt:
        assert self._trial
        self._has_failed = True
        self.receipt = self._trial.send(command, closely=closely)
        self._has_failed = False
        self._guide.notice(self._trial.state)
        if self.receipt.rejections:
            note(f"refused: {self.receipt.rejections[0].code}")
        return self.receipt

"""Cutting a failing game down to the commands that matter."""

import os
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from hashlib import sha256
from random import Random

from msgspec.structs import replace

from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command, EngageBattle, EnterDungeon, SpawnMonsters, SpawnNpcParty, Undo
from delvelog.domain.rulebook import Extending, rulebook_of
from delvelog.replay.fuzz.generators.choices import NoChance
from delvelog.replay.fuzz.generators.draws import Draw
from delvelog.replay.fuzz.plan import KeptGame
from delvelog.replay.fuzz.promises.broken import Broken, encode, promising
from delvelog.replay.fuzz.promises.hash_seeds import SecondInterpreter, first_difference
from delvelog.replay.fuzz.properties import Invariant, promise_of
from delvelog.replay.fuzz.rig import Rigger, Setup
from delvelog.replay.fuzz.trial import NOTHING_RAISES, VERIFIES, Branch, Trial

HASHING = "no order depends on hashing"
PATIENCE_SECONDS = 20
DRAWN_AFRESH = 4
# A lasting fault may have waited this many commands for an inspection.
UNINSPECTED = 25

# Checks that are made once, after a game's last command.
Finish = Callable[[Trial], object]


class FuzzFault(Frozen):
    # None for a game of the corpus, and for a `sometimes` that no game made true.
    game: int | None
    # The promise that was broken, and how.
    promise: str
    detail: str
    # The commands that break it, from the session's start.
    commands: tuple[Command, ...]
    # The log file that they leave. A command that raised or was refused is not in it.
    log: str
    traceback: str


def fault_of(game: int | None, trial: Trial, broken: Broken) -> FuzzFault:
    trace = "".join(traceback.format_exception(broken.__cause__)) if broken.__cause__ else ""
    with suppress(Exception):  # the fault may be that its log can't be read
        trial.count()
    return FuzzFault(game, broken.promise, broken.detail, tuple(trial.commands), trial.rig.log(), trace)


def unverified(game: int, branch: Branch, detail: str, extensions: Sequence[Extending]) -> FuzzFault:
    """For a log that the second interpreter could not verify. If this one can, then hashing is to blame."""
    here = first_difference(branch.log, extensions)
    return FuzzFault(game, VERIFIES if here else HASHING, here or detail, branch.commands, branch.log, "")


def replay_closely(game: KeptGame, rigger: Rigger, invariants: Sequence[Invariant]) -> FuzzFault | None:
    """Play a fault that was once shrunk, with every check at its end."""
    other = SecondInterpreter(game.setup.extensions)
    with closing(Trial(rigger(game.setup), invariants, 10**9)) as trial, closing(other):
        try:
            for command in game.replayed(trial):
                trial.send(command, closely=command is game.commands[-1])
            trial.conclude()
            if detail := other.first_difference(trial.branches[-1].log):
                raise Broken(HASHING, detail)
        except Broken as broken:
            return fault_of(None, trial, broken)
    return None


def shrink(fault: FuzzFault, setup: Setup, rigger: Rigger, invariants: Sequence[Invariant]) -> FuzzFault:
    """Drop commands for as long as the same promise is still broken."""
    with ExitStack() as stack:
        others = [stack.enter_context(closing(SecondInterpreter(setup.extensions, seed))) for seed in (1, 2)]
        shrinker = _Shrinker(fault, setup, rigger, invariants, others)
        if shrinker.find_the_checks():
            shrinker.start_afresh()
            shrinker.simplify_undos()
            shrinker.drop_the_refused()
            shrinker.drop_types()
            shrinker.drop_runs()
        return shrinker.fault


class _Shrinker:
    """A replay makes only the checks that this fault needs, and makes them only at its end."""

    def __init__(
        self,
        fault: FuzzFault,
        setup: Setup,
        rigger: Rigger,
        invariants: Sequence[Invariant],
        others: Sequence[SecondInterpreter],
    ) -> None:
        self._deadline = _seconds_worked() + PATIENCE_SECONDS
        self.fault, self._setup, self._rigger, self._others = fault, setup, rigger, others
        self._invariants = [each for each in invariants if promise_of(each) == fault.promise]
        self._finish: Finish | None = None
        # The positions of the commands that were refused in the last replay that failed.
        self._refused: set[int] = set()
        self._tried: set[bytes] = set()

    def find_the_checks(self) -> bool:
        """Find the cheapest that show the fault, and the first command after which they do."""
        if self.fault.promise != HASHING and self._try(self.fault.commands, closely=UNINSPECTED):
            return True
        finishes: list[Finish] = [Trial.check_options, Trial.end, Trial.conclude]
        for finish in [self._verify_elsewhere] if self.fault.promise == HASHING else finishes:
            self._finish = finish
            self._tried.clear()
            if self._try(self.fault.commands):
                return True
        return False

    def start_afresh(self) -> None:
        """Often the last command does it alone, in town or in the dungeon. If it needs a past, one like it may not."""
        if len(self.fault.commands) <= 2:
            return
        *earlier, last = self.fault.commands
        entering, meeting, engaging = (
            [each for each in earlier if isinstance(each, kinds)][-1:]
            for kinds in (EnterDungeon, (SpawnMonsters, SpawnNpcParty), EngageBattle)
        )
        for start in ([], entering, meeting, meeting + engaging):
            if any(self._try([*start, each]) for each in self._like(last, start)):
                return
        for kept in (2, 4, 8, 16, 32):
            if kept < len(earlier) and self._try([*entering, *earlier[-kept:], last]):
                return

    def _like(self, command: Command, start: Sequence[Command]) -> list[Command]:
        """The command, for each member; and others of its type that are drawn for the state after `start`."""
        draw, found = Draw(Random(0)), []
        trial = Trial(self._rigger(self._setup), thorough=False)
        with closing(trial), suppress(Broken), promising(NOTHING_RAISES):
            for each in start:
                trial.send_lightly(each)
            draw.state = state = trial.state
            if state.mode in rulebook_of(state).rules[type(command)].modes:
                found.append(command)
                if getattr(command, "character_id", None) not in (None, *state.party):
                    found += [replace(command, character_id=member_id) for member_id in state.party]
                for _ in range(DRAWN_AFRESH):
                    with suppress(NoChance):
                        found.append(draw.command(type(command)))
        return found

    def drop_the_refused(self) -> None:
        commands = self.fault.commands
        self._try([each for index, each in enumerate(commands) if index not in self._refused])

    def simplify_undos(self) -> None:
        """An undo that names an entry keeps every command before it from being dropped."""
        for undo in (Undo(), Undo(0)):
            self._try([undo if isinstance(each, Undo) and each.to_seq else each for each in self.fault.commands])

    def drop_types(self) -> None:
        """Deep in a dungeon, most runs of commands hold a step that is needed, but whole types of them don't matter."""
        kinds = [kind for kind, _ in Counter(map(type, self.fault.commands)).most_common()]
        halves = [kinds]
        while halves:
            dropped = halves.pop()
            if not self._try([each for each in self.fault.commands if type(each) not in dropped]) and dropped[1:]:
                halves += [dropped[: len(dropped) // 2], dropped[len(dropped) // 2 :]]

    def drop_runs(self) -> None:
        """Ever shorter ones, and then single commands until none can go."""
        size = len(self.fault.commands) // 2
        while size and self._has_time():
            start, dropped = 0, False
            while start < len(commands := self.fault.commands) and self._has_time():
                if self._try(commands[:start] + commands[start + size :]):
                    dropped = True
                else:
                    start += size
            size = min(size // 2, len(self.fault.commands)) or int(dropped)

    def _has_time(self) -> bool:
        return _seconds_worked() < self._deadline

    def _try(self, commands: Sequence[Command], closely: int = 1) -> bool:
        """Keep these commands if they break the same promise. The last `closely` of them are checked."""
        key = sha256(encode(commands)).digest()
        if not self._has_time() or key in self._tried:
            return False
        self._tried.add(key)
        refused, thorough = set(), not self._invariants
        with closing(Trial(self._rigger(self._setup), self._invariants, 10**9, thorough)) as trial:
            try:
                for index, command in enumerate(KeptGame(self._setup, tuple(commands)).replayed(trial)):
                    is_checked = index >= len(commands) - closely
                    receipt = trial.send(command, closely=True) if is_checked else trial.send_lightly(command)
                    if not receipt.accepted:
                        refused.add(index)
                if self._finish:
                    self._finish(trial)
            except Broken as broken:
                if broken.promise == self.fault.promise:
                    self.fault, self._refused = fault_of(self.fault.game, trial, broken), refused
                    return True
        return False

    def _verify_elsewhere(self, trial: Trial) -> None:
        log = trial.rig.log()
        for other in self._others:
            if detail := other.first_difference(log):
                raise Broken(HASHING, detail)


def _seconds_worked() -> float:
    """Processor time, so that a busy machine shrinks a fault as far as a quiet one. Waiting counts for a tenth."""
    times = os.times()
    return sum(times[:4]) + times.elapsed / 10

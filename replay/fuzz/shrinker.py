"""Cutting a failing game down to the commands that matter."""

import os
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from random import Random

from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command, EnterDungeon, Undo
from delvelog.domain.rulebook import STANDARD
from delvelog.replay.fuzz.generators.draws import Draw, NoChance
from delvelog.replay.fuzz.promises.broken import Broken
from delvelog.replay.fuzz.promises.hash_seeds import first_difference, first_differences
from delvelog.replay.fuzz.rig import Rig
from delvelog.replay.fuzz.trial import VERIFIES, Ending, Invariant, Trial, promise_of

HASHING = "no order depends on hashing"
PATIENCE_SECONDS = 20
DRAWN_AFRESH = 4


class Fault(Frozen):
    game: int
    # The promise that was broken, and how.
    promise: str
    detail: str
    # The commands that break it, from the session's start.
    commands: tuple[Command, ...]
    # The log file that they leave. A command that raised or was refused is not in it.
    log: str
    traceback: str


def fault_of(game: int, trial: Trial, broken: Broken) -> Fault:
    trace = "".join(traceback.format_exception(broken.__cause__)) if broken.__cause__ else ""
    return Fault(game, broken.promise, broken.detail, tuple(trial.commands), trial.log, trace)


def unverified(game: int, ending: Ending, detail: str) -> Fault:
    """For a log that the second interpreter could not verify. If this one can, then hashing is to blame."""
    here = first_difference(ending.log)
    return Fault(game, VERIFIES if here else HASHING, here or detail, ending.commands, ending.log, "")


def shrink(fault: Fault, new_rig: Callable[[], Rig], invariants: Sequence[Invariant]) -> Fault:
    """Drop commands for as long as the same promise is still broken."""
    shrinker = _Shrinker(fault, new_rig, invariants)
    shrinker.start_afresh()
    shrinker.simplify_undos()
    shrinker.drop_the_refused()
    shrinker.drop_types()
    shrinker.drop_runs()
    return shrinker.fault


class _Shrinker:
    def __init__(self, fault: Fault, new_rig: Callable[[], Rig], invariants: Sequence[Invariant]) -> None:
        self._deadline = _seconds_worked() + PATIENCE_SECONDS
        self.fault, self._new_rig, self._invariants = fault, new_rig, invariants
        # The engine's promises need not be checked again to find out whether a host's still breaks.
        self._is_hosts = fault.promise in map(promise_of, invariants)
        # The positions of the commands that were refused in the last replay.
        self._refused: set[int] = set()
        self.fault = self._replayed(fault.commands, stride=1) or fault

    def start_afresh(self) -> None:
        """Often the last command does it alone, in town or in the dungeon. If it needs a past, one like it may not."""
        if len(self.fault.commands) <= 2:
            return
        *earlier, last = self.fault.commands
        entering = [each for each in earlier if isinstance(each, EnterDungeon)][-1:]
        for start in ([], entering):
            if any(self._try([*start, each]) for each in self._like(last, start)):
                return

    def _like(self, command: Command, start: Sequence[Command]) -> list[Command]:
        """The command, and others of its type that are drawn for the state after `start`."""
        draw, found = Draw(Random(0)), [command]
        with closing(Trial(self._new_rig())) as trial, suppress(Broken), trial.promising("nothing raises"):
            for each in start:
                trial.send_lightly(each)
            draw.state = trial.state
            for _ in range(DRAWN_AFRESH if trial.state.mode in STANDARD.rules[type(command)].modes else 0):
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

    def _try(self, commands: Sequence[Command]) -> bool:
        if not self._has_time() or tuple(commands) == self.fault.commands:
            return False
        refused = self._refused
        shorter = self._replayed(commands, stride=max(1, len(commands) // 20))
        if shorter and shorter.promise == self.fault.promise:
            self.fault = shorter
            return True
        self._refused = refused
        return False

    def _replayed(self, commands: Sequence[Command], stride: int) -> Fault | None:
        self._refused = set()
        with closing(Trial(self._new_rig(), self._invariants, stride)) as trial:
            try:
                for index, command in enumerate(commands):
                    is_last = index == len(commands) - 1
                    receipt = trial.send_lightly(command) if self._is_hosts else trial.send(command, closely=is_last)
                    if not receipt.accepted:
                        self._refused.add(index)
                if not self._is_hosts:
                    trial.conclude()
                for hash_seed in (1, 2) if self.fault.promise == HASHING else ():
                    if detail := first_differences([trial.log], hash_seed)[0]:
                        raise Broken(HASHING, detail)
            except Broken as broken:
                return fault_of(self.fault.game, trial, broken)
        return None


def _seconds_worked() -> float:
    """Processor time, so that a busy machine shrinks a fault as far as a quiet one. Waiting counts for a tenth."""
    times = os.times()
    return sum(times[:4]) + times.elapsed / 10

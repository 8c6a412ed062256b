"""Cutting a failing game down to the commands that matter."""

import time
import traceback
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command, Undo
from delvelog.testing.hashing import first_differences
from delvelog.testing.trial import Broken, Invariant, Table, Trial

HASHING = "no order depends on hashing"
PATIENCE_SECONDS = 20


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


def fault_of(game: int, trial: Trial, commands: Sequence[Command], broken: Broken) -> Fault:
    with TemporaryDirectory() as folder:
        trial.session.export(log := Path(folder, "fault.jsonl"))
        trace = "".join(traceback.format_exception(broken.__cause__)) if broken.__cause__ else ""
        return Fault(game, broken.promise, broken.detail, tuple(commands), log.read_text("utf-8"), trace)


def shrink(fault: Fault, table: Table, invariants: Sequence[Invariant]) -> Fault:
    """Drop ever shorter runs of commands, for as long as the same promise is still broken."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    fault = _replayed(fault, fault.commands, table, invariants, stride=1) or fault
    # An undo that names an entry keeps every command before it from being dropped.
    for undo in (Undo(), Undo(0)):
        plain = tuple(undo if isinstance(each, Undo) and each.to_seq else each for each in fault.commands)
        if plain != fault.commands and (simpler := _replayed(fault, plain, table, invariants, stride=len(plain))):
            fault = simpler if simpler.promise == fault.promise else fault
    size, dropped = len(fault.commands) // 2, False
    while size and time.monotonic() < deadline:
        start = 0
        while start < len(fault.commands) and time.monotonic() < deadline:
            rest = fault.commands[:start] + fault.commands[start + size :]
            shorter = _replayed(fault, rest, table, invariants, stride=max(1, len(rest) // 20))
            if shorter and shorter.promise == fault.promise:
                fault, dropped = shorter, True
            else:
                start += size
        size, dropped = min(size // 2, len(fault.commands)) or int(dropped), False
    return fault


def _replayed(
    fault: Fault, commands: Sequence[Command], table: Table, invariants: Sequence[Invariant], stride: int
) -> Fault | None:
    sent: list[Command] = []
    with closing(Trial(table, invariants, stride)) as trial:
        try:
            for command in commands:
                sent.append(command)
                trial.send(command, closely=len(sent) == len(commands))
            trial.conclude()
            if fault.promise == HASHING:
                _check_hashing(trial)
        except Broken as broken:
            return fault_of(fault.game, trial, sent, broken)
    return None


def _check_hashing(trial: Trial) -> None:
    with TemporaryDirectory() as folder:
        trial.session.export(log := Path(folder, "game.jsonl"))
        for hash_seed in (1, 2):
            if detail := first_differences([log], hash_seed)[0]:
                raise Broken(HASHING, detail)

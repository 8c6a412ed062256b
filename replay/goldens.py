"""Goldens: logs that are kept to show whether today's engine still plays their commands the same way."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command, Undo
from delvelog.domain.entry import RULES_VERSION, Entry, ForkSession, ImportState, StartSession
from delvelog.domain.game import Result, Step
from delvelog.domain.state import opening
from delvelog.replay.auditing import UNPLAYABLE
from delvelog.replay.diffing import Change, changes
from delvelog.replay.rebuilding import Source, pages_of
from delvelog.replay.transcript import TranscribedGame
from delvelog.replay.verifying import verify
from delvelog.stores.chain import Page, link, whole_batches
from delvelog.stores.logfile import FilePath, write_log
from delvelog.stores.upgrades import format_to_write

WIDEST_CELL = 60


class Drift(Frozen):
    """The first entry of a golden that would now come out otherwise. In each change, `a` is the golden's."""

    seq: int
    command: Command
    fields: tuple[Change, ...]

    def lines(self) -> list[str]:
        rows = [("field", "golden", "now"), *((each.path, _cell(each.a), _cell(each.b)) for each in self.fields[:20])]
        widths = [max(len(row[column]) for row in rows) for column in (0, 1)]
        table = [f"  {path:{widths[0]}}  {was:{widths[1]}}  {now}" for path, was, now in rows]
        more = [f"  and {len(self.fields) - 20} more"] if len(self.fields) > 20 else []
        return [f"entry {self.seq} differs: {_cell(self.command, 300)}", *table, *more]


class Update(Frozen):
    changed: bool
    # The old `seq` of each command that is now refused, and so left out.
    dropped: tuple[int, ...] = ()


def goldens_in(folder: FilePath) -> list[Path]:
    """Every log in a folder and below it; a log's own path names just that one."""
    path = Path(folder)
    if found := [path] if path.is_file() else sorted(path.rglob("*.jsonl")):
        return found
    raise InputError(f"there is no .jsonl log in {path}")


def record_golden(source: Source, path: FilePath) -> None:
    """Only a log that verifies can be a golden, or it would fail at once."""
    if differences := verify(source).differences:
        raise InputError(f"the log does not verify: entry {differences[0].seq}: {differences[0].detail}")
    write_log(path, pages_of(source))


def check_golden(path: FilePath) -> Drift | None:
    """Times, actors, request ids, rulings, hashes and version stamps are left out of the comparison."""
    for batch, played in _replayed(path):
        first = batch[0]
        if played.rejections:
            return Drift(
                first.seq, first.command, (Change("refused", None, [each.code for each in played.rejections]),)
            )
        for seq, (entry, step) in enumerate(zip_longest(batch, played.steps), first.seq):
            if not (entry and step):
                commands = [each and msgspec.to_builtins(each.command) for each in (entry, step)]
                return Drift(seq, (entry or step).command, (Change("follow_up", *commands),))
            was = Step(entry.command, entry.events, entry.draws, entry.cause)
            if (one := msgspec.json.encode(was)) != (other := msgspec.json.encode(step)):
                fields = tuple(changes(msgspec.json.decode(one), msgspec.json.decode(other)))
                return Drift(seq, entry.command, fields or (Change("order of keys", "as it was", "another"),))
    return None


def update_golden(path: FilePath) -> Update:
    """Play a golden's commands under today's rules, and keep what comes of them. One that still holds is untouched."""
    if not check_golden(path):
        return Update(False)
    dropped: list[int] = []
    write_log(path, list(_relinked(_replayed(path), dropped)))
    return Update(True, tuple(dropped))


def _batches(path: FilePath) -> Iterator[list[Entry]]:
    for _, entries in whole_batches(pages_of(path)):
        for index, entry in enumerate(entries):
            if entry.cause is None:
                yield entries[index : index + 1 + entry.follow_ups]


def _replayed(path: FilePath) -> Iterator[tuple[list[Entry], Result]]:
    """Each batch, with what its command comes to in one game that is played from the start."""
    game = None
    # Where each batch now ends, by where it did. They part once a command is refused, or has other follow-ups.
    ends: dict[int, int] = {}
    for batch in _batches(path):
        first = batch[0]
        game = game or TranscribedGame(opening(cast(StartSession, first.command)))
        try:
            if isinstance(first.command, ImportState):
                played = Result([Step(first.command, first.events, first.draws)])
                game.take_as_given(played.steps[0])
            elif isinstance(first.command, StartSession | ForkSession):
                played = Result([game.play(first.command)])
            elif isinstance(first.command, Undo) and first.command.to_seq in ends:
                played = game.execute(replace(first.command, to_seq=ends[first.command.to_seq]))
            else:
                played = game.execute(first.command)
        except UNPLAYABLE as error:
            raise InputError(f"entry {first.seq} can't be executed: {type(error).__name__}") from error
        ends[batch[-1].seq] = game.state.seq
        yield batch, played


def _relinked(replayed: Iterable[tuple[list[Entry], Result]], dropped: list[int]) -> Iterator[Page]:
    seq, head = 0, b""
    for (first, *_), played in replayed:
        if isinstance(first.command, StartSession) and first.command.erasable:
            raise InputError("an erasable log is tied to its commitments, and has to be recorded again")
        if played.rejections:
            dropped.append(first.seq)
            continue
        stamps = {"format": None if seq else format_to_write(erasable=False), "rules": None if seq else RULES_VERSION}
        heading = replace(first, follow_ups=len(played.steps) - 1, **stamps)
        for step in played.steps:
            command = step.command
            if isinstance(command, ForkSession):
                command = replace(command, parent_head=head.decode())
            audit = heading if step.cause is None else Entry(hash="", seq=seq, at=first.at, command=command)
            entry = replace(
                audit, hash="", seq=seq, cause=step.cause, command=command, events=step.events, draws=step.draws
            )
            seq, head = seq + 1, link(page := Page([], []), head, entry)
            yield page


def _cell(value: Any, width: int = WIDEST_CELL) -> str:
    text = msgspec.json.encode(value).decode()
    return text if len(text) <= width else text[: width - 3] + "..."

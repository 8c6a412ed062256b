"""Playing a log's commands in one game from the start, to find the first that now comes out otherwise."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.errors import ExtensionError, InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command, Undo
from delvelog.domain.entry import Entry, ForkSession, ImportState, StartSession
from delvelog.domain.game import Result, Step
from delvelog.domain.rulebook import STANDARD, Rulebook
from delvelog.domain.state import opening
from delvelog.domain.state.campaign import BRINGS_A_DOCUMENT
from delvelog.replay.differences import Change, changes
from delvelog.replay.replayer import LogSource, pages_of
from delvelog.replay.transcript import TranscribedGame
from delvelog.replay.verifier.auditor import UNPLAYABLE
from delvelog.replay.verifier.edits import edited_commands
from delvelog.replay.verifier.verdicts import Difference
from delvelog.stores.log.chain import whole_batches

WIDEST_CELL = 60
_WITH_A_DOCUMENT = BRINGS_A_DOCUMENT | {StartSession}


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

    def as_difference(self) -> Difference:
        first = self.fields[0]
        if first.path == "refused":
            return Difference(self.seq, "refused", f"with the edit, it would be refused: {first.b[0]}")
        detail = f"with the edit, {first.path} would be {_cell(first.b, 300)}, not {_cell(first.a, 300)}"
        if first.path.startswith(("follow_up", "command", "cause")):
            return Difference(self.seq, "follow_ups", detail)
        return Difference(self.seq, "draws" if first.path.startswith("draws") else "events", detail)


def first_drift(source: LogSource, edited: Adventure | None = None, rulebook: Rulebook = STANDARD) -> Drift | None:
    """Times, actors, request ids, rulings, hashes and version stamps are left out of the comparison."""
    for batch, played in replayed(source, edited, rulebook):
        first = batch[0]
        if played.rejections:
            return Drift(
                first.seq, first.command, (Change("refused", None, [each.code for each in played.rejections]),)
            )
        for seq, (entry, step) in enumerate(zip_longest(batch, played.steps), first.seq):
            if not (entry and step):
                commands = [each and msgspec.to_builtins(each.command) for each in (entry, step)]
                return Drift(seq, (entry or step).command, (Change("follow_up", *commands),))
            is_edited = edited and type(entry.command) in _WITH_A_DOCUMENT
            was = Step(
                step.command if is_edited else entry.command, entry.events, entry.draws, entry.cause, step.extensions
            )
            if (one := msgspec.json.encode(was)) != (other := msgspec.json.encode(step)):
                fields = tuple(changes(msgspec.json.decode(one), msgspec.json.decode(other)))
                return Drift(seq, entry.command, fields or (Change("order of keys", "as it was", "another"),))
    return None


def _batches(source: LogSource) -> Iterator[list[Entry]]:
    for _, entries in whole_batches(pages_of(source)):
        for index, entry in enumerate(entries):
            if entry.cause is None:
                yield entries[index : index + 1 + entry.follow_ups]


def replayed(
    source: LogSource, edited: Adventure | None, rulebook: Rulebook = STANDARD
) -> Iterator[tuple[list[Entry], Result]]:
    """Each batch, with what its command comes to in one game that is played from the start."""
    game = None
    stand_ins = edited_commands(source, edited) if edited else {}
    # Where each batch now ends, by where it did. They part once a command is refused, or has other follow-ups.
    ends: dict[int, int] = {}
    for batch in _batches(source):
        first = batch[0]
        command = stand_ins.get(first.seq, rulebook.typed(first).command)
        game = game or TranscribedGame(rulebook.handed_to(opening(cast(StartSession, command))))
        try:
            if isinstance(command, ImportState):
                played = Result([Step(command, first.events, first.draws)])
                game.take_as_given(played.steps[0])
            elif isinstance(command, StartSession | ForkSession):
                played = Result([game.play(command)])
            elif isinstance(command, Undo) and command.to_seq in ends:
                played = game.execute(replace(command, to_seq=ends[command.to_seq]))
            else:
                played = game.execute(command)
        except ExtensionError:
            raise
        except UNPLAYABLE as error:
            raise InputError(f"entry {first.seq} can't be executed: {type(error).__name__}") from error
        ends[batch[-1].seq] = game.state.seq
        yield batch, played


def _cell(value: Any, width: int = WIDEST_CELL) -> str:
    text = msgspec.json.encode(value).decode()
    return text if len(text) <= width else text[: width - 3] + "..."

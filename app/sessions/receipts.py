"""What a sender is told of its command."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import AnyCommand, Command
from delvelog.domain.entry import Entry
from delvelog.domain.events import AnyEvent
from delvelog.domain.foreign import Form, as_kind, command_as_data
from delvelog.domain.rulebook import Rulebook
from delvelog.domain.rulings import TableDecision
from delvelog.projections.seats.filter import told_to_sender
from delvelog.sessions.queries import Ruled


class Receipt(Frozen):
    accepted: bool
    # The first command's own entry, and the last that was written. A refusal has neither.
    seq: int | None
    last_seq: int | None
    events: tuple[AnyEvent, ...]
    rejections: tuple[Rejection, ...]
    # The ruling that matches the command, or the ids of those that tie. Neither changes what the command does.
    table_decision: TableDecision | None = None
    conflicting_policies: tuple[str, ...] = ()
    # The index of the command that was refused, among those that were sent together. If the receipt is accepted all the
    # same, those before it were stored, since a seat had learned something from them.
    refused_at: int | None = None
    # For a request that was sent again: whether an undo has since taken it back.
    undone: bool = False


class RecordedRefusal(Frozen):
    at: str
    actor: str | None
    seat: bool
    request_id: str | None
    # The last entry when it was refused.
    after_seq: int
    command: AnyCommand
    rejections: tuple[Rejection, ...]


def read_refusal(data: bytes, rulebook: Rulebook) -> RecordedRefusal:
    """An extension's command comes as data, unless the rulebook has it."""
    fields = msgspec.json.decode(data, type=dict[str, Any])
    if "." not in str(fields["command"]["command_type"]):
        return msgspec.json.decode(data, type=RecordedRefusal)
    command = as_kind(command_as_data(fields["command"], Form(fields["seat"])), rulebook.commands)
    return replace(msgspec.convert(fields | {"command": {"command_type": "wait"}}, RecordedRefusal), command=command)


def accepted(entries: Sequence[Entry], ruled: tuple[Ruled, Command] | None, for_seat: bool) -> Receipt:
    """`ruled` is the first ruling that a command met, with that command."""
    first = entries[0]
    events = first.events if len(entries) == 1 else tuple([event for entry in entries for event in entry.events])
    receipt = Receipt(True, first.seq, entries[-1].seq, told_to_sender(events) if for_seat else events, ())
    return _with_ruling(receipt, ruled[1], ruled[0]) if ruled else receipt


def refused(command: Command, rejections: tuple[Rejection, ...], ruled: Ruled | None, index: int = 0) -> Receipt:
    receipt = Receipt(False, None, None, (), rejections, None, (), index)
    return _with_ruling(receipt, command, ruled) if ruled else receipt


def _with_ruling(receipt: Receipt, command: Command, ruled: Ruled) -> Receipt:
    return replace(
        receipt, table_decision=ruled.beside(command, receipt.rejections), conflicting_policies=ruled.conflict
    )

"""What a sender is told of its command."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import AnyCommand, Command
from delvelog.domain.entry import Entry
from delvelog.domain.events import AnyEvent
from delvelog.domain.foreign import Form, as_kind, command_as_data
from delvelog.domain.rulebook import Rulebook
from delvelog.domain.rules.play import Rejection
from delvelog.domain.rulings import TableDecision
from delvelog.sessions.queries import Ruled


class Receipt(Frozen):
    accepted: bool
    # The command's own entry, and the last of its batch. A refusal has neither.
    seq: int | None
    last_seq: int | None
    events: tuple[AnyEvent, ...]
    rejections: tuple[Rejection, ...]
    # The ruling that matches the command, or the ids of those that tie. Neither changes what the command does.
    table_decision: TableDecision | None = None
    conflicting_policies: tuple[str, ...] = ()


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


def accepted(batch: Sequence[Entry], ruled: Ruled | None) -> Receipt:
    first = batch[0]
    events = first.events if len(batch) == 1 else tuple(event for entry in batch for event in entry.events)
    receipt = Receipt(True, first.seq, batch[-1].seq, events, ())
    return _with_ruling(receipt, first.command, ruled) if ruled else receipt


def refused(command: Command, rejections: tuple[Rejection, ...], ruled: Ruled | None) -> Receipt:
    receipt = Receipt(False, None, None, (), rejections)
    return _with_ruling(receipt, command, ruled) if ruled else receipt


def _with_ruling(receipt: Receipt, command: Command, ruled: Ruled) -> Receipt:
    return replace(
        receipt, table_decision=ruled.beside(command, receipt.rejections), conflicting_policies=ruled.conflict
    )

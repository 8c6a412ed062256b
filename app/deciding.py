"""Deciding one command, with no I/O: from a game and a request, to a receipt and the lines to store."""

from collections.abc import Collection

from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command
from delvelog.domain.entry import FORMAT, RULES_VERSION
from delvelog.domain.game import Game
from delvelog.domain.state import note_stamps
from delvelog.entries import Clock, Sender, page_for, timestamp
from delvelog.projections.seat import forbidden, guarded
from delvelog.queries import ruling_on
from delvelog.receipts import Receipt, accepted, refused


class Request(Frozen):
    command: Command
    sender: Sender
    expected_seq: int | None = None
    # Whom the sender's seat commands; None for all.
    members: Collection[str] | None = None


class Decision(Frozen):
    receipt: Receipt
    # The batch. A refusal has no lines.
    lines: list[bytes]


def decide(game: Game, head: bytes, request: Request, clock: Clock) -> Decision:
    """`head` is the last entry's hash. An accepted command leaves the game ahead of the store, until it is stored."""
    state, command, sender = game.state, request.command, request.sender
    seq = state.seq + 1
    ruled = ruling_on(command, sender, request.members, state) if state.rulings else None
    if sender.seat and (rejections := forbidden(state, command, request.members)):
        return Decision(refused(command, rejections, ruled), [])
    result = game.execute(command)
    if result.rejections:
        rejections = guarded(state, result.rejections) if sender.seat else result.rejections
        return Decision(refused(command, rejections, ruled), [])
    stamped = state.stamps != (FORMAT, RULES_VERSION)
    ruling = ruled.policy_id if ruled else None
    lines, entries = page_for(result.steps, seq, head, timestamp(clock), sender, stamped=stamped, ruling=ruling)
    if stamped:
        note_stamps(state, entries[0])
    return Decision(accepted(entries, ruled), lines)

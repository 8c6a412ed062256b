"""Deciding one command, with no I/O: from a game and a request, to a receipt and the lines to store."""

from collections.abc import Sequence

from msgspec.structs import replace

from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Command
from delvelog.domain.entry import RULES_VERSION
from delvelog.domain.game import Game
from delvelog.domain.rights import FULL_RIGHTS, Rights
from delvelog.domain.state import State, note_stamps
from delvelog.projections.seats.filter import guarded
from delvelog.projections.seats.guesses import refusal_of_guesses
from delvelog.sessions.queries import ruling_on
from delvelog.sessions.receipts import Receipt, accepted, refused
from delvelog.stores.erasure import personal
from delvelog.stores.layout import VALUES
from delvelog.stores.log.chain import Page
from delvelog.stores.log.entries import Clock, Sender, page_for, timestamp
from delvelog.stores.log.upgrades import format_to_write
from delvelog.stores.stream import Side, Wipe


class Request(Frozen):
    command: Command
    sender: Sender
    expected_seq: int | None = None
    # Those of the sender's seat, if it has one.
    rights: Rights = FULL_RIGHTS
    # What an erasure destroys as its entry is stored.
    wipe: Wipe | None = None


class Decision(Frozen):
    receipt: Receipt
    # The batch. A refusal has no lines.
    lines: list[bytes]
    # In an erasable session, the first entry's personal values.
    beside: Sequence[Side] = ()


def decide(game: Game, head: bytes, request: Request, clock: Clock) -> Decision:
    """`head` is the last entry's hash. An accepted command leaves the game ahead of the store, until it is stored."""
    state, command, sender = game.state, request.command, request.sender
    seq = state.seq + 1
    ruled = ruling_on(command, sender, request.rights, state) if state.rulings else None
    if sender.seat and (rejections := request.rights.check(state, command)):
        return Decision(refused(command, rejections, ruled), [])
    if sender.seat and (rejections := refusal_of_guesses(state, command)):
        return Decision(refused(command, guarded(state, rejections), ruled), [])
    values = None
    if state.erasable:
        command, sender, values = _concealed(seq, command, sender)
    result = game.execute(command)
    if result.rejections:
        rejections = guarded(state, result.rejections) if sender.seat else result.rejections
        return Decision(refused(request.command, rejections, ruled), [])
    stamped = _needs_stamps(state)
    ruling = ruled.policy_id if ruled else None
    lines, entries = page_for(
        result.steps, seq, head, timestamp(clock), sender, stamped=stamped, erasable=state.erasable, ruling=ruling
    )
    if entries[0].extensions:
        entries = list(map(game.rulebook.typed, entries))
    if stamped:
        note_stamps(state, entries[0])
    if values is None:
        return Decision(accepted(entries, ruled), lines)
    entries[0] = personal.entry_with(entries[0], personal.personal_fields(request.sender, request.command))
    return Decision(accepted(entries, ruled), lines, [Side(VALUES, seq, values)])


def founding_page(state: State, command: Command, head: bytes, sender: Sender, clock: Clock) -> Page:
    """The entry that starts or forks a session which is not yet stored. Its line carries any personal values."""
    seq, stamped, values = state.seq + 1, _needs_stamps(state), None
    if state.erasable:
        command, sender, values = _concealed(seq, command, sender)
    step = Game(state).play(command)
    [line], entries = page_for([step], seq, head, timestamp(clock), sender, stamped=stamped, erasable=state.erasable)
    return Page([personal.with_values(line, values)], entries)


def _needs_stamps(state: State) -> bool:
    return state.stamps[1] != RULES_VERSION or state.stamps[0] < format_to_write(state.erasable)


def _concealed(seq: int, command: Command, sender: Sender) -> tuple[Command, Sender, bytes | None]:
    """With commitments in place of what is personal, and the line of values to keep beside entry `seq`."""
    commitments, values = personal.commit(seq, personal.personal_fields(sender, command))
    sender = replace(personal.sender_with(sender, commitments), committed=tuple(commitments))
    return personal.command_with(command, commitments), sender, values

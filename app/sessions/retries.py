"""The receipt for a request that was sent before."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from delvelog.domain.base.errors import DamagedLogError, InputError
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.commands import AmendAdventure, BeginAdventure, Command, Undo
from delvelog.domain.entry import Entry
from delvelog.domain.rulebook import rulebook_of
from delvelog.domain.rules.story.amendments import amend_as_logged
from delvelog.domain.rules.story.campaign import begin_as_logged
from delvelog.domain.state import State
from delvelog.domain.state.undos import spans_in_force
from delvelog.sessions.decisions import Request, check_for_seat
from delvelog.sessions.queries import Ruled, ruling_on
from delvelog.sessions.receipts import Receipt, accepted
from delvelog.stores.erasure.vault import revealed_entries
from delvelog.stores.log.entries import request_key
from delvelog.stores.stream import Stream

# Lets a function look at the state after an entry, or now.
Read = Callable[[int | None, Callable[[State], Any]], Any]


def first_receipt(stream: Stream, read: Read, seq: int, request: Request) -> Receipt:
    """`seq` is that of the entry with the request's id. Raises if other commands were sent with it."""
    stream.wait_for_replicas()
    rulebook, has_rulings, rewinds, now = read(
        None, lambda state: (rulebook_of(state), bool(state.rulings), state.rewinds, state.seq)
    )
    sender, entries, ruled = request.sender, list[Entry](), None
    last = stream.request_end(request_key(sender) or "")
    rejections, refused_at = tuple[Rejection, ...](), None
    for index, command in enumerate(request.commands):
        batch = [*map(rulebook.typed, _batch_at(stream, seq + len(entries)))]
        if not entries and (not batch or request_key(batch[0]) != request_key(sender)):
            raise DamagedLogError(f"the record of the request {sender.request_id!r} leads to another entry", seq)
        is_same_request = batch and (not entries or _continues(batch[0], entries[0]))
        if not is_same_request or _encoded(batch[0].command) != _encoded(_as_logged(command, batch[0].seq, read)):
            if sender.seat and entries:  # a refusal may have ended its batch here
                rejections = read(entries[-1].seq, partial(check_for_seat, command=command, rights=request.rights))
            if not rejections:
                raise misused_id(request)
            refused_at = index
            break
        if has_rulings and not ruled:
            found: Ruled | None = read(batch[0].seq - 1, partial(ruling_on, command, sender, request.rights))
            ruled = (found, command) if found else None
        entries += batch
    if last not in (None, entries[-1].seq):
        raise misused_id(request)
    receipt = replace(accepted(entries, ruled, sender.seat), rejections=rejections, refused_at=refused_at)
    if not rewinds:
        return receipt
    then, since = (list(spans_in_force(rewinds, each)) for each in (entries[-1].seq, now))
    undone = any(_stands(entry, then) and not _stands(entry, since) for entry in entries if entry.cause is None)
    return replace(receipt, undone=undone)


def _batch_at(stream: Stream, seq: int) -> Iterator[Entry]:
    for first in revealed_entries(stream, seq, seq + 1):
        yield first
        if first.follow_ups:
            yield from revealed_entries(stream, seq + 1, seq + 1 + first.follow_ups)


def _continues(entry: Entry, first: Entry) -> bool:
    return (entry.actor, entry.seat, entry.request_id) == (first.actor, first.seat, None)


def _stands(entry: Entry, spans: list[range]) -> bool:
    """An undo stands for as long as the game goes on from it."""
    if isinstance(entry.command, Undo):
        return any(span.start == entry.seq + 1 for span in spans)
    return entry.command.never_undone or any(entry.seq in span for span in spans)


def _as_logged(command: Command, seq: int, read: Read) -> Command:
    if isinstance(command, AmendAdventure):
        command = read(seq - 1, partial(amend_as_logged, command=command))[0]
    elif isinstance(command, BeginAdventure):
        command = read(seq - 1, partial(begin_as_logged, command=command))
    return command


def _encoded(command: Command) -> bytes:
    return msgspec.json.encode(command, order="sorted")


def misused_id(request: Request) -> InputError:
    return InputError(f"the request id {request.sender.request_id!r} was already used for another command")

"""Moving a character from one session to another, in one write."""

from contextlib import ExitStack

from msgspec.structs import replace

from delvelog.domain.base.errors import ConflictError, InputError, StoreError
from delvelog.domain.commands import BringMember, RemoveMember
from delvelog.domain.rules.creatures.figures import hit_points
from delvelog.domain.rules.party.characters import character_of
from delvelog.domain.rules.table.undo import TRANSFER
from delvelog.domain.state import State
from delvelog.sessions.decisions import Request
from delvelog.sessions.receipts import Receipt
from delvelog.sessions.retries import first_receipt, misused_id
from delvelog.sessions.writer import Writer
from delvelog.stores.erasure.vault import revealed_entries
from delvelog.stores.log.entries import Sender, request_key


def transfer(member_id: str, source: Writer, target: Writer, sender: Sender) -> Receipt:
    """The target's receipt, or the refusal of either session."""
    if source.stream.name == target.stream.name:
        raise InputError("a transfer needs two different sessions")
    removal = RemoveMember(member_id, passport=_passport(member_id, source), source=TRANSFER + target.stream.name)
    leaving = Request([source.options.rulebook.parse(removal)], sender)
    in_order, lost_at = sorted([source, target], key=lambda each: each.stream.id), None
    with ExitStack() as locks:
        for writer in in_order:  # the same order for all, so that no two transfers wait for each other
            writer.refuse_reentry()
            locks.enter_context(writer.lock)
        while True:
            with ExitStack() as turns:
                firsts = []
                for writer in in_order:
                    turns.enter_context(writer.stream.turn())
                    firsts.append(writer.catch_up(request_key(sender)))
                if firsts != [None, None]:
                    return _first_receipt(source, target, leaving)
                heads = source.memory.head, target.memory.head
                if heads == lost_at:
                    raise StoreError("the store refuses the transfer, yet shows no rival")
                try:
                    return _attempt(member_id, source, target, leaving)
                except ConflictError:
                    lost_at = heads


def _attempt(member_id: str, source: Writer, target: Writer, leaving: Request) -> Receipt:
    assert source.memory.game and target.memory.game
    bringing = _bringing(source.memory.game.state, target.memory.game.state, member_id, source)
    left = source.decide(leaving)
    if not left.lines:
        return source.refuse(leaving, source.memory.seq, left.receipt)
    arriving = Request([target.options.rulebook.parse(bringing)], leaving.sender)
    came = target.decide(arriving)
    if not came.lines:
        return target.refuse(arriving, target.memory.seq, came.receipt)
    key = request_key(leaving.sender)
    own, others = (
        writer.stream.addition(writer.memory.seq + 1, decision.lines, key, writer.memory.head, decision.beside)
        for writer, decision in [(source, left), (target, came)]
    )
    source.stream.append_with(own, target.stream, others)
    source.accept(left)
    target.accept(came)
    return came.receipt


def _passport(member_id: str, source: Writer) -> str:
    """For one who has never moved. A store never uses a name again, so no other character has it."""
    return f"{source.stream.name}/{member_id}"


def _bringing(state: State, target: State, member_id: str, source: Writer) -> BringMember | None:
    """None if there is no such member, which the source then refuses."""
    member = state.party.get(member_id) or state.waiting.get(member_id)
    if not member:
        return None
    if hit_points(member) <= 0:
        raise InputError(f"{member_id} is dead or unconscious, and can't be transferred")
    # Other sessions may have given her other ids. Under the one that she had here, her story goes on.
    passport = state.passports.get(member_id) or _passport(member_id, source)
    earlier = next((each for each in target.departed if target.passports.get(each) == passport), member_id)
    return BringMember(replace(character_of(state, member), id=earlier), passport, source=TRANSFER + source.stream.name)


def _first_receipt(source: Writer, target: Writer, leaving: Request) -> Receipt:
    key = request_key(leaving.sender)
    left_at, came_at = source.catch_up(key), target.catch_up(key)
    if left_at is None or came_at is None:
        raise InputError(f"{misused_id(leaving)}, or for a transfer whose record one session has since erased")
    first_receipt(source.stream, source.read, left_at, leaving)
    command = next(revealed_entries(target.stream, came_at, came_at + 1)).command
    if not isinstance(command, BringMember) or command.source != TRANSFER + source.stream.name:
        raise misused_id(leaving)
    return first_receipt(target.stream, target.read, came_at, Request([command], leaving.sender))

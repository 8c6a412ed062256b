"""The one write path, and the lock under which a session's handles read its state."""

import logging
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from inspect import isawaitable, iscoroutine
from time import perf_counter
from typing import Any, TypeVar

import msgspec

from delvelog.domain.base.errors import ConflictError, DelvelogError, InputError, StoreError
from delvelog.domain.base.values import Frozen
from delvelog.domain.rulebook import Rulebook
from delvelog.domain.state import State
from delvelog.replay.notebooks import STRETCH, Notebooks
from delvelog.replay.reading import Reading, no_entry
from delvelog.sessions import telemetry
from delvelog.sessions.decisions import BeforeCommit, Request, WriteDecision, decide
from delvelog.sessions.locks import FairLock
from delvelog.sessions.memory import OtherHistoryError, SessionMemory
from delvelog.sessions.receipts import Receipt, RecordedRefusal
from delvelog.sessions.retries import first_receipt
from delvelog.sessions.snapshots import NotesShelf
from delvelog.stores.backends import processes
from delvelog.stores.log.chain import HASH
from delvelog.stores.log.entries import Clock, Sender, request_key, timestamp
from delvelog.stores.pages import hashed_pages
from delvelog.stores.store import Store

T = TypeVar("T")

_log = logging.getLogger("delvelog.stores")
# The writers whose `before_commit` this code runs within.
_WITHIN: ContextVar[tuple["Writer", ...]] = ContextVar("delvelog.before_commit", default=())


class EngineOptions(Frozen):
    clock: Clock
    record_refusals: bool
    rulebook: Rulebook


class _Veto(BaseException):
    """Carries a host's error past all that would take it for one of the store's."""


class Writer:
    """Safe across threads and processes: the store is the truth, and its memory only a cache of that."""

    def __init__(self, store: Store, name: str, options: EngineOptions) -> None:
        self.store, self.stream, self.options = store, store.stream(name), options
        self.lock = FairLock()
        # Up to this entry, it may have given out views of a history that the store has since lost.
        self.lost_through = -1
        self.notebooks = Notebooks(partial(NotesShelf, self.stream) if self.stream.is_durable else None)
        self.memory = SessionMemory(self.stream, options.rulebook, self.notebooks)
        processes.reset_in_child(self, Writer._after_fork)

    def read(self, at: int | None, read: Callable[[State], T]) -> T:
        """Lets `read` look at the state after an entry, or now."""
        if _WITHIN.get():
            self.refuse_reentry()
        with self.lock:
            self.catch_up()
            memory = self.memory
            if at is None:
                assert memory.game
                return read(memory.game.state)
            if type(at) is not int or not 0 <= at <= memory.seq:
                raise no_entry(at, memory.seq)
            return read(memory.state_at(at))

    def write(self, request: Request, effort: telemetry.Effort | None = None) -> Receipt:
        """Load, decide, append, and try again if another writer got there first."""
        if effort is None and (request.before_commit is not None or _WITHIN.get() or telemetry.is_watched()):
            return self._write_for_host(request)
        with self.lock:
            memory, receipt = self.memory, None
            # The append checks the head in any case, so a writer that seems to be alone need not look first.
            is_alone = memory.seq < memory.alone_until and memory.game
            if is_alone and request.sender.request_id is None and request.expected_seq is None:
                receipt = self._attempt(request, None, effort, True)
            if receipt is None:
                receipt = self._look_and_attempt(request, effort)
        # A writer in bulk leaves the notes to the first reader.
        if self.notebooks.shelf and len(request.commands) == 1:
            seq, last = receipt.seq, receipt.last_seq
            if seq and last and seq // STRETCH != (last + 1) // STRETCH:
                self.take_notes(last)
        return receipt

    def seq_of(self, sender: Sender) -> int | None:
        """That of the entry which was stored under the sender's request id, if one was."""
        with self.lock:
            return self.catch_up(request_key(sender))

    def take_notes(self, seq: int) -> None:
        """So that the first reader in another process need not go through the log. They are only a cache."""
        if self.notebooks.shelf:
            with suppress(DelvelogError):
                Reading(partial(hashed_pages, self.stream), self.read, self.notebooks).catch_up(seq)

    def _look_and_attempt(self, request: Request, effort: telemetry.Effort | None) -> Receipt:
        key, lost_at = request_key(request.sender), None
        while True:
            with self.stream.turn(self.catch_up):
                if (first := self._prepare(request, key, lost_at)) is not None:
                    if effort:
                        effort.repeated = True
                    return first_receipt(self.stream, self.read, first, request)
                lost_at = self.memory.head
                if receipt := self._attempt(request, key, effort, False):
                    return receipt

    def _attempt(
        self, request: Request, key: str | None, effort: telemetry.Effort | None, is_guess: bool
    ) -> Receipt | None:
        """None if the store has moved on from what is remembered."""
        memory, began = self.memory, effort and perf_counter()
        seq, head = memory.seq, memory.head
        try:
            decision = self.decide(request)
        except DelvelogError:
            if is_guess and self._has_moved(head):
                return None
            raise
        if effort and began:
            effort.seconds_deciding += perf_counter() - began
        receipt = decision.receipt
        if not receipt.accepted:
            return None if is_guess and self._has_moved(head) else self.refuse(request, seq, receipt)
        call = request.before_commit and partial(self._call_host, request.before_commit, receipt)
        try:
            self.stream.append(seq + 1, decision.lines, key, head, decision.beside, request.wipe, call)
        except ConflictError:
            if effort:
                effort.retries += 1
            return None
        except _Veto as veto:
            hosts_error: Exception = veto.args[0]
        else:
            self.accept(decision)
            return receipt
        raise hosts_error

    def _write_for_host(self, request: Request) -> Receipt:
        """For one that has a callback, or is within one, or is being traced."""
        self.refuse_reentry()
        if request.before_commit is not None:
            if not callable(request.before_commit):
                raise InputError("`before_commit` is a function of a connection and a receipt")
            self.stream.check_can_share()
        if telemetry.is_watched():
            return telemetry.observe(self.stream.id, request.commands, partial(self.write, request))
        return self.write(request, telemetry.Effort())

    def catch_up(self, key: str | None = None) -> int | None:
        """Under the lock, as are the next three. Returns the `seq` of the entry that has a request key."""
        while True:
            try:
                return self.memory.catch_up(key)
            except OtherHistoryError:
                _log.warning("stream %s no longer holds entry %d, and was read again", self.stream.id, self.memory.seq)
                self.lost_through = max(self.lost_through, self.memory.seq)
                self.forget()

    def decide(self, request: Request) -> WriteDecision:
        """The memory lacks its game until the decision is accepted, unless it changed nothing."""
        memory = self.memory
        game, memory.game = memory.game, None
        assert game
        try:
            decision = decide(game, memory.head, request, self.options.clock, memory.draft)
        finally:
            memory.draft.clear()
        if game.state.seq == memory.seq:
            memory.game = game
        return decision

    def accept(self, decision: WriteDecision) -> None:
        """Once the store has it."""
        memory = self.memory
        memory.game, memory.seq, memory.head = decision.game, decision.game.state.seq, decision.lines[-1][HASH]

    def refuse(self, request: Request, after: int, receipt: Receipt) -> Receipt:
        if self.options.record_refusals:
            sender, command = request.sender, request.commands[receipt.refused_at or 0]
            at = timestamp(self.options.clock)
            refusal = RecordedRefusal(
                at, sender.actor, sender.seat, sender.request_id, after, command, receipt.rejections
            )
            self.stream.record_refusal(msgspec.json.encode(refusal))
        return receipt

    def forget(self) -> None:
        with self.lock:
            self.memory = SessionMemory(self.stream, self.options.rulebook, self.notebooks)

    def refuse_reentry(self) -> None:
        if self in _WITHIN.get():
            raise InputError("`before_commit` can't use its own session: read it before, or use the receipt")

    def _prepare(self, request: Request, key: str | None, lost_at: bytes | None) -> int | None:
        first, expected = self.catch_up(key), request.expected_seq
        name, last = self.stream.name, self.memory.seq
        if first is None and expected is not None:
            if type(expected) is not int:
                raise InputError("`expected_seq` is the `seq` of an entry")
            if expected != last:
                raise ConflictError(f"session {name!r} is at entry {last}, not {expected}")
        if first is None and lost_at == self.memory.head:
            raise StoreError(f"the store refuses entry {last + 1} of {name!r}, yet shows no rival")
        return first

    def _has_moved(self, head: bytes) -> bool:
        self.catch_up()
        return self.memory.head != head

    def _call_host(self, before_commit: BeforeCommit, receipt: Receipt, connection: Any) -> None:
        token = _WITHIN.set((*_WITHIN.get(), self))
        try:
            if isawaitable(result := before_commit(connection, receipt)):
                if iscoroutine(result):
                    result.close()
                raise InputError("`before_commit` is async, so it needs a session of `delvelog.aio`")
        except Exception as error:
            raise _Veto(error) from None
        finally:
            _WITHIN.reset(token)

    def _after_fork(self) -> None:
        was_held = self.lock.is_held()
        self.lock = FairLock()
        if was_held:
            self.forget()

"""Undo and redo. Each appends an entry, after which the game stands as it did after an earlier one."""

from collections.abc import Iterator
from contextlib import suppress

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.entry import Entry, ForkSession, ImportState
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.play import ANY_MODE, Option, Options, Refusal, Rule, Rules, refusal, require
from delvelog.domain.state import State
from delvelog.domain.state.model import Past
from delvelog.domain.state.undos import spans_in_force

rules = Rules()

FURTHEST_UNDO = 1_000
# How the `source` of each half of a transfer begins. To undo one half would lose the character, or double her.
TRANSFER = "transfer:"
# Most batches are a single entry, so the search for the last one reads a few at a time.
_STRIDE = 16


@rules.on(cmd.Undo, ANY_MODE)
def undo(state: State, command: cmd.Undo) -> Rule:
    past = require(state.past, "session.undo.nothing_to_undo")
    to_seq = _last_play(state, past).seq - 1 if command.to_seq is None else command.to_seq
    require(to_seq < state.seq, "session.undo.not_earlier", to_seq=to_seq, last=state.seq)
    require(state.seq - to_seq <= FURTHEST_UNDO, "session.undo.too_far", limit=FURTHEST_UNDO)
    later = list(past.entries(to_seq + 1, state.seq + 1))
    require(later[0].cause is None, "session.undo.within_a_batch", to_seq=to_seq)
    for entry in later:
        require(not isinstance(entry.command, ForkSession | ImportState), "session.undo.crosses_a_start", seq=entry.seq)
        require(not (entry.command.source or "").startswith(TRANSFER), "session.undo.crosses_a_transfer", seq=entry.seq)
    play = yield
    play.emit(ev.UndoneEvent(to_seq))


@rules.options(cmd.Undo)
def undo_options(state: State) -> Options:
    last = None
    with suppress(Refusal):
        last = _last_play(state, state.past) if state.past else None
    if last:
        yield Option(f"Undo the last command ({in_words(last.command.command_type)})", cmd.Undo())
    if state.rewinds and not (last and last.seq > state.rewinds[-1].seq):
        yield Option("Take back the last undo", cmd.Undo(state.rewinds[-1].seq - 1))


def _last_play(state: State, past: Past) -> Entry:
    """A roll for the table to see changes nothing, and so is passed over, as talk is."""
    for entry in _latest_first(state, past):
        require(state.seq - entry.seq < FURTHEST_UNDO, "session.undo.too_far", limit=FURTHEST_UNDO)
        command = entry.command
        is_aside = command.never_undone or (type(command) is cmd.RollDice and command.is_public)
        if entry.seq and entry.cause is None and not is_aside:
            return entry
    raise refusal("session.undo.nothing_to_undo")


def _latest_first(state: State, past: Past) -> Iterator[Entry]:
    for span in spans_in_force(state.rewinds, state.seq):
        for stop in range(span.stop, span.start, -_STRIDE):
            yield from reversed(list(past.entries(max(span.start, stop - _STRIDE), stop)))

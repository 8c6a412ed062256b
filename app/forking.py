"""Branching a game off from a past entry."""

from collections.abc import Iterator

from delvelog.domain.base.dice import seed_text
from delvelog.domain.entry import FORMAT, RULES_VERSION, ForkSession
from delvelog.domain.game import Game
from delvelog.entries import Clock, Sender, page_for, timestamp
from delvelog.replay.history import no_entry
from delvelog.replay.rebuilding import Source, check_at, folding, through_batch
from delvelog.stores.chain import Page


def forked_pages(source: Source, at: int | None, seed: int | None, clock: Clock, sender: Sender) -> Iterator[Page]:
    """The parent's entries, byte for byte, and then the entry that records the fork."""
    check_at(at)
    new_seed = None if seed is None else seed_text(seed)
    for page, state in folding(through_batch(source, at), source):  # noqa: B007 (the last state is the one to fork)
        yield page
    if at is not None and state.seq < at:
        raise no_entry(at, state.seq)
    head, stamped = page.entries[-1].hash, state.stamps != (FORMAT, RULES_VERSION)
    step = Game(state).play(ForkSession(head, new_seed))
    yield page_for([step], state.seq, head.encode(), timestamp(clock), sender, stamped=stamped)

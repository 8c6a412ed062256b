"""Branching a game off from a past entry."""

from collections.abc import Iterator

from delvelog.domain.base.dice import seed_text
from delvelog.domain.entry import ForkSession
from delvelog.replay.history import History, reading_of
from delvelog.replay.reading import no_entry
from delvelog.replay.replayer import LogSource, check_at, folding, through_batch
from delvelog.sessions.decisions import founding_page
from delvelog.stores.log.chain import Page
from delvelog.stores.log.entries import Clock, Sender


def forked_pages(source: LogSource, at: int | None, seed: int | None, clock: Clock, sender: Sender) -> Iterator[Page]:
    """The parent's entries, byte for byte, and then the entry that records the fork."""
    check_at(at)
    new_seed = None if seed is None else seed_text(seed)
    if isinstance(source, History):
        for page in through_batch(source, at):
            yield page
        state = reading_of(source).state_after(page.entries[-1].seq)
    else:
        for page, state in folding(through_batch(source, at), source):  # noqa: B007 (the last is the one to fork)
            yield page
    if at is not None and state.seq < at:
        raise no_entry(at, state.seq)
    head = page.entries[-1].hash
    yield founding_page(state, ForkSession(head, new_seed), head.encode(), sender, clock)

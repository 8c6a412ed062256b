"""Sharing the `verify` of one long log among cores.

Folding is several times as fast as playing. So whenever a worker is short of work, the caller only folds the next pages
and sends them to it, with the state from before them. Otherwise it plays them itself. A worker never opens the source.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from functools import lru_cache
from typing import Any

import msgspec

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import ResumeAdventure, Undo
from delvelog.domain.entry import Entry
from delvelog.domain.events import UndoneEvent
from delvelog.domain.rulebook import STANDARD, rulebook_of
from delvelog.domain.rules.table.undo import FURTHEST_UNDO
from delvelog.domain.state import dump, load
from delvelog.replay.timeline import Timeline
from delvelog.replay.verifier.auditor import Audit
from delvelog.replay.verifier.verdicts import RerunFindings
from delvelog.stores.log.chain import Page, read_entry

# The caller may have to wait for the last ones, so they are small.
SHARE_BYTES = 2**20


class Share(Frozen):
    state: bytes
    adventure: bytes
    extensions: tuple[Any, ...]
    head: str
    # The lines just before it, if it has an undo, whose rule looks back for a batch.
    earlier: list[bytes]
    pages: list[list[bytes]]


class Dealer:
    """Stands in for an audit's own `play`, and gives some of the pages to workers."""

    def __init__(self, pool: Executor, workers: int) -> None:
        self._pool, self._most_sent = pool, 2 * workers
        self._parts: list[RerunFindings | Future[RerunFindings | None]] = []
        self._sent: list[Future[RerunFindings | None]] = []
        self._recent: deque[bytes] = deque(maxlen=FURTHEST_UNDO)
        # The share that is being gathered, the state before it, its size, and whether it has an undo.
        self._share: Share | None = None
        self._start = self._size = 0
        self._has_an_undo = False
        self._adventure: tuple[Adventure | None, bytes] = None, b""

    def play(self, audit: Audit, page: Page) -> None:
        self._sent = [each for each in self._sent if not each.done()]
        if not self._share and audit.head and len(self._sent) < self._most_sent:
            self._begin(audit)
        if self._share and self._can_travel(page):
            audit.skip(page)
            self._share.pages.append(page.lines)
            self._size += sum(map(len, page.lines))
            if self._size >= SHARE_BYTES:
                self._send()
        else:
            self._send()
            if not self._parts or self._parts[-1] is not audit.found:
                audit.found = RerunFindings()
                self._parts.append(audit.found)
            audit.play(page)
        self._recent.extend(page.lines)

    def findings(self) -> RerunFindings | None:
        """Of all the pages, in order. None if a worker failed."""
        self._send()
        found = RerunFindings()
        for part in self._parts:
            played = part if isinstance(part, RerunFindings) else None if part.exception() else part.result()
            if played is None:
                return None
            found.extend(played)
        return found

    def _begin(self, audit: Audit) -> None:
        state = audit.recorded
        if self._adventure[0] is not state.world.adventure:
            self._adventure = state.world.adventure, msgspec.json.encode(state.world.adventure)
        extensions = tuple(rulebook_of(state).extensions.values())
        self._share = Share(dump(state), self._adventure[1], extensions, audit.head, list(self._recent), [])
        self._start, self._size, self._has_an_undo = state.seq, 0, False

    def _can_travel(self, page: Page) -> bool:
        """Not if it needs a state or a document from before the share."""
        for entry in page.entries:
            if type(entry.command) is ResumeAdventure:
                return False
            if type(entry.command) is Undo:
                self._has_an_undo = True
                if any(isinstance(each, UndoneEvent) and each.to_seq < self._start for each in entry.events):
                    return False
        return True

    def _send(self) -> None:
        share, self._share = self._share, None
        if not share or not share.pages:
            return
        if not self._has_an_undo:
            share.earlier.clear()
        future: Future[RerunFindings | None] = Future()
        try:
            future = self._pool.submit(play_share, share)
        except Exception as error:  # the pool is broken
            future.set_exception(error)
            self._most_sent = 0
        self._parts.append(future)
        self._sent.append(future)


def play_share(share: Share) -> RerunFindings | None:
    """None if an undo in it is at fault, since only the whole log can say how."""
    state = load(share.state, _world(share.adventure, share.extensions))
    first = state.seq + 1 - len(share.earlier)

    def reread(start: int, stop: int) -> Iterator[Entry]:
        lines = [*share.earlier, *(line for page in share.pages for line in page)]
        return map(read_entry, lines[max(0, start - first) : max(0, stop - first)])

    audit, undos = Audit(Timeline(state, reread), share.head), set()
    for lines in share.pages:
        audit.play(page := Page(lines, list(map(read_entry, lines))))
        undos |= {entry.seq for entry in page.entries if type(entry.command) is Undo}
    return audit.found if undos.isdisjoint(each.seq for each in audit.found.differences) else None


@lru_cache(1)
def _world(adventure: bytes, extensions: tuple[Any, ...]) -> World:
    world = World(msgspec.json.decode(adventure, type=Adventure))
    return world.under(STANDARD.extended(extensions)) if extensions else world

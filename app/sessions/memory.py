"""All that an engine remembers of one session. It belongs to one history, and is dropped whole with it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import cast

from delvelog.domain.adventure.world import World
from delvelog.domain.base.errors import StoreError
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.game import Game
from delvelog.domain.rulebook import Rulebook
from delvelog.domain.state import State, clone, fold, opening
from delvelog.domain.state.campaign import read_adventure
from delvelog.domain.state.past import Archive
from delvelog.replay.notebooks import Notebooks
from delvelog.sessions import snapshots
from delvelog.sessions.worlds import shared_world
from delvelog.stores.backends.records import PAGE_SIZE
from delvelog.stores.erasure.vault import JournalTexts
from delvelog.stores.log.chain import HASH, checked
from delvelog.stores.pages import first_entry, hashed_entries
from delvelog.stores.proofs.prover import Prover
from delvelog.stores.stream import Stream

# After this many looks at the store that found no other writer, a write's own check of the head is look enough.
_QUIET_LOOKS = 32


class OtherHistoryError(Exception):
    """The store no longer holds an entry that is remembered, as after a restore or a failover."""


class SessionMemory:
    def __init__(self, stream: Stream, rulebook: Rulebook, notebooks: Notebooks) -> None:
        """`notebooks` are emptied, and not replaced, since a reading that is under way holds them."""
        notebooks.clear()
        self.texts, self.prover = JournalTexts(stream), Prover(stream)
        # It stands after the stored entry that has this `seq` and hash. None while it is ahead of that, or half folded.
        self.game: Game | None = None
        self.seq, self.head = -1, b""
        # The entries of the write that is being decided.
        self.draft: list[Entry] = []
        # Up to this entry it is taken to be the only writer. A wrong guess costs a reload.
        self.alone_until = -1
        self._stream, self._rulebook = stream, rulebook
        # The latest entry that anything here came from, if the game has since been dropped.
        self._furthest = -1, b""
        self._opening: State | None = None
        # The adventure that a snapshot last needed, by the entries that brought and amended it.
        self._worlds: dict[tuple[int, ...], World] = {}
        self._snapshot_due = self._quiet_looks = 0
        # The earlier state that was last read, and its head. Readers often ask for it again, or for one soon after.
        self._last_read: tuple[State, bytes] | None = None

    def catch_up(self, key: str | None = None) -> int | None:
        """Brings `game` up to the store's last entry. Returns the `seq` of the entry that has a request key."""
        was_dropped = self.game is None
        game, self.game = self.game or self._load(), None
        while True:
            news = self._stream.since(self.seq, self.head, key)
            if news is None:
                raise OtherHistoryError
            self._quiet_looks += 1
            if news.lines:
                for page in checked([news.lines], self.seq + 1, self.head):
                    fold(game.state, page.entries)
                self.seq, self.head, self._quiet_looks = game.state.seq, news.lines[-1][HASH], 0
            if was_dropped:
                self._check_furthest()
            if self.seq >= self._snapshot_due:
                self._snapshot(game.state)
            if len(news.lines) < PAGE_SIZE:
                self.game, self.alone_until = game, self._snapshot_due if self._quiet_looks >= _QUIET_LOOKS else -1
                return news.request

    def state_at(self, seq: int) -> State:
        """It is kept for the next reader, so it must not be changed."""
        last = self._last_read
        if last and last[0].seq == seq:
            return last[0]
        is_near = last and 0 < seq - last[0].seq < snapshots.CLOSEST // 2
        state, head = (clone(last[0]), last[1]) if last and is_near else self._restore(seq)
        for lines, entries in checked(self._stream.read(state.seq + 1, seq + 1), state.seq + 1, head):
            fold(state, entries)
            head = lines[-1][HASH]
        self._last_read = state, head
        return state

    def resume(self, state: State) -> None:
        """Take a copy of the state after the stream's last entry, which spares folding the log."""
        self.game, self.seq, self.head = Game(clone(state)), state.seq, self._stream.hash_at(state.seq) or b""
        self.game.state.past, self._snapshot_due = self._archive(), state.seq + snapshots.CLOSEST

    def _load(self) -> Game:
        self._furthest, self._quiet_looks = max(self._furthest, (self.seq, self.head)), 0
        self._check_furthest()
        state, self.head = self._restore(None)
        self.seq, self._snapshot_due = state.seq, state.seq + snapshots.CLOSEST
        return Game(state)

    def _check_furthest(self) -> None:
        seq, head = self._furthest
        if seq >= 0 and self._stream.hash_at(seq) != head:
            raise OtherHistoryError

    def _snapshot(self, state: State) -> None:
        self._snapshot_due = state.seq + snapshots.CLOSEST
        # It is only a cache. The store may be read-only, and a forged log may hold any number.
        with suppress(StoreError, OverflowError):
            self._snapshot_due = snapshots.save(self._stream, state, self.head)

    def _restore(self, at: int | None) -> tuple[State, bytes]:
        """The latest state at hand that is not past `at`, and its head."""
        state, head = snapshots.restore(self._stream, self._world_of, at) or (clone(self._opening_state()), b"")
        state.past = self._archive()
        return state, head

    def _archive(self) -> Archive:
        return Archive(lambda seq: self._restore(min(seq, self.seq) if self.draft else seq)[0], self._entries)

    def _entries(self, start: int, stop: int) -> Iterator[Entry]:
        """An undo or an amendment may look back at commands of its own write."""
        if not self.draft:
            return hashed_entries(self._stream, start, stop)
        stored = hashed_entries(self._stream, start, min(stop, self.seq + 1)) if start <= self.seq else ()
        return chain(stored, [entry for entry in self.draft if start <= entry.seq < stop])

    def _opening_state(self) -> State:
        if not self._opening:
            first = first_entry(self._stream)
            state = opening(cast(StartSession, first.command))
            state.world = shared_world(state.world.adventure)
            self._opening = self._rulebook.handed_to(state)
            self._furthest = max(self._furthest, (0, first.hash.encode()))
        return self._opening

    def _world_of(self, sources: tuple[int, ...], setting_sources: tuple[int, ...]) -> World:
        if not any(key := sources + setting_sources):
            return self._opening_state().world
        if key not in self._worlds:
            world = shared_world(read_adventure(sources, self._entries, setting_sources))
            self._worlds = {key: world.under(self._rulebook) if self._rulebook.extensions else world}
        return self._worlds[key]

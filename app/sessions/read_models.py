"""Keeping a host's own tables equal to what is in force in every session of a store."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from inspect import iscoroutinefunction
from itertools import chain
from typing import Any, ClassVar

from delvelog.domain.base.errors import (
    ConflictError,
    InputError,
    LogError,
    SessionNotFoundError,
    StoreError,
    StoreWentBackError,
)
from delvelog.domain.entry import Entry
from delvelog.domain.state.undos import Rewind, spans_in_force
from delvelog.sessions.feed import Feed, FeedItem, Parcel
from delvelog.sessions.poller import POLL_SECONDS
from delvelog.stores.backends.records import UnavailableError
from delvelog.stores.bookmarks import Bookmark, ModelProgress
from delvelog.stores.log.entries import check_name
from delvelog.stores.positions import row_of

# Seconds for which a step waits at a gap in the feed.
_PATIENCE = 0.25
# A restore may take a model's progress and no entry, so a quiet follower looks at its bookmark this often.
_CHECK_SECONDS = 1.0
# Transactions in a row that may be cut off or locked out, before an update that does not follow gives up.
_MOST_SETBACKS = 5
# Commands are told by their tags here, since a later release's may come as data.
_LASTING = ("record_fact", "erase_values")


class ReadModel(ABC):
    """Tables of your own in the store's database, which `Engine.update` keeps up to date.

    `db` is the store's `sqlite3` or `psycopg` connection, inside a transaction. Don't commit it.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1

    @abstractmethod
    def create(self, db: Any) -> None:
        """Make the tables: at first, and afresh when `version` changes."""

    @abstractmethod
    def apply(self, db: Any, session: str, entry: Entry) -> None:
        """Take in an entry that is in force."""

    @abstractmethod
    def retract(self, db: Any, session: str, after: int) -> None:
        """Forget that session's entries whose `seq` is above `after`."""


class Updater:
    """It reads a page, and then applies it in one transaction, unless another updater has moved the model on."""

    def __init__(self, feed: Feed, model: ReadModel, follow: bool) -> None:
        if not isinstance(model, ReadModel):
            raise InputError("`update` takes an instance of a subclass of `delvelog.ReadModel`")
        if not check_name(getattr(model, "name", None), "a read model's `name`").isprintable():
            raise InputError("a read model's `name` is printable text")
        if type(model.version) is not int or not 0 <= model.version < 2**31:
            raise InputError("a read model's `version` is a whole number")
        if any(map(iscoroutinefunction, (model.create, model.apply, model.retract))):
            raise InputError("a read model's methods are blocking ones, in asyncio too, where they run in a thread")
        self._feed, self._store, self._model, self._follow = feed, feed.store, model, follow
        self._reader, self._ahead = feed.store.feed_reader(), feed.store.feed_reader()
        # What the bookmark last had, or None before the model is set up.
        self._saved: ModelProgress | None = None
        self._stop: int | None = None
        self._checked, self._setbacks = 0.0, 0

    def step(self) -> float | None:
        """The seconds to wait before the next step, or None at the end."""
        try:
            return self._step()
        except StoreError as error:
            if self._follow and self._store.is_closed:
                return None
            self._setbacks += 1
            if not isinstance(error, UnavailableError) or (self._setbacks > _MOST_SETBACKS and not self._follow):
                raise
        self._reader.seek(self._saved.position if self._saved else 0)
        if not self._follow:
            self._reader.last_row()  # it waits for a restart, and raises if the store stays away
        return POLL_SECONDS * min(self._setbacks, 10)

    def _step(self) -> float | None:
        saved = self._saved or self._set_up()
        if self._stop is None or self._follow:
            self._stop = self._reader.last_row()
        is_check_due = time.monotonic() > self._checked + _CHECK_SECONDS
        if self._follow and self._stop == self._reader.row and not is_check_due:
            return POLL_SECONDS
        try:
            parcel = self._feed.parcel(self._reader, self._stop, _PATIENCE)
            horizon = self._horizon(saved, parcel, self._stop)
            if horizon is None:
                self._stop = None
                self._move_to(saved)
                return POLL_SECONDS
            if parcel and len(parcel.page.positions) > 1:
                self._take_in(parcel, horizon)
                return 0
        except StoreWentBackError:
            with self._store.bookmark(self._model.name) as bookmark:
                if self._is_current(bookmark):
                    self._start_again(bookmark)
            self._saved = self._stop = None
            return 0
        if self._follow and is_check_due:
            with self._store.bookmark(self._model.name) as bookmark:
                self._is_current(bookmark)
        if parcel:
            return 0
        if self._follow:
            return POLL_SECONDS
        self._reader.check_not_held_up()
        self._stop = min(self._stop, self._reader.last_row())  # a restore may have taken it
        return POLL_SECONDS if self._reader.row < self._stop else None

    def _horizon(self, saved: ModelProgress, parcel: Parcel | None, stop: int) -> int | None:
        """The one to save with this page. None if that can't be told yet. Raises if the saved one is lost."""
        horizon = saved.horizon
        if parcel and _may_show_later_losses(parcel) and max(stop, self._reader.last_row()) > self._reader.row:
            if not self._ahead.seek_present(_PATIENCE):
                if not self._follow:
                    self._ahead.check_not_held_up()
                return None
            if self._ahead.row < stop:
                return None
            horizon = self._ahead.position
        if saved.horizon:
            self._store.feed_reader(saved.horizon).check()
        return horizon if row_of(horizon) > self._reader.row else 0

    def _set_up(self) -> ModelProgress:
        with self._store.bookmark("") as bookmark:
            bookmark.define()
        with self._store.bookmark(self._model.name) as bookmark:
            progress = bookmark.progress()
            if progress is None or progress.version != self._model.version:
                self._model.create(bookmark.db)
                progress = self._start_again(bookmark)
        self._move_to(progress)
        return progress

    def _start_again(self, bookmark: Bookmark) -> ModelProgress:
        for session in bookmark.forget_all():
            self._model.retract(bookmark.db, session, -1)
        bookmark.save(progress := ModelProgress(self._model.version))
        return progress

    def _is_current(self, bookmark: Bookmark) -> bool:
        """Whether the bookmark is where this updater left it. If not, the updater goes there."""
        bookmark.define()  # a restore may have taken the tables
        progress, self._checked = bookmark.progress(), time.monotonic()
        if progress is None or progress.version < self._model.version:
            self._saved = None
        elif progress.version != self._model.version:
            raise ConflictError(f"the read model {self._model.name!r} has been rebuilt at version {progress.version}")
        elif progress != self._saved:
            self._move_to(progress)
        else:
            return True
        return False

    def _move_to(self, progress: ModelProgress) -> None:
        self._saved = progress
        self._reader.seek(progress.position)

    def _take_in(self, parcel: Parcel, horizon: int) -> None:
        """The entries before a damaged one are kept, and then its error is raised."""
        items: list[FeedItem] = []
        position, damage = parcel.page.positions[-1], None
        for item in parcel.items:
            if isinstance(item, LogError):
                position, damage = max(each for each in parcel.page.positions if each < (item.position or 0)), item
                break
            items.append(item)
        with self._store.bookmark(self._model.name) as bookmark:
            if not self._is_current(bookmark):
                return
            bookmark.meet(item.session for item in items if item.entry.seq == 0)
            gone = self._apply(bookmark.db, items)
            for session in chain(gone, parcel.page.ended):
                if bookmark.forget(session):
                    self._model.retract(bookmark.db, session, -1)
            bookmark.save(progress := ModelProgress(self._model.version, position, horizon))
        self._saved, self._setbacks = progress, 0
        if gone or parcel.page.ended or any(_erased_by(item.entry) for item in items):
            self._store.clear_overwritten()
        if damage:
            raise damage

    def _apply(self, db: Any, items: list[FeedItem]) -> set[str]:
        """The sessions that turned out to have been deleted."""
        model, gone = self._model, set[str]()
        for item in items:
            session, entry = item.session, item.entry
            if item.copied or session in gone:
                continue
            if _earliest_touched(entry) is None:
                model.apply(db, session, entry)
                continue
            try:
                after, again = self._revision(session, entry)
                if after < entry.seq - 1:
                    model.retract(db, session, after)
                for each in again:
                    model.apply(db, session, each)
            except SessionNotFoundError:
                gone.add(session)
        return gone

    def _revision(self, session: str, entry: Entry) -> tuple[int, Iterator[Entry]]:
        """For an undo or an erasure: the last entry that stands as it was applied, and those in force after that."""
        stretch = _LogTail(entry)
        while (wanted := stretch.wanted()) is not None:
            stretch.extend(wanted.start, self._entries(session, wanted))
        before, now = stretch.in_force(entry.seq - 1), stretch.in_force(entry.seq)
        first = min((before ^ now) | before.intersection(_erased_by(entry)), default=entry.seq)
        again = {seq for seq in now if seq >= first}
        entries = self._entries(session, range(first, max(again, default=0) + 1))
        return first - 1, (each for each in entries if each.seq in again)

    def _entries(self, session: str, seqs: range) -> Iterator[Entry]:
        return (item.entry for _, item in self._feed.session_items(self._reader, session, seqs))


class _LogTail:
    """The end of a log, from far enough back to tell all that its last entry changes."""

    def __init__(self, last: Entry) -> None:
        self._start, self._needed = last.seq, _earliest_touched(last) or 0
        self._rewinds: list[Rewind] = []
        self._lasting: set[int] = set()
        self._fork = 0
        self.extend(last.seq, iter([last]))

    def wanted(self) -> range | None:
        """An undo within the stretch may have gone back beyond its start."""
        needed = max(min([self._needed, *(each.to_seq + 1 for each in self._rewinds)]), self._fork)
        return range(needed, self._start) if needed < self._start else None

    def extend(self, start: int, entries: Iterator[Entry]) -> None:
        rewinds = []
        for entry in entries:
            if entry.command.never_undone or entry.command.command_type in _LASTING:
                self._lasting.add(entry.seq)
            elif entry.command.command_type == "fork_session":
                self._fork = max(self._fork, entry.seq)
            elif (to_seq := _undone_to(entry)) is not None:
                rewinds.append(Rewind(entry.seq, to_seq))
        self._start, self._rewinds = start, rewinds + self._rewinds

    def in_force(self, seq: int) -> set[int]:
        """As the game stood after that entry, without what a fork copied."""
        start = max(self._start, self._fork)
        seqs = {each for each in self._lasting if start <= each <= seq}
        for span in spans_in_force(self._rewinds, seq):
            seqs.update(range(max(span.start, start), span.stop))
        return seqs


def _may_show_later_losses(parcel: Parcel) -> bool:
    """Whether it passed a deleted entry, or has one of an erasable session, whose lines all state their format."""
    page = parcel.page
    is_whole = len(page.positions) - 1 == len(page.lines) + len(page.ended)
    return not is_whole or any(
        isinstance(item, FeedItem) and item.entry.format not in (None, 1) for item in parcel.items
    )


def _undone_to(entry: Entry) -> int | None:
    return getattr(entry.events[0], "to_seq", None) if entry.command.command_type == "undo" and entry.events else None


def _erased_by(entry: Entry) -> Sequence[int]:
    return getattr(entry.command, "seqs", ()) if entry.command.command_type == "erase_values" else ()


def _earliest_touched(entry: Entry) -> int | None:
    """None for an entry that changes no earlier one."""
    to_seq = _undone_to(entry)
    return min(_erased_by(entry), default=None) if to_seq is None else to_seq + 1


def update(updater: Updater) -> None:
    while (pause := updater.step()) is not None:
        time.sleep(pause)

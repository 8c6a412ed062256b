"""The fast replay: folding recorded events. It runs no rule, so it reads a log of any earlier release."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar, cast

from delvelog.domain.base.errors import DamagedLogError, InputError, LogError
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.state import State, clone, fold, opening
from delvelog.domain.state.past import Archive
from delvelog.projections.cursor import Cursor
from delvelog.replay.checkpoints import StateCheckpoints
from delvelog.replay.history import History, reading_of
from delvelog.replay.notebooks import MAIN, Notebook, main_projections
from delvelog.replay.reading import no_entry
from delvelog.replay.timeline import Timeline
from delvelog.stores.erasure import personal
from delvelog.stores.files import FilePath
from delvelog.stores.log.chain import Page, whole_batches
from delvelog.stores.log.files import LogFile

if TYPE_CHECKING:
    from delvelog.domain.rulebook import Extending, Rulebook

T = TypeVar("T")

# A log file, a session, or a log that is already rebuilt.
LogSource = FilePath | History
# Told how many entries have been dealt with so far.
Progress = Callable[[int], object]


def pages_of(
    source: LogSource | LogFile, stop: int | None = None, progress: Progress | None = None, *, start: int = 0
) -> Iterator[Page]:
    """A source's entries with `start <= seq < stop`. A file is read no further, so damage beyond them goes unseen."""
    if isinstance(source, History):
        pages = reading_of(source).pages(start, stop)
    else:
        pages = (source if isinstance(source, LogFile) else LogFile(source)).pages(start)
    for lines, entries in pages:
        if progress:
            progress(entries[0].seq)
        if stop is not None and entries[-1].seq + 1 >= stop:
            yield Page(lines[: stop - entries[0].seq], entries[: stop - entries[0].seq])
            return
        yield Page(lines, entries)


class Salvage:
    """A damaged log up to its last sound batch. Once read, `left` says what was left, and why."""

    def __init__(self, pages: Iterable[Page]) -> None:
        self._pages = pages
        self.left: str | None = None

    def __iter__(self) -> Iterator[Page]:
        kept = 0
        try:
            for page in whole_batches(personal.sound(self._pages)):
                yield page
                kept += len(page.lines)
        except DamagedLogError as damage:
            if not kept:
                raise
            self.left = f"kept entries 0 to {kept - 1}, and left all from {kept} on: {damage}"


def rulebook_for(source: LogSource, extensions: Iterable["Extending"]) -> "Rulebook":
    """Unless it is given extensions, a session or a rebuilt log brings its own."""
    from delvelog.domain.rulebook import STANDARD  # slow to import, and a plain rebuild runs no rule

    return STANDARD.extended(extensions or getattr(source, "extensions", ()))


def typed_pages(pages: Iterator[Page], rulebook: "Rulebook") -> Iterator[Page]:
    """With an extension's commands and events as instances of its classes."""
    if not rulebook.extensions:
        return pages
    return (Page(lines, list(map(rulebook.typed, entries))) for lines, entries in pages)


def timeline_of(first: Page, source: LogSource | LogFile | None, rulebook: "Rulebook | None" = None) -> Timeline:
    """For folding a log from its first page on. The source is read again only to follow a very deep undo."""

    def reread(start: int, stop: int) -> Iterator[Entry]:
        assert source is not None
        return (entry for page in pages_of(source, stop, start=start) for entry in page.entries)

    state = opening(cast(StartSession, first.entries[0].command))
    return Timeline(rulebook.handed_to(state) if rulebook else state, reread)


def folding(pages: Iterable[Page], source: LogSource | None) -> Iterator[tuple[Page, State]]:
    """Each page of a log that starts at entry 0, with the one state that they are folded into."""
    timeline = None
    for page in pages:
        timeline = timeline or timeline_of(page, source)
        timeline.fold(page)
        yield page, timeline.state


def stepping(source: LogSource, progress: Progress | None = None) -> Iterator[tuple[Entry, State]]:
    """Each entry of a log, undone ones and undos too, with the one state as it stands after it.

    In an erasable log the entry has its values, and the state only commitments.
    """
    pages = pages_of(source, progress=progress)
    singly = (Page([line], [entry]) for page in pages for line, entry in zip(*page, strict=True))
    return ((personal.revealed(page.lines[0], page.entries[0]), state) for page, state in folding(singly, source))


def fold_pages(pages: Iterable[Page], source: LogSource) -> tuple[State, str]:
    """The final state, and the head."""
    page, state = deque(folding(pages, source), maxlen=1).pop()
    return state, page.entries[-1].hash


class Replay(History):
    """A rebuilt log. It holds states from along the way and the projections' notes. The rest is in its source."""

    def __init__(
        self, source: History | LogFile, pages: Iterable[Page], rulebook: "Rulebook | None", notes: bool
    ) -> None:
        super().__init__()
        self.extensions = tuple(rulebook.extensions.values()) if rulebook else ()
        self.left: str | None = None
        self._source, self._checkpoints = source, StateCheckpoints()
        book, timeline = Notebook(main_projections()), None
        for page in pages:
            if not timeline:
                timeline = timeline_of(page, source, rulebook)
                self._opening = clone(timeline.state)
                book.cursor = Cursor(timeline.state, list(book.projections.values()))
            if (kept := timeline.turn_to(page)) and self._checkpoints.wants(kept.seq):
                self._checkpoints.keep(kept)
            if notes:
                book.read(page.entries)
            else:
                fold(timeline.state, page.entries)
        assert timeline
        if notes:
            self._notebooks.put(MAIN, book)
        self._state, self._head = timeline.state, page.entries[-1].hash
        self._is_trusted = True

    def _hash_of(self, seq: int) -> str:
        return self._head if seq == self._state.seq else super()._hash_of(seq)

    def _pages(self, start: int = 0, stop: int | None = None) -> Iterator[Page]:
        source, last = self._source, self._state.seq
        if not (self._is_trusted and isinstance(source, LogFile) and source.is_as_read()):
            self._is_trusted = False
            if [page.entries[0].hash for page in pages_of(source, last + 1, start=last)] != [self._head]:
                raise LogError("the log has been replaced since it was rebuilt", last)
            self._is_trusted = True
        if start < (stop := last + 1 if stop is None else min(stop, last + 1)):
            yield from pages_of(source, stop, start=start)

    def _read(self, at: int | None, read: Callable[[State], T]) -> T:
        if at is None or self._stop(at) == self._state.seq + 1:
            return read(self._state)
        state = self._saved(at)
        fold(state, self._hashed_entries(state.seq + 1, at + 1))
        return read(state)

    def _saved(self, seq: int) -> State:
        state = clone(self._checkpoints.latest(seq) or self._opening)
        state.past = Archive(self._saved, self._hashed_entries)
        return state


def check_at(at: int | None) -> None:
    if at is not None and (type(at) is not int or at < 0):
        raise InputError(f"there is no entry {at!r}: entries count from 0")


def rebuild(
    source: LogSource,
    at: int | None = None,
    *,
    salvage: bool = False,
    progress: Progress | None = None,
    extensions: Iterable["Extending"] = (),
    notes: bool = False,
) -> Replay:
    """Check a log's chain and fold its events, to its end or through entry `at`. It needs none of its extensions.

    With `notes` it takes the projections' notes on the way, which spares the first that is read a pass of its own.
    """
    check_at(at)
    log = source if isinstance(source, History) else LogFile(source)
    pages = pages_of(log, None if at is None else at + 1, progress)
    salvaged = Salvage(pages)
    rulebook = rulebook_for(source, extensions) if extensions or isinstance(source, History) else None
    game = Replay(log, salvaged if salvage else pages, rulebook, notes)
    if at is not None and game.seq != at and not salvaged.left:
        raise no_entry(at, game.seq)
    game.left = salvaged.left
    return game


def through_batch(source: LogSource, at: int | None) -> Iterator[Page]:
    """Nothing is read past the batch that holds `at`, so a log can be forked from before its damage."""
    for lines, entries in whole_batches(pages_of(source)):
        if at is not None and at <= entries[-1].seq:
            later = (index for index, entry in enumerate(entries) if entry.seq > at and entry.cause is None)
            end = next(later, None)
            yield Page(lines[:end], entries[:end])
            return
        yield Page(lines, entries)

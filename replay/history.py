"""The one way in which a session, a seat and a rebuilt log are read."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain, takewhile
from threading import RLock
from typing import Any, Literal, Protocol, TypeVar, Unpack, overload
from weakref import WeakValueDictionary

from msgspec.structs import replace

from delvelog.domain.base.errors import MISFITS, DamagedLogError, DelvelogError, InputError
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen
from delvelog.domain.commands import Undo
from delvelog.domain.content.catalog import Catalog
from delvelog.domain.content.character import Character
from delvelog.domain.entry import Entry
from delvelog.domain.events import Event, SecretEvent
from delvelog.domain.rules.party.characters import characters
from delvelog.domain.rulings import Manifest
from delvelog.domain.state import State
from delvelog.domain.state.undos import in_force, rewinds_through, spans_in_force
from delvelog.projections.party import Party, PartyProjection
from delvelog.projections.rulings import RulingsProjection
from delvelog.projections.search import Filters, sift
from delvelog.projections.seats.filter import Told, retell
from delvelog.projections.story import Journal, JournalProjection, Triggers, TriggersProjection
from delvelog.projections.text.narration import Narrator
from delvelog.projections.treasure import Treasure, TreasureProjection
from delvelog.projections.views.game import PlayerView, RefereeView, player_view, referee_view
from delvelog.projections.why import Explanation, Subject, WhyProjection
from delvelog.stores.erasure import personal
from delvelog.stores.log.chain import Page

T = TypeVar("T")
V = TypeVar("V", bound=PlayerView)


class Projection(Protocol):
    def apply(self, entry: Any, /) -> object: ...

    def result(self) -> Any: ...


class _HasEvents(Protocol):
    """A receipt, an entry or what a seat is told of one."""

    @property
    def events(self) -> Sequence[Event]: ...


P = TypeVar("P", bound=Projection)
Describable = Event | Rejection | _HasEvents

PROJECTIONS: dict[str, Callable[[], Projection]] = {
    "party": PartyProjection,
    "journal": JournalProjection,
    "treasure": TreasureProjection,
    "triggers": TriggersProjection,
    "rulings": RulingsProjection,
}
PLAYERS_PROJECTIONS = ("party", "journal", "treasure", "rulings")


# How many projections and explanations a handle keeps, so that the next reading only catches up.
MOST_BOOKMARKS = 16


class _Bookmark(Frozen):
    """A projection that has read a log through one entry."""

    projection: Any
    seq: int
    hash: str
    # How many undos and erasures the log had by then. Either changes what earlier entries come to.
    revisions: tuple[int, int]


_turns: WeakValueDictionary[Hashable, AbstractContextManager[object]] = WeakValueDictionary()


def _turn(history: "History", key: Hashable) -> AbstractContextManager[object]:
    """Threads take turns at a bookmark, since one that found it in use would read the whole log again.

    The child of a fork gets locks of its own: it has none of the threads that held its parent's.
    """
    return _turns.setdefault((os.getpid(), id(history), key), RLock())


class History(ABC):
    """A game's past, as the referee reads it."""

    def __init__(self) -> None:
        self._bookmarks: dict[Hashable, _Bookmark] = {}

    @abstractmethod
    def _pages(self, start: int = 0, stop: int | None = None) -> Iterator[Page]:
        """The entries with `start <= seq < stop`, their chain checked, as they were hashed."""

    @abstractmethod
    def _read(self, at: int | None, read: Callable[[State], T]) -> T:
        """Let `read` look at the state after an entry, or now. It must keep no part that can change."""

    @property
    def seq(self) -> int:
        """The last entry's."""
        return self._read(None, lambda state: state.seq)

    @property
    def head(self) -> str:
        """The last entry's hash. Kept elsewhere, it shows whether the log was later cut or rewritten."""
        return self._hash_of(self.seq)

    @property
    def fingerprint(self) -> str:
        """Entry 0's hash, which commits to the seed and the adventure and gives away neither."""
        return self._first_entry().hash

    def view(self, at: int | None = None, *, journal: int | None = None) -> RefereeView:
        """`journal` is how many of the journal's latest lines to give, where all of them would be too many."""
        return self._view(at, referee_view if journal is None else partial(referee_view, journal=_count(journal)))

    @overload
    def project(self, projection: Literal["party"], at: int | None = None) -> Party: ...
    @overload
    def project(self, projection: Literal["journal"], at: int | None = None) -> Journal: ...
    @overload
    def project(self, projection: Literal["treasure"], at: int | None = None) -> Treasure: ...
    @overload
    def project(self, projection: Literal["triggers"], at: int | None = None) -> Triggers: ...
    @overload
    def project(self, projection: Literal["rulings"], at: int | None = None) -> Manifest: ...
    @overload
    def project(self, projection: str | Projection, at: int | None = None) -> Any: ...
    def project(self, projection: str | Projection, at: int | None = None) -> Any:
        """Fold the entries in force into a named projection, or any object with `apply(entry)` and `result()`."""
        if isinstance(projection, str):
            return self._read_on(projection, _named(projection, tuple(PROJECTIONS)), at, read=_result)
        return _fold(projection, self._in_force(0, at))

    def log(self, after: int | None = None, *, in_force: bool = False, **filters: Unpack[Filters]) -> Iterator[Entry]:
        """With `in_force`, undos and the entries that they undid are left out."""
        start = first = _start(after)
        # A follow-up's sender is told by the first entry of its batch.
        while first and filters.get("actor") and (entry := next(self._entries(first, first + 1), None)) and entry.cause:
            first = max(0, min(entry.cause, first - 1))
        found = sift(self._in_force(first, None) if in_force else self._entries(first, None), filters)
        return found if first == start else (entry for entry in found if entry.seq >= start)

    def why(self, subject: Subject, of: str | int | None = None, *, at: int | None = None) -> Explanation:
        """Explain a member's (or the party's) `xp`, `coins` or `hp`; or an `item`, a `flag` or an `entry`."""
        if subject == "entry" and isinstance(of, str) and of.isdecimal() and len(of) < 20:
            of = int(of)
        why = WhyProjection(subject, of)
        if subject == "entry" and isinstance(of, int):
            entry = self._entry(of)
            is_undone = not isinstance(entry.command, Undo) and not self._is_in_force(entry, at)
            return self._read_on(("why", subject), why, of, read=lambda why: why.explain_entry(entry, is_undone))
        return self._read_on(("why", subject, of), why, at, read=WhyProjection.result)

    def characters(self, at: int | None = None) -> tuple[Character, ...]:
        """The living members, with their goods, bank and homebrew, as a party that another session can start with."""
        with believing():
            return self._read(at, characters)

    def describe(self, told: Describable) -> str:
        """English with names in place of ids: one line for an event or a rejection, or one for each that it holds."""
        return self._describe(told, for_players=False)

    def player(self) -> "PlayerHistory":
        return PlayerHistory(self)

    def _describe(self, told: Describable, *, for_players: bool) -> str:
        if isinstance(told, Event | Rejection):
            parts = [told]
        elif hasattr(told, "events"):
            parts = [*told.events, *getattr(told, "rejections", ())]
        else:
            raise InputError(f"expected an event, a rejection, a receipt or an entry, and got {type(told).__name__}")
        with self._narrator(for_players, getattr(told, "seq", None)) as narrator:
            return "\n".join(
                narrator.say(each) for each in parts if not (for_players and isinstance(each, SecretEvent))
            )

    @contextmanager
    def _narrator(self, for_players: bool, seq: int | None = None) -> Iterator[Narrator]:
        """One that has read the whole log. Undone entries count, since they are told too, and no id is used twice.

        It names places and homebrew as the adventure did that was in play at entry `seq`, or now.
        """
        key, last = ("narrator", for_players), self.seq
        with _turn(self, key):
            mark = self._bookmarks.pop(key, None) or _Bookmark(Narrator(for_players), -1, "", (0, 0))
            with believing():
                for entry in self._entries(mark.seq + 1, last + 1) if mark.seq < last else ():
                    mark.projection.read(entry)
            mark.projection.glossary.seq = seq
            try:
                yield mark.projection
            finally:
                mark.projection.glossary.seq = None
                self._bookmarks[key] = replace(mark, seq=max(mark.seq, last))

    def _entries(self, start: int, stop: int | None) -> Iterator[Entry]:
        """As people read them: an erasable session's have their values. No state may be folded from these."""
        return chain.from_iterable(map(personal.revealed_entries, self._pages(start, stop)))

    def _hashed_entries(self, start: int, stop: int | None) -> Iterator[Entry]:
        return chain.from_iterable(page.entries for page in self._pages(start, stop))

    def _first_entry(self) -> Entry:
        return next(self._hashed_entries(0, 1))

    def _view(self, at: int | None, view_of: Callable[[State], V]) -> V:
        def with_texts(state: State) -> V:
            view = view_of(state)
            if not state.erasable:
                return view
            seqs = {line.text: seq for line in view.journal if (seq := personal.committing_seq(line.text))}
            texts = self._journal_texts(seqs) if seqs else {}
            lines = (replace(line, text=texts[line.text]) if line.text in seqs else line for line in view.journal)
            return replace(view, journal=tuple(lines))

        try:  # `believing` would cost a tenth of a view
            return self._read(at, with_texts)
        except MISFITS:
            with believing():
                raise

    def _journal_texts(self, commitments: Mapping[str, int]) -> Mapping[str, str]:
        """The text behind each commitment, which comes with its entry's `seq`."""
        seqs = set(commitments.values())
        pages = self._pages(min(seqs), max(seqs) + 1)
        carried = (
            (entry.seq, personal.values_beside(line)) for page in pages for line, entry in zip(*page, strict=True)
        )
        lines = ((seq, values) for seq, values in carried if values and seq in seqs)
        return dict.fromkeys(commitments, personal.ERASED) | personal.texts_in(lines, commitments)

    def _is_in_force(self, entry: Entry, at: int | None) -> bool:
        last, rewinds = self._read(None, lambda state: (state.seq if at is None else max(at, entry.seq), state.rewinds))
        return not rewinds or any(in_force([entry], spans_in_force(rewinds, last)))

    def _in_force(self, start: int, at: int | None) -> Iterator[Entry]:
        """The entries from `start` on by which the game came to stand as it did after `at`, or as it does now."""
        self._stop(at)
        last, rewinds = self._read(None, lambda state: (state.seq if at is None else at, state.rewinds))
        entries = self._entries(start, last + 1)
        spans = takewhile(lambda span: span.stop > start, spans_in_force(rewinds, last))
        return in_force(entries, spans) if rewinds else entries

    def _read_on(self, key: Hashable, fresh: P, at: int | None, *, read: Callable[[P], T], told: bool = False) -> T:
        """Read the projection kept under a key, once it has had the entries that it lacks. `told` ones get a seat's."""
        self._stop(at)
        with _turn(self, key):
            seq, rewinds, erasures = self._read(None, lambda state: (state.seq, state.rewinds, state.erasures))
            last = seq if at is None else at
            revisions = rewinds_through(rewinds, last), erasures
            # It is taken out while in use, so that one which fails halfway is not used again.
            mark, projection, start = self._bookmarks.pop(key, None), fresh, 0
            if mark and mark.seq <= last and mark.revisions == revisions and self._hash_of(mark.seq) == mark.hash:
                projection, start = mark.projection, mark.seq + 1
            with believing():
                entries = self._in_force(start, last) if start <= last else iter(())
                for each in retell(entries) if told else entries:
                    projection.apply(each)
                result = read(projection)
            if mark and last < mark.seq <= seq:  # the one that has read furthest is kept
                self._bookmarks[key] = mark
            elif last == seq or not told:  # a seat is told whole batches, and `at` may lie within one
                self._bookmarks[key] = _Bookmark(projection, last, self._hash_of(last), revisions)
        for stale in list(self._bookmarks)[:-MOST_BOOKMARKS]:
            self._bookmarks.pop(stale, None)
        return result

    def _hash_of(self, seq: int) -> str:
        return next(self._hashed_entries(seq, self._stop(seq))).hash

    def _entry(self, seq: int) -> Entry:
        return next(self._entries(seq, self._stop(seq)))

    def _stop(self, at: int | None) -> int | None:
        if at is not None and (type(at) is not int or not 0 <= at <= self.seq):
            raise no_entry(at, self.seq)
        return None if at is None else at + 1


class PlayerHistory:
    """A game's past, as players may read it."""

    def __init__(self, history: History, confidants: Collection[str] | None = None) -> None:
        """`confidants` are the members whose private facts it is told."""
        self._history, self._confidants = history, confidants

    @property
    def fingerprint(self) -> str:
        return self._history.fingerprint

    def view(self, at: int | None = None, *, journal: int | None = None) -> PlayerView:
        return self._history._view(
            at, player_view if journal is None else partial(player_view, journal=_count(journal))
        )

    @overload
    def project(self, projection: Literal["party"], at: int | None = None) -> Party: ...
    @overload
    def project(self, projection: Literal["journal"], at: int | None = None) -> Journal: ...
    @overload
    def project(self, projection: Literal["treasure"], at: int | None = None) -> Treasure: ...
    @overload
    def project(self, projection: Literal["rulings"], at: int | None = None) -> Manifest: ...
    @overload
    def project(self, projection: str | Projection, at: int | None = None) -> Any: ...
    def project(self, projection: str | Projection, at: int | None = None) -> Any:
        """Your own projection is given what `log(in_force=True)` yields."""
        history = self._history
        if not isinstance(projection, str):
            return _fold(projection, retell(history._in_force(0, at), self._confidants))
        key = "player", projection
        if projection == "party":
            return history._read_on(key, PartyProjection(by_batch=True), at, read=_result)
        return history._read_on(key, _named(projection, PLAYERS_PROJECTIONS), at, read=_result, told=True)

    def describe(self, told: Describable) -> str:
        """As the referee's, with only the names that players know."""
        return self._history._describe(told, for_players=True)

    def log(self, after: int | None = None, *, in_force: bool = False, **filters: Unpack[Filters]) -> Iterator[Told]:
        return sift(retell(self._history.log(after, in_force=in_force), self._confidants), filters)


def catalog_of(game: History | PlayerHistory, at: int | None = None) -> Catalog:
    """For naming the ids that a view or an option gives. It holds secret homebrew too, so no seat may list it."""
    history = game if isinstance(game, History) else game._history
    return history._read(at, lambda state: state.catalog)


@contextmanager
def believing(seq: int = 0) -> Iterator[None]:
    """Around code that trusts a log. Anyone can write a sound chain, and folding checks no rule."""
    try:
        yield
    except DelvelogError:
        raise
    except MISFITS as error:
        raise DamagedLogError("the log tells of something that no game can hold", seq) from error


def no_entry(at: object, last: int) -> InputError:
    named = at if type(at) is int and abs(at) < 10**20 else "like that"
    return InputError(f"there is no entry {named}: the log runs from 0 to {last}")


def _count(lines: int) -> int:
    if not isinstance(lines, int) or lines < 0 or lines is True:
        raise InputError("`journal` is a number of lines")
    return lines


def _start(after: int | None) -> int:
    if after is not None and type(after) is not int:
        raise InputError("`after` is the `seq` of an entry")
    return 0 if after is None else max(0, after + 1)


def _named(projection: str, names: tuple[str, ...]) -> Projection:
    if projection not in names:
        raise InputError(f"there is no projection {projection!r} to read here; there are {', '.join(names)}")
    return PROJECTIONS[projection]()


def _result(projection: Projection) -> Any:
    return projection.result()


def _fold(projection: Projection, entries: Iterator[Entry] | Iterator[Told]) -> Any:
    """For a host's own projection. What that raises is the host's to see."""
    if not hasattr(projection, "apply"):
        raise InputError("a projection is a name, or an object with `apply` and `result`")
    for entry in entries:
        projection.apply(entry)
    return projection.result()

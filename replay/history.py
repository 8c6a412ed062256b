"""The one way in which a session, a seat and a rebuilt log are read."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal, Protocol, TypeVar, Unpack, overload

from msgspec.structs import replace

from delvelog.domain.base.errors import MISFITS, InputError
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.commands import Undo
from delvelog.domain.content.catalog import Catalog
from delvelog.domain.content.character import Character
from delvelog.domain.entry import Entry
from delvelog.domain.events import ClockMovedEvent, Event, RestedEvent, SecretEvent, UndoneEvent
from delvelog.domain.rules.party.characters import characters
from delvelog.domain.rulings import Manifest
from delvelog.domain.state import State
from delvelog.domain.state.model import JournalLine
from delvelog.domain.state.undos import first_outside
from delvelog.projections.journal import Journal, JournalEntry
from delvelog.projections.names import Names, area_key
from delvelog.projections.party import Party
from delvelog.projections.search import Filters, sift
from delvelog.projections.seats.filter import Told, retell, visible
from delvelog.projections.text.narration import Narrator
from delvelog.projections.treasure import Treasure
from delvelog.projections.triggers import Triggers
from delvelog.projections.views.game import Glance, PlayerView, RefereeView, player_view, referee_view
from delvelog.projections.views.patches import Operation, view_patch, whole_view
from delvelog.projections.why import Explanation, Subject, check_subject, explain_entry
from delvelog.replay.moments import Moment, first_moment, moments
from delvelog.replay.notebooks import PROJECTIONS, Notebooks
from delvelog.replay.reading import Reading, believing, no_entry
from delvelog.stores.erasure import personal
from delvelog.stores.log.chain import Page

T = TypeVar("T")
V = TypeVar("V", bound=PlayerView)
L = TypeVar("L", JournalLine, JournalEntry)
S = TypeVar("S", PlayerView, Glance)


class HostProjection(Protocol):
    def apply(self, entry: Any, /) -> object: ...

    def result(self) -> Any: ...


class _HasEvents(Protocol):
    """A receipt, an entry or what a seat is told of one."""

    @property
    def events(self) -> Sequence[Event]: ...


Describable = Event | Rejection | _HasEvents

PLAYERS_PROJECTIONS = ("party", "journal", "treasure", "rulings")


class History(ABC):
    """A game's past, as the referee reads it."""

    def __init__(self) -> None:
        self._notebooks = Notebooks()

    @abstractmethod
    def _pages(self, start: int = 0, stop: int | None = None) -> Iterator[Page]:
        """The entries with `start <= seq < stop`, their chain checked, as they were hashed."""

    @abstractmethod
    def _read(self, at: int | None, read: Callable[[State], T]) -> T:
        """Let `read` look at the state after an entry, or now. It must keep no part that can change."""

    @property
    def _reading(self) -> Reading:
        return Reading(self._pages, self._read, self._notebooks)

    @property
    def _lost_through(self) -> int:
        """Up to this entry, a view that was given earlier may be of a history that has since been lost."""
        return -1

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

    def patch(self, after: int) -> list[Operation]:
        """The operations of a JSON Patch (RFC 6902) that turn the view at entry `after` into the view now."""
        return self._patch(self.view, after, renamed=False)

    def moments(self, after: int | None = None, until: int | None = None) -> Iterator[Moment[RefereeView]]:
        """The game after each entry in force with `after < seq <= until`."""
        return moments(self._reading, after, until, self._viewer(referee_view))

    def first(
        self, holds: Callable[[RefereeView], object], *, after: int | None = None, until: int | None = None
    ) -> int | None:
        """The `seq` of the first entry in force after which a function of the view is true."""
        return first_moment(self.moments(after, until), holds)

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
    def project(self, projection: str | HostProjection, at: int | None = None) -> Any: ...
    def project(self, projection: str | HostProjection, at: int | None = None) -> Any:
        """Fold the entries in force into a named projection, or any object with `apply(entry)` and `result()`."""
        if isinstance(projection, str):
            return self._project(_named(projection, tuple(PROJECTIONS)), at, for_players=False)
        return fold_into(projection, self._reading.in_force(0, at))

    def log(self, after: int | None = None, *, in_force: bool = False, **filters: Unpack[Filters]) -> Iterator[Entry]:
        """With `in_force`, undos and the entries that they undid are left out."""
        start, reading = _start(after), self._reading
        # A follow-up's sender is told by the first entry of its batch.
        batch = reading.batch_through(start) if start and filters.get("actor") else ()
        first = batch[0].seq if batch else start
        found = sift(reading.in_force(first, None) if in_force else reading.entries(first, None), filters)
        return found if first == start else (entry for entry in found if entry.seq >= start)

    def why(self, subject: Subject, of: str | int | None = None, *, at: int | None = None) -> Explanation:
        """Explain a member's (or the party's) `xp`, `coins` or `hp`; an `item`, a `flag`, an `entry` or the `hex`."""
        if subject == "entry" and isinstance(of, str) and of.isdecimal() and len(of) < 20:
            of = int(of)
        check_subject(subject, of)
        reading = self._reading
        if subject != "entry" or not isinstance(of, int):
            return reading.why(subject, of, at)
        self._stop(of)
        batch, spans = reading.batch_through(of), reading.spans(None if at is None else max(at, of))
        command = batch[-1].command
        is_undone = not (isinstance(command, Undo) or command.never_undone or any(of in span for span in spans))
        with believing():
            return explain_entry(batch, reading.glossary(reading.names(), of), is_undone)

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
        seq = getattr(told, "last_seq", None) or getattr(told, "seq", None)
        say = narrator_of(self, for_players, seq).say
        lines = [say(each) for each in parts if not (for_players and isinstance(each, SecretEvent))]
        is_undo = seq and len(parts) == 1 and isinstance(parts[0], UndoneEvent)
        if is_undo and (undone := self._first_undone(seq or 0, for_players)):
            return f"{lines[0]} Taken back: {say(undone)}"
        return "\n".join(lines)

    def _first_undone(self, seq: int, for_players: bool) -> Event | None:
        """The event by which its reader best knows what the undo at an entry took back."""
        reading = self._reading
        first = first_outside(reading.spans(seq - 1), reading.spans(seq)) if seq <= self.seq else None
        for entry in reading.in_force(first, seq - 1) if first else ():
            events = () if entry.command.never_undone else visible(entry.events) if for_players else entry.events
            if told := [event for event in events if not isinstance(event, ClockMovedEvent)]:
                return next((event for event in told if isinstance(event, RestedEvent)), told[0])  # meals come first
        return None

    def _project(self, name: str, at: int | None, *, for_players: bool) -> Any:
        result = self._reading.project(name, at, for_players)
        if isinstance(result, Journal) and self._read(None, lambda state: state.erasable):
            return Journal(self._read(None, lambda _: self._with_texts(result.entries, {})))
        return result

    def _entries(self, start: int, stop: int | None) -> Iterator[Entry]:
        return self._reading.entries(start, stop)

    def _hashed_entries(self, start: int, stop: int | None) -> Iterator[Entry]:
        return self._reading.hashed_entries(start, stop)

    def _first_entry(self) -> Entry:
        return next(self._hashed_entries(0, 1))

    def _view(self, at: int | None, view_of: Callable[[State], V]) -> V:
        def with_texts(state: State) -> V:
            view = view_of(state)
            return replace(view, journal=self._with_texts(view.journal, {})) if state.erasable else view

        try:  # `believing` would cost a tenth of a view
            return self._read(at, with_texts)
        except MISFITS:
            with believing():
                raise

    def _patch(self, view: Callable[[int | None], PlayerView], after: int, *, renamed: bool) -> list[Operation]:
        if type(after) is not int:
            raise InputError("`after` is the `seq` of the view that the patch is for")
        now = view(None)  # first, so that the other view and the count are no older than this
        if 0 <= after <= self._lost_through:
            return whole_view(now)
        then = view(after)
        if after > now.seq:
            raise no_entry(after, now.seq)
        erasures = self._read(None, lambda state: state.erasures)
        erased = erasures and erasures != self._read(after, lambda state: state.erasures)
        return view_patch(then, now, erased=personal.ERASED if erased else None, renamed=renamed)

    def _viewer(self, view_of: Callable[[State], V]) -> Callable[[State], V]:
        """For the many states of one pass, in which each text of an erasable journal is looked up once."""
        known: dict[str, str] = {}

        def look(state: State) -> V:
            try:
                view = view_of(state)
            except MISFITS:
                with believing():
                    raise
            if state.erasable and view.journal:
                return replace(view, journal=self._read(None, lambda _: self._with_texts(view.journal, known)))
            return view

        return look

    def _with_texts(self, lines: tuple[L, ...], known: dict[str, str]) -> tuple[L, ...]:
        """An erasable session's state and notes hold commitments in place of the journal's texts."""
        new = (line.text for line in lines if line.text not in known)
        if seqs := {text: seq for text in new if (seq := personal.committing_seq(text))}:
            texts = self._journal_texts(seqs)
            known |= {each: texts[each] for each in seqs}
        return tuple([replace(line, text=known[line.text]) if line.text in known else line for line in lines])

    def _journal_texts(self, commitments: Mapping[str, int]) -> Mapping[str, str]:
        """The text behind each commitment, which comes with its entry's `seq`."""
        seqs = set(commitments.values())
        pages = self._pages(min(seqs), max(seqs) + 1)
        carried = (
            (entry.seq, personal.values_beside(line)) for page in pages for line, entry in zip(*page, strict=True)
        )
        lines = ((seq, values) for seq, values in carried if values and seq in seqs)
        return dict.fromkeys(commitments, personal.ERASED) | personal.texts_in(lines, commitments)

    def _hash_of(self, seq: int) -> str:
        return next(self._hashed_entries(seq, self._stop(seq))).hash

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
        view_of = player_view if journal is None else partial(player_view, journal=_count(journal))
        view = self._history._view(at, view_of)
        return view if at is None else with_later_names(view, self._amended_names())

    def patch(self, after: int) -> list[Operation]:
        """The operations of a JSON Patch (RFC 6902) that turn the view at entry `after` into the view now."""
        return self._history._patch(self.view, after, renamed=self._amended_names() is not None)

    def moments(self, after: int | None = None, until: int | None = None) -> Iterator[Moment[PlayerView]]:
        """The game after each entry in force with `after < seq <= until`."""
        look, names = self._history._viewer(player_view), self._amended_names()
        return moments(self._history._reading, after, until, lambda state: with_later_names(look(state), names))

    def first(
        self, holds: Callable[[PlayerView], object], *, after: int | None = None, until: int | None = None
    ) -> int | None:
        """The `seq` of the first entry in force after which a function of the view is true."""
        return first_moment(self.moments(after, until), holds)

    @overload
    def project(self, projection: Literal["party"], at: int | None = None) -> Party: ...
    @overload
    def project(self, projection: Literal["journal"], at: int | None = None) -> Journal: ...
    @overload
    def project(self, projection: Literal["treasure"], at: int | None = None) -> Treasure: ...
    @overload
    def project(self, projection: Literal["rulings"], at: int | None = None) -> Manifest: ...
    @overload
    def project(self, projection: str | HostProjection, at: int | None = None) -> Any: ...
    def project(self, projection: str | HostProjection, at: int | None = None) -> Any:
        """Your own projection is given what `log(in_force=True)` yields."""
        history = self._history
        if isinstance(projection, str):
            return history._project(_named(projection, PLAYERS_PROJECTIONS), at, for_players=True)
        return fold_into(projection, retell(history._reading.in_force(0, at), self._confidants))

    def describe(self, told: Describable) -> str:
        """As the referee's, with only the names that players know."""
        return self._history._describe(told, for_players=True)

    def log(self, after: int | None = None, *, in_force: bool = False, **filters: Unpack[Filters]) -> Iterator[Told]:
        return sift(retell(self._history.log(after, in_force=in_force), self._confidants), filters)

    def _amended_names(self) -> Names | None:
        """None if no amendment is in force, which spares reading them."""

        def is_amended(state: State) -> bool:
            return len(state.sources) > 1 or any(len(each.sources) > 1 for each in state.shelf.values())

        return self._history._reading.names() if self._history._read(None, is_amended) else None


def reading_of(game: History | PlayerHistory) -> Reading:
    """For the engine's own readers. It holds the referee's secrets, whichever it is given."""
    return (game if isinstance(game, History) else game._history)._reading


def catalog_of(game: History | PlayerHistory, at: int | None = None) -> Catalog:
    """For naming the ids that a view or an option gives. It holds secret homebrew too, so no seat may list it."""
    catalog: Catalog = reading_of(game).read(at, lambda state: state.catalog)
    return catalog


def narrator_of(game: History | PlayerHistory, for_players: bool, seq: int | None = None) -> Narrator:
    """One that knows the whole log, and names things as the adventure did that was in play at an entry, or now."""
    reading = reading_of(game)
    glossary = reading.glossary(reading.names(), seq, for_players)
    glossary.hindsight = True
    return Narrator(glossary)


def latest(log: Callable[[int | None], Iterator[T]], last: int, count: int) -> list[T]:
    """The last items of a log that ends at entry `last`, read from ever further back until there are enough."""
    reach = count
    while len(found := deque(log(last - reach if reach <= last else None), count)) < count and reach <= last:
        reach *= 8
    return list(found)


def with_later_names(view: S, names: Names | None) -> S:
    at, around = view.location, view.surroundings
    if not (names and around and around.area_id and at.dungeon_id and at.level_number):
        return view
    key = area_key(view.adventure.id, at.dungeon_id, at.level_number, around.area_id)
    name = names.later_player_name(key, view.seq)
    return replace(view, surroundings=replace(around, area_name=name)) if name else view


def _count(lines: int) -> int:
    if not isinstance(lines, int) or lines < 0 or lines is True:
        raise InputError("`journal` is a number of lines")
    return lines


def _start(after: int | None) -> int:
    if after is not None and type(after) is not int:
        raise InputError("`after` is the `seq` of an entry")
    return 0 if after is None else max(0, after + 1)


def _named(projection: str, names: tuple[str, ...]) -> str:
    if projection not in names:
        raise InputError(f"there is no projection {projection!r} to read here; there are {', '.join(names)}")
    return projection


def fold_into(projection: HostProjection, entries: Iterator[Entry] | Iterator[Told]) -> Any:
    """For a host's own projection. What that raises is the host's to see."""
    if not hasattr(projection, "apply"):
        raise InputError("a projection is a name, or an object with `apply` and `result`")
    for entry in entries:
        projection.apply(entry)
    return projection.result()

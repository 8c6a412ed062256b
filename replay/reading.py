"""How a history is read: by cursors that start from the nearest state, and by notebooks that only catch up."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, cast

from msgspec.structs import replace

from delvelog.domain.base.errors import MISFITS, DamagedLogError, DelvelogError, InputError
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.state import State, clone, opening
from delvelog.domain.state.past import Archive
from delvelog.domain.state.undos import in_force, spans_in_force
from delvelog.projections.awards import Award, AwardsProjection
from delvelog.projections.cursor import Cursor, Projection, Reader
from delvelog.projections.glossary import Edition, Glossary
from delvelog.projections.names import Names
from delvelog.projections.party import member_meant
from delvelog.projections.why import MEMBERS_FIGURES, Explanation, Subject, WhyProjection, check_item
from delvelog.replay.notebooks import MAIN, Notebook, Notebooks, main_projections
from delvelog.stores.erasure import personal
from delvelog.stores.log.chain import Page

# The most editions whose adventures are kept at hand.
_MOST_EDITIONS = 16

Projections = dict[str, Projection[Any, Any]]


@dataclass(slots=True)
class Reading:
    # The entries with `start <= seq < stop`, their chain checked, as they were hashed.
    pages: Callable[[int, int | None], Iterator[Page]]
    # Lets a function look at the state after an entry, or now.
    read: Callable[[int | None, Callable[[State], Any]], Any]
    notebooks: Notebooks

    def entries(self, start: int, stop: int | None) -> Iterator[Entry]:
        """As people read them: an erasable session's have their values."""
        for page in self.pages(start, stop):
            yield from personal.revealed_entries(page)

    def hashed_entries(self, start: int, stop: int | None) -> Iterator[Entry]:
        for page in self.pages(start, stop):
            yield from page.entries

    def spans(self, at: int | None = None) -> list[range]:
        """Of the entries in force after one, or now; the latest first."""
        seq, rewinds = self.read(None, lambda state: (state.seq, state.rewinds))
        if at is not None and (type(at) is not int or not 0 <= at <= seq):
            raise no_entry(at, seq)
        return list(spans_in_force(rewinds, seq if at is None else at))

    def in_force(self, start: int, at: int | None) -> Iterator[Entry]:
        """The entries from `start` on by which the game came to stand as it did after `at`, or as it does now."""
        spans = self.spans(at)
        entries = self.entries(start, spans[0].stop)
        return in_force(entries, takewhile(lambda span: span.stop > start, spans)) if len(spans) > 1 else entries

    def batch_through(self, seq: int) -> list[Entry]:
        """The entries of a batch, as far as one of them."""
        batch = list(self.entries(seq, seq + 1))
        while batch and batch[0].seq and (cause := batch[0].cause) is not None:
            batch[:0] = self.entries(max(0, min(cause, batch[0].seq - 1)), batch[0].seq)
        return batch

    def walk(self, readers: Sequence[Reader] = (), *, for_players: bool = False) -> Iterator[Cursor]:
        """One cursor, at each entry in turn. It folds those that are in force, with their personal values."""
        spans = self.spans()
        cursor = Cursor(self.state_after(-1), readers, self.names(), for_players=for_players)
        return cursor.walk(self.entries(0, spans[0].stop), spans)

    def state_after(self, seq: int) -> State:
        """A state of the caller's own, which shares no cache with another thread's."""
        state: State = self.read(max(seq, 0), clone)
        if seq < 0:
            world, state = state.world, opening(cast(StartSession, next(self.hashed_entries(0, 1)).command))
            state.world = world
        state.world = state.world.without_caches()
        state.past = Archive(self.state_after, self.hashed_entries)
        return state

    def project(self, name: str, at: int | None, for_players: bool = False) -> Any:
        state: State = self.read(at, clone)
        with self._notebook(MAIN, main_projections, state.seq) as book:
            return _result(book, name, state, for_players)

    def awards(self, at: int | None, for_players: bool) -> tuple[Award, ...]:
        state: State = self.read(at, clone)
        with self._why_notebook("xp", None, state.seq) as book:
            return cast(tuple[Award, ...], _result(book, "awards", state, for_players))

    def why(self, subject: Subject, of: str | int | None, at: int | None) -> Explanation:
        state: State = self.read(at, clone)
        meant = of
        if subject in MEMBERS_FIGURES and of is not None and str(of) not in state.party:
            meant = member_meant(self.project("party", state.seq), str(of)).id
        with self._why_notebook(subject, str(of) if subject == "item" else None, state.seq) as book:
            awards = _result(book, "awards", state, False) if subject == "xp" else ()
            notes = book.notes("why", spans_in_force(state.rewinds, state.seq))
            explanation = cast(WhyProjection, book.projections["why"]).explain(notes, state, meant, awards)
        if subject == "item" and not explanation.reasons:
            check_item(str(of), self.read(None, clone), self.names())
        return replace(explanation, of=of)

    def names(self) -> Names:
        """Those of the whole log."""
        with self._notebook(MAIN, main_projections, self.read(None, lambda state: state.seq)) as book:
            return book.names

    def glossary(self, names: Names, seq: int | None, for_players: bool = False) -> Glossary:
        """It names places and homebrew as the adventure did that was in play at an entry, or now."""
        began, editions = names.edition(seq).seq, self.notebooks.editions
        if not (edition := editions.get(began)):
            latest = names.edition(None).seq
            with believing():
                now, edition = self.read(None, lambda state: (state.seq, _edition(state)))
                if began != latest or self.names().edition(now).seq != latest:
                    edition = self.read(began, _edition)
            if len(editions) >= _MOST_EDITIONS:
                editions.clear()
            editions[began] = edition
        return Glossary(names, edition, seq, for_players)

    def catch_up(self, seq: int) -> None:
        """Take the main notes through an entry, so that a store has them before anyone asks."""
        with self._notebook(MAIN, main_projections, seq):
            pass

    @contextmanager
    def _why_notebook(self, subject: Subject, item: str | None, through: int) -> Iterator[Notebook]:
        """Reasons name their actors, so an erasable session's are never stored, and are dropped at an erasure."""

        def projections() -> Projections:
            return {"why": WhyProjection(subject, item)} | ({"awards": AwardsProjection()} if subject == "xp" else {})

        erasable, erasures = self.read(None, lambda state: (state.erasable, state.erasures))
        self.notebooks.note_erasures(erasures)
        key = f"why {subject}" + (f" {erasures} {item}" if erasable or item is not None else "")
        with self._notebook(key, projections, through, self.names(), stored=key == f"why {subject}") as book:
            yield book

    @contextmanager
    def _notebook(
        self,
        key: str,
        projections: Callable[[], Projections],
        through: int,
        names: Names | None = None,
        *,
        stored: bool = True,
    ) -> Iterator[Notebook]:
        """One that has read at least through an entry. If it is not `stored`, it reads personal values."""
        notebooks = self.notebooks
        with notebooks.turn(key), believing():
            generation = notebooks.generation
            shelf = notebooks.shelf(key) if notebooks.shelf and stored else None
            if not (book := notebooks.take(key)):
                book = Notebook(projections(), shelf)
                book.load(self.read(None, lambda state: state.seq))
            if (book.seq < through or not book.cursor) and not self._fits(book):
                book = Notebook(projections(), shelf)
            if book.seq < through:
                if not book.cursor:
                    state, batch = self.state_after(book.seq), self.batch_through(book.seq) if book.seq >= 0 else ()
                    book.cursor = Cursor(state, list(book.projections.values()), names, batch=batch)
                for page in self.pages(book.seq + 1, through + 1):
                    book.read(page.entries if stored else personal.revealed_entries(page))
            if generation == notebooks.generation:
                notebooks.put(key, book)
            yield book

    def _fits(self, book: Notebook) -> bool:
        return book.seq < 0 or [each.hash for each in self.hashed_entries(book.seq, book.seq + 1)] == [book.head]


def _result(book: Notebook, name: str, state: State, for_players: bool) -> Any:
    notes = book.notes(name, spans_in_force(state.rewinds, state.seq))
    return book.projections[name].result(notes, state, for_players)


def _edition(state: State) -> Edition:
    return Edition(state.adventure_id, state.world, state.catalog)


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

"""The engine: a store, and the sessions in it."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from threading import Lock
from typing import Any, Self, cast

from delvelog.domain.base.errors import InputError, StoreError
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import Entry, ImportState
from delvelog.domain.game import Game
from delvelog.domain.loading import start_command
from delvelog.domain.state import opening
from delvelog.entries import Clock, Sender, check_name, page_for, request_key, timestamp, wall_clock
from delvelog.files import document_at
from delvelog.forking import forked_pages
from delvelog.replay.rebuilding import Progress, Salvage, Source, folding, pages_of
from delvelog.session import Session
from delvelog.stores.chain import Page, read_entry, whole_batches
from delvelog.stores.logfile import FilePath, is_log_name
from delvelog.stores.opening import open_store
from delvelog.stores.store import Store


class FeedItem(Frozen):
    # Give the last one that you dealt with as the next `after`.
    position: int
    session: str
    entry: Entry


class Imported(Frozen):
    session: Session
    # What could not be brought over, in words.
    left: tuple[str, ...]


class Engine:
    """Made by `delvelog.open`. Safe across threads."""

    def __init__(self, store: Store, clock: Clock, record_refusals: bool, cached_sessions: int) -> None:
        self._store, self._clock = store, clock
        self._record_refusals, self._cached_sessions = record_refusals, cached_sessions
        self._sessions: OrderedDict[str, Session] = OrderedDict()
        self._lock = Lock()

    def start(
        self,
        name: str,
        adventure: object,
        party: object,
        *,
        seed: int | None = None,
        ruleset: Ruleset | Mapping[str, Any] | None = None,
        campaign_id: str | None = None,
        actor: str | None = None,
    ) -> Session:
        """Begin a session in town. The adventure and party are anything that `load_adventure` and `load_party` take."""
        if campaign_id is not None:
            check_name(campaign_id, "a campaign's id")
        _check_new_name(name)
        start = start_command(name, document_at(adventure), document_at(party), seed, ruleset, campaign_id)
        step = Game(opening(start)).play(start)
        page = page_for([step], 0, b"", timestamp(self._clock), Sender(actor), stamped=True)
        self._store.create(name, [(page.lines, {})])
        return self.session(name)

    def import_log(
        self, source: Source, name: str, *, salvage: bool = False, progress: Progress | None = None
    ) -> Imported:
        """Copy a log in under a new name, with its chain whole. It never overwrites, and leaves nothing half-made."""
        pages = pages_of(source, progress=progress)
        salvaged = Salvage(pages)
        session = self._create(name, salvaged if salvage else whole_batches(pages))
        return Imported(session, (salvaged.left,) if salvaged.left else ())

    def import_save(
        self,
        source: object,
        name: str,
        *,
        seed: int | None = None,
        campaign_id: str | None = None,
        actor: str | None = None,
    ) -> Imported:
        """Make a session that plays on from an osrlib save: a path, or the parsed document."""
        from delvelog.saves import imported_page  # slow to import, and needed once in a campaign

        if campaign_id is not None:
            check_name(campaign_id, "a campaign's id")
        page = imported_page(source, _check_new_name(name), seed, campaign_id, self._clock, Sender(actor))
        return Imported(self._create(name, [page]), cast(ImportState, page.entries[1].command).left_out)

    def fork(
        self, source: Source, name: str, at: int | None = None, seed: int | None = None, *, actor: str | None = None
    ) -> Session:
        """Branch off a session, its name or a `.jsonl` file, after the batch that holds `at`. A seed gives new dice."""
        if isinstance(source, str) and not is_log_name(source):
            source = self.session(source)
        return self._create(name, forked_pages(source, at, seed, self._clock, Sender(actor)))

    def _create(self, name: str, pages: Iterable[Page]) -> Session:
        def requests(entries: list[Entry]) -> dict[str, int]:
            return {key: entry.seq for entry in entries if entry.request_id and (key := request_key(entry))}

        self._store.create(
            _check_new_name(name), ((lines, requests(entries)) for (lines, entries), _ in folding(pages))
        )
        session = self.session(name)
        with suppress(StoreError):  # it is stored whole either way
            session.view()  # leaves snapshots behind, so that it opens quickly from the first
        return session

    def session(self, name: str) -> Session:
        check_name(name, "a session's name")
        with self._lock:
            if name in self._sessions:
                self._sessions.move_to_end(name)
                return self._sessions[name]
        opened = Session(self._store.stream(name), self._clock, self._record_refusals)
        with self._lock:
            session = self._sessions.setdefault(name, opened)
            evicted = self._sessions.popitem(last=False)[1] if len(self._sessions) > self._cached_sessions else None
        if evicted:
            evicted._forget()
        return session

    def sessions(self) -> list[str]:
        """Their names, oldest first."""
        return self._store.names()

    def feed(self, after: int | None = None) -> Iterator[FeedItem]:
        """Every session's entries in the order of their commits, up to now."""
        if after is not None and type(after) is not int:
            raise InputError("`after` is the `position` of an item of the feed")
        return (FeedItem(position, name, read_entry(line)) for position, name, line in self._store.feed(after))

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _check_new_name(name: str) -> str:
    if is_log_name(check_name(name, "a session's name")):
        raise InputError("a session's name can't end in .jsonl, or it would be taken for a file")
    return name


def open(
    store: FilePath = "delvelog.db",
    *,
    settings: Mapping[str, str] | None = None,
    clock: Clock | None = None,
    record_refusals: bool = False,
    cached_sessions: int = 128,
) -> Engine:
    """Open a SQLite path, `memory://`, `postgresql://...`, or `eventsourcing://MODULE` with its `settings`."""
    if type(cached_sessions) is not int or cached_sessions < 0:
        raise InputError("`cached_sessions` is a number of sessions")
    if not (clock is None or callable(clock)):
        raise InputError("`clock` is a function that returns a datetime")
    return Engine(open_store(store, settings), clock or wall_clock, record_refusals, cached_sessions)

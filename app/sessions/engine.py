"""The engine: a store, and the sessions in it."""

from collections import OrderedDict
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain
from threading import Lock
from typing import TYPE_CHECKING, Any, Self, cast

from msgspec.structs import replace

from delvelog.domain.base.errors import InputError, StoreError
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import Entry, ForkSession, ImportState, StartSession
from delvelog.domain.loader import start_command
from delvelog.domain.rulebook import STANDARD, Extending, Rulebook
from delvelog.domain.state import opening
from delvelog.importers.documents import load_adventure
from delvelog.replay.replayer import LogSource, Progress, Salvage, fold_pages, folding, pages_of
from delvelog.sessions import deletion, erasure, snapshots, transfers
from delvelog.sessions.decisions import founding_page, given_page
from delvelog.sessions.erasure import Erased
from delvelog.sessions.feed import Feed, FeedItem, first_position
from delvelog.sessions.followers import FeedFollower, follow
from delvelog.sessions.forks import forked_pages
from delvelog.sessions.labels import Labels, card_of, check_limit
from delvelog.sessions.poller import Poller
from delvelog.sessions.read_models import ReadModel, Updater, update
from delvelog.sessions.receipts import Receipt
from delvelog.sessions.session import Session, writer_of
from delvelog.sessions.writer import EngineOptions, Writer
from delvelog.stores.backends import processes
from delvelog.stores.directory import FoundSession
from delvelog.stores.documents import document_at
from delvelog.stores.erasure import personal, vault
from delvelog.stores.erasure.copies import with_erasures_logged
from delvelog.stores.files import FilePath
from delvelog.stores.log.chain import HASH, Page, whole_batches
from delvelog.stores.log.entries import Clock, Sender, check_name, request_key, timestamp, wall_clock
from delvelog.stores.log.files import is_log_name, read_log
from delvelog.stores.store import RawPage, Store, Tombstone
from delvelog.stores.urls import open_store

if TYPE_CHECKING:
    from uuid import UUID

    from eventsourcing.application import Application


class Imported(Frozen):
    session: Session
    # What could not be brought over, in words.
    left: tuple[str, ...]


class Engine:
    """Made by `delvelog.open`. Safe across threads."""

    def __init__(
        self, store: Store, clock: Clock, record_refusals: bool, cached_sessions: int, rulebook: Rulebook = STANDARD
    ) -> None:
        self._rulebook = rulebook
        self._store, self._clock = store, clock
        self._options, self._cached_sessions = EngineOptions(clock, record_refusals, rulebook), cached_sessions
        self._sessions: OrderedDict[str, Session] = OrderedDict()
        self._feed = Feed(store, rulebook)
        self._poller = Poller(self._feed)
        self._lock = Lock()
        processes.reset_in_child(self, Engine._after_fork)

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
        labels: Labels = None,
        erasable: bool = False,
        setting: object = None,
        placement: object = None,
    ) -> Session:
        """Begin a session in town. The adventure and party are anything that `load_adventure` and `load_party` take.

        An `erasable` session keeps personal values beside its entries, where `erase` can destroy them. With a
        `setting` and a `placement` in it, the adventure is played on a map.
        """
        card = card_of(labels, campaign_id)
        _check_new_name(name)
        if setting is not None or placement is not None:
            adventure = load_adventure(adventure, setting=setting, placement=placement)
            if not adventure.placement:
                raise InputError("give a `placement`, which says where in the setting the adventure lies")
        start = start_command(name, document_at(adventure), document_at(party), seed, ruleset, campaign_id)
        start = replace(start, erasable=_check_erasable(erasable))
        page = founding_page(self._rulebook.handed_to(opening(start)), start, b"", Sender(actor), self._clock)
        self._store.create(name, [_to_store(page)], card)
        return self.session(name)

    def import_log(
        self,
        source: LogSource,
        name: str,
        *,
        salvage: bool = False,
        progress: Progress | None = None,
        labels: Labels = None,
    ) -> Imported:
        """Copy a log in under a new name, with its chain whole. It never overwrites, and leaves nothing half-made."""
        pages = pages_of(source, progress=progress)
        salvaged = Salvage(pages)
        copied = (
            with_erasures_logged(salvaged, partial(pages_of, source), self._clock) if salvage else whole_batches(pages)
        )
        session = self._create(name, copied, labels, source)
        return Imported(session, (salvaged.left,) if salvaged.left else ())

    def import_save(
        self,
        source: object,
        name: str,
        *,
        seed: int | None = None,
        campaign_id: str | None = None,
        actor: str | None = None,
        labels: Labels = None,
        erasable: bool = False,
    ) -> Imported:
        """Make a session that plays on from an osrlib save, campaign or party state: a path, or the parsed document."""
        from delvelog.importers.saves import imported_steps  # slow to import, and needed once in a campaign

        if campaign_id is not None:
            check_name(campaign_id, "a campaign's id")
        steps = imported_steps(source, _check_new_name(name), seed, campaign_id, _check_erasable(erasable))
        at, sender = timestamp(self._clock), Sender(actor)
        pages: list[Page] = []
        for seq, step in enumerate(steps):
            pages.append(given_page(step, seq, pages[-1].lines[0][HASH] if seq else b"", at, sender, not seq, erasable))
        left = (line for step in steps if isinstance(step.command, ImportState) for line in step.command.left_out)
        return Imported(self._create(name, pages, labels), tuple(dict.fromkeys(left)))

    def fork(
        self,
        source: LogSource,
        name: str,
        at: int | None = None,
        seed: int | None = None,
        *,
        actor: str | None = None,
        labels: Labels = None,
    ) -> Session:
        """Branch off a session, its name or a `.jsonl` file, after the batch that holds `at`. A seed gives new dice."""
        if isinstance(source, str) and not is_log_name(source):
            source = self.session(source)
        pages = forked_pages(source, at, seed, self._clock, Sender(actor))
        copied = with_erasures_logged(pages, partial(pages_of, source), self._clock)
        return self._create(name, copied, labels, source, is_fork=True)

    def _create(
        self,
        name: str,
        pages: Iterable[Page],
        labels: Labels,
        source: LogSource | None = None,
        *,
        is_fork: bool = False,
    ) -> Session:
        _check_new_name(name)
        parent = writer_of(source) if isinstance(source, Session) else None
        watch = parent.store.watch(parent.stream, self._clock) if parent else None
        copied = 0

        def folded() -> Iterator[Page]:
            nonlocal copied
            for page in pages if is_fork else (page for page, _ in folding(pages, source)):  # a fork's parent folded
                if not is_fork:
                    copied = page.entries[-1].seq + 1
                elif isinstance(page.entries[-1].command, ForkSession):
                    copied = page.entries[-1].seq
                yield page

        first = next(rest := folded())
        start = cast(StartSession, first.entries[0].command)
        card = card_of(labels, start.campaign_id)
        self._store.create(name, map(_to_store, chain([first], rest)), card, watch, is_fork)
        session = self.session(name)
        with suppress(StoreError):  # it is stored whole either way
            if parent:
                snapshots.inherit(writer_of(session).stream, parent.stream, copied)
            writer_of(session).take_notes(session.seq)  # and leaves snapshots, so that it opens quickly from the first
        return session

    def session(self, name: str) -> Session:
        check_name(name, "a session's name")
        with self._lock:
            if name in self._sessions and writer_of(self._sessions[name]).stream.is_missing:  # it was deleted
                del self._sessions[name]
            if name in self._sessions:
                self._sessions.move_to_end(name)
                return self._sessions[name]
        opened = Session(Writer(self._store, name, self._options), self._poller)
        with self._lock:
            session = self._sessions.setdefault(name, opened)
            evicted = self._sessions.popitem(last=False)[1] if len(self._sessions) > self._cached_sessions else None
        if evicted and not writer_of(evicted).lock.is_held():  # one that is stuck must hold up no other
            writer_of(evicted).forget()
        return session

    def transfer(
        self,
        member_id: str,
        source: Session | str,
        target: Session | str,
        request_id: str | None = None,
        *,
        actor: str | None = None,
    ) -> Receipt:
        """Move a character, with all that it owns, from one of this store's sessions to another, in one write."""
        ends = []
        for each in (source, target):
            if isinstance(each, Session) and writer_of(each).store is not self._store:
                raise InputError(f"session {each.name!r} is another engine's, and a transfer stays within one")
            ends.append(writer_of(each if isinstance(each, Session) else self.session(each)))
        return transfers.transfer(member_id, ends[0], ends[1], Sender(actor, request_id))

    def sessions(self) -> list[str]:
        """Their names, oldest first."""
        return self._store.names()

    def find(
        self, labels: Labels = None, campaign_id: str | None = None, after: str | None = None, limit: int = 100
    ) -> list[FoundSession]:
        """The sessions with all these labels and that campaign, oldest first. `after` is the last name of a page."""
        if after is not None:
            check_name(after, "`after`, a session's name,")
        return self._store.directory.find(card_of(labels, campaign_id), after, check_limit(limit))

    def feed(self, after: int | None = None) -> Iterator[FeedItem]:
        """Every session's entries in the order of their positions, up to now."""
        return self._feed.read(first_position(after))

    def follow(self, after: int | None = None) -> Generator[FeedItem, None, None]:
        """The feed, and then each entry as it is stored. It ends only when the engine is closed."""
        return follow(self._follower(after))

    def update(self, model: ReadModel, *, follow: bool = False) -> None:
        """Bring a read model up to the present. With `follow`, keep it there until the engine is closed."""
        update(self._updater(model, follow))

    def application(self) -> "Application[UUID]":
        """A read-only `eventsourcing.Application` over the store's entries."""
        from delvelog.application import application_of  # slow to import

        return application_of(self._feed)

    def archive(self, name: str, path: FilePath, *, replace: bool = False) -> Tombstone:
        """Export a session, check the file, and delete the session. Raises `ConflictError` if play has moved on.

        Any labels and recorded refusals go to a second file, whose name adds `.beside.json`.
        """
        session = self.session(name)
        writer_of(session).stream.check_can_overwrite()
        session.export(path, replace=replace)
        deletion.save_beside(self._store, writer_of(session).stream, path, replace)
        return self._delete(session, fold_pages(read_log(path), path)[1])

    def delete(self, name: str) -> Tombstone:
        """Destroy all that is stored of a session but a tombstone. Its name is never used again."""
        return self._delete(self.session(name), None)

    def erase(self, *, actor: str) -> Erased:
        """Erase an actor from every erasable session, one session at a time, and name the sessions that are not."""
        return erasure.erase_everywhere(self._store, lambda name: writer_of(self.session(name)), actor)

    def deleted(self) -> list[Tombstone]:
        """In order of deletion."""
        return self._store.deleted()

    def upgrade(self) -> int:
        """Index the sessions that release 1 started, so that `find` is quick. Returns how many it indexed."""
        return self._store.directory.upgrade()

    def close(self) -> None:
        self._poller.close()
        self._store.close()

    def _delete(self, session: Session, head: str | None) -> Tombstone:
        tombstone = deletion.delete(self._store, writer_of(session).stream, timestamp(self._clock), head)
        with self._lock:
            self._sessions.pop(session.name, None)
        writer_of(session).forget()
        return tombstone

    def _follower(self, after: int | None) -> FeedFollower:
        return FeedFollower(self._poller, after)

    def _updater(self, model: ReadModel, follow: bool) -> Updater:
        return Updater(self._feed, model, follow)

    def _after_fork(self) -> None:
        self._lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def feed_follower_of(engine: Engine, after: int | None) -> FeedFollower:
    """For `aio`, which waits in its own way. So are the next two."""
    return engine._follower(after)  # noqa: SLF001


def feed_pages_of(engine: Engine, after: int | None) -> Iterator[Iterator[FeedItem]]:
    return engine._feed.pages(first_position(after))  # noqa: SLF001


def updater_of(engine: Engine, model: ReadModel, follow: bool) -> Updater:
    return engine._updater(model, follow)  # noqa: SLF001


def rulebook_given_to(engine: Engine) -> Rulebook:
    return engine._rulebook  # noqa: SLF001


def _to_store(page: Page) -> RawPage:
    """Its lines, the `seq` of each request key's entry, and any personal values."""
    if not personal.may_hold_values(page):
        return page.lines, _requests(page.entries)
    pairs = zip(*page, strict=True)
    unerased = [personal.revealed(line, entry) for line, entry in pairs if personal.values_beside(line)]
    return list(map(bytes, page.lines)), _requests(unerased), vault.sides_of(page)


def _requests(entries: list[Entry]) -> dict[str, int]:
    return {key: entry.seq for entry in entries if entry.request_id and (key := request_key(entry))}


def _check_erasable(erasable: bool) -> bool:
    if not isinstance(erasable, bool):
        raise InputError("`erasable` is true or false")
    return erasable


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
    extensions: Iterable[Extending] = (),
) -> Engine:
    """Open a SQLite path, `memory://`, `postgresql://...`, or `eventsourcing://MODULE` with its `settings`."""
    if type(cached_sessions) is not int or cached_sessions < 0:
        raise InputError("`cached_sessions` is a number of sessions")
    if not (clock is None or callable(clock)):
        raise InputError("`clock` is a function that returns a datetime")
    rulebook = STANDARD.extended(extensions)
    return Engine(open_store(store, settings), clock or wall_clock, record_refusals, cached_sessions, rulebook)

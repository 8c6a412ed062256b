"""The async twin of each public method. A method that is added to a blocking handle needs one line here."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Generator, Iterator
from functools import partial, wraps
from typing import Any, ParamSpec, Self

import delvelog
from delvelog.aio.threads import Threads
from delvelog.aio.twins import Handle, at_once, awaited, awaited_as, streamed
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry
from delvelog.domain.rulebook import Extending
from delvelog.projections.seats.filter import Told
from delvelog.replay.moments import Moment, V
from delvelog.sessions.engine import feed_follower_of, feed_pages_of, updater_of
from delvelog.sessions.feed import FeedItem
from delvelog.sessions.session import follower_of, writer_of

P = ParamSpec("P")
# A type checker would give a twin only the first of its overloads.
_Overloaded = Callable[..., Coroutine[Any, Any, Any]]


def _with_views(moments: Callable[P, Iterator[Moment[V]]]) -> Callable[P, Iterator[Moment[V]]]:
    """Each view is built beforehand, since asking for one must not block the event loop."""

    @wraps(moments)
    def built(*args: P.args, **kwargs: P.kwargs) -> Iterator[Moment[V]]:
        return (each for each in moments(*args, **kwargs) if each.view)

    return built


class Seat(Handle[delvelog.Seat]):
    """A player's place at a session."""

    describe = awaited(delvelog.Seat.describe)
    execute = awaited(delvelog.Seat.execute)
    execute_all = awaited(delvelog.Seat.execute_all)
    menu = awaited(delvelog.Seat.menu)
    options = awaited(delvelog.Seat.options)
    patch = awaited(delvelog.Seat.patch)
    project: _Overloaded = awaited(delvelog.Seat.project)
    query = awaited(delvelog.Seat.query)
    view = awaited(delvelog.Seat.view)
    first = awaited(delvelog.Seat.first)
    moments = streamed(_with_views(delvelog.Seat.moments))
    log = streamed(delvelog.Seat.log)

    @property
    def actor(self) -> str | None:
        return self.sync.actor

    @property
    def fingerprint(self) -> Awaitable[str]:
        return self._run(lambda: self.sync.fingerprint)

    def follow(self, after: int | None = None) -> AsyncGenerator[Told, None]:
        return self._threads.follow(follower_of(self.sync, after))


def _seat(seat: delvelog.Seat, threads: Threads) -> Seat:
    return Seat(seat, threads, writer_of(seat).stream.name)


class Referee(Handle[delvelog.Referee]):
    """A referee with limited powers."""

    characters = awaited(delvelog.Referee.characters)
    describe = awaited(delvelog.Referee.describe)
    execute = awaited(delvelog.Referee.execute)
    execute_all = awaited(delvelog.Referee.execute_all)
    first = awaited(delvelog.Referee.first)
    menu = awaited(delvelog.Referee.menu)
    options = awaited(delvelog.Referee.options)
    patch = awaited(delvelog.Referee.patch)
    project = awaited(delvelog.Referee.project)
    query = awaited(delvelog.Referee.query)
    view = awaited(delvelog.Referee.view)
    why = awaited(delvelog.Referee.why)
    log = streamed(delvelog.Referee.log)
    moments = streamed(delvelog.Referee.moments)

    @property
    def actor(self) -> str | None:
        return self.sync.actor

    def follow(self, after: int | None = None) -> AsyncGenerator[Entry, None]:
        return self._threads.follow(follower_of(self.sync, after))


def _referee(referee: delvelog.Referee, threads: Threads) -> Referee:
    return Referee(referee, threads, writer_of(referee).stream.name)


class Session(Handle[delvelog.Session]):
    """A game in a store, as the referee has it."""

    amend = awaited(delvelog.Session.amend)
    begin = awaited(delvelog.Session.begin)
    characters = awaited(delvelog.Session.characters)
    checkpoint = awaited(delvelog.Session.checkpoint)
    disclose = awaited(delvelog.Session.disclose)
    erase = awaited(delvelog.Session.erase)
    describe = awaited(delvelog.Session.describe)
    execute = awaited(delvelog.Session.execute)
    execute_all = awaited(delvelog.Session.execute_all)
    export = awaited(delvelog.Session.export)
    menu = awaited(delvelog.Session.menu)
    options = awaited(delvelog.Session.options)
    patch = awaited(delvelog.Session.patch)
    project: _Overloaded = awaited(delvelog.Session.project)
    prove_consistency = awaited(delvelog.Session.prove_consistency)
    query = awaited(delvelog.Session.query)
    record_manifest = awaited(delvelog.Session.record_manifest)
    view = awaited(delvelog.Session.view)
    why = awaited(delvelog.Session.why)
    first = awaited(delvelog.Session.first)
    moments = streamed(_with_views(delvelog.Session.moments))
    log = streamed(delvelog.Session.log)
    refusals = streamed(delvelog.Session.refusals)
    player = at_once(delvelog.Session.player, _seat)
    referee = at_once(delvelog.Session.referee, _referee)

    @property
    def name(self) -> str:
        return self.sync.name

    @property
    def seq(self) -> Awaitable[int]:
        return self._run(lambda: self.sync.seq)

    @property
    def extensions(self) -> tuple[Extending, ...]:
        return self.sync.extensions

    @property
    def head(self) -> Awaitable[str]:
        return self._run(lambda: self.sync.head)

    @property
    def fingerprint(self) -> Awaitable[str]:
        return self._run(lambda: self.sync.fingerprint)

    def follow(self, after: int | None = None) -> AsyncGenerator[Entry, None]:
        return self._threads.follow(follower_of(self.sync, after))


def _session(session: delvelog.Session, threads: Threads) -> Session:
    return Session(session, threads, session.name)


class Imported(Frozen):
    session: Session
    # What could not be brought over, in words.
    left: tuple[str, ...]


def _imported(imported: delvelog.Imported, threads: Threads) -> Imported:
    return Imported(_session(imported.session, threads), imported.left)


class Engine(Handle[delvelog.Engine]):
    """Made by `aio.open`. It belongs to one event loop."""

    application = awaited(delvelog.Engine.application)
    archive = awaited(delvelog.Engine.archive)
    delete = awaited(delvelog.Engine.delete)
    deleted = awaited(delvelog.Engine.deleted)
    erase = awaited(delvelog.Engine.erase)
    find = awaited(delvelog.Engine.find)
    sessions = awaited(delvelog.Engine.sessions)
    transfer = awaited(delvelog.Engine.transfer)
    upgrade = awaited(delvelog.Engine.upgrade)
    fork = awaited_as(delvelog.Engine.fork, _session)
    session = awaited_as(delvelog.Engine.session, _session)
    start = awaited_as(delvelog.Engine.start, _session)
    import_log = awaited_as(delvelog.Engine.import_log, _imported)
    import_save = awaited_as(delvelog.Engine.import_save, _imported)

    async def feed(self, after: int | None = None) -> AsyncGenerator[FeedItem, None]:
        """Every session's entries in the order of their positions, up to now."""
        pages = feed_pages_of(self.sync, after)
        while page := await self._run(partial(next, pages, None)):
            for item in page:
                yield item

    def follow(self, after: int | None = None) -> AsyncGenerator[FeedItem, None]:
        return self._threads.follow(feed_follower_of(self.sync, after))

    async def update(self, model: delvelog.ReadModel, *, follow: bool = False) -> None:
        """The model's methods are blocking ones, and run in a thread. Cancelled, it ends after the page at hand."""
        updater = updater_of(self.sync, model, follow)
        while (pause := await self._run(updater.step)) is not None:
            await asyncio.sleep(pause)

    async def close(self) -> None:
        try:
            await self._run(self.sync.close)
        finally:
            self._threads.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class _Opening:
    """An engine that is yet to be opened: await it, or enter it with `async with`."""

    def __init__(self, open: Callable[[], delvelog.Engine]) -> None:
        self._open = open

    def __await__(self) -> Generator[Any, None, Engine]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Engine:
        threads = Threads()
        self._engine = Engine(await threads.run(self._open), threads)
        return self._engine

    def __aexit__(self, *exception: object) -> Coroutine[Any, Any, None]:
        return self._engine.close()


def _opening(open: Callable[P, delvelog.Engine]) -> Callable[P, _Opening]:
    @wraps(open)
    def twin(*args: P.args, **kwargs: P.kwargs) -> _Opening:
        return _Opening(partial(open, *args, **kwargs))

    return twin


open = _opening(delvelog.open)

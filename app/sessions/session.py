"""A game in a store: `Session` for the referee, and `Seat` for a player."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain
from time import perf_counter
from typing import Any, TypeVar, cast

import msgspec
from msgspec.structs import replace

from delvelog.domain.adventure.editions import as_document
from delvelog.domain.adventure.world import World
from delvelog.domain.base.documents import convert
from delvelog.domain.base.errors import ConflictError, DamagedLogError, InputError, NewerLogError, StoreError
from delvelog.domain.commands import AmendAdventure, BeginAdventure, Command, RecordManifest
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.game import Game
from delvelog.domain.rights import Rights
from delvelog.domain.rulebook import STANDARD, Rulebook
from delvelog.domain.rules.play import Option, Rejection
from delvelog.domain.rules.story.amendments import amend_as_logged
from delvelog.domain.rules.story.campaign import begin_as_logged
from delvelog.domain.rulings import QueryReceipt, import_manifest
from delvelog.domain.rulings.manifest import ContextSource, ManifestSource
from delvelog.domain.state import State, clone, fold, opening
from delvelog.domain.state.campaign import read_adventure
from delvelog.domain.state.past import Archive
from delvelog.importers.documents import load_adventure
from delvelog.projections.menu import MenuItem, referees_menu
from delvelog.projections.seats.filter import Told, retell, seat_menu, seat_options, visible
from delvelog.replay.history import History, PlayerHistory
from delvelog.replay.replayer import through_batch, typed_pages
from delvelog.sessions import erasure, snapshots, telemetry
from delvelog.sessions.decisions import Request, decide
from delvelog.sessions.followers import SessionFollower, follow
from delvelog.sessions.locks import FairLock
from delvelog.sessions.poller import Poller
from delvelog.sessions.proofs import Prover
from delvelog.sessions.queries import DecisionSource, Params, Query, ruling_on
from delvelog.sessions.receipts import Receipt, RecordedRefusal, accepted, read_refusal
from delvelog.sessions.worlds import shared_world
from delvelog.stores.backends import processes
from delvelog.stores.erasure import vault
from delvelog.stores.files import FilePath
from delvelog.stores.log.chain import HASH, Page, checked
from delvelog.stores.log.entries import Clock, Sender, read_metadata, request_key, timestamp
from delvelog.stores.log.files import write_log
from delvelog.stores.proofs.checkpoints import Disclosure
from delvelog.stores.store import PAGE_SIZE, Stream

_log = logging.getLogger("delvelog.stores")

T = TypeVar("T")
Sendable = Command | Mapping[str, Any]


class Session(History):
    """Safe across threads and processes: the store is the truth, and the state held here only a cache of it."""

    def __init__(
        self, stream: Stream, clock: Clock, record_refusals: bool, poller: Poller, rulebook: Rulebook = STANDARD
    ) -> None:
        super().__init__()
        self._rulebook = rulebook
        # Those that its engine was given.
        self.extensions = tuple(rulebook.extensions.values())
        self.name = stream.name
        self._stream, self._clock, self._record_refusals = stream, clock, record_refusals
        self._poller = poller
        self._lock = FairLock()
        self._opening: State | None = None
        # The adventure that a snapshot last needed, by the entries that brought and amended it.
        self._worlds: dict[tuple[int, ...], World] = {}
        self._game: Game | None = None
        self._head = b""
        self._snapshot_due = 0
        self._prover = Prover(stream, self._hashed_pages)
        self._texts = vault.JournalTexts(stream)
        processes.reset_in_child(self, Session._after_fork)

    def execute(
        self,
        command: Sendable,
        *,
        actor: str | None = None,
        request_id: str | None = None,
        expected_seq: int | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Receipt:
        """Decide a command and, if it is accepted, store it with its follow-ups."""
        sender = Sender(actor, request_id, metadata=read_metadata(metadata))
        return self._execute(Request(self._rulebook.parse(command), sender, expected_seq))

    def record_manifest(
        self, manifest: ManifestSource, *, actor: str | None = None, request_id: str | None = None
    ) -> Receipt:
        """Record all the policies of a manifest in one entry, or none."""
        return self.execute(RecordManifest(import_manifest(manifest)), actor=actor, request_id=request_id)

    def begin(
        self,
        adventure: object,
        *,
        adventure_id: str | None = None,
        actor: str | None = None,
        request_id: str | None = None,
        expected_seq: int | None = None,
    ) -> Receipt:
        """Go on to another adventure, from town or after a victory. It is anything that `load_adventure` takes."""
        command = BeginAdventure(as_document(load_adventure(adventure)), adventure_id)
        return self.execute(command, actor=actor, request_id=request_id, expected_seq=expected_seq)

    def amend(
        self,
        adventure: object,
        *,
        actor: str | None = None,
        request_id: str | None = None,
        expected_seq: int | None = None,
    ) -> Receipt:
        """Replace the adventure in play with an edited document. The log gets only the changes."""
        command = AmendAdventure(as_document(load_adventure(adventure)))
        return self.execute(command, actor=actor, request_id=request_id, expected_seq=expected_seq)

    def query(
        self,
        type: str,
        params: Params = None,
        *,
        at: int | None = None,
        request_id: str | None = None,
        table_policy: ManifestSource | None = None,
        policy_context: ContextSource = None,
        table_decision: DecisionSource = None,
    ) -> QueryReceipt:
        """Ask the rules, or try a command's check. A given policy or decision stands in for the recorded rulings."""
        return self._read(at, Query(type, params, table_policy, policy_context, table_decision, request_id).ask)

    def options(self, *, character_id: str | None = None, command_type: str | None = None) -> tuple[Option, ...]:
        """The commands that would be accepted now, each with a label. Those that need free text are left out."""
        return self._read(None, lambda state: Game(state).options(character_id, command_type))

    def menu(self, key: str | None = None) -> tuple[MenuItem, ...]:
        """The options as a menu of at most 25 items. An item has a `command`, or the `key` of a further menu."""
        return self._read(None, lambda state: referees_menu(state).open(key))

    def player(
        self,
        actor: str | None = None,
        members: Iterable[str] | None = None,
        *,
        leads: bool | None = None,
        retainers: bool = False,
    ) -> "Seat":
        """A handle that is safe to give a player. `members` limits whom it commands, and `retainers` adds theirs.

        Only a seat that `leads` may send what names no member, such as a move. One with no members only watches,
        unless it is told to lead.
        """
        return Seat(self, actor, members, leads=leads, retainers=retainers)

    def follow(self, after: int | None = None) -> Generator[Entry, None, None]:
        """The log, and then each entry as it is stored. It ends only when the engine is closed."""
        return follow(self._follower(after))

    def export(self, path: FilePath, until: int | None = None, *, replace: bool = False) -> None:
        """Write a sealed log file: whole, or through the batch that holds entry `until`.

        Without `replace`, it takes the place of no file but an earlier copy of this log.
        """
        if self._stop(until) is None:
            pages = self._pages()
        else:
            pages = erasure.with_erasures_logged(through_batch(self, until), self, self._clock)
        write_log(path, pages, replace=replace)

    def checkpoint(self, private_key: str, size: int | None = None) -> str:
        """A signed note that vouches for the first `size` entries, or for all. It is safe to give to players."""
        return self._prover.checkpoint(private_key, size)

    def prove_consistency(self, old_size: int, new_size: int | None = None) -> list[bytes]:
        """The proof that the checkpoint of the later size only adds entries. It is safe to give to players."""
        return self._prover.consistency(old_size, new_size)

    def disclose(self, seq: int, size: int | None = None) -> Disclosure:
        """One whole entry, secrets and all, with the proof that the checkpoint of that size covers it."""
        return self._prover.disclosure(seq, size)

    def erase(self, *, actor: str | None = None, seq: int | None = None) -> tuple[int, ...]:
        """Destroy the personal values of an actor's entries, or of one entry. Returns the `seq`s that lost theirs."""
        return erasure.erase(self, actor, seq)

    def refusals(self) -> Iterator[RecordedRefusal]:
        """Those kept by engines opened with `record_refusals`."""
        for number, data in enumerate(self._stream.refusals()):
            try:
                yield read_refusal(data, self._rulebook)
            except msgspec.MsgspecError:
                raise NewerLogError(f"refusal {number} has a field or value that this release does not know") from None

    def _execute(self, request: Request) -> Receipt:
        if telemetry.is_watched():
            return telemetry.observe(self._stream.id, request.command.command_type, partial(self._write, request))
        return self._write(request, telemetry.Effort())

    def _write(self, request: Request, effort: telemetry.Effort) -> Receipt:
        """The one write path: load, decide, append, and try again if another writer got there first."""
        key, lost_at = request_key(request.sender), None
        with self._lock:
            while True:
                with self._stream.turn(meanwhile=self._current):
                    game, first = self._catch_up(key)
                    last = game.state.seq
                    if first is not None:
                        effort.repeated = True
                        return self._first_receipt(first, request)
                    if request.expected_seq is not None:
                        self._expect(request.expected_seq, last)
                    if lost_at == self._head:
                        raise StoreError(f"the store refuses entry {last + 1} of {self.name!r}, yet shows no rival")

                    self._game = None  # until the store has the batch, the state is ahead of the truth
                    began = perf_counter()
                    decision = decide(game, self._head, request, self._clock)
                    effort.seconds_deciding += perf_counter() - began
                    if not decision.lines:
                        self._game = game
                        self._record_refusal(request, last, decision.receipt.rejections)
                        return decision.receipt

                    try:
                        self._stream.append(last + 1, decision.lines, key, self._head, decision.beside, request.wipe)
                    except ConflictError:
                        lost_at = self._head
                        effort.retries += 1
                        continue
                    self._game, self._head = game, decision.lines[-1][HASH]
                    return decision.receipt

    def _expect(self, expected: int, last: int) -> None:
        if type(expected) is not int:
            raise InputError("`expected_seq` is the `seq` of an entry")
        if expected != last:
            raise ConflictError(f"session {self.name!r} is at entry {last}, not {expected}")

    def _first_receipt(self, seq: int, request: Request) -> Receipt:
        self._stream.wait_for_replicas()
        first, command = next(self._entries(seq, seq + 1)), request.command
        if msgspec.json.encode(first.command, order="sorted") != msgspec.json.encode(
            self._as_logged(command, seq), order="sorted"
        ):
            raise InputError(f"the request id {first.request_id!r} was already used for another command")
        ruled = None
        if self._current().state.rulings:
            ruled = self._read(seq - 1, partial(ruling_on, command, request.sender, request.rights))
        return accepted([first, *self._entries(seq + 1, seq + 1 + first.follow_ups)], ruled)

    def _as_logged(self, command: Command, seq: int) -> Command:
        if isinstance(command, AmendAdventure):
            return self._read(seq - 1, lambda state: amend_as_logged(state, command)[0])
        return begin_as_logged(command) if isinstance(command, BeginAdventure) else command

    def _record_refusal(self, request: Request, after: int, rejections: tuple[Rejection, ...]) -> None:
        if self._record_refusals:
            sender = request.sender
            refusal = RecordedRefusal(
                timestamp(self._clock), sender.actor, sender.seat, sender.request_id, after, request.command, rejections
            )
            self._stream.record_refusal(msgspec.json.encode(refusal))

    def _current(self) -> Game:
        return self._catch_up(None)[0]

    def _catch_up(self, key: str | None) -> tuple[Game, int | None]:
        """The game, caught up with every other writer, and the `seq` of the entry that has a request key."""
        game, self._game = self._game or self._load(), None
        while True:
            state = game.state
            news = self._stream.since(state.seq, self._head, key)
            if news is None:  # as after a restore or a failover
                self._forget()
                game = self._load()
                _log.warning("stream %s no longer holds entry %d, and was read again", self._stream.id, state.seq)
                continue
            if news.lines:
                for page in checked([news.lines], state.seq + 1, self._head):
                    fold(state, page.entries)
                self._head = news.lines[-1][HASH]
            if state.seq >= self._snapshot_due:
                self._snapshot(state)
            if len(news.lines) < PAGE_SIZE:
                self._game = game
                return game, news.request

    def _load(self) -> Game:
        state, self._head = self._restore(None)
        self._snapshot_due = state.seq + snapshots.CLOSEST
        return Game(state)

    def _snapshot(self, state: State) -> None:
        self._snapshot_due = state.seq + snapshots.CLOSEST
        # It is only a cache. The store may be read-only, and a forged log may hold any number.
        with suppress(StoreError, OverflowError):
            self._snapshot_due = snapshots.save(self._stream, state, self._head)

    def _restore(self, at: int | None) -> tuple[State, bytes]:
        """The latest state at hand that is not past `at`, and its head."""
        state, head = snapshots.restore(self._stream, self._world_of, at) or (clone(self._opening_state()), b"")
        state.past = Archive(lambda seq: self._restore(seq)[0], self._hashed_entries)
        return state, head

    def _opening_state(self) -> State:
        if not self._opening:
            state = opening(cast(StartSession, self._first_entry().command))
            state.world = shared_world(state.world.adventure)
            self._opening = self._rulebook.handed_to(state)
        return self._opening

    def _world_of(self, sources: tuple[int, ...]) -> World:
        if sources == (0,):
            return self._opening_state().world
        if sources not in self._worlds:
            world = shared_world(read_adventure(sources, self._hashed_entries))
            self._worlds = {sources: world.under(self._rulebook) if self.extensions else world}
        return self._worlds[sources]

    def _read(self, at: int | None, read: Callable[[State], T]) -> T:
        with self._lock:
            if at is None:
                return read(self._current().state)
            stop = self._stop(at)
            state, head = self._restore(at)
            for _, entries in checked(self._stream.read(state.seq + 1, stop), state.seq + 1, head):
                fold(state, entries)
            return read(state)

    def _first_entry(self) -> Entry:
        first = next(self._hashed_entries(0, 1), None)
        if not first:
            self._stream.check_exists()
            raise DamagedLogError(f"entry 0 of session {self.name!r} is missing")
        return first

    def _journal_texts(self, commitments: Mapping[str, int]) -> Mapping[str, str]:
        game = self._game or self._current()  # a view of the past must know of later erasures too
        return self._texts.of(commitments, game.state.erasures)

    def _hashed_entries(self, start: int, stop: int | None) -> Iterator[Entry]:
        return chain.from_iterable(page.entries for page in self._hashed_pages(start, stop))

    def _pages(self, start: int = 0, stop: int | None = None) -> Iterator[Page]:
        pages = vault.pages_with_values(self._stream, self._hashed_pages, start, stop)
        return typed_pages(pages, self._rulebook)

    def _hashed_pages(self, start: int, stop: int | None) -> Iterator[Page]:
        if not start:
            yield from checked(self._stream.read(0, stop))
            return
        pages = self._stream.read(start - 1, stop)  # the chain needs the hash before the first
        if first := next(pages, None):
            yield from checked(filter(None, chain([first[1:]], pages)), start, first[0][HASH])

    def _forget(self) -> None:
        with self._lock:
            self._game = self._opening = None
            self._worlds = {}
            self._notebooks.clear()
            self._texts = vault.JournalTexts(self._stream)

    def _after_fork(self) -> None:
        was_held = self._lock.is_held()
        self._lock = FairLock()
        if was_held:
            self._forget()

    def _follower(self, after: int | None) -> SessionFollower[Entry]:
        return SessionFollower(self._poller, self._stream, self._entries, after, list)


class Seat(PlayerHistory):
    """A player's place at a session. It sends no referee's command, and is told no secret."""

    def __init__(
        self,
        session: Session,
        actor: str | None,
        members: Iterable[str] | None,
        *,
        leads: bool | None = None,
        retainers: bool = False,
    ) -> None:
        named = list(members) if isinstance(members, Iterable) and not isinstance(members, str) else members
        self.actor = Sender(actor).actor
        self._session = session
        self._rights = Rights(
            None if named is None else convert(named, frozenset[str], "`members`"),
            named != [] if leads is None else convert(leads, bool, "`leads`"),
            convert(retainers, bool, "`retainers`"),
        )
        super().__init__(session, self._rights.members)

    def execute(
        self,
        command: Sendable,
        *,
        request_id: str | None = None,
        expected_seq: int | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Receipt:
        sender = Sender(self.actor, request_id, seat=True, metadata=read_metadata(metadata))
        receipt = self._session._execute(
            Request(self._session._rulebook.parse(command), sender, expected_seq, self._rights)
        )
        return replace(receipt, events=visible(receipt.events))

    def options(self, *, character_id: str | None = None, command_type: str | None = None) -> tuple[Option, ...]:
        """What this seat may send now. Only an option that tries an unidentified item can be refused."""
        return self._session._read(None, lambda state: seat_options(state, self._rights, character_id, command_type))

    def menu(self, key: str | None = None) -> tuple[MenuItem, ...]:
        """The options as a menu of at most 25 items. An item has a `command`, or the `key` of a further menu."""
        return self._session._read(None, lambda state: seat_menu(state, self._rights).open(key))

    def query(
        self,
        type: str,
        params: Params = None,
        *,
        at: int | None = None,
        request_id: str | None = None,
        policy_context: ContextSource = None,
    ) -> QueryReceipt:
        """As `Session.query`, where dm-only rulings don't exist."""
        asked = Query(type, params, None, policy_context, None, request_id, seat=True, rights=self._rights)
        return self._session._read(at, asked.ask)

    def follow(self, after: int | None = None) -> Generator[Told, None, None]:
        """What `log` yields, and then each batch as it is stored. It ends only when the engine is closed."""
        return follow(self._follower(after))

    def _follower(self, after: int | None) -> SessionFollower[Told]:
        session = self._session
        return SessionFollower(
            session._poller, session._stream, session._entries, after, partial(retell, members=self._confidants)
        )

"""The referee's handle on a stored game."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import msgspec

from delvelog.domain.adventure.editions import as_document
from delvelog.domain.base.errors import InputError, NewerLogError
from delvelog.domain.commands import AmendAdventure, BeginAdventure, RecordManifest
from delvelog.domain.entry import Entry
from delvelog.domain.game import Game
from delvelog.domain.rules.play import Option
from delvelog.domain.rulings import QueryReceipt, import_manifest
from delvelog.domain.rulings.manifest import ContextSource, ManifestSource
from delvelog.domain.state import State
from delvelog.importers.documents import load_adventure, load_edition, load_setting
from delvelog.projections.menu import MenuItem, referees_menu
from delvelog.replay.history import History
from delvelog.replay.replayer import through_batch, typed_pages
from delvelog.sessions import erasure
from delvelog.sessions.decisions import BeforeCommit, Request, Sendable, parse_all
from delvelog.sessions.followers import SessionFollower, follow
from delvelog.sessions.poller import Poller
from delvelog.sessions.queries import DecisionSource, Query, QueryParams
from delvelog.sessions.receipts import Receipt, RecordedRefusal, read_refusal
from delvelog.sessions.referee import Referee
from delvelog.sessions.seat import Seat
from delvelog.sessions.writer import Writer
from delvelog.stores.erasure import vault
from delvelog.stores.erasure.copies import with_erasures_logged
from delvelog.stores.files import FilePath
from delvelog.stores.log.chain import Page
from delvelog.stores.log.entries import sender_of
from delvelog.stores.log.files import write_log
from delvelog.stores.pages import first_entry, hashed_entries
from delvelog.stores.proofs.checkpoints import Disclosure

T = TypeVar("T")


class Session(History):
    """A game in a store. It is safe across threads and processes, and always shows what the store holds."""

    def __init__(self, writer: Writer, poller: Poller) -> None:
        super().__init__()
        self.name = writer.stream.name
        # Those that its engine was given.
        self.extensions = tuple(writer.options.rulebook.extensions.values())
        self._writer, self._stream, self._rulebook = writer, writer.stream, writer.options.rulebook
        self._notebooks, self._poller = writer.notebooks, poller

    def execute(
        self,
        command: Sendable,
        *,
        actor: str | None = None,
        request_id: str | None = None,
        expected_seq: int | None = None,
        metadata: Mapping[str, Any] | None = None,
        before_commit: BeforeCommit | None = None,
    ) -> Receipt:
        """Decide a command and, if it is accepted, store it with its follow-ups.

        `before_commit(db, receipt)` runs within the store's transaction. If it raises, nothing is stored.
        """
        sender = sender_of(actor, request_id, metadata)
        return self._writer.write(Request([self._rulebook.parse(command)], sender, expected_seq, before_commit))

    def execute_all(
        self,
        commands: Iterable[Sendable],
        *,
        actor: str | None = None,
        request_id: str | None = None,
        expected_seq: int | None = None,
        metadata: Mapping[str, Any] | None = None,
        before_commit: BeforeCommit | None = None,
    ) -> Receipt:
        """Store up to 1,000 commands in one write or, if one is refused, none. `refused_at` is then its index."""
        sender = sender_of(actor, request_id, metadata)
        return self._writer.write(Request(parse_all(commands, self._rulebook), sender, expected_seq, before_commit))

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
        setting: object = None,
        placement: object = None,
        actor: str | None = None,
        request_id: str | None = None,
        expected_seq: int | None = None,
    ) -> Receipt:
        """Go on to another adventure, from town or after a victory. It is anything that `load_adventure` takes.

        A `placement` puts it in the campaign's setting, or in `setting` if the campaign has none yet.
        """
        kept = self._read(None, lambda state: state.world.adventure.setting)
        if kept and setting is not None and load_setting(setting).id != kept.id:
            raise InputError(f"this campaign has the setting {kept.id!r}, and can have no other")
        loaded = load_adventure(adventure, setting=kept or setting, placement=placement)
        command = BeginAdventure(as_document(loaded), adventure_id)
        return self.execute(command, actor=actor, request_id=request_id, expected_seq=expected_seq)

    def amend(
        self,
        adventure: object = None,
        *,
        setting: object = None,
        placement: object = None,
        actor: str | None = None,
        request_id: str | None = None,
        expected_seq: int | None = None,
    ) -> Receipt:
        """Replace the adventure in play, its placement or the campaign's setting. The log gets only the changes."""
        if adventure is None and setting is None and placement is None:
            raise InputError("give an adventure, a `setting` or a `placement`")
        old = self._read(None, lambda state: state.world.adventure)
        edited = load_edition(old if adventure is None else adventure, setting, placement, old)
        command = AmendAdventure(as_document(edited))
        return self.execute(command, actor=actor, request_id=request_id, expected_seq=expected_seq)

    def query(
        self,
        type: str,
        params: QueryParams = None,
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
    ) -> Seat:
        """A handle that is safe to give a player. `members` limits whom it commands, and `retainers` adds theirs.

        Only a seat that `leads` may send what names no member, such as a move. One with no members only watches,
        unless it is told to lead.
        """
        return Seat(self, self._writer, self._poller, actor, members, leads=leads, retainers=retainers)

    def referee(self, actor: str | None = None, *, allow: Iterable[str] = ()) -> Referee:
        """A handle for a referee that may send players' commands and the types in `allow`, and sees no host's fact."""
        return Referee(self, self._writer, self._poller, actor, allow)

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
            pages = with_erasures_logged(through_batch(self, until), self._pages, self._writer.options.clock)
        write_log(path, pages, replace=replace)

    def checkpoint(self, private_key: str, size: int | None = None) -> str:
        """A signed note that vouches for the first `size` entries, or for all. It is safe to give to players."""
        return self._writer.memory.prover.checkpoint(private_key, size)

    def prove_consistency(self, old_size: int, new_size: int | None = None) -> list[bytes]:
        """The proof that the checkpoint of the later size only adds entries. It is safe to give to players."""
        return self._writer.memory.prover.consistency(old_size, new_size)

    def disclose(self, seq: int, size: int | None = None) -> Disclosure:
        """One whole entry, secrets and all, with the proof that the checkpoint of that size covers it."""
        return self._writer.memory.prover.disclosure(seq, size)

    def erase(self, *, actor: str | None = None, seq: int | None = None) -> tuple[int, ...]:
        """Destroy the personal values of an actor's entries, or of one entry. Returns the `seq`s that lost theirs."""
        return erasure.erase(self._writer, actor, seq)

    def refusals(self) -> Iterator[RecordedRefusal]:
        """Those kept by engines opened with `record_refusals`."""
        for number, data in enumerate(self._stream.refusals()):
            try:
                yield read_refusal(data, self._rulebook)
            except msgspec.MsgspecError:
                raise NewerLogError(f"refusal {number} has a field or value that this release does not know") from None

    @property
    def _lost_through(self) -> int:
        return self._writer.lost_through

    def _read(self, at: int | None, read: Callable[[State], T]) -> T:
        return self._writer.read(at, read)

    def _pages(self, start: int = 0, stop: int | None = None) -> Iterator[Page]:
        return typed_pages(vault.pages_with_values(self._stream, start, stop), self._rulebook)

    def _hashed_entries(self, start: int, stop: int | None) -> Iterator[Entry]:
        return hashed_entries(self._stream, start, stop)

    def _first_entry(self) -> Entry:
        return first_entry(self._stream)

    def _journal_texts(self, commitments: Mapping[str, int]) -> Mapping[str, str]:
        """It is called within a read, which may be of the past, and must know of later erasures too."""
        memory = self._writer.memory
        erasures = memory.game.state.erasures if memory.game else self._read(None, lambda state: state.erasures)
        return memory.texts.of(commitments, erasures)

    def _follower(self, after: int | None) -> SessionFollower[Entry]:
        return SessionFollower(self._poller, self._stream, self._entries, after, list)


def writer_of(handle: Session | Seat | Referee) -> Writer:
    """For the engine's own parts. A handle's public names are its users' alone."""
    return handle._writer  # noqa: SLF001


def follower_of(handle: Session | Seat | Referee, after: int | None) -> SessionFollower[Any]:
    return handle._follower(after)  # noqa: SLF001

"""A player's handle on a stored game."""

from collections.abc import Generator, Iterable, Mapping
from functools import partial
from typing import Any

from delvelog.domain.base.documents import convert
from delvelog.domain.rights import Rights, as_a_players
from delvelog.domain.rules.play import Option
from delvelog.domain.rulings import QueryReceipt
from delvelog.domain.rulings.manifest import ContextSource
from delvelog.projections.menu import MenuItem
from delvelog.projections.seats.filter import Told, retell
from delvelog.projections.seats.options import seat_menu, seat_options
from delvelog.replay.history import History, PlayerHistory, reading_of
from delvelog.sessions.decisions import BeforeCommit, Request, Sendable, parse_all
from delvelog.sessions.followers import SessionFollower, follow
from delvelog.sessions.poller import Poller
from delvelog.sessions.queries import Query, QueryParams
from delvelog.sessions.receipts import Receipt
from delvelog.sessions.writer import Writer
from delvelog.stores.log.entries import Sender, sender_of


class Seat(PlayerHistory):
    """A player's place at a session. It sends no referee's command, and is told no secret."""

    def __init__(
        self,
        history: History,
        writer: Writer,
        poller: Poller,
        actor: str | None,
        members: Iterable[str] | None,
        *,
        leads: bool | None = None,
        retainers: bool = False,
    ) -> None:
        named = list(members) if isinstance(members, Iterable) and not isinstance(members, str) else members
        self.actor = Sender(actor).actor
        self._writer, self._poller, self._rulebook = writer, poller, writer.options.rulebook
        self._rights = Rights(
            None if named is None else convert(named, frozenset[str], "`members`"),
            None if leads is None else convert(leads, bool, "`leads`"),
            convert(retainers, bool, "`retainers`"),
        )
        super().__init__(history, self._rights.members)

    def execute(
        self,
        command: Sendable,
        *,
        request_id: str | None = None,
        expected_seq: int | None = None,
        metadata: Mapping[str, Any] | None = None,
        before_commit: BeforeCommit | None = None,
    ) -> Receipt:
        """Decide a command and, if it is accepted, store it with its follow-ups.

        `before_commit(db, receipt)` runs within the store's transaction. If it raises, nothing is stored.
        """
        sender = sender_of(self.actor, request_id, metadata, seat=True)
        sent = [as_a_players(self._rulebook.parse(command))]
        return self._writer.write(Request(sent, sender, expected_seq, before_commit, self._rights))

    def execute_all(
        self,
        commands: Iterable[Sendable],
        *,
        request_id: str | None = None,
        expected_seq: int | None = None,
        metadata: Mapping[str, Any] | None = None,
        before_commit: BeforeCommit | None = None,
    ) -> Receipt:
        """Store up to 1,000 commands in one write or, if one is refused, none. `refused_at` is then its index.

        But if those before it rolled dice or found something out, they are stored, and the receipt is `accepted`.
        """
        sender = sender_of(self.actor, request_id, metadata, seat=True)
        sent = list(map(as_a_players, parse_all(commands, self._rulebook)))
        return self._writer.write(Request(sent, sender, expected_seq, before_commit, self._rights))

    def options(self, *, character_id: str | None = None, command_type: str | None = None) -> tuple[Option, ...]:
        """What this seat may send now. Only an option that tries an unidentified item can be refused."""
        return self._writer.read(None, lambda state: seat_options(state, self._rights, character_id, command_type))

    def menu(self, key: str | None = None) -> tuple[MenuItem, ...]:
        """The options as a menu of at most 25 items. An item has a `command`, or the `key` of a further menu."""
        return self._writer.read(None, lambda state: seat_menu(state, self._rights).open(key))

    def query(
        self,
        type: str,
        params: QueryParams = None,
        *,
        at: int | None = None,
        request_id: str | None = None,
        policy_context: ContextSource = None,
    ) -> QueryReceipt:
        """As `Session.query`, where dm-only rulings don't exist."""
        asked = Query(type, params, None, policy_context, None, request_id, seat=True, rights=self._rights)
        return self._writer.read(at, asked.ask)

    def follow(self, after: int | None = None) -> Generator[Told, None, None]:
        """What `log` yields, and then each batch as it is stored. It ends only when the engine is closed."""
        return follow(self._follower(after))

    def _follower(self, after: int | None) -> SessionFollower[Told]:
        entries, tell = reading_of(self).entries, partial(retell, members=self._confidants)
        return SessionFollower(self._poller, self._writer.stream, entries, after, tell)


def rights_of(seat: Seat) -> Rights:
    return seat._rights  # noqa: SLF001

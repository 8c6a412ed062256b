"""The handle of a referee whom the host does not wholly trust, such as a model."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from typing import Any, Unpack

from msgspec.structs import replace

from delvelog.domain.base.errors import InputError
from delvelog.domain.content.character import Character
from delvelog.domain.entry import Entry
from delvelog.domain.game import Game
from delvelog.domain.rights import is_the_hosts, warrant_for
from delvelog.domain.rules.play import Option
from delvelog.domain.rulings import QueryReceipt
from delvelog.domain.rulings.manifest import ContextSource, ManifestSource
from delvelog.projections.menu import MenuItem, referees_menu
from delvelog.projections.search import Filters
from delvelog.projections.views.game import RefereeView
from delvelog.projections.views.patches import Operation
from delvelog.projections.why import Explanation, Subject
from delvelog.replay.history import Describable, History, HostProjection, fold_into, reading_of
from delvelog.replay.moments import Moment
from delvelog.sessions.decisions import BeforeCommit, Request, Sendable, parse_all
from delvelog.sessions.followers import SessionFollower, follow
from delvelog.sessions.poller import Poller
from delvelog.sessions.queries import DecisionSource, Query, QueryParams
from delvelog.sessions.receipts import Receipt
from delvelog.sessions.writer import Writer
from delvelog.stores.log.entries import Sender, sender_of


class Referee:
    """It reads as a session does, but for the host's facts and metadata, and sends only what its warrant covers."""

    def __init__(
        self, history: History, writer: Writer, poller: Poller, actor: str | None, allow: Iterable[str]
    ) -> None:
        self.actor = Sender(actor).actor
        self._history, self._writer, self._poller, self._rulebook = history, writer, poller, writer.options.rulebook
        self._warrant = warrant_for(allow, self._rulebook.commands)

    def execute(
        self,
        command: Sendable,
        *,
        request_id: str | None = None,
        expected_seq: int | None = None,
        metadata: Mapping[str, Any] | None = None,
        before_commit: BeforeCommit | None = None,
    ) -> Receipt:
        """As `Session.execute`."""
        sender, commands = sender_of(self.actor, request_id, metadata), [self._rulebook.parse(command)]
        return self._writer.write(Request(commands, sender, expected_seq, before_commit, warrant=self._warrant))

    def execute_all(
        self,
        commands: Iterable[Sendable],
        *,
        request_id: str | None = None,
        expected_seq: int | None = None,
        metadata: Mapping[str, Any] | None = None,
        before_commit: BeforeCommit | None = None,
    ) -> Receipt:
        """As `Session.execute_all`."""
        sender, parsed = sender_of(self.actor, request_id, metadata), parse_all(commands, self._rulebook)
        return self._writer.write(Request(parsed, sender, expected_seq, before_commit, warrant=self._warrant))

    def options(self, *, character_id: str | None = None, command_type: str | None = None) -> tuple[Option, ...]:
        kinds = self._warrant.kinds(self._rulebook.rules)
        return self._writer.read(None, lambda state: Game(state).options(character_id, command_type, kinds))

    def menu(self, key: str | None = None) -> tuple[MenuItem, ...]:
        kinds = self._warrant.kinds(self._rulebook.rules)
        return self._writer.read(None, lambda state: referees_menu(state, kinds).open(key))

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
        return self._writer.read(at, Query(type, params, table_policy, policy_context, table_decision, request_id).ask)

    def view(self, at: int | None = None, *, journal: int | None = None) -> RefereeView:
        return self._history.view(at, journal=journal)

    def patch(self, after: int) -> list[Operation]:
        return self._history.patch(after)

    def moments(self, after: int | None = None, until: int | None = None) -> Iterator[Moment[RefereeView]]:
        return self._history.moments(after, until)

    def first(
        self, holds: Callable[[RefereeView], object], *, after: int | None = None, until: int | None = None
    ) -> int | None:
        return self._history.first(holds, after=after, until=until)

    def characters(self, at: int | None = None) -> tuple[Character, ...]:
        return self._history.characters(at)

    def describe(self, told: Describable) -> str:
        return self._history.describe(told)

    def project(self, projection: str | HostProjection, at: int | None = None) -> Any:
        if isinstance(projection, str):
            return self._history.project(projection, at)
        return fold_into(projection, _shown(reading_of(self._history).in_force(0, at)))

    def log(self, after: int | None = None, *, in_force: bool = False, **filters: Unpack[Filters]) -> Iterator[Entry]:
        return _shown(self._history.log(after, in_force=in_force, **filters))

    def why(self, subject: Subject, of: str | int | None = None, *, at: int | None = None) -> Explanation:
        explanation = self._history.why(subject, of, at=at)
        if subject == "entry" and is_the_hosts(next(self._history.log(int(str(of)) - 1)).command):
            raise InputError(f"entry {of} is the host's own")
        return explanation

    def follow(self, after: int | None = None) -> Generator[Entry, None, None]:
        """What `log` yields, and then each entry as it is stored. It ends only when the engine is closed."""
        return follow(self._follower(after))

    def _follower(self, after: int | None) -> SessionFollower[Entry]:
        return SessionFollower(self._poller, self._writer.stream, reading_of(self._history).entries, after, _shown)


def _shown(entries: Iterable[Entry]) -> Iterator[Entry]:
    return (replace(entry, metadata=None) for entry in entries if not is_the_hosts(entry.command))

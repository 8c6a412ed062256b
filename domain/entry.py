"""The entry, which is the unit of a log, and the commands that only the engine issues."""

from typing import TYPE_CHECKING, Annotated, Any, Union

from msgspec import Meta

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.dice import SEED_LIMIT
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import HostData, Id, Terse
from delvelog.domain.commands import COMMANDS, Command
from delvelog.domain.content.character import Character
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.events import AnyEvent
from delvelog.domain.foreign import Form

# The latest log format. Only entries that are played under an extension need it.
FORMAT = 3
# Raised whenever a command could come out otherwise than before.
RULES_VERSION = 3

Seed = Annotated[str, Meta(pattern=r"^[0-9]{1,39}$")]


class EngineCommand(Command):
    """One that `execute` refuses."""


class StartSession(EngineCommand, tag="start_session"):
    """Entry 0: all that a log needs to replay by itself."""

    session_id: Id
    seed: Seed
    ruleset: Ruleset
    party: tuple[Character, ...]
    adventure: Adventure
    campaign_id: Id | None = None
    # Whether personal values are kept beside the entries, where they can be erased.
    erasable: bool = False
    # Whether this log is a copy of another, with some of its text replaced.
    scrubbed: bool = False

    def __post_init__(self) -> None:
        _check_seed(self.seed)


class ForkSession(EngineCommand, tag="fork_session"):
    """Follows the entries copied from the parent. A new seed replaces the old one."""

    parent_head: str
    seed: Seed | None = None

    def __post_init__(self) -> None:
        _check_seed(self.seed or "0")


class ImportState(EngineCommand, tag="import_state"):
    """An adventure's state, brought from another engine just after its document. Its events are taken as given."""

    engine: str
    left_out: tuple[str, ...] = ()
    # The other engine's own log of commands, kept to be read.
    history: tuple[dict[str, Any], ...] = ()


class EraseValues(EngineCommand, tag="erase_values"):
    """Records that the personal values beside these entries were destroyed."""

    seqs: tuple[int, ...]
    never_undone = True


if TYPE_CHECKING:
    LoggedCommand = Command
else:
    LoggedCommand = Union[StartSession, ForkSession, ImportState, EraseValues, *COMMANDS.values()]


class Entry(Terse, kw_only=True):
    """One accepted command, and the events that it caused."""

    hash: str
    seq: int
    format: int | None = None
    rules: int | None = None
    at: str
    actor: str | None = None
    # Whether it came through a seat, whose request ids are apart from the referee's.
    seat: bool = False
    request_id: str | None = None
    # The host's own, which no rule reads and no seat sees.
    metadata: HostData | None = None
    ruling: str | None = None
    follow_ups: int = 0
    cause: int | None = None
    command: LoggedCommand
    events: tuple[AnyEvent, ...] = ()
    draws: dict[str, int] | None = None
    # In an erasable session, the fields that the line holds only as commitments.
    committed: tuple[str, ...] = ()
    # The versions of the extensions that it was played under, and how to read their command and events without them.
    extensions: dict[str, int] | None = None
    forms: dict[str, Form] | None = None


def _check_seed(seed: str) -> None:
    if int(seed) >= SEED_LIMIT:
        raise InputError("a seed is below 2**128")

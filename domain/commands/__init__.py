"""What can be asked of a session, by subject."""

from typing import TYPE_CHECKING, Union

import msgspec

from delvelog.domain.character import MemorizedSpell as MemorizedSpell
from delvelog.domain.commands.base import Command as Command
from delvelog.domain.commands.base import PlayerCommand as PlayerCommand
from delvelog.domain.commands.base import RefereeCommand as RefereeCommand
from delvelog.domain.commands.encounter import *
from delvelog.domain.commands.exploration import *
from delvelog.domain.commands.magic import *
from delvelog.domain.commands.mending import *
from delvelog.domain.commands.party import *
from delvelog.domain.commands.referee import *
from delvelog.domain.commands.retainers import *
from delvelog.domain.commands.rulings import *
from delvelog.domain.commands.story import *
from delvelog.domain.documents import as_json, convert
from delvelog.domain.errors import InputError
from delvelog.domain.goods import Coins as Coins
from delvelog.domain.values import MAX_DOCUMENT_BYTES, subclasses, tag_of

COMMANDS: dict[str, type[Command]] = {
    tag_of(kind): kind for kind in subclasses(PlayerCommand) + subclasses(RefereeCommand)
}

if TYPE_CHECKING:
    AnyCommand = Command
else:
    AnyCommand = Union[*COMMANDS.values()]

_decode = msgspec.json.Decoder(AnyCommand).decode


def parse_command(command: object) -> Command:
    """Check a command or its JSON form. One built in Python has met no check yet, so it is read back too."""
    try:
        data = msgspec.json.encode(command)
        if len(data) <= MAX_DOCUMENT_BYTES:
            read: Command = _decode(data)
            if command == (read if isinstance(command, Command) else msgspec.json.decode(data)):
                return read
    except (msgspec.MsgspecError, TypeError, ValueError, OverflowError, RecursionError):
        pass  # the slower way below says why
    parsed = as_json(command, "the command")
    name = parsed.get("command_type") if isinstance(parsed, dict) else None
    if not isinstance(name, str):
        raise InputError("a command is an object with a `command_type`")
    if name not in COMMANDS:
        raise InputError(f"{name[:256]!r} is no `command_type` that can be executed")
    return convert(parsed, COMMANDS[name], name)

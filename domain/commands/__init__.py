"""What can be asked of a session, by subject."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Union

import msgspec

from delvelog.domain.base.dialects import read
from delvelog.domain.base.dice import check_spacing
from delvelog.domain.base.documents import as_json
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.formulas import parse_formula
from delvelog.domain.base.values import MAX_DOCUMENT_BYTES, by_tag
from delvelog.domain.commands import combat, dungeon, hirelings, magic, party, story, table, town, wilderness
from delvelog.domain.commands.base import Command as Command
from delvelog.domain.commands.base import PlayerCommand as PlayerCommand
from delvelog.domain.commands.base import RefereeCommand as RefereeCommand
from delvelog.domain.commands.combat import *
from delvelog.domain.commands.dungeon import *
from delvelog.domain.commands.hirelings import *
from delvelog.domain.commands.magic import *
from delvelog.domain.commands.osrlib import NOT_PLAYED, OSRLIB
from delvelog.domain.commands.party import *
from delvelog.domain.commands.story import *
from delvelog.domain.commands.table import *
from delvelog.domain.commands.town import *
from delvelog.domain.commands.wilderness import *
from delvelog.domain.content.character import MemorizedSpell as MemorizedSpell
from delvelog.domain.content.declaration import BattleDeclaration as BattleDeclaration
from delvelog.domain.content.goods import Coins as Coins

SUBJECTS = (party, hirelings, town, wilderness, dungeon, combat, magic, story, table)
COMMANDS = by_tag(PlayerCommand, *SUBJECTS) | by_tag(RefereeCommand, *SUBJECTS)
# An English line for each code of rejection. A name in braces is one of its params.
REJECTION_LINES: dict[str, str] = {code: line for subject in SUBJECTS for code, line in subject.REJECTIONS.items()}

if TYPE_CHECKING:
    AnyCommand = Command
else:
    AnyCommand = Union[*COMMANDS.values()]


def command_parser(kinds: Mapping[str, type[Command]]) -> Callable[[object], Command]:
    """`parse_command`, for a rulebook that has these commands."""
    union: Any = Union[*kinds.values()]
    decode = msgspec.json.Decoder(union).decode
    with_dice = {table.RollDice, *[kind for kind in kinds.values() if "count_dice" in kind.__struct_fields__]}

    def parse_command(command: object) -> Command:
        """Check a command or its JSON form. One built in Python has met no check yet, so it is read back too."""
        try:
            data = msgspec.json.encode(command)
            if len(data) <= MAX_DOCUMENT_BYTES:
                decoded: Command = decode(data)
                if command == (decoded if isinstance(command, Command) else msgspec.json.decode(data)):
                    return _check_dice(decoded) if type(decoded) in with_dice else decoded
        except (msgspec.MsgspecError, TypeError, ValueError, OverflowError, RecursionError):
            pass  # the slower way says why
        return _read_command(command, kinds)

    return parse_command


parse_command = command_parser(COMMANDS)


def _read_command(command: object, kinds: Mapping[str, type[Command]]) -> Command:
    parsed = as_json(command, "the command")
    name = parsed.get("command_type") if isinstance(parsed, dict) else None
    if not isinstance(name, str):
        raise InputError("a command is an object with a `command_type`")
    if name == "hold_until_encounter_ends":  # osrlib's. The commands that it may hold wait by themselves here.
        held = parsed.get("command")
        if not (isinstance(held, dict) and held.get("command_type") in ("join_party", "leave_party", "place_party")):
            raise InputError(f"{name}: its `command` is a `join_party`, a `leave_party` or a `place_party`")
        return _read_command(held, kinds)
    kind = kinds.get(OSRLIB.tags.get(name, name))
    if not kind:
        owner, dot, _ = name[:256].partition(".")
        is_absent = dot and not any(tag.startswith(f"{owner}.") for tag in kinds)
        why = f" without the extension {owner!r}" if is_absent else ""
        why = f": {NOT_PLAYED[name]}" if name in NOT_PLAYED else why
        raise InputError(f"{name[:256]!r} is no `command_type` that can be executed{why}")
    return _check_dice(read(parsed, kind, name, OSRLIB))


def _check_dice(command: Command) -> Command:
    """A command that is sent today is held to more than one in a log of rules 1."""
    if type(command) is table.RollDice:
        parse_formula(command.expression)
    elif count_dice := getattr(command, "count_dice", None):
        check_spacing(count_dice)
    return command

"""tests/surface.txt: the names that the manual makes public and the fields of their results, a line for each."""

import inspect
from contextlib import suppress
from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import get_args, get_type_hints

import msgspec
from msgspec.structs import fields

import delvelog
from delvelog.cli import app
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.queries import QUESTIONS
from delvelog.projections.journal import Journal
from delvelog.projections.party import Party
from delvelog.projections.search import Filters
from delvelog.projections.treasure import Treasure
from delvelog.projections.triggers import Triggers
from delvelog.replay.history import PlayerHistory
from delvelog.testing.scenes import Outcome
from tests.mcp_server.clients import in_process

LISTING = ["", ".aio", ".audit", ".domain.rulings", ".extend", ".replay", ".replay.bot", ".report", ".testing"]
UNLISTED = {
    ".application": ["EntryLogged", "originator_id"],
    ".domain.commands": [kind.__name__ for kind in (cmd.Command, *cmd.COMMANDS.values())]
    + ["BattleDeclaration", "Coins", "Location", "MemorizedSpell", "PlayerCommand", "RefereeCommand", "parse_command"],
    ".domain.events": [kind.__name__ for kind in (ev.Event, ev.PublicEvent, ev.SecretEvent, *ev.EVENTS.values())],
    ".stores.contract": ["StoreContract"],
    ".testing": ["GameMachine"],
    ".testing.strategies": ["adventures", "commands", "parties", "rulesets"],
}
# Returned by public calls whose annotations don't lead to them.
RESULTS = [Journal, Outcome, Party, PlayerHistory, Treasure, Triggers]


def shown(value):
    return repr(str(value) if isinstance(value, Enum | Path) else value)


def signature(function):
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return str(inspect.Signature(parameters))


class Surface:
    """Follows annotations, so that the fields of every result are pinned too."""

    def __init__(self, exported):
        self.lines, self._seen, self._exported = set(), set(), exported

    def name(self, path, value):
        if inspect.isclass(value):
            bases = [each.__name__ for each in value.__bases__ if issubclass(each, Exception)]
            self.lines.add(path + f" < {', '.join(bases)}" * bool(bases))
            self.follow(value)
        else:
            self._function(path, value)

    def follow(self, hint):
        for each in get_args(hint):
            self.follow(each)
        if inspect.isclass(hint) and issubclass(hint, msgspec.Struct | delvelog.Engine) and hint not in self._seen:
            self.members(hint)

    def members(self, kind):
        self._seen.add(kind)
        title = f"aio.{kind.__name__}" if kind.__module__.startswith("delvelog.aio") else kind.__name__
        if issubclass(kind, msgspec.Struct):
            tag = not kind.__subclasses__() and kind.__struct_config__.tag
            if kind in self._exported:
                self.lines.add(f"{title}{signature(kind)}" + f" {tag}" * bool(tag))
            else:  # a part of a result, whose fields are promised and whose class is not
                self.lines.add(f"part {title}({', '.join(field.name for field in fields(kind))})")
            for field in fields(kind):
                self.follow(field.type)
            return
        for name, member in inspect.getmembers(kind):
            if isinstance(member, property) and not name.startswith("_") and "delvelog" in member.fget.__module__:
                self.lines.add(f"{title}.{name}")
            elif inspect.isfunction(member) and not name.startswith("_") and "delvelog" in member.__module__:
                self._function(f"{title}.{name}", member)

    def _function(self, path, function):
        self.lines.add(path + signature(function))
        with suppress(NameError):  # another library's type, which is imported only for the type checker
            self.follow(get_type_hints(function).get("return"))


def python_lines():
    listed = [(module, import_module(f"delvelog{module}").__all__) for module in LISTING]
    exported = {
        f"delvelog{module}.{name}": getattr(import_module(f"delvelog{module}"), name)
        for module, names in [*listed, *UNLISTED.items()]
        for name in names
    }
    surface = Surface(set(exported.values()))
    for path, value in exported.items():
        surface.name(path, value)
        if inspect.isclass(value) and value.__name__ != "StoreContract":
            surface.members(value)
    for kind in RESULTS:
        surface.members(kind)
    return sorted(surface.lines)


def verb_lines(command, path):
    for name in sorted(command.list_commands(None)) if hasattr(command, "commands") else ():
        yield from verb_lines(command.get_command(None, name), f"{path} {name}")
    if not hasattr(command, "commands"):
        yield " ".join([path, *(each.name.upper() for each in command.params if not each.opts[0].startswith("-"))])
        for each in command.params:
            if each.opts[0].startswith("-"):
                yield f"{path} {'/'.join(each.opts + each.secondary_opts)} = {shown(each.to_info_dict()['default'])}"


def tool_lines():
    with delvelog.open("memory://") as engine, in_process(engine) as model:
        return [f"mcp {name}({', '.join(tool.input_schema['properties'])})" for name, tool in model.tools.items()]


def page():
    typed = {name: each.params for name, each in QUESTIONS.items() if hasattr(each.params, "__struct_fields__")}
    queries = [f"query {name}" + (signature(typed[name]) if name in typed else "") for name in sorted(QUESTIONS)]
    filters = [f"log filter {name}" for name in Filters.__annotations__]
    verbs = verb_lines(app, "$ delvelog")
    return "\n".join([*python_lines(), *filters, *queries, *verbs, *tool_lines()]) + "\n"

"""docs/reference.md, from the code."""

import inspect

import msgspec
from msgspec.structs import fields

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.commands import REJECTION_LINES
from delvelog.domain.rulebook import STANDARD
from delvelog.domain.rules.play import ANY_MODE
from tests.docs.markdown import table


def listed(kind):
    def shown(field):
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        if isinstance(default, msgspec.Struct):
            default = {}
        return field.encode_name + ("" if field.required else f"={msgspec.json.encode(default).decode()}")

    inherited = cmd.Command.__struct_fields__ if issubclass(kind, cmd.Command) else ()
    return ", ".join(f"`{shown(each)}`" for each in fields(kind) if each.name not in inherited)


def commands(base):
    def row(name, kind):
        modes = [each for each in ANY_MODE if each in STANDARD.rules[kind].modes]
        does = " ".join(inspect.getdoc(kind).split())
        return f"`{name}`", listed(kind), "any" if len(modes) == len(ANY_MODE) else ", ".join(modes), does

    rows = [row(name, kind) for name, kind in cmd.COMMANDS.items() if issubclass(kind, base)]
    return table(("Command", "Fields", "Modes", "Does"), *rows)


def events(base):
    rows = [
        (f"`{code}`<br>{kind.__name__}", listed(kind), kind.line)
        for code, kind in ev.EVENTS.items()
        if issubclass(kind, base)
    ]
    return table(("Event", "Fields", "In words"), *rows)


def page():
    rejections = table(("Code", "In words"), *((f"`{code}`", line) for code, line in sorted(REJECTION_LINES.items())))
    return f"""# Commands, events and rejections

`make docs` writes this page from the code. `delvelog schema COMMAND` and `delvelog schema event` give the types.

## Commands

A command's class in `delvelog.domain.commands` has its name in camel case. A field with `=` may be left out. The
referee may also give any command a `source`, which is logged.

### A player's

{commands(cmd.PlayerCommand)}

A battle's declaration has {listed(cmd.BattleDeclaration)}.

### The referee's

{commands(cmd.RefereeCommand)}

## Events

Their classes are in `delvelog.domain.events`.

### Seen by players

{events(ev.PublicEvent)}

### For the referee alone

{events(ev.SecretEvent)}

## Rejections

A name in braces is one of the rejection's `params`.

{rejections}
"""

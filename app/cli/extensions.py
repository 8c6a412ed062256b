"""The option `--extension module:name`, which every verb takes that plays or reads a game."""

import os
import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from delvelog.extend import Extension

# Those of the verb that is running.
GIVEN: list["Extension"] = []


def _load(ctx: click.Context, option: click.Parameter, paths: tuple[str, ...]) -> None:
    GIVEN.clear()
    if paths:
        from delvelog.extend.extension import load_extension  # slow to import

        if os.getcwd() not in sys.path:  # as `python -m` would have it
            sys.path.insert(0, os.getcwd())
        GIVEN.extend(map(load_extension, paths))


# A verb's own function is not given its value.
EXTENSION = click.Option(
    ["--extension"],
    multiple=True,
    metavar="MODULE:NAME",
    envvar="DELVELOG_EXTENSIONS",
    show_envvar=True,
    callback=_load,
    expose_value=False,
    help="A host's own rules, imported from that module. May be given again.",
)

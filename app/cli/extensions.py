"""The option `--extension module:name`, which every verb takes that plays or reads a game."""

import os
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from delvelog.extend import Extension

# Those of the verb that is running.
GIVEN: list["Extension"] = []


def extension_option() -> Any:
    """As a parameter to add to a verb, whose own function is not given its value."""
    about = "A host's own rules, imported from that module. May be given again."
    option = typer.Option(metavar="MODULE:NAME", envvar="DELVELOG_EXTENSIONS", callback=_load, help=about)

    def verb(extension: Annotated[list[str] | None, option] = None) -> None: ...

    holder = typer.Typer(add_completion=False)
    holder.command()(verb)
    [parameter] = typer.main.get_command(holder).params
    parameter.expose_value = False
    return parameter


def _load(paths: list[str] | None) -> None:
    GIVEN.clear()
    if paths:
        from delvelog.extend.extension import load_extension  # slow to import

        if os.getcwd() not in sys.path:  # as `python -m` would have it
            sys.path.insert(0, os.getcwd())
        GIVEN.extend(map(load_extension, paths))

"""The command line. Typer and Rich are loaded here and nowhere else."""

import sys
from typing import Annotated

import typer

from delvelog.cli import (  # noqa: F401 (they add their verbs)
    audit,
    authoring,
    autoplay,
    forks,
    fuzzing,
    goldens,
    keeping,
    logs,
    mcp,
    playing,
    policies,
    reading,
    report,
    simulating,
)
from delvelog.cli.common import app, complain
from delvelog.domain.base.errors import DelvelogError
from delvelog.domain.entry import FORMAT, RULES_VERSION


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version  # slow to import

        print(f"delvelog {version('delvelog')}, log format {FORMAT}, rules {RULES_VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the versions.")] = False,
) -> None:
    pass


def main() -> None:
    """Exits with 0 when done, 1 when a check found a fault, and 2 on unusable input."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except DelvelogError as error:
        complain(str(error))
        sys.exit(2)

"""The command line. Typer and Rich are loaded here and nowhere else."""

import sys
from typing import Annotated

import typer

from delvelog.cli import (  # noqa: F401 (they add their verbs)
    adventures,
    audit,
    autoplay,
    campaigns,
    catalog,
    erasure,
    explorer,
    forks,
    fuzzer,
    goldens,
    logs,
    mcp,
    policies,
    proofs,
    recaps,
    report,
    sessions,
    simulations,
    stores,
    views,
)
from delvelog.cli.common import app, complain
from delvelog.domain.base.errors import DelvelogError, InputError
from delvelog.domain.entry import FORMAT, RULES_VERSION
from delvelog.stores.proofs.notes import PRIVATE_PREFIX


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
        if any(PRIVATE_PREFIX in argument for argument in sys.argv):  # before any message can quote it
            raise InputError("an argument holds a private key, which other users and the shell's history can see")
        app()
    except DelvelogError as error:
        complain(str(error))
        sys.exit(2)

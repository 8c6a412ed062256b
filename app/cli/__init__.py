"""The command line. Typer and Rich are loaded here and nowhere else."""

import os
import sys

from delvelog.cli import (  # noqa: F401 (they add their verbs)
    audit,
    authoring,
    autoplay,
    forks,
    fuzzing,
    goldens,
    logs,
    mcp,
    playing,
    policies,
    reading,
    report,
    simulating,
)
from delvelog.cli.common import app, complain
from delvelog.domain.errors import DelvelogError


def main() -> None:
    """Exits with 0 when done, 1 when a check found a fault, and 2 on unusable input."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except DelvelogError as error:
        complain(str(error))
        sys.exit(2)
    except BrokenPipeError:
        os._exit(0)  # the reader has had enough, and a flush at exit would complain

"""The command line. Click and Rich are loaded here and nowhere else."""

import sys

from delvelog.cli.output import complain
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import DelvelogError, InputError
from delvelog.stores.proofs.notes import PRIVATE_PREFIX


def main() -> None:
    """Exits with 0 when done, 1 when a check found a fault, and 2 on unusable input."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        if any(PRIVATE_PREFIX in argument for argument in sys.argv):  # before any message can quote it
            raise InputError("an argument holds a private key, which other users and the shell's history can see")
        app(windows_expand_args=False)  # which would take `$$` in a password for a variable
    except DelvelogError as error:
        complain(str(error))
        sys.exit(2)
